//! How a server is set up.

use std::path::PathBuf;
use std::time::Duration;

/// The limits of a [`Server`](crate::Server), and how players reach it.
#[derive(Clone, Debug)]
#[must_use]
pub struct ServerSettings {
    pub(crate) rooms: usize,
    pub(crate) forwarded_sessions: usize,
    pub(crate) connections: usize,
    pub(crate) connections_per_address: usize,
    pub(crate) memory_bytes: usize,
    pub(crate) room_bytes: usize,
    pub(crate) idle_time: Duration,
    pub(crate) advertised: Option<String>,
    pub(crate) origins: Vec<String>,
    pub(crate) certificate_files: Option<[PathBuf; 2]>,
}

impl ServerSettings {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            rooms: 200,
            forwarded_sessions: 50,
            connections: 4096,
            connections_per_address: 64,
            memory_bytes: 1 << 30,
            room_bytes: 64 << 20,
            idle_time: Duration::from_secs(300),
            advertised: None,
            origins: Vec::new(),
            certificate_files: None,
        }
    }

    /// The most rooms at a time. 200 by default.
    pub fn rooms(self, rooms: usize) -> Self {
        Self { rooms, ..self }
    }

    /// The most hosts behind routers that it forwards for, each with its players and successors. 50 by default.
    pub fn forwarded_sessions(self, forwarded_sessions: usize) -> Self {
        Self { forwarded_sessions, ..self }
    }

    /// The most connections of all kinds. 4,096 by default.
    pub fn connections(self, connections: usize) -> Self {
        Self { connections, ..self }
    }

    /// The most from one IPv4 address or IPv6 /64. 64 by default.
    pub fn connections_per_address(self, connections_per_address: usize) -> Self {
        Self { connections_per_address, ..self }
    }

    /// The most that all rooms may hold of logs, snapshots and packets that wait. Past it no room opens, and those that hold more
    /// than an equal share are treated as over [their own limit](Self::room_bytes). 1 GiB by default.
    pub fn memory_bytes(self, memory_bytes: usize) -> Self {
        Self { memory_bytes, ..self }
    }

    /// The same for one room. Past it the client that holds most is disconnected, or if the room's own log is the cause, the room
    /// is closed. A relay takes snapshots of up to a quarter of it. The world of a room that simulates is not counted. 64 MiB by default.
    pub fn room_bytes(self, room_bytes: usize) -> Self {
        Self { room_bytes, ..self }
    }

    /// How long a room may have no connection before it closes. 5 minutes by default.
    pub fn idle_time(self, idle_time: Duration) -> Self {
        Self { idle_time, ..self }
    }

    /// The address or name to put in invites, as for [`Invite::with_address`](lockjoint_quic::Invite::with_address).
    pub fn advertise(self, address: impl Into<String>) -> Self {
        Self { advertised: Some(address.into()), ..self }
    }

    /// Lets in browsers from pages of this origin, such as `https://example.com`, or from any with `*`. Until it is first called,
    /// only pages on the browser's own machine are let in.
    pub fn origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// Shows browsers a certificate from PEM files, which are read again every hour. It has to be for the
    /// [advertised](Self::advertise) name. By default the server makes its own, renews them, and invites pin them by hash.
    pub fn certificate_files(self, chain: impl Into<PathBuf>, private_key: impl Into<PathBuf>) -> Self {
        Self { certificate_files: Some([chain.into(), private_key.into()]), ..self }
    }
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self::new()
    }
}
