//! Reads objects as `kubectl get -o yaml` or `-o json` prints them: lists, single objects, or several documents.

use labelgraft_yaml::{Bounds, Error as YamlError};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::manifests::{Manifests, Undecodable};
use crate::table::KINDS;
use crate::wire::Scalar;

/// The deepest real objects, the schemas of custom resources, have about 50 levels.
const MAX_DEPTH: usize = 128;
/// `kubectl` prints a list of objects, and a script may put several of those in another.
const MAX_LIST_DEPTH: usize = 8;
/// Through aliases, a text may grow to this many times its size, and this many bytes more.
const MAX_EXPANSION: usize = 10;
const MAX_EXPANSION_BYTES: usize = 8 << 20;

/// Why a text cannot be read as objects. Objects are counted from 1, within that text.
#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    /// It is neither YAML nor JSON, or it is past a limit of depth or expansion. This is the whole message.
    #[error("{0}")]
    Syntax(String),
    /// The number of an object that has no kind.
    #[error("object {0} has no `kind`; give the output of `kubectl get -o yaml` or `-o json`")]
    NoKind(usize),
    /// The number and kind of an object that has no name.
    #[error("object {0}, a {1}, has no metadata.name")]
    NoName(usize, String),
    /// The number and kind of an object, and the path of a value in it that has the wrong type.
    #[error("object {0}, a {1}, has a value of the wrong type at {2}")]
    WrongType(usize, String, String),
}

/// How far the reading of one text has come.
#[derive(Default)]
struct Progress {
    seen: usize,
    added: usize,
    /// How many lists the present object is in.
    list_depth: usize,
}

/// What kind a document is of, and the items of one that is a list.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DocumentHead<'a> {
    api_version: Scalar,
    kind: Option<String>,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Clone, Copy, Default)]
struct TypeName<'a> {
    api_version: &'a str,
    kind: &'a str,
}

impl Manifests {
    /// Adds the objects in `text`, and tells how many there were. Kinds that no inventory keeps are passed over.
    pub fn add(&mut self, text: &str) -> Result<usize, ManifestError> {
        let mut progress = Progress::default();
        let json: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
        if let Ok(documents) = json {
            for document in documents {
                self.add_document(document.get(), TypeName::default(), &mut progress)?;
            }
        } else {
            for document in yaml_to_json(text)? {
                self.add_document(&document, TypeName::default(), &mut progress)?;
            }
        }
        Ok(progress.added)
    }

    /// An object stays text until its kind is known, so a large list is never held as a tree.
    /// The API server's own `PodList` gives its items no kind, and that is then `implied`.
    fn add_document(
        &mut self,
        json: &str,
        implied: TypeName<'_>,
        progress: &mut Progress,
    ) -> Result<(), ManifestError> {
        let outline = match json {
            "null" => return Ok(()),
            _ if json.starts_with('[') => {
                DocumentHead { items: serde_json::from_str(json).ok(), ..DocumentHead::default() }
            }
            _ => serde_json::from_str(json).unwrap_or_default(),
        };
        let name = match &outline.kind {
            Some(kind) => TypeName { api_version: &outline.api_version, kind },
            None => implied,
        };
        let Some(items) = outline.items else { return self.add_object(json, name, progress) };
        let implied = TypeName { kind: name.kind.trim_end_matches("List"), ..name };
        progress.list_depth += 1;
        if progress.list_depth > MAX_LIST_DEPTH {
            let cause = format!("its lists of objects are nested more than {MAX_LIST_DEPTH} deep");
            return Err(ManifestError::Syntax(cause));
        }
        for item in items {
            self.add_document(item.get(), implied, progress)?;
        }
        progress.list_depth -= 1;
        Ok(())
    }

