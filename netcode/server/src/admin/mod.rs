//! A server's HTTP port: health and metrics for anyone, and rooms for whoever has the token.

mod http;
mod routes;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use lockjoint_quic::Key;
use lockjoint_session::HostSettings;

use self::routes::Routes;
use crate::{RoomInfo, Server, ServerError};

/// Requests that are served at once. Further connections are closed.
const MAX_CONNECTIONS: usize = 64;
const MIN_TOKEN_BYTES: usize = 16;
/// The pause after the system has refused a connection, as it does when it is out of descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Serves `GET /healthz` and `GET /metrics`, and behind a token `GET /rooms`, `POST /rooms` and `DELETE /rooms/ROOM`. Dropping it
/// closes the port.
///
/// It speaks plain HTTP, so keep it on loopback or a private network.
#[derive(Debug)]
pub struct Admin {
    address: SocketAddr,
    is_closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Admin {
    /// Opens a TCP port, at which `POST /rooms` makes relays. Port 0 takes any free one.
    ///
    /// # Errors
    ///
    /// The system refuses the socket or a thread, or the token is too short.
    pub fn bind(address: impl ToSocketAddrs, token: &str, server: &Server) -> Result<Self, ServerError> {
        Self::bind_with(address, token, server, Server::open_relay)
    }

    /// As [`bind`](Self::bind), but `open` makes each room, from the settings that were asked for. It can call
    /// [`Server::open`] with a host that simulates.
    ///
    /// # Errors
    ///
    /// As [`bind`](Self::bind).
    pub fn bind_with(
        address: impl ToSocketAddrs,
        token: &str,
        server: &Server,
        open: impl Fn(&Server, HostSettings) -> Result<RoomInfo, ServerError> + Send + Sync + 'static,
    ) -> Result<Self, ServerError> {
        if token.len() < MIN_TOKEN_BYTES || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(ServerError::BadToken);
        }
        let (listener, routes) =
            (TcpListener::bind(address)?, Arc::new(Routes::new(server.clone(), token, Box::new(open))));
        let (address, is_closing) = (listener.local_addr()?, Arc::new(AtomicBool::new(false)));
        let has_closed = is_closing.clone();
        let thread = thread::Builder::new().name("lockjoint-admin".into()).spawn(move || {
            for stream in listener.incoming().take_while(|_| !has_closed.load(Ordering::SeqCst)) {
                match stream {
                    Ok(stream) if Arc::strong_count(&routes) <= MAX_CONNECTIONS => {
                        let routes = routes.clone();
                        // A caller that has gone, or that gets no thread, has nothing to be told.
                        let _ =
                            thread::Builder::new().spawn(move || http::serve(stream, |request| routes.answer(request)));
                    }
                    Ok(_) => {}
                    Err(_) => thread::sleep(ACCEPT_PAUSE),
                }
            }
        })?;
        Ok(Self { address, is_closing, thread: Some(thread) })
    }

    /// A token that follows from a server's private key, and so outlives a restart with it.
    pub fn token_of(key: &Key) -> String {
        data_encoding::HEXLOWER.encode(&key.derive::<16>("admin token", 0))
    }

    /// The address that it is bound to.
    pub fn local_address(&self) -> SocketAddr {
        self.address
    }

    /// Where this machine reaches it, such as `http://127.0.0.1:4001`.
    pub fn url(&self) -> String {
        format!("http://{}", self.own_address())
    }

    fn own_address(&self) -> SocketAddr {
        match self.address {
            address if !address.ip().is_unspecified() => address,
            SocketAddr::V4(address) => (Ipv4Addr::LOCALHOST, address.port()).into(),
            SocketAddr::V6(address) => (Ipv6Addr::LOCALHOST, address.port()).into(),
        }
    }
}

impl Drop for Admin {
    fn drop(&mut self) {
        self.is_closing.store(true, Ordering::SeqCst);
        // Only a connection ends the wait for one.
        let is_woken = TcpStream::connect_timeout(&self.own_address(), Duration::from_secs(1)).is_ok();
        self.thread.take().filter(|_| is_woken).into_iter().for_each(|thread| drop(thread.join()));
    }
}

#[cfg(fuzzing)]
pub(crate) fn fuzz(bytes: &[u8]) {
    if let Ok(Some(request)) = http::parse(bytes) {
        assert_eq!(http::parse(&[bytes, b"more"].concat()).ok().flatten().as_ref(), Some(&request));
        drop((routes::room_id(&request.path), routes::settings(&request.body)));
    }
}
