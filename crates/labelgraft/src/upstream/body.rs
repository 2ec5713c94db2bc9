//! An exporter's answer as plain chunks of bounded size, which ends well only if it is whole.

use std::io::Write;

use bytes::{Buf, Bytes};
use flate2::write::MultiGzDecoder;
use http::StatusCode;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, TRANSFER_ENCODING};
use labelgraft_exposition::Format;

use super::error::{FetchError, root_cause};

/// Small enough that a chunk and its output stay in the processor's cache.
pub(crate) const CHUNK_BYTES: usize = 64 << 10;

pub(crate) struct Body {
    response: reqwest::Response,
    pub format: Format,
    /// Received and not yet handed on.
    pending: Bytes,
    chunk: Bytes,
    decoder: Option<MultiGzDecoder<Vec<u8>>>,
    /// Nothing but the connection's close ends it, so only a missing line feed can show a cut.
    is_unframed: bool,
    has_ended: bool,
    received: usize,
    size: usize,
    limit: usize,
}

impl Body {
    pub(super) fn new(response: reqwest::Response, limit: usize) -> Result<Self, FetchError> {
        let header = |name| {
            response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).to_lowercase())
        };
        let content_type = header(CONTENT_TYPE).unwrap_or_default();
        if response.status() != StatusCode::OK {
            return Err(FetchError::Status(response.status()));
        }
        if content_type.contains("protobuf") {
            return Err(FetchError::Protobuf);
        }
        let decoder = match header(CONTENT_ENCODING).as_deref() {
            None | Some("" | "identity") => None,
            Some("gzip" | "x-gzip") => Some(MultiGzDecoder::new(Vec::new())),
            Some(_) => return Err(FetchError::Encoding),
        };
        let is_chunked = header(TRANSFER_ENCODING).is_some_and(|codings| codings.ends_with("chunked"));
        Ok(Self {
            format: if content_type.starts_with("application/openmetrics-text") {
                Format::OpenMetrics
            } else {
                Format::Text
            },
            is_unframed: decoder.is_none() && !is_chunked && header(CONTENT_LENGTH).is_none(),
            decoder,
            response,
            pending: Bytes::new(),
            chunk: Bytes::new(),
            has_ended: false,
            received: 0,
            size: 0,
            limit,
        })
    }

    /// The next chunk, which may be empty.
    pub(crate) async fn next(&mut self) -> Result<Option<&[u8]>, FetchError> {
        if self.has_ended {
            return Ok(None);
        }
        let ends_mid_line = self.chunk.last().is_some_and(|&byte| byte != b'\n');
        // Letting go of the last chunk lets hyper read into the same buffer again.
        self.chunk = Bytes::new();
        if self.pending.is_empty() {
            self.pending = Bytes::new();
            match self.response.chunk().await.map_err(|error| FetchError::CutShort(root_cause(error)))? {
                Some(bytes) => {
                    self.received += bytes.len();
                    self.pending = bytes;
                }
                None => self.has_ended = true,
            }
        } else if self.decoder.is_some() {
            // Without this, a body that inflates a thousandfold would keep the thread and outlast its deadline.
            tokio::task::yield_now().await;
        }
        if self.has_ended && self.is_unframed && ends_mid_line {
            return Err(FetchError::CutShort("the connection closed in the middle of a line".to_owned()));
        }

        let chunk: &[u8] = match &mut self.decoder {
            Some(decoder) => {
                decoder.get_mut().clear();
                inflate(decoder, &mut self.pending, self.has_ended && self.received > 0)
                    .map_err(FetchError::Gzip)?;
                decoder.get_ref()
            }
            None => {
                self.chunk = self.pending.split_to(self.pending.len().min(CHUNK_BYTES));
                &self.chunk
            }
        };
        self.size += chunk.len();
        if self.size.max(self.received) > self.limit {
            return Err(FetchError::TooLarge(self.limit));
        }
        Ok(Some(chunk))
    }
}

/// One write inflates 32 KiB at most, however much input it is given.
fn inflate(decoder: &mut MultiGzDecoder<Vec<u8>>, input: &mut Bytes, is_last: bool) -> std::io::Result<()> {
    while !input.is_empty() && decoder.get_ref().len() < CHUNK_BYTES {
        match decoder.write(input)? {
            0 => return Err(std::io::ErrorKind::InvalidData.into()),
            taken => input.advance(taken),
        }
    }
    if is_last { decoder.try_finish() } else { Ok(()) }
}
