//! The `sigv4` section of `--http-config`.

use serde::Deserialize;

use super::scalars::Word;
use crate::yaml::{Place, Problem, Scalar};

/// Amazon Managed Service for Prometheus.
const DEFAULT_SERVICE: &str = "aps";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Section {
    region: Option<Scalar<Word>>,
    access_key: Option<Scalar<Word>>,
    secret_key: Option<Scalar<Word>>,
    profile: Option<Scalar<Word>>,
    role_arn: Option<Scalar<Word>>,
    external_id: Option<Scalar<Word>>,
    service_name: Option<Scalar<Word>>,
}

/// How to sign for AWS. What is left out comes from the environment.
pub(crate) struct SigV4 {
    pub region: Option<String>,
    /// The access key and the secret key.
    pub keys: Option<(String, String)>,
    pub profile: Option<String>,
    pub role_arn: Option<String>,
    pub external_id: Option<String>,
    pub service_name: String,
}

impl Section {
    pub(super) fn resolve(self) -> Result<SigV4, Problem> {
        let place = Place::of(&["sigv4"]);
        let keys = match (self.access_key, self.secret_key) {
            (None, None) => None,
            (Some(access), Some(secret)) => Some((Word::text(access), Word::text(secret))),
            _ => return Err(place.problem("`access_key` and `secret_key` go together")),
        };
        if self.external_id.is_some() && self.role_arn.is_none() {
            return Err(place.key("external_id").problem("it needs `role_arn`"));
        }
        Ok(SigV4 {
            region: self.region.map(Word::text),
            keys,
            profile: self.profile.map(Word::text),
            role_arn: self.role_arn.map(Word::text),
            external_id: self.external_id.map(Word::text),
            service_name: self.service_name.map_or_else(|| DEFAULT_SERVICE.to_owned(), Word::text),
        })
    }
}
