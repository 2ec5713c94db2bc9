//! An exporter that answers, late or never, by the test's clock.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};

/// A connection that finds the backlog full is tried again by the kernel's clock, so none may.
const BACKLOG: u32 = 1024;

#[derive(Clone)]
pub(super) enum Answer {
    Now(String),
    After(Duration, String),
    Never,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Connections {
    pub all: usize,
    pub open: usize,
    pub most_open: usize,
}

pub(super) struct Exporter {
    address: SocketAddr,
    connections: Arc<Mutex<Connections>>,
}

impl Exporter {
    /// `script` chooses each answer from the path of the request.
    pub(super) fn start(script: impl Fn(&str) -> Answer + Send + Sync + 'static) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let listener = socket.listen(BACKLOG).unwrap();
        let exporter = Self { address: listener.local_addr().unwrap(), connections: Arc::default() };

        let script = Arc::new(script);
        let connections = Arc::clone(&exporter.connections);
        tokio::spawn(async move {
            loop {
                let (socket, _) = listener.accept().await.unwrap();
                connections.lock().count_one_more();
                let script = Arc::clone(&script);
                let connections = Arc::clone(&connections);
                tokio::spawn(async move {
                    // An error means that the proxy left, which these tests intend.
                    let _ = answer(socket, &*script).await;
                    connections.lock().open -= 1;
                });
            }
        });
        exporter
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// Each has one request.
    pub(super) fn connections(&self) -> Connections {
        *self.connections.lock()
    }
}

impl Connections {
    fn count_one_more(&mut self) {
        self.all += 1;
        self.open += 1;
        self.most_open = self.most_open.max(self.open);
    }
}

async fn answer(mut socket: TcpStream, script: &impl Fn(&str) -> Answer) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut lines = BufReader::new(&mut socket).lines();
    let first = lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?;
    while lines.next_line().await?.is_some_and(|header| !header.is_empty()) {}

    let path = first.split(' ').nth(1).expect("a request has a path");
    let body = match script(path) {
        Answer::Now(body) => body,
        Answer::After(delay, body) => {
            tokio::time::sleep(delay).await;
            body
        }
        Answer::Never => return lines.next_line().await.map(drop),
    };
    let length = body.len();
    let head = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
    );
    socket.write_all((head + &body).as_bytes()).await
}