    fn add_object(
        &mut self,
        json: &str,
        name: TypeName<'_>,
        progress: &mut Progress,
    ) -> Result<(), ManifestError> {
        progress.seen += 1;
        if name.kind.is_empty() {
            return Err(ManifestError::NoKind(progress.seen));
        }
        // A Job can be read both as a job and as a controller.
        let mut is_added = false;
        for kind in KINDS.iter().filter(|kind| kind.resource.describes(name.api_version, name.kind)) {
            let error = match (kind.decode)(self, json) {
                Ok(()) => {
                    is_added = true;
                    continue;
                }
                Err(Undecodable::NoName) => ManifestError::NoName(progress.seen, name.kind.to_owned()),
                Err(Undecodable::WrongType(path)) => {
                    ManifestError::WrongType(progress.seen, name.kind.to_owned(), path)
                }
            };
            if kind.resource.is_required && kind.resource.name_as_controller.is_none() {
                return Err(error);
            }
            tracing::warn!("{error}; it is passed over");
            break;
        }
        progress.added += usize::from(is_added);
        Ok(())
    }
}

fn yaml_to_json(text: &str) -> Result<Vec<String>, ManifestError> {
    let limits =
        Bounds { depth: MAX_DEPTH, bytes: text.len() * MAX_EXPANSION + MAX_EXPANSION_BYTES, ..Bounds::NONE };
    labelgraft_yaml::to_json(text, limits).map_err(|error| {
        ManifestError::Syntax(match error {
            YamlError::Refused { line, cause } => format!("line {line}: {cause}"),
            other => format!("it is neither YAML nor JSON: {other}"),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(text: &str) -> Result<usize, String> {
        Manifests::default().add(text).map_err(|error| error.to_string())
    }

    #[test]
    fn lists_documents_and_joined_json_are_read() {
        let pod = r#"{"kind": "Pod", "metadata": {"name": "p"}}"#;
        assert_eq!(add(&format!("{pod}\n{pod}")), Ok(2));
        assert_eq!(add(&format!("---\n{pod}\n---\n# nothing\n---\nkind: Service\n")), Ok(1));
        assert_eq!(
            add(&format!("kind: List\nitems:\n- {pod}\n- {{kind: Node, metadata: {{name: n}}}}")),
            Ok(2)
        );
        assert_eq!(add(r#"{"kind": "PodList", "items": [{"metadata": {"name": "p"}}]}"#), Ok(1));
        assert_eq!(add("kind: List\nitems: []"), Ok(0));
    }

    #[test]
    fn a_kind_is_told_by_its_api_group_too() {
        assert_eq!(add("{apiVersion: longhorn.io/v1beta2, kind: Node, metadata: {name: n}}"), Ok(0));
        assert_eq!(
            add("{apiVersion: longhorn.io/v1beta2, kind: NodeList, items: [{metadata: {name: n}}]}"),
            Ok(0)
        );
        assert_eq!(add("{apiVersion: v1, kind: NodeList, items: [{metadata: {name: n}}]}"), Ok(1));
        assert_eq!(add("{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: s}}"), Ok(1));
    }

    #[test]
    fn a_bad_object_of_an_optional_kind_does_not_cost_the_file() {
        assert_eq!(add("kind: ResourceClaim\n---\n{kind: Pod, metadata: {name: p}}"), Ok(1));
    }

    #[test]
    fn errors_name_the_place_and_quote_no_value() {
        assert!(add("NAME READY\nweb 1/1").unwrap_err().contains("kubectl get -o yaml"));
        assert!(add("kind: [Pod").unwrap_err().contains("line 1"));
        let unquoted = add("kind: Pod\nmetadata: {name: p, labels: {version: 1.10}}").unwrap_err();
        assert!(unquoted.ends_with("at metadata.labels.version"), "{unquoted}");
        assert_eq!(add("kind: Pod").unwrap_err(), "object 1, a Pod, has no metadata.name");
        let error = add("kind: Pod\nmetadata: {name: p}\nspec: {containers: [{env: hunter2}]}").unwrap_err();
        assert_eq!(error, "object 1, a Pod, has a value of the wrong type at spec.containers[0].env");
    }
}
