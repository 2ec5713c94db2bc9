//! The few fields that are decoded of a pod, node or namespace. Every one may be missing or null, and
//! all the others are skipped without being allocated.

use std::collections::BTreeMap;
use std::fmt;

use labelgraft_enrich::Text;
use serde::{Deserialize, Deserializer, de};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Object {
    #[serde(deserialize_with = "or_default")]
    pub metadata: Meta,
    #[serde(deserialize_with = "or_default")]
    pub spec: Spec,
    #[serde(deserialize_with = "or_default")]
    pub status: Status,
}

pub(crate) type Map = Option<BTreeMap<Text, Scalar>>;
pub(crate) type Many<T> = Option<Vec<T>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Meta {
    pub name: Scalar,
    pub namespace: Scalar,
    pub uid: Scalar,
    pub resource_version: Scalar,
    pub creation_timestamp: Scalar,
    pub deletion_timestamp: Scalar,
    pub labels: Map,
    pub annotations: Map,
    pub owner_references: Many<OwnerReference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OwnerReference {
    pub api_version: Scalar,
    pub kind: Scalar,
    pub name: Scalar,
    pub controller: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub node_name: Scalar,
    pub node_selector: Map,
    pub affinity: Option<Affinity>,
    pub priority_class_name: Scalar,
    pub scheduler_name: Scalar,
    pub service_account_name: Scalar,
    pub init_containers: Many<Container>,
    pub containers: Many<Container>,
    pub ephemeral_containers: Many<Container>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Affinity {
    pub node_affinity: Option<NodeAffinity>,
}

#[derive(Deserialize)]
pub(crate) struct NodeAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Option<NodeSelector>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NodeSelector {
    pub node_selector_terms: Many<Term>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Term {
    pub match_expressions: Many<Expression>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Expression {
    pub key: Scalar,
    pub operator: Scalar,
    pub values: Many<Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Container {
    pub name: Scalar,
    pub resources: Option<Resources>,
    pub security_context: Option<SecurityContext>,
    #[serde(rename = "env", deserialize_with = "visible_devices")]
    pub visible_devices: Option<Text>,
}

#[derive(Deserialize)]
pub(crate) struct Resources {
    pub limits: Option<BTreeMap<Text, serde_json::Value>>,
}

#[derive(Deserialize)]
pub(crate) struct SecurityContext {
    pub privileged: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    pub phase: Scalar,
    #[serde(rename = "podIP")]
    pub pod_ip: Scalar,
    pub conditions: Many<Condition>,
    pub init_container_statuses: Many<ContainerStatus>,
    pub container_statuses: Many<ContainerStatus>,
    pub ephemeral_container_statuses: Many<ContainerStatus>,
    pub addresses: Many<Address>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Condition {
    pub r#type: Scalar,
    pub status: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ContainerStatus {
    pub name: Scalar,
    pub state: Option<ContainerState>,
}

#[derive(Deserialize)]
pub(crate) struct ContainerState {
    pub running: Option<de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Address {
    pub r#type: Scalar,
    pub address: Scalar,
}

fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// Of a container's environment, where secrets are, this one variable outlives the decoding.
fn visible_devices<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Text>, D::Error> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Variable {
        name: Scalar,
        value: Scalar,
    }
    let variables: Vec<Variable> = or_default(deserializer)?;
    Ok(variables
        .into_iter()
        .rfind(|variable| variable.name.0 == "NVIDIA_VISIBLE_DEVICES")
        .map(|last| last.value.0))
}

/// A text, with null as the empty one. A file written by hand may leave `1` or `true` unquoted, but not
/// `1.10`, whose last digit is lost by then.
#[derive(Default)]
pub(crate) struct Scalar(pub Text);

impl std::ops::Deref for Scalar {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor).map(Self)
    }
}

struct ScalarVisitor;

impl de::Visitor<'_> for ScalarVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a text")
    }

    fn visit_str<E>(self, text: &str) -> Result<Text, E> {
        Ok(text.into())
    }

    fn visit_unit<E>(self) -> Result<Text, E> {
        Ok(Text::default())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Text, E> {
        Ok(value.to_string().into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Text, E> {
        Ok(value.to_string().into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Text, E> {
        Ok(value.to_string().into())
    }
}
