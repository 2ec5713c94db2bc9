//! The HTTP server. It has a thread to itself and does no heavy work there, so probes are answered
//! while large scrapes run.

mod access;
mod connection;
mod listen;
mod pages;
mod response;
mod routes;
mod shared;
mod status;
#[cfg(test)]
mod tests;
mod transport;
mod turns;
mod web_config;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use labelgraft_figures::RateCard;
use labelgraft_store::Backend;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::{info, warn};

use self::access::Addresses;
pub(crate) use self::access::{Access, Login};
use self::connection::Connections;
use self::pages::PageServer;
use self::shared::Shared;
pub(crate) use self::web_config::WebConfig;
use crate::proxy::Proxy;
use crate::reloadable::Reloadable;

pub(crate) struct Server {
    listener: TcpListener,
    signals: [Signal; 2],
    shared: Shared,
    runtime: Runtime,
    page_threads: Option<[Runtime; 2]>,
}

impl Server {
    pub(crate) fn bind(proxy: Arc<Proxy>) -> anyhow::Result<Self> {
        let config = &proxy.active().config;
        let mut server = Self::without_proxy(&config.listen, config.web_config_file.clone())?;
        server.shared.proxy = Some(proxy);
        Ok(server)
    }

    pub(crate) fn without_proxy(address: &str, web_config_file: Option<PathBuf>) -> anyhow::Result<Self> {
        let web = web_config_file.map(WebConfig::watch).transpose()?;
        // By default, connections that are busy writing would run 61 times before a probe is noticed.
        let runtime = Builder::new_current_thread().event_interval(1).enable_all().build()?;
        let signals = {
            let _context = runtime.enter();
            [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]
        };
        let listener = runtime.block_on(listen::listen(address));
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "listening");
        let shared = Shared {
            proxy: None,
            pages: None,
            access: Access::Open,
            web,
            connections: Connections::default(),
            stopping: CancellationToken::new(),
        };
        Ok(Self { listener, signals, shared, runtime, page_threads: None })
    }

    pub(crate) fn with_pages(
        mut self,
        backend: Backend,
        card: Reloadable<RateCard>,
        access: Access,
    ) -> std::io::Result<Self> {
        let (pages, threads) = PageServer::start(backend, card)?;
        self.shared.pages = Some(pages);
        self.shared.access = access;
        self.page_threads = Some(threads);
        Ok(self)
    }

    pub(crate) fn address(&self) -> std::io::Result<std::net::SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until SIGTERM or SIGINT, and then finishes the scrapes in flight, unless a second one comes.
    pub(crate) fn run(self) {
        let Self { listener, signals: [mut terminate, mut interrupt], shared, runtime, page_threads } = self;
        let shared = Arc::new(shared);
        let mut stop = async || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} };
        runtime.block_on(async {
            let tasks = TaskTracker::new();
            tokio::select! {
                () = accept(listener, &shared, &tasks) => {}
                () = stop() => {}
            }
            info!("stopping once the scrapes in flight have finished");
            shared.stopping.cancel();
            tasks.close();
            tokio::select! {
                () = tasks.wait() => {}
                () = stop() => {}
            }
        });
        page_threads.into_iter().flatten().for_each(Runtime::shutdown_background);
    }
}

async fn accept(listener: TcpListener, shared: &Arc<Shared>, tasks: &TaskTracker) {
    loop {
        match listener.accept().await {
            Ok((socket, client)) => {
                // A socket with no address has been closed already.
                let Ok(own) = socket.local_addr() else { continue };
                let connection = shared.connections.admit(Addresses { client: client.ip(), own: own.ip() });
                tasks.spawn(transport::serve(socket, connection, Arc::clone(shared)));
                // Lets the connection be read, and one that it displaced be closed, before the next comes.
                tokio::task::yield_now().await;
            }
            Err(error) => {
                warn!("cannot accept a connection: {error}");
                shared.connections.close_idlest();
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
