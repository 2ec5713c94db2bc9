//! The smallest Kubernetes objects that an API server takes. They are JSON values, so a test adds
//! what it needs: `pod["status"]["podIP"] = "127.0.0.2".into()`.

use serde_json::{Map, Value, json};

/// A running pod with one container, `main`, bound to `node` unless that is empty.
pub fn pod(namespace: &str, name: &str, node: &str, labels: &[(&str, &str)]) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"namespace": namespace, "name": name, "labels": map(labels)},
        "spec": {"nodeName": node, "containers": [{"name": "main", "image": "example.com/main"}]},
        "status": {"phase": "Running"},
    })
}

/// A node.
pub fn node(name: &str, labels: &[(&str, &str)]) -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": map(labels)}})
}

/// A namespace.
pub fn namespace(name: &str, labels: &[(&str, &str)]) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": map(labels)}})
}

/// The objects as `kubectl get -o json` prints them, for `kubernetes.objects`. Each gets a UID if
/// it has none.
pub fn list(objects: &[Value]) -> String {
    let mut items = objects.to_vec();
    for (index, item) in items.iter_mut().enumerate() {
        if item["metadata"]["uid"].is_null() {
            item["metadata"]["uid"] = format!("00000000-0000-0000-0000-{index:012}").into();
        }
    }
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

fn map(pairs: &[(&str, &str)]) -> Map<String, Value> {
    pairs.iter().map(|&(key, value)| (key.to_owned(), value.into())).collect()
}
