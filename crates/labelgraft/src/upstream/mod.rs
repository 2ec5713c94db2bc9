//! The exporters' side: which targets an upstream has, and how their bodies are fetched.

mod body;
mod client;
mod error;
mod targets;
mod verifier;

pub(crate) use self::body::{Body, CHUNK_BYTES};
pub(crate) use self::client::{Client, ClientError};
pub(crate) use self::error::FetchError;
pub(crate) use self::targets::{Endpoint, NoPod, endpoints};
