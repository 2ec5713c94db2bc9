//! Objects that are in hand, and need no watch.

use std::any::Any;

use crate::kind::{Kind, Object};

/// Why one object cannot be decoded.
pub(crate) enum Undecodable {
    NoName,
    /// With the path of the value.
    WrongType(String),
}

/// Decoded objects of the kinds that an [`Inventory`](crate::Inventory) can keep.
#[derive(Default)]
pub struct Manifests {
    /// A `Vec<Object<K>>` for each kind `K`.
    lists: Vec<Box<dyn Any + Send + Sync>>,
}

impl Manifests {
    pub(crate) fn decode<K: Kind>(&mut self, json: &str) -> Result<(), Undecodable> {
        let object: Object<K> =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
                .map_err(|error| Undecodable::WrongType(error.path().to_string()))?;
        if object.metadata.name.is_empty() {
            return Err(Undecodable::NoName);
        }
        self.objects().push(object);
        Ok(())
    }

    /// The objects of one kind.
    pub(crate) fn objects<K: Kind>(&mut self) -> &mut Vec<Object<K>> {
        if !self.lists.iter().any(|list| list.is::<Vec<Object<K>>>()) {
            self.lists.push(Box::new(Vec::<Object<K>>::new()));
        }
        self.lists.iter_mut().find_map(|list| list.downcast_mut()).expect("the list was just made")
    }
}
