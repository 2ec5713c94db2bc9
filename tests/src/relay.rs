//! A network between the proxy and the API server that a test can break.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

/// Passes TCP connections on to one loopback address.
pub struct Relay {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    cut: bool,
    links: Vec<Weak<Link>>,
}

struct Link {
    ends: [TcpStream; 2],
    silent: AtomicBool,
}

impl Relay {
    /// Starts relaying to `server`.
    pub fn to(server: SocketAddr) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("cannot listen on loopback");
        let address = listener.local_addr().expect("a bound socket has an address");
        let state = Arc::<Mutex<State>>::default();
        let owner = Arc::downgrade(&state);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(state) = owner.upgrade() else { return };
                let mut state = state.lock().unwrap();
                if !state.cut
                    && let Ok(server) = TcpStream::connect(server)
                {
                    state.links.push(Link::start(client, server));
                }
            }
        });
        Self { address, state }
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Closes every connection, and each new one until [`Relay::mend`].
    pub fn cut(&self) {
        let mut state = self.state.lock().unwrap();
        state.cut = true;
        state.links.drain(..).filter_map(|link| link.upgrade()).for_each(|link| link.close());
    }

    /// Lets new connections through again.
    pub fn mend(&self) {
        self.state.lock().unwrap().cut = false;
    }

    /// Leaves the open connections open but passes nothing more on them, like a load balancer that
    /// has forgotten them. New connections work.
    pub fn silence(&self) {
        for link in self.state.lock().unwrap().links.iter().filter_map(Weak::upgrade) {
            link.silent.store(true, SeqCst);
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.cut();
        // The accepting thread ends when it next wakes and finds the state gone.
        self.state = Arc::default();
        let _ = TcpStream::connect(self.address);
    }
}

impl Link {
    fn start(client: TcpStream, server: TcpStream) -> Weak<Self> {
        let link = Arc::new(Self { ends: [client, server], silent: AtomicBool::new(false) });
        for from in [0, 1] {
            let link = link.clone();
            thread::spawn(move || {
                // However one direction ends, the link is over.
                let _ = link.pump(from);
                if !link.silent.load(SeqCst) {
                    link.close();
                }
            });
        }
        Arc::downgrade(&link)
    }

    fn pump(&self, from: usize) -> io::Result<()> {
        let mut source = &self.ends[from];
        let mut sink = &self.ends[1 - from];
        sink.set_nodelay(true)?;
        let mut buffer = [0; 16 * 1024];
        loop {
            match source.read(&mut buffer)? {
                0 => return Ok(()),
                _ if self.silent.load(SeqCst) => {}
                length => sink.write_all(&buffer[..length])?,
            }
        }
    }

    fn close(&self) {
        for end in &self.ends {
            let _ = end.shutdown(Shutdown::Both);
        }
    }
}
