//! The way from a scrape's worker to its scraper: compression, the hold-back, and a short channel.

use std::sync::Arc;

use bytes::Bytes;
use labelgraft_aggregate::{Charge, MemoryBudget};
use prometheus_client::metrics::counter::Counter;
use tokio::sync::mpsc;

use super::error::ScrapeError;
use super::gzip::Gzip;
use crate::upstream::CHUNK_BYTES;

/// Nothing is sent before this much text, so that a small scrape always gets a true status.
/// Later parts are as large, since each one wakes the server's thread.
pub(crate) const HOLD_BACK: usize = 1 << 20;

pub(crate) enum Message {
    Part(Bytes),
    /// Without this the body is not whole, and the connection must be aborted.
    Last(Bytes),
    Failed(ScrapeError),
}

#[derive(Debug)]
pub(super) struct ScraperLeft;

pub(super) struct Output {
    /// The pipeline appends here.
    pub text: Vec<u8>,
    wants_gzip: bool,
    gzip: Option<Gzip>,
    /// The text that went into `gzip` since the last part.
    compressed: usize,
    sender: mpsc::Sender<Message>,
    budget: Arc<MemoryBudget>,
    sent_bytes: Counter,
}

/// A part counts against the budget until the socket has taken all of it, which may be after its scrape has ended.
struct ChargedPart {
    bytes: Vec<u8>,
    _charge: Charge,
}

impl AsRef<[u8]> for ChargedPart {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Output {
    pub(super) fn new(
        wants_gzip: bool,
        budget: Arc<MemoryBudget>,
        sent_bytes: Counter,
    ) -> (Self, mpsc::Receiver<Message>) {
        let (sender, receiver) = mpsc::channel(1);
        (
            Self { text: Vec::new(), wants_gzip, gzip: None, compressed: 0, sender, budget, sent_bytes },
            receiver,
        )
    }

    /// About how many bytes it holds that are not yet a part.
    pub(super) fn memory(&self) -> usize {
        self.text.len() + self.gzip.as_ref().map_or(0, Gzip::memory)
    }

    /// Sends a part if there is enough for one. It waits while the scraper is behind.
    pub(super) async fn flush(&mut self) -> Result<(), ScraperLeft> {
        self.compress();
        if self.compressed + self.text.len() < HOLD_BACK {
            return Ok(());
        }
        self.compressed = 0;
        let buffer = self.gzip.as_mut().map_or(&mut self.text, Gzip::output);
        let part = std::mem::replace(buffer, Vec::with_capacity(buffer.capacity().min(2 * HOLD_BACK)));
        self.sender.send(Message::Part(self.count(part))).await.map_err(|_| ScraperLeft)
    }

    /// Sends the pieces, and frees each one as soon as it has gone.
    pub(super) async fn write_all(&mut self, pieces: Vec<Vec<u8>>) -> Result<(), ScraperLeft> {
        for piece in pieces {
            for chunk in piece.chunks(CHUNK_BYTES) {
                self.text.extend_from_slice(chunk);
                self.flush().await?;
            }
        }
        Ok(())
    }

    /// Sends the last part, and waits until the server has taken it.
    pub(super) async fn finish(mut self) {
        self.compress();
        let last = match self.gzip.take() {
            Some(gzip) => gzip.finish(),
            None => std::mem::take(&mut self.text),
        };
        if self.sender.send(Message::Last(self.count(last))).await.is_ok() {
            self.sender.closed().await;
        }
    }

    pub(super) async fn fail(self, error: ScrapeError) {
        // If the scraper has left, there is no one to tell.
        let _ = self.sender.send(Message::Failed(error)).await;
    }

    fn count(&self, bytes: Vec<u8>) -> Bytes {
        self.sent_bytes.inc_by(bytes.len() as u64);
        Bytes::from_owner(ChargedPart { _charge: self.budget.charge(bytes.len()), bytes })
    }

    /// The encoder's state is large, and a scrape that waits in the queue has none.
    fn compress(&mut self) {
        if self.wants_gzip {
            self.gzip.get_or_insert_with(Gzip::new).write(&self.text);
            self.compressed += self.text.len();
            self.text.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_body_is_not_finished_until_its_last_part_is_taken() {
        let (mut output, mut messages) = Output::new(false, Arc::default(), Counter::default());
        output.text.extend(b"up 1\n");
        let mut finish = pin!(output.finish());
        assert_eq!(finish.as_mut().now_or_never(), None);
        assert!(matches!(messages.try_recv(), Ok(Message::Last(last)) if last == "up 1\n"));
        drop(messages);
        assert_eq!(finish.now_or_never(), Some(()));
    }
}
