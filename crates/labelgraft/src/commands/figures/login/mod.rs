//! Credentials that are fetched or worked out for each request: OAuth2's tokens and AWS's signatures.
//!
//! A server that refuses a secret may quote it. So no message here has a server's own words, only its codes.

mod aws_context;
mod aws_keys;
mod exchange;
mod signature;
mod token_cache;
mod token_endpoint;

use std::sync::Arc;

use labelgraft_store::Authorizer;

use self::signature::RequestSigner;
use self::token_cache::TokenCache;
use self::token_endpoint::TokenEndpoint;
use crate::config::Login;

/// It reads the files that `login` names, and asks no server yet.
pub(super) fn authorizer(login: Login) -> anyhow::Result<Authorizer> {
    Ok(match login {
        Login::OAuth2(settings) => {
            let tokens = Arc::new(TokenCache::new(TokenEndpoint::new(*settings)?));
            Arc::new(move |request| {
                let tokens = Arc::clone(&tokens);
                Box::pin(async move {
                    tokens.authorize(request).await.map_err(|cause| format!("oauth2: {cause}"))
                })
            })
        }
        Login::SigV4(settings) => {
            let signer = Arc::new(RequestSigner::new(&settings)?);
            Arc::new(move |request| {
                let signer = Arc::clone(&signer);
                Box::pin(async move { signer.sign(request).await.map_err(|cause| format!("sigv4: {cause}")) })
            })
        }
    })
}
