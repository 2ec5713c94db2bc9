//! A scrape that was saved to a file, or comes on standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use labelgraft_exposition::Format;

use crate::cli::{self, Saved};
use crate::driver::Feed;
use crate::files::FileError;
use crate::upstream::{CHUNK_BYTES, FetchError};

pub(super) struct SavedBody {
    reader: Box<dyn Read>,
    format: Format,
    chunk: Vec<u8>,
    size: usize,
    limit: usize,
}

impl SavedBody {
    /// Opens the scrape that the flags name. It fails once it has given more than `limit` bytes.
    pub(super) fn open(saved: &Saved, limit: usize) -> Result<Self, FileError> {
        let reader: Box<dyn Read> = match saved.file.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => Box::new(File::open(path).map_err(|error| FileError::unreadable(path, &error))?),
            None => Box::new(io::stdin()),
        };
        let format = match saved.format {
            cli::Format::Text => Format::Text,
            cli::Format::Openmetrics => Format::OpenMetrics,
        };
        Ok(Self { reader, format, chunk: Vec::new(), size: 0, limit })
    }
}

impl Feed for SavedBody {
    fn format(&self) -> Format {
        self.format
    }

    async fn next_chunk(&mut self) -> Result<Option<&[u8]>, FetchError> {
        self.chunk.clear();
        let read = self.reader.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut self.chunk);
        self.size += read.map_err(FetchError::Saved)?;
        if self.size > self.limit {
            return Err(FetchError::TooLarge(self.limit));
        }
        Ok(if self.chunk.is_empty() { None } else { Some(&self.chunk) })
    }
}
