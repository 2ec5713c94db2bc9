//! Speaks TLS and HTTP on one socket, with the timeouts that keep a slow client from holding it.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_io_timeout::TimeoutStream;
use tracing::debug;

use super::connection::Connection;
use super::routes;
use super::shared::Shared;

/// From the accept, so it covers the TLS handshake too.
const FIRST_REQUEST_WITHIN: Duration = Duration::from_secs(10);
/// Above the usual scrape intervals, so that a scraper keeps its connection.
const NEXT_REQUEST_WITHIN: Duration = Duration::from_secs(150);
const WRITE_PROGRESS_WITHIN: Duration = Duration::from_secs(10);
const MAX_REQUEST_BYTES: usize = 64 << 10;

pub(super) async fn serve(mut socket: TcpStream, connection: Arc<Connection>, shared: Arc<Shared>) {
    let _ = socket.set_nodelay(true);
    // HTTP/1.0 has no last chunk to leave out. Only a reset tells such a client that its body is not whole, so the
    // socket ends in one, even if the process is killed, until it is known to have ended well.
    let _ = socket.set_zero_linger();
    let never_asks = async {
        let _ = tokio::time::timeout(FIRST_REQUEST_WITHIN, shared.stopping.cancelled()).await;
        if connection.has_asked() {
            std::future::pending::<()>().await;
        }
    };
    let was_aborted = tokio::select! {
        biased;
        () = connection.displaced() => true,
        result = secure(&mut socket, &connection, &shared) => result.is_err_and(|error| {
            debug!("a connection ended: {error}");
            error.is_user() || has_stalled(&error)
        }),
        () = never_asks => false,
    };
    if !was_aborted {
        let _ = SockRef::from(&socket).set_linger(None);
    }
}

fn has_stalled(error: &hyper::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::TimedOut)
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
            let (_, session) = stream.get_ref();
            connection.set_has_certificate(session.peer_certificates().is_some());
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
        connection.note_request();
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
