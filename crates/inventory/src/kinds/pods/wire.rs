//! The fields that are decoded of a pod.

use labelgraft_enrich::Text;
use labelgraft_ledger::ContainerSpec;
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use crate::kinds::conditions::StatusCondition;
use crate::quantity::Quantities;
use crate::wire::{Many, Map, Scalar, Unread};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub node_name: Scalar,
    pub node_selector: Map,
    /// An [`Affinity`]. It stays text until it is needed, since it can decode to ten times its size.
    pub affinity: Option<Box<RawValue>>,
    pub priority_class_name: Scalar,
    pub scheduler_name: Scalar,
    pub service_account_name: Scalar,
    pub init_containers: Many<Container>,
    pub containers: Many<Container>,
    pub ephemeral_containers: Many<Container>,
    pub resource_claims: Many<ClaimName>,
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
    pub restart_policy: Scalar,
    pub resources: Option<Resources>,
    pub security_context: Option<SecurityContext>,
    #[serde(rename = "env", deserialize_with = "visible_devices")]
    pub visible_devices: Option<Text>,
}

#[derive(Deserialize)]
pub(crate) struct Resources {
    pub limits: Quantities,
    pub claims: Many<UsedClaim>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct UsedClaim {
    /// The name of an entry of the pod's `resourceClaims`.
    pub name: Scalar,
    pub request: Scalar,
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
    pub start_time: Scalar,
    pub conditions: Many<StatusCondition>,
    pub init_container_statuses: Many<ContainerStatus>,
    pub container_statuses: Many<ContainerStatus>,
    pub ephemeral_container_statuses: Many<ContainerStatus>,
    /// The claims that were made from templates.
    pub resource_claim_statuses: Many<ClaimName>,
    /// The claim that was made for plain resource limits.
    pub extended_resource_claim_status: Option<ClaimForLimits>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ContainerStatus {
    pub name: Scalar,
    pub state: Option<ContainerState>,
    pub allocated_resources_status: Many<ResourceStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ResourceStatus {
    pub name: Scalar,
    pub resources: Many<DeviceStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct DeviceStatus {
    #[serde(rename = "resourceID")]
    pub id: Scalar,
}

#[derive(Deserialize)]
pub(crate) struct ContainerState {
    pub running: Option<Unread>,
    pub terminated: Option<Terminated>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Terminated {
    pub exit_code: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ClaimName {
    /// The name by which the pod's containers know it.
    pub name: Scalar,
    pub resource_claim_name: Scalar,
    pub resource_claim_template_name: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ClaimForLimits {
    pub resource_claim_name: Scalar,
    pub request_mappings: Many<RequestMapping>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RequestMapping {
    pub container_name: Scalar,
    pub request_name: Scalar,
}

/// Of a container's environment, where secrets are, this one variable outlives the decoding.
fn visible_devices<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Text>, D::Error> {
    deserializer.deserialize_any(VisibleDevices)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    name: Scalar,
    value: Scalar,
}

struct VisibleDevices;

impl<'de> de::Visitor<'de> for VisibleDevices {
    type Value = Option<Text>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a list of variables")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut variables: A) -> Result<Self::Value, A::Error> {
        let mut last = None;
        while let Some(Variable { name, value }) = variables.next_element()? {
            if name.0 == ContainerSpec::VISIBLE_DEVICES {
                last = Some(value.0);
            }
        }
        Ok(last)
    }
}
