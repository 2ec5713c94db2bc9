//! Drives one target's body through its pass. `serve`, `enrich` and `cardinality` differ only in where the
//! bytes come from and where they go.

use labelgraft_aggregate::{Ended, Error as PipelineError, Pass, Scrape};
use labelgraft_exposition::{BadLine, Format};

use crate::config::Upstream;
use crate::upstream::{Body, FetchError};

/// A body that comes in chunks of bounded size.
pub(crate) trait Feed {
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

    /// Is shown the pass after each chunk, and may stop it for the memory that it holds.
    fn see_pass(&mut self, _pass: &mut Pass<'_>) -> Result<(), Self::Error> {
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
    upstream: &'s Upstream,
    node: Option<&'s str>,
    mut source: impl Feed,
    sink: &mut S,
) -> Result<Ended<'s>, S::Error> {
    let mut pass = scrape.open(&upstream.recipe, node, source.format());
    let mut tail = Tail::default();
    while let Some(chunk) = source.next_chunk().await? {
        sink.see_input(chunk)?;
        tail.push(chunk);
        pass.feed(chunk, sink.buffer())?;
        sink.see_pass(&mut pass)?;
        sink.flush(pass.bad_lines()).await?;
    }
    if source.format() == Format::OpenMetrics && !tail.is_eof_line() {
        return Err(FetchError::CutShort("OpenMetrics must end with `# EOF`".to_owned()).into());
    }
    let ended = pass.close(sink.buffer())?;
    sink.flush(ended.bad_lines()).await?;
    Ok(ended)
}

/// The last bytes of a body so far.
#[derive(Default)]
struct Tail(Vec<u8>);

impl Tail {
    /// Enough for `# EOF` with some blank lines after it.
    const BYTES: usize = 64;

    fn push(&mut self, chunk: &[u8]) {
        self.0.extend_from_slice(&chunk[chunk.len().saturating_sub(Self::BYTES)..]);
        self.0.drain(..self.0.len().saturating_sub(Self::BYTES));
    }

    fn is_eof_line(&self) -> bool {
        let text = String::from_utf8_lossy(&self.0);
        text.trim_end()
            .lines()
            .last()
            .is_some_and(|line| line.trim_start_matches([' ', '\t', '\u{feff}']) == "# EOF")
    }
}

impl Feed for Body {
    fn format(&self) -> Format {
        self.format
    }

    async fn next_chunk(&mut self) -> Result<Option<&[u8]>, FetchError> {
        self.next().await
    }
}
