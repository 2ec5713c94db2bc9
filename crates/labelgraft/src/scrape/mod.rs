//! Runs one scrape on a worker thread, and hands its body to the server.

mod clock;
mod error;
mod fan_out;
mod gzip;
mod later;
mod output;
mod request;
mod run;
mod target;

use std::sync::Arc;
use std::task::{Context, Poll};

use labelgraft_aggregate::Mode;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

pub(crate) use self::error::ScrapeError;
use self::output::Output;
pub(crate) use self::output::{HOLD_BACK, Message};
pub(crate) use self::request::ScrapeRequest;
use self::run::Run;
use crate::panics::Panicked;
use crate::proxy::Proxy;

/// A running scrape. Dropping it ends the scrape and its requests.
pub(crate) struct Running {
    messages: mpsc::Receiver<Message>,
    _task: AbortOnDropHandle<()>,
}

impl Running {
    pub(crate) async fn next(&mut self) -> Message {
        std::future::poll_fn(|context| self.poll_next(context)).await
    }

    /// A scrape that ends without its last part has failed.
    pub(crate) fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Message> {
        self.messages.poll_recv(context).map(|message| message.unwrap_or(Message::Failed(Panicked.into())))
    }
}

pub(crate) fn start(proxy: &Arc<Proxy>, request: ScrapeRequest) -> Running {
    let (output, messages) =
        Output::new(request.gzip, Arc::clone(&proxy.memory), proxy.telemetry.response_bytes(&request.route));
    let worker = match request.mode() {
        Mode::Stream => proxy.workers.least_busy(),
        Mode::Merge => proxy.workers.for_merges(),
    };
    let run = Run::new(Arc::clone(proxy), request, Arc::clone(&worker));
    Running { messages, _task: AbortOnDropHandle::new(worker.spawn(run.answer(output))) }
}
