//! Rollback sessions and replays for Lockjoint.
//!
//! A game implements [`Game`]. One [`Host`] fixes every player's input for each tick in a log, and each [`Client`] runs
//! ahead of it on guesses and rolls back when the log differs. Clients can join late, watch and come back, and
//! one that desyncs is repaired. Neither side touches a socket or a clock. [`replay`] stores
//! the log and checks it later, and [`simulated`] runs a whole session over a bad link in a test.
//!
//! ```
//! use std::time::Duration;
//!
//! use lockjoint_netcode::simulated::{Conditions, Plan, Session};
//! use lockjoint_netcode::{Game, Tick};
//! use lockjoint_sim::{Object, ObjectId, Shape, World, fx, vec3};
//!
//! #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! struct Kickabout {
//!     ball: ObjectId,
//! }
//!
//! impl Game for Kickabout {
//!     const ID: &'static str = "kickabout";
//!     type Input = bool;
//!     type Command = ();
//!     type Config = ();
//!     type Event = ();
//!
//!     fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
//!         for _ in tick.inputs().iter().filter(|kick| kick.input) {
//!             world.apply_impulse(self.ball, vec3!(0, 100, 0)).ok();
//!         }
//!     }
//! }
//!
//! let mut world = World::new();
//! let ball = world.spawn(Object::new(Shape::sphere(fx!(0.2))).dynamic())?;
//! let link = Conditions::new().round_trip(Duration::from_millis(150)).loss_percent(10.0);
//! let session = Session::new(world, Kickabout { ball }, (), Plan::new(2, 300).link(link))?;
//! let report = session.run(|view| view.tick % 40 == 0)?;
//! assert!(report.clients.iter().all(|client| client.hash == report.hash && client.statistics.rollbacks > 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! None changes a simulated bit.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `quic` | no | The module `quic`: sessions over encrypted UDP. It needs a C compiler |
//! | `server` | no | The module `server`: many rooms on one port, for native players and browsers. It includes `quic` |
//! | `web` | no | The module `web`: a client in a browser, over WebTransport. It connects only on `wasm32-unknown-unknown` |
//! | `parallel` | no | `ClientSettings::parallel`, `Replay::set_parallel` and `Session::advance_in_parallel`, which work on a `rayon` pool |

#![warn(missing_debug_implementations, unnameable_types)]

#[cfg(feature = "quic")]
#[doc(inline)]
pub use lockjoint_quic as quic;
#[doc(inline)]
pub use lockjoint_recording as replay;
#[doc(inline)]
pub use lockjoint_render as render;
pub use lockjoint_rules::{
    AnyEvent, Checkpoint, CommandId, Description, Desync, Game, GameId, GameState, MAX_PLAYERS, Malformed, Part,
    Playable, PlayerCommand, PlayerId, PlayerInput, Rules, Tick, View, rules_of,
};
#[cfg(feature = "server")]
#[doc(inline)]
pub use lockjoint_server as server;
pub use lockjoint_session::{
    Channel, Client, ClientEvent, ClientSettings, CommandOutcome, Destination, EditId, Error, EventStatus, GameEvent,
    Host, HostEvent, HostSettings, LinkStatistics, MAX_PACKET_BYTES, Member, Packet, PeerId, Reason, Relay, Repair,
    Role, Statistics, Ticket, WrongValue, simulated,
};
#[cfg(feature = "web")]
#[doc(inline)]
pub use lockjoint_web as web;
