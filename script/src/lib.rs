//! Sandboxed Lua (Luau) for Lockjoint's objects.
//!
//! Scripts run on the authority alone, on confirmed states. What they change comes out as [`Edit`]s, which travel in
//! the session's log, so clients and replays need no Lua. A game embeds them by calling [`Scripts::handle_time`] where
//! it would call [`Host::handle_time`]:
//!
//! ```
//! # use std::time::Duration;
//! # use lockjoint_netcode::{Game, Host, HostSettings, Tick};
//! # use lockjoint_sim::{Object, Shape, World, fx, vec3};
//! use lockjoint_script::Scripts;
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # struct MyGame;
//! # impl Game for MyGame {
//! #     const ID: &'static str = "my-game";
//! #     type Input = ();
//! #     type Command = ();
//! #     type Config = ();
//! #     type Event = ();
//! #     fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
//! # }
//!
//! let mut world = World::new();
//! let source = r#"assert(require("self"):set_joint{ type = "hinge", motor = { target = 90 } })"#;
//! let gate = world.spawn(Object::new(Shape::cuboid(vec3!(2, 1, 0.1))).script(source))?;
//!
//! let mut host = Host::new(world, MyGame, (), HostSettings::new(1))?;
//! host.start();
//! let mut scripts = Scripts::new();
//! for frame in 0..300 {
//!     for message in scripts.handle_time(&mut host, Duration::from_millis(16 * frame)) {
//!         eprintln!("{message}");
//!     }
//! }
//!
//! let angle = host.world().joint_reading(gate).and_then(|reading| reading.position()).unwrap();
//! assert!((angle - fx!(90)).abs() < fx!(0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With no host, call [`Scripts::run`] before each step and apply the edits that it gives.
//!
//! [`Edit`]: lockjoint_sim::Edit
//! [`Host::handle_time`]: lockjoint_netcode::Host::handle_time

#![warn(missing_debug_implementations, unnameable_types)]

mod compile;
mod encode;
mod footing;
mod limits;
mod machine;
mod message;
mod meter;
mod order;
mod read;
mod read_back;
mod scripts;
mod tokens;
mod turn;
mod worker;

pub use limits::Limits;
pub use message::{Message, MessageKind};
pub use scripts::{Outcome, Scripts};
