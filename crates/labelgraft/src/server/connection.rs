//! One client's connection, and the guards that keep slow and idle clients from using up the server.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;
use tracing::debug;

use super::{Shared, routes};

const MAX_CONNECTIONS: usize = 512;
/// From the accept, so it covers the TLS handshake too.
const FIRST_REQUEST_WITHIN: Duration = Duration::from_secs(10);
/// Above the usual scrape intervals, so that a scraper keeps its connection.
const NEXT_REQUEST_WITHIN: Duration = Duration::from_secs(150);
const WRITE_PROGRESS_WITHIN: Duration = Duration::from_secs(10);
const MAX_REQUEST_BYTES: usize = 64 << 10;

pub(super) struct Connection {
    last_active: Mutex<Instant>,
    has_asked: AtomicBool,
    is_scraping: AtomicBool,
    pub has_certificate: AtomicBool,
    displaced: CancellationToken,
}

/// Keeps a connection from being closed in favour of a new one.
pub(super) struct Scraping(Arc<Connection>);

impl Connection {
    pub(super) fn scraping(self: &Arc<Self>) -> Scraping {
        self.is_scraping.store(true, Relaxed);
        Scraping(Arc::clone(self))
    }
}

impl Drop for Scraping {
    fn drop(&mut self) {
        *self.0.last_active.lock() = Instant::now();
        self.0.is_scraping.store(false, Relaxed);
    }
}

#[derive(Default)]
pub(super) struct Connections(Mutex<Vec<Weak<Connection>>>);

impl Connections {
    /// A new client is never turned away, or idle ones could lock out the probes.
    pub(super) fn admit(&self) -> Arc<Connection> {
        self.0.lock().retain(|connection| connection.strong_count() > 0);
        if self.0.lock().len() >= MAX_CONNECTIONS {
            self.close_idlest();
        }
        let connection = Arc::new(Connection {
            last_active: Mutex::new(Instant::now()),
            has_asked: AtomicBool::new(false),
            is_scraping: AtomicBool::new(false),
            has_certificate: AtomicBool::new(false),
            displaced: CancellationToken::new(),
        });
        self.0.lock().push(Arc::downgrade(&connection));
        connection
    }

    pub(super) fn close_idlest(&self) {
        let mut all = self.0.lock();
        let open =
            all.iter().enumerate().filter_map(|(index, connection)| Some((index, connection.upgrade()?)));
        let idlest = open.min_by_key(|(_, it)| (it.is_scraping.load(Relaxed), *it.last_active.lock()));
        if let Some((index, connection)) = idlest {
            connection.displaced.cancel();
            all.swap_remove(index);
        }
    }
}

pub(super) async fn serve(mut socket: TcpStream, connection: Arc<Connection>, shared: Arc<Shared>) {
    let _ = socket.set_nodelay(true);
    let never_asks = async {
        let _ = tokio::time::timeout(FIRST_REQUEST_WITHIN, shared.stopping.cancelled()).await;
        if connection.has_asked.load(Relaxed) {
            std::future::pending::<()>().await;
        }
    };
    let was_aborted = tokio::select! {
        biased;
        () = connection.displaced.cancelled() => false,
        result = secure(&mut socket, &connection, &shared) => result.is_err_and(|error| {
            debug!("a connection ended: {error}");
            error.is_user()
        }),
        () = never_asks => false,
    };
    // HTTP/1.0 has no last chunk to leave out. Only a reset tells such a client that its body is not whole.
    if was_aborted {
        let _ = socket.set_zero_linger();
    }
}

async fn secure(
    socket: &mut TcpStream,
    connection: &Arc<Connection>,
    shared: &Arc<Shared>,
) -> hyper::Result<()> {
    let mut socket = TimeoutStream::new(socket);
    socket.set_write_timeout(Some(WRITE_PROGRESS_WITHIN));
    let socket = pin!(socket);
    let Some(tls) = shared.web.as_ref().and_then(|web| web.get().tls.clone()) else {
        return speak_http(socket, connection, shared).await;
    };
    match tls.accept(socket).await {
        Ok(stream) => {
            connection.has_certificate.store(stream.get_ref().1.peer_certificates().is_some(), Relaxed);
            speak_http(stream, connection, shared).await
        }
        Err(error) => {
            debug!("a TLS handshake failed: {error}");
            Ok(())
        }
    }
}

async fn speak_http(
    io: impl AsyncRead + AsyncWrite + Unpin,
    connection: &Arc<Connection>,
    shared: &Arc<Shared>,
) -> hyper::Result<()> {
    let service = service_fn(|request: http::Request<_>| {
        connection.has_asked.store(true, Relaxed);
        *connection.last_active.lock() = Instant::now();
        let (request, _body) = request.into_parts();
        async move { Ok::<_, Infallible>(routes::answer(&request, connection, shared).await) }
    });
    let mut http = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(NEXT_REQUEST_WITHIN)
            .max_buf_size(MAX_REQUEST_BYTES)
            .writev(true)
            .serve_connection(TokioIo::new(io), service)
    );
    tokio::select! {
        result = &mut http => result,
        () = shared.stopping.cancelled() => {
            http.as_mut().graceful_shutdown();
            http.await
        }
    }
}
