//! Drives one target's body through its pass. `serve`, `enrich` and `cardinality` differ only in where the
//! bytes come from and where they go.

use labelgraft_aggregate::{Ended, Error as PipelineError, Recipe, Scrape};
use labelgraft_exposition::{BadLine, Format};

use crate::upstream::{Body, FetchError};

/// A body that comes in chunks of bounded size.
pub(crate) trait Source {
    fn format(&self) -> Format;

    /// The next chunk, or `None` after the last.
    async fn next_chunk(&mut self) -> Result<Option<&[u8]>, FetchError>;
}

/// Where the lines go that stream out of a pass.
pub(crate) trait Sink {
    type Error: From<FetchError> + From<PipelineError>;

    /// Is shown each chunk before the pass reads it.
    fn see_input(&mut self, _chunk: &[u8]) -> Result<(), Self::Error> {
        Ok(())
    }

    /// The buffer that finished lines are appended to.
    fn buffer(&mut self) -> &mut Vec<u8>;

    /// Takes what it wants from the buffer, after each chunk and after the end. `bad_lines` are those
    /// that were dropped since the last call.
    async fn flush(&mut self, bad_lines: &[BadLine]) -> Result<(), Self::Error>;
}

/// Reads the whole of `source`, which is the body of an exporter on `node`, if that is known.
pub(crate) async fn drive<'s, S: Sink>(
    scrape: &'s Scrape<'s>,
    recipe: &'s Recipe,
    node: Option<&'s str>,
    mut source: impl Source,
    sink: &mut S,
) -> Result<Ended<'s>, S::Error> {
    let mut pass = scrape.open(recipe, node, source.format());
    while let Some(chunk) = source.next_chunk().await? {
        sink.see_input(chunk)?;
        pass.feed(chunk, sink.buffer())?;
        sink.flush(pass.bad_lines()).await?;
    }
    let ended = pass.close(sink.buffer())?;
    sink.flush(ended.bad_lines()).await?;
    Ok(ended)
}

impl Source for Body {
    fn format(&self) -> Format {
        self.format
    }

    async fn next_chunk(&mut self) -> Result<Option<&[u8]>, FetchError> {
        self.next().await
    }
}
