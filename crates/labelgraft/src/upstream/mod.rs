//! The exporters' side: which targets an upstream has, and how their bodies are fetched.

mod body;
mod client;
mod targets;
mod verifier;

pub(crate) use self::body::{Body, CHUNK_BYTES, FetchError};
pub(crate) use self::client::Client;
pub(crate) use self::targets::{Endpoint, NoPod, endpoints, without_credentials};
