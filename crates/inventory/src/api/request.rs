//! Sends one request to the API server.

use std::time::Duration;

use futures_util::{AsyncBufRead, TryStreamExt};
use http::header::RETRY_AFTER;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::error::Cause;

/// The API server gives up on a request that is not a watch after a minute.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(65);
/// A wrong `Retry-After` must not stop the cache for hours.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);
/// Something in front of the API server may answer with a whole page.
const MAX_MESSAGE_BYTES: usize = 500;

pub(super) type HttpRequest = http::Request<Vec<u8>>;

/// The body of a good answer. kube's own methods for this drop the headers of a bad one.
pub(super) async fn open(
    client: &kube::Client,
    request: HttpRequest,
) -> Result<impl AsyncBufRead + Unpin, Cause> {
    let (head, body) = client.send(request.map(Into::into)).await?.into_parts();
    if head.status.is_success() {
        return Ok(body.into_data_stream().map_err(std::io::Error::other).into_async_read());
    }
    let body = body.collect_bytes().await?;
    let status: kube::core::Status = serde_json::from_slice(&body).unwrap_or_else(|_| {
        let text = String::from_utf8_lossy(&body);
        kube::core::Status::failure(text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)].trim(), "")
    });
    let seconds = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    Err(refusal(status.with_code(head.status.as_u16()), seconds))
}

/// What a status means. `retry_after` is the header's, in seconds.
pub(super) fn refusal(status: kube::core::Status, retry_after: Option<u32>) -> Cause {
    let seconds = retry_after.or(status.details.map(|details| details.retry_after_seconds)).unwrap_or(0);
    let retry_after = Duration::from_secs(seconds.into()).min(MAX_RETRY_AFTER);
    let message = status.message;
    match status.code {
        403 => Cause::Forbidden(message),
        410 => Cause::Expired(message),
        // As after a restore of etcd from a backup.
        504 if message.contains("Too large resource version") => Cause::Expired(message),
        code => Cause::Refused { code, message, retry_after },
    }
}

/// The one object of an answer.
pub(super) async fn fetch<T: DeserializeOwned>(
    client: &kube::Client,
    request: HttpRequest,
) -> Result<T, Cause> {
    in_time(async {
        let mut body = Vec::new();
        // Not `read_to_end`, which zeroes all the spare room again at each poll.
        futures_util::io::copy_buf(open(client, request).await?, &mut body).await?;
        Ok(serde_json::from_slice(&body)?)
    })
    .await
}

/// Gives up on the reading of an answer that takes longer than the API server would.
pub(super) async fn in_time<T>(read: impl Future<Output = Result<T, Cause>>) -> Result<T, Cause> {
    timeout(ANSWER_TIMEOUT, read).await.unwrap_or(Err(Cause::Silent))
}
