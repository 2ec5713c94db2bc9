//! Objects as `kubectl get -o yaml` or `-o json` prints them: lists, single objects, or several documents.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::object::Object;

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("it is neither YAML nor JSON: {0}")]
    Syntax(String),
    #[error("object {0} has no `kind`; give the output of `kubectl get -o yaml` or `-o json`")]
    NoKind(usize),
    #[error("object {0}, a {1}, has no metadata.name")]
    NoName(usize, String),
    #[error("object {0}, a {1}, has a value of the wrong type at {2}")]
    WrongType(usize, String, String),
}

#[derive(Default)]
pub struct Manifests {
    pub(crate) pods: Vec<Object>,
    pub(crate) nodes: Vec<Object>,
    pub(crate) namespaces: Vec<Object>,
    /// The objects that have been read of the current text, for error messages.
    count: usize,
}

impl Manifests {
    /// Adds the pods, nodes and namespaces in `text`, and tells how many there were. Other kinds are passed over.
    pub fn add(&mut self, text: &str) -> Result<usize, ManifestError> {
        let before = self.len();
        self.count = 0;
        let json: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
        match json {
            Ok(documents) => {
                documents.into_iter().try_for_each(|document| self.add_document(document, ""))?;
            }
            Err(_) => serde_yaml::Deserializer::from_str(text).try_for_each(|document| {
                let syntax = |error: &dyn std::error::Error| ManifestError::Syntax(error.to_string());
                let value = serde_json::Value::deserialize(document).map_err(|error| syntax(&error))?;
                self.add_document(
                    &serde_json::value::to_raw_value(&value).map_err(|error| syntax(&error))?,
                    "",
                )
            })?,
        }
        Ok(self.len() - before)
    }

    fn len(&self) -> usize {
        self.pods.len() + self.nodes.len() + self.namespaces.len()
    }

    /// An object stays text until its kind is known, so a large list is never held as a tree.
    /// The API server's own `PodList` gives its items no kind.
    fn add_document(&mut self, document: &RawValue, implied_kind: &str) -> Result<(), ManifestError> {
        #[derive(Default, Deserialize)]
        struct Outline<'a> {
            kind: Option<String>,
            #[serde(borrow)]
            items: Option<Vec<&'a RawValue>>,
        }
        let json = document.get();
        let Outline { kind, items } = match json {
            "null" => return Ok(()),
            _ if json.starts_with('[') => Outline { kind: None, items: serde_json::from_str(json).ok() },
            _ => serde_json::from_str(json).unwrap_or_default(),
        };
        let kind = kind.unwrap_or_else(|| implied_kind.to_owned());
        if let Some(items) = items {
            return items
                .into_iter()
                .try_for_each(|item| self.add_document(item, kind.trim_end_matches("List")));
        }

        self.count += 1;
        let objects = match kind.as_str() {
            "Pod" => &mut self.pods,
            "Node" => &mut self.nodes,
            "Namespace" => &mut self.namespaces,
            "" => return Err(ManifestError::NoKind(self.count)),
            _ => return Ok(()),
        };
        match serde_path_to_error::deserialize::<_, Object>(&mut serde_json::Deserializer::from_str(json)) {
            Ok(object) if object.metadata.name.is_empty() => {
                return Err(ManifestError::NoName(self.count, kind));
            }
            Ok(object) => objects.push(object),
            Err(error) => return Err(ManifestError::WrongType(self.count, kind, error.path().to_string())),
        }
        Ok(())
    }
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
