//! Sessions over encrypted UDP. It needs the `quic` feature.
//!
//! A [`Listener`] carries a [`Host`](lockjoint_session::Host)'s packets and makes an [`Invite`], and a [`Connection`] carries a
//! [`Client`](lockjoint_session::Client)'s. Each is a QUIC endpoint on a non-blocking socket that the game polls once a frame.
//! There is no thread, no async runtime, and no certificate to set up. A [`Player`] joins the two for a game in which
//! players host and the host may leave. An [`Endpoint`] serves many sessions on one port. With a [`ServerKey`], a listener
//! behind a home router is reached through a server.
//!
//! ```
//! use std::time::{Duration, Instant};
//!
//! use lockjoint_netcode::quic::{Connection, Listener};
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
//! // On the host's machine.
//! let mut host = Host::new(World::new(), MyGame, (), HostSettings::new(1).ticks(10))?;
//! let mut listener = Listener::bind("127.0.0.1:0")?;
//! let invite = listener.invite().to_string();
//!
//! // On a player's.
//! let mut client = Client::<MyGame>::new(ClientSettings::new())?;
//! let mut connection = Connection::open(&invite.parse()?)?;
//!
//! let started = Instant::now();
//! while !client.is_finished() {
//!     listener.update(started.elapsed(), &mut host);
//!     connection.update(started.elapsed(), &mut client, |_view| true)?;
//!     std::thread::sleep(Duration::from_millis(4));
//! }
//! assert_eq!(client.world().map(World::tick), Some(10));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations, unnameable_types)]

mod accept;
mod clock;
mod close;
mod config;
mod congestion;
mod connection;
mod dial;
mod endpoint;
mod error;
mod flow;
mod invite;
mod key;
mod layer;
mod limits;
mod link;
mod listener;
mod peer;
mod peers;
mod player;
mod port;
mod room;
mod round_trip;
mod server_key;
mod socket;
mod udp;
mod via;

pub use connection::Connection;
pub use endpoint::Endpoint;
pub use error::QuicError;
pub use invite::Invite;
pub use key::Key;
pub use listener::Listener;
pub use player::Player;
pub use room::RoomId;
pub use server_key::ServerKey;

/// For Lockjoint's own server. It changes freely.
#[doc(hidden)]
pub mod internal {
    pub use crate::endpoint::shared::Counts;
    pub use crate::layer::{Browsers, Layer};
    pub use crate::room::RoomHost;
    #[cfg(fuzzing)]
    pub use crate::via::fuzz;
}

#[cfg(test)]
mod tests;
