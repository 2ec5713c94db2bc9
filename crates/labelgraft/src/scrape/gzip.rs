//! The gzip encoder of answers. With the feature `isal` it is ISA-L, which is quicker and gives fewer bytes,
//! but needs nasm and autotools to build.

use std::io::Write;

/// About what an encoder's state takes.
const STATE_BYTES: usize = 400 << 10;

const CANNOT_FAIL: &str = "a Vec takes every write";

/// Writes one gzip member, since some clients stop reading after the first.
pub(super) struct Gzip(backend::Encoder);

impl Gzip {
    pub(super) fn new() -> Self {
        Self(backend::new())
    }

    pub(super) fn write(&mut self, text: &[u8]) {
        self.0.write_all(text).expect(CANNOT_FAIL);
    }

    /// The compressed bytes so far, which the caller may take.
    pub(super) fn output(&mut self) -> &mut Vec<u8> {
        backend::output(&mut self.0)
    }

    pub(super) fn memory(&self) -> usize {
        STATE_BYTES + self.0.get_ref().len()
    }

    /// The rest of the output.
    pub(super) fn finish(self) -> Vec<u8> {
        backend::finish(self.0).expect(CANNOT_FAIL)
    }
}

#[cfg(not(feature = "isal"))]
mod backend {
    pub(super) type Encoder = flate2::write::GzEncoder<Vec<u8>>;

    pub(super) fn new() -> Encoder {
        Encoder::new(Vec::new(), flate2::Compression::fast())
    }

    pub(super) fn output(encoder: &mut Encoder) -> &mut Vec<u8> {
        encoder.get_mut()
    }

    pub(super) fn finish(encoder: Encoder) -> std::io::Result<Vec<u8>> {
        encoder.finish()
    }
}

#[cfg(feature = "isal")]
mod backend {
    use isal::{Codec, CompressionLevel, write};
    use send_wrapper::SendWrapper;

    /// ISA-L's encoder is not `Send`, which a task must be. The wrapper checks that it stays on one thread,
    /// as a scrape does.
    pub(super) type Encoder = SendWrapper<Box<write::Encoder<Vec<u8>>>>;

    pub(super) fn new() -> Encoder {
        SendWrapper::new(Box::new(write::Encoder::new(Vec::new(), CompressionLevel::One, Codec::Gzip)))
    }

    pub(super) fn output(encoder: &mut Encoder) -> &mut Vec<u8> {
        encoder.get_ref_mut()
    }

    pub(super) fn finish(encoder: Encoder) -> std::io::Result<Vec<u8>> {
        encoder.take().finish()
    }
}
