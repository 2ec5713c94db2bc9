//! Ports that no other test can take.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

/// Below the ports that the kernel gives to outgoing connections and to listeners on port 0.
const PORTS: Range<u32> = 20_000..32_000;

/// A TCP port on loopback, reserved until dropped. Nothing listens on it yet.
#[derive(Debug)]
pub struct Port {
    /// The UDP port of the same number is the lock: it holds across test processes, leaves the TCP
    /// port free for a child to bind and bind again, and cannot outlive its owner.
    lock: UdpSocket,
}

impl Port {
    /// Reserves a free port.
    pub fn reserve() -> Self {
        static TRIED: AtomicU32 = AtomicU32::new(0);
        let count = PORTS.end - PORTS.start;
        let first = std::process::id() % count * 101;
        (0..count)
            .find_map(|_| {
                let number = PORTS.start + (first + TRIED.fetch_add(1, Ordering::Relaxed)) % count;
                let address = (Ipv4Addr::LOCALHOST, u16::try_from(number).ok()?);
                let lock = UdpSocket::bind(address).ok()?;
                is_free(address.into()).then_some(Self { lock })
            })
            .expect("no free port on loopback")
    }

    /// `127.0.0.1` and the port.
    pub fn address(&self) -> SocketAddr {
        self.lock.local_addr().expect("a bound socket has an address")
    }
}

/// Binds without listening: a child forked at that moment would keep a listener open, and answer.
fn is_free(address: SocketAddr) -> bool {
    use rustix::net::{AddressFamily, SocketFlags, SocketType, bind, socket_with, sockopt};
    socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)
        .and_then(|socket| {
            sockopt::set_socket_reuseaddr(&socket, true)?;
            bind(&socket, &address)
        })
        .is_ok()
}
