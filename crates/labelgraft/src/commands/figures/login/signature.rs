//! Signs requests by AWS's Signature Version 4.

use futures_util::FutureExt;
use reqsign_aws_v4::constants::X_AMZ_CONTENT_SHA_256;
use reqsign_aws_v4::{Credential, PercentEncodingMode};
use reqsign_core::hash::hex_sha256;
use reqsign_core::{Context, Error, Signer};
use reqwest::Request;

use super::aws_context::context;
use super::aws_keys::{Chain, shared_config};
use crate::config::{ConfigError, SigV4};

pub(super) struct RequestSigner {
    context: Context,
    /// It keeps the keys, and renews those that expire.
    signer: Signer<Credential>,
}

impl RequestSigner {
    pub(super) fn new(settings: &SigV4) -> anyhow::Result<Self> {
        let context = context()?;
        let region = region(settings, &context)
            .map_err(|cause| ConfigError(format!("--http-config: sigv4: {cause}")))?;
        // Every service but S3 encodes the path a second time.
        let rules = reqsign_aws_v4::RequestSigner::new(&settings.service_name, &region)
            .with_percent_encoding_mode(PercentEncodingMode::Double);
        let signer = Signer::new(context.clone(), Chain::new(settings, &region, &context), rules);
        Ok(Self { context, signer })
    }

    pub(super) async fn sign(&self, mut request: Request) -> Result<Request, Error> {
        // A form writes a space as `+`, which signers and servers read in different ways. All agree on `%20`.
        let query = request.url().query().map(|query| query.replace('+', "%20"));
        request.url_mut().set_query(query.as_deref());

        let body = request.body().map_or(Some(&[][..]), |body| body.as_bytes());
        let body = body.ok_or_else(|| Error::request_invalid("a streamed body cannot be signed"))?;
        let hash = hex_sha256(self.context.crypto_provider()?, body)?;

        // The other headers stay unsigned, since a gateway may change them.
        let to_sign = http::Request::builder().method(request.method()).uri(request.url().as_str());
        let (mut head, ()) = to_sign.header(X_AMZ_CONTENT_SHA_256, hash).body(())?.into_parts();
        self.signer.sign(&mut head, None).await?;
        request.headers_mut().extend(head.headers);
        Ok(request)
    }
}

fn region(settings: &SigV4, context: &Context) -> Result<String, Error> {
    if let Some(region) = &settings.region {
        return Ok(region.clone());
    }
    let shared = shared_config(settings.profile.as_deref());
    // This reads only variables and files, so it never has to wait.
    let region = shared.resolve_region(context).now_or_never().transpose()?.flatten();
    region.filter(|region| !region.is_empty()).ok_or_else(|| {
        Error::config_invalid("it needs `region`, since neither AWS_REGION nor the profile has one")
    })
}
