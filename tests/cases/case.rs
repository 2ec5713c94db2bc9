//! What a case's file holds.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use labelgraft_tests::{Dir, Exporter, repository};
use serde::Deserialize;
use serde_json::{Value, json};

/// A cluster over some minutes, and the right answers for it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) about: String,
    /// What is laid over `config/views.yaml`.
    #[serde(default = "no_change")]
    config: Value,
    pub(crate) expect: Vec<Expectation>,
    /// The alerts that the cluster gives cause for. No other may fire, or be about to at the end.
    #[serde(default)]
    pub(crate) alerts: Vec<String>,
    #[serde(default)]
    variants: Vec<Variant>,
    #[serde(skip)]
    pub(crate) is_variant: bool,
    pub(crate) phases: Vec<Phase>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Expectation {
    pub(crate) query: String,
    /// When it is asked. The default is the last minute.
    pub(crate) minute: Option<usize>,
    /// The value of each series, to three places.
    pub(crate) gives: BTreeMap<String, f64>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Phase {
    pub(crate) minutes: usize,
    /// `NOW` in them stands for the present time.
    objects: Vec<Value>,
    /// An exporter with no body answers with an error.
    dcgm: Option<String>,
    amd: Option<String>,
    ksm: Option<String>,
}

/// A change to every phase of a case.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Variant {
    about: String,
    #[serde(default = "no_change")]
    config: Value,
    /// Pairs of a text in the file's phases, and what takes its place.
    #[serde(default)]
    replace: Vec<(String, String)>,
    /// What is laid over the object called `KIND/NAME`. A null takes the object away.
    #[serde(default)]
    patch: BTreeMap<String, Value>,
    /// More objects.
    #[serde(default)]
    add: Vec<Value>,
    /// The default is what the case itself expects.
    expect: Option<Vec<Expectation>>,
    /// Likewise.
    alerts: Option<Vec<String>>,
}

fn no_change() -> Value {
    json!({})
}

impl Case {
    /// The case in a file, and then each of its variants as a case of its own.
    pub(crate) fn with_variants(file: &Path) -> Vec<Self> {
        let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        let case = Self::parse(file, &text);
        let variants = case.variants.iter().map(|variant| Self::varied(file, &text, variant));
        [case.clone()].into_iter().chain(variants).collect()
    }

    fn parse(file: &Path, text: &str) -> Self {
        serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
    }

    fn varied(file: &Path, text: &str, variant: &Variant) -> Self {
        let (head, phases) = text.split_at(text.find("\nphases:").expect("the phases come last"));
        let mut phases = phases.to_owned();
        for (old, new) in &variant.replace {
            assert!(phases.contains(old), "{}: there is no {old}", variant.about);
            phases = phases.replace(old, new);
        }
        let mut case = Self::parse(file, &format!("{head}{phases}"));
        case.is_variant = true;
        case.about.clone_from(&variant.about);
        lay_over(&mut case.config, &variant.config);
        if let Some(expect) = &variant.expect {
            case.expect.clone_from(expect);
        }
        if let Some(alerts) = &variant.alerts {
            case.alerts.clone_from(alerts);
        }
        for (name, patch) in &variant.patch {
            let (kind, name) = name.split_once('/').expect("an object is called KIND/NAME");
            let objects = case.phases.iter_mut().flat_map(|phase| &mut phase.objects);
            let named = objects.filter(|object| object["kind"] == kind && object["metadata"]["name"] == name);
            let patched = named.map(|object| lay_over(object, patch)).count();
            assert_ne!(patched, 0, "{}: there is no {kind} {name}", variant.about);
        }
        for phase in &mut case.phases {
            phase.objects.retain(|object| !object.is_null());
            phase.objects.extend(variant.add.iter().cloned());
        }
        case
    }
}

/// One phase, ready for the binary: its exporters run, and its objects are in a file.
pub(crate) struct Stage {
    pub(crate) dir: Dir,
    pub(crate) config: Value,
    _exporters: Vec<Exporter>,
}

impl Stage {
    /// The first phase of the case called `FOLDER/NAME`.
    pub(crate) fn of(name: &str) -> Self {
        let case = Case::with_variants(&repository().join(format!("tests/cases/{name}.yaml"))).remove(0);
        Self::new(&case, &case.phases[0])
    }

    pub(crate) fn new(case: &Case, phase: &Phase) -> Self {
        let shipped = fs::read_to_string(repository().join("config/views.yaml")).expect("it is shipped");
        let mut config: Value = serde_yaml::from_str(&shipped).expect("it is YAML");
        lay_over(&mut config, &case.config);
        config["kubernetes"]["objects"] = json!(["objects.json"]);

        let mut exporters = Vec::new();
        for upstream in config["upstreams"].as_object_mut().expect("a map").values_mut() {
            let body = match upstream["kind"].as_str() {
                Some("dcgm") => &phase.dcgm,
                Some("amd") => &phase.amd,
                _ => &phase.ksm,
            };
            let exporter = match body {
                Some(body) => Exporter::serving(body.clone()),
                None => Exporter::scripted(|connection| connection.respond(500, &[], "")),
            };
            lay_over(upstream, &json!({"discover": null, "url": exporter.url()}));
            exporters.push(exporter);
        }

        let dir = Dir::new();
        let objects = json!({"apiVersion": "v1", "kind": "List", "items": phase.objects}).to_string();
        dir.write("objects.json", objects.replace("\"NOW\"", &format!("\"{:.0}\"", jiff::Timestamp::now())));
        Self { dir, config, _exporters: exporters }
    }
}

/// Merges maps key by key, where a null takes a key away, and lists of maps item by item.
fn lay_over(base: &mut Value, top: &Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top {
                if value.is_null() {
                    base.remove(key);
                } else {
                    lay_over(base.entry(key).or_insert(Value::Null), value);
                }
            }
        }
        (Value::Array(base), Value::Array(top)) if top.first().is_some_and(Value::is_object) => {
            base.resize(base.len().max(top.len()), Value::Null);
            base.iter_mut().zip(top).for_each(|(base, top)| lay_over(base, top));
        }
        (base, top) => *base = top.clone(),
    }
}
