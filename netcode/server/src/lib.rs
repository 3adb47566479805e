//! Many rooms of any games on one UDP port, for native players and for browsers. It needs the `server` feature.
//!
//! A [`Server`] runs on a thread of its own. A room is a relay, or a host that simulates. It also forwards for hosts that are
//! behind home routers. [`Admin`] gives it an HTTP port, and [`Agones`] a place in a fleet.
//!
//! ```
//! use std::time::{Duration, Instant};
//!
//! use lockjoint_netcode::quic::{Connection, Key};
//! use lockjoint_netcode::server::{Server, ServerSettings};
//! use lockjoint_netcode::{Client, ClientSettings, Host, HostSettings};
//! # use lockjoint_netcode::{Game, Tick};
//! # use lockjoint_sim::World;
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # struct MyGame;
//! # impl Game for MyGame {
//! #     const ID: &'static str = "my-game";
//! #     type Input = bool;
//! #     type Command = ();
//! #     type Config = ();
//! #     type Event = ();
//! #     fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
//! # }
//!
//! let server = Server::bind("127.0.0.1:0", &Key::generate()?, ServerSettings::new())?;
//! let host = Host::new(World::new(), MyGame, (), HostSettings::new(1).ticks(10))?;
//! let room = server.open(host, |host| while host.poll_event().is_some() {})?;
//!
//! let mut client = Client::<MyGame>::new(ClientSettings::new())?;
//! let (mut connection, started) = (Connection::open(&room.invite)?, Instant::now());
//! while !client.is_finished() {
//!     connection.update(started.elapsed(), &mut client, |_view| true)?;
//!     std::thread::sleep(Duration::from_millis(4));
//! }
//! assert_eq!(client.world().map(World::tick), Some(10));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations, unnameable_types)]

mod admin;
mod agones;
mod browser;
mod error;
mod event;
mod metrics;
mod reactor;
mod room;
mod server;
mod settings;
mod upkeep;
mod wake;

pub use admin::Admin;
pub use agones::Agones;
pub use error::ServerError;
pub use event::{Ending, RoomInfo, ServerEvent};
pub use lockjoint_transport::{BadInvite, BrowserInvite};
pub use server::Server;
pub use settings::ServerSettings;

/// Reads the bytes as each thing that a stranger may send to a server.
#[cfg(fuzzing)]
#[doc(hidden)]
pub fn fuzz(bytes: &[u8]) {
    admin::fuzz(bytes);
    browser::fuzz(bytes);
    lockjoint_quic::internal::fuzz(bytes);
}
