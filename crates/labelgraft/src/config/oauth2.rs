//! The `oauth2` section of `--http-config`.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use reqwest::Url;
use serde::Deserialize;

use super::access::{Access, Secret, Written};
use super::file::TlsConfig;
use super::scalars::Word;
use crate::yaml::{Many, Place, Problem, Scalar};

const GRANT: &str = "client_credentials";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Section {
    client_id: Scalar<Word>,
    client_secret: Option<Scalar<String>>,
    client_secret_file: Option<Scalar<PathBuf>>,
    grant_type: Option<Scalar<String>>,
    scopes: Option<Many<Scalar<String>>>,
    token_url: Scalar<Url>,
    endpoint_params: Option<IndexMap<String, Scalar<String>>>,
    tls_config: Option<TlsConfig>,
}

/// How to get a token by the client credentials grant.
pub(crate) struct OAuth2 {
    pub client_id: String,
    /// A client that is known by its certificate has none.
    pub client_secret: Option<Secret>,
    pub scopes: Vec<String>,
    pub token_url: Url,
    pub endpoint_params: Vec<(String, String)>,
    /// How to reach `token_url`. It shares nothing with the store's.
    pub access: Access,
}

impl Section {
    pub(super) fn resolve(self, folder: &Path) -> Result<OAuth2, Problem> {
        let place = Place::of(&["oauth2"]);
        let client_secret = match (self.client_secret, self.client_secret_file) {
            (None, None) => None,
            (Some(inline), None) => Some(Secret::Inline(inline.0)),
            (None, Some(file)) => Some(Secret::File(folder.join(file.0))),
            (Some(_), Some(_)) => {
                return Err(place
                    .key("client_secret_file")
                    .problem("it cannot stand beside `client_secret`"));
            }
        };
        let token_url = self.token_url.0;
        if !token_url.username().is_empty() || token_url.password().is_some() {
            return Err(place.key("token_url").problem("it cannot have a user or password in it"));
        }

        let scopes: Vec<_> = self.scopes.unwrap_or_default().values().cloned().collect();
        let mut params = self.endpoint_params.unwrap_or_default();
        let params_place = place.key("endpoint_params");
        for (grant, place) in [(self.grant_type, &place), (params.shift_remove("grant_type"), &params_place)]
        {
            if grant.is_some_and(|grant| grant.0 != GRANT) {
                return Err(place.key("grant_type").problem(format!("only `{GRANT}` is supported")));
            }
        }
        if !scopes.is_empty() && params.contains_key("scope") {
            return Err(params_place.key("scope").problem("it cannot stand beside `scopes`"));
        }
        if let Some(key) = ["client_id", "client_secret"].into_iter().find(|key| params.contains_key(*key)) {
            return Err(params_place.key(key).problem("set it directly under `oauth2`"));
        }

        let written = Written { authorization: None, basic_auth: None, tls_config: self.tls_config };
        Ok(OAuth2 {
            client_id: Word::text(self.client_id),
            client_secret,
            scopes,
            token_url,
            endpoint_params: params.into_iter().map(|(name, value)| (name, value.0)).collect(),
            access: Access::resolve(written, folder, &place)?,
        })
    }
}
