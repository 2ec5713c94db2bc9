//! The messages of remote read, with only the fields that are used.

use std::ops::RangeInclusive;

use bytes::{Buf, BytesMut};
use prost::Message;

use crate::api::ANSWER_BYTES;
use crate::selector::{self, Selector};

/// The `encoding` of a chunk of plain numbers.
pub(super) const XOR: i32 = 1;
const STREAMED_XOR_CHUNKS: i32 = 1;
/// The most bytes that a frame's length can take.
const LONGEST_LENGTH: usize = 10;

#[derive(Message)]
pub(super) struct Request {
    #[prost(message, repeated, tag = "1")]
    queries: Vec<Query>,
    #[prost(int32, repeated, tag = "2")]
    accepted_response_types: Vec<i32>,
}

#[derive(Message)]
struct Query {
    #[prost(int64, tag = "1")]
    first_millis: i64,
    #[prost(int64, tag = "2")]
    last_millis: i64,
    #[prost(message, repeated, tag = "3")]
    matchers: Vec<Matcher>,
}

#[derive(Message)]
struct Matcher {
    #[prost(int32, tag = "1")]
    operator: i32,
    #[prost(string, tag = "2")]
    label: String,
    #[prost(string, tag = "3")]
    value: String,
}

#[derive(Message)]
pub(super) struct Frame {
    #[prost(message, repeated, tag = "1")]
    pub series: Vec<Series>,
    #[prost(int64, tag = "2")]
    pub query_index: i64,
}

#[derive(Message)]
pub(super) struct Series {
    #[prost(message, repeated, tag = "1")]
    pub labels: Vec<Label>,
    #[prost(message, repeated, tag = "2")]
    pub chunks: Vec<Chunk>,
}

#[derive(Message)]
pub(super) struct Label {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub(super) struct Chunk {
    #[prost(int32, tag = "3")]
    pub encoding: i32,
    #[prost(bytes = "vec", tag = "4")]
    pub data: Vec<u8>,
}

impl Request {
    /// A query for each selector, to be answered in frames of chunks.
    pub(super) fn streamed<'a>(
        selectors: impl Iterator<Item = &'a Selector>,
        millis: &RangeInclusive<i64>,
    ) -> Self {
        let matcher = |selector::Matcher { label, operator, value }| Matcher {
            operator: operator as i32,
            label,
            value,
        };
        let query = |selector: &Selector| Query {
            first_millis: *millis.start(),
            last_millis: *millis.end(),
            matchers: selector.0.iter().cloned().map(matcher).collect(),
        };
        Self { queries: selectors.map(query).collect(), accepted_response_types: vec![STREAMED_XOR_CHUNKS] }
    }
}

/// Takes a frame from the front of a stream, once all of it is there: its length, its checksum and its message.
///
/// Prometheus writes a late error into the stream as plain text, which the checksum tells from a frame.
pub(super) fn next_frame(stream: &mut BytesMut) -> Result<Option<Frame>, &'static str> {
    const BROKEN: &str = "a frame is broken";
    let mut rest = &stream[..];
    let length = match prost::decode_length_delimiter(&mut rest) {
        Ok(length) if length <= ANSWER_BYTES => length,
        Err(_) if stream.len() < LONGEST_LENGTH => return Ok(None),
        _ => return Err(BROKEN),
    };
    let Some((checksum, message)) = rest.split_off(..4).zip(rest.split_off(..length)) else {
        return Ok(None);
    };
    if checksum != crc32c::crc32c(message).to_be_bytes() {
        return Err(BROKEN);
    }
    let frame = Frame::decode(message).map_err(|_| BROKEN)?;
    stream.advance(stream.len() - rest.len());
    Ok(Some(frame))
}
