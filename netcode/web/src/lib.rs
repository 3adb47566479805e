//! A client in a browser, over WebTransport. It joins the rooms of a server beside native players.
//!
//! Parse a [`BrowserInvite`], open a [`Connection`], and call [`Connection::update`] every frame:
//!
//! ```
//! use std::error::Error;
//! use std::time::Duration;
//!
//! use lockjoint_netcode::web::{Connection, WebError};
//! use lockjoint_netcode::{Client, ClientSettings, Game};
//!
//! fn join<G: Game>(invite: &str) -> Result<(Connection, Client<G>), Box<dyn Error>> {
//!     Ok((Connection::open(&invite.parse()?)?, Client::new(ClientSettings::new())?))
//! }
//!
//! fn frame<G: Game>(now: Duration, link: &mut Connection, client: &mut Client<G>, input: G::Input) -> Result<(), WebError> {
//!     link.update(now, client, |_| input.clone())
//! }
//! ```
//!
//! It builds for every target, so that a game can be checked natively, and connects only on `wasm32-unknown-unknown`.

#![warn(missing_debug_implementations, unnameable_types)]

#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
mod browser;
mod connection;
mod dialler;
mod error;
mod limits;
mod link;
#[cfg(any(test, all(target_arch = "wasm32", target_os = "unknown")))]
mod queues;
#[cfg(test)]
mod tests;

pub use connection::Connection;
pub use error::WebError;
pub use lockjoint_transport::{BadInvite, BrowserInvite};
