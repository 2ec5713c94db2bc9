//! Finds the keys to sign with.

use std::error::Error as _;

use reqsign_aws_v4::{
    AssumeRoleCredentialProvider, AssumeRoleWithWebIdentityCredentialProvider, Credential,
    DefaultCredentialProvider, ECSCredentialProvider, EnvCredentialProvider, IMDSv2CredentialProvider,
    RequestSigner, SharedConfig, StaticCredentialProvider,
};
use reqsign_core::{Context, Error, ProvideCredential, ProvideCredentialDyn, Result, Signer};

use crate::config::SigV4;

/// The name under which AWS logs an assumed role's requests.
const SESSION_NAME: &str = "labelgraft";

type Provider = Box<dyn ProvideCredentialDyn<Credential = Credential>>;

/// The places to look in, by name and in order.
///
/// The library's own chain passes over a place that fails. A pod whose role is refused would then act as its
/// node, and nobody would learn why.
#[derive(Debug)]
pub(super) struct Chain(Vec<(&'static str, Provider)>);

impl Chain {
    pub(super) fn new(settings: &SigV4, region: &str, context: &Context) -> Self {
        let own = Self::without_role(settings, region);
        let Some(role_arn) = &settings.role_arn else { return own };
        let signer = Signer::new(context.clone(), own, RequestSigner::new("sts", region));
        let mut provider = AssumeRoleCredentialProvider::new(role_arn.clone(), signer.clone())
            .with_role_session_name(SESSION_NAME.to_owned())
            .with_region(region.to_owned())
            .with_regional_sts_endpoint();
        if let Some(id) = &settings.external_id {
            provider = provider.with_external_id(id.clone());
        }
        Self(vec![("`role_arn`", Box::new(Role { signer, provider }))])
    }

    fn without_role(settings: &SigV4, region: &str) -> Self {
        if let Some((access, secret)) = &settings.keys {
            return Self(vec![("`access_key`", Box::new(StaticCredentialProvider::new(access, secret)))]);
        }
        if settings.profile.is_some() {
            return Self(vec![("`profile`", Box::new(Profile(settings.profile.clone())))]);
        }
        let web_identity = AssumeRoleWithWebIdentityCredentialProvider::new()
            .with_region(region.to_owned())
            .with_regional_sts_endpoint();
        Self(vec![
            ("the environment", Box::new(EnvCredentialProvider::new())),
            ("the web identity", Box::new(web_identity)),
            ("the profile", Box::new(Profile(None))),
            ("the container", Box::new(ECSCredentialProvider::new())),
            ("the instance", Box::new(IMDSv2CredentialProvider::new())),
        ])
    }
}

impl ProvideCredential for Chain {
    type Credential = Credential;

    async fn provide_credential(&self, context: &Context) -> Result<Option<Credential>> {
        let mut tried = Vec::new();
        for (name, provider) in &self.0 {
            tried.push(*name);
            match provider.provide_credential_dyn(context).await {
                Ok(None) => {}
                Ok(keys) => return Ok(keys),
                Err(error) => return Err(no_keys(&tried, &format!(": {}", describe(&error)))),
            }
        }
        Err(no_keys(&tried, ""))
    }
}

fn no_keys(tried: &[&str], cause: &str) -> Error {
    Error::credential_invalid(format!("no keys from {}{cause}", tried.join(", nor ")))
}

/// After a colon, the library's messages quote the server. Its sources of its own type are our messages.
fn describe(error: &Error) -> String {
    let message = error.to_string();
    let mut parts = vec![message.split(": ").next().unwrap_or_default().to_owned()];
    parts.extend(error.context().iter().filter_map(|it| it.strip_prefix("error_code: ")).map(str::to_owned));
    parts.extend(error.source().and_then(|source| source.downcast_ref::<Error>()).map(Error::to_string));
    parts.dedup();
    parts.join(": ")
}

/// The profiles in AWS's shared files, with this one chosen, or else the usual one.
pub(super) fn shared_config(profile: Option<&str>) -> SharedConfig {
    profile.map_or_else(SharedConfig::new, |name| SharedConfig::new().with_profile(name))
}

/// A profile's keys, role or single sign-on.
#[derive(Debug)]
struct Profile(Option<String>);

impl ProvideCredential for Profile {
    type Credential = Credential;

    async fn provide_credential(&self, context: &Context) -> Result<Option<Credential>> {
        let profile = shared_config(self.0.as_deref()).load(context).await?;
        let only_profile =
            DefaultCredentialProvider::builder().no_env().no_web_identity().no_process().no_ecs().no_imds();
        let keys = only_profile.with_profile(profile.name()).build().provide_credential(context).await?;
        if keys.is_none() && profile.get("credential_process").is_some() {
            return Err(Error::config_invalid("`credential_process` is not supported"));
        }
        Ok(keys)
    }
}

/// A role, and the signer of the request to assume it.
#[derive(Debug)]
struct Role {
    signer: Signer<Credential>,
    provider: AssumeRoleCredentialProvider,
}

impl ProvideCredential for Role {
    type Credential = Credential;

    async fn provide_credential(&self, context: &Context) -> Result<Option<Credential>> {
        // The provider would not say why the signer has no keys.
        let own_keys = self.signer.credential_for(None).await;
        own_keys.map_err(|error| Error::credential_invalid("it cannot be asked for").with_source(error))?;
        self.provider.provide_credential(context).await
    }
}
