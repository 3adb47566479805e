//! Lockjoint's physics and rollback sessions in Bevy.
//!
//! A game has three parts:
//!
//! - **A level**, spawned with the components of [`authoring`] or loaded as a [`LockjointScene`]. The host bakes it into the
//!   starting world, and everyone else is sent that world.
//! - **Rules**: a [`Game`](netcode::Game), whose `tick` edits the simulated world. Only its state and that world are rolled back.
//! - **Systems**, which fill in [`LocalInputs`] and show what the rules did. They cannot change the simulation.
//!
//! Add a [`LockjointPlugin`], and insert a [`StartSession`]. `docs/bevy.md` is the guide.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `quic` | yes | Hosting and joining over encrypted UDP. It needs a C compiler |
//! | `mesh` | yes | Colliders from meshes and glTF scenes, and meshes from shapes |
//! | `gizmos` | yes | `PhysicsDebugPlugin` |
//! | `overlay` | yes | `OverlayPlugin` |

pub mod authoring;
mod convert;
#[cfg(feature = "gizmos")]
mod debug;
mod frame;
mod input;
#[cfg(feature = "mesh")]
mod mesh;
mod messages;
mod mirror;
#[cfg(feature = "overlay")]
mod overlay;
mod plugin;
mod query;
mod scene;
mod session;
mod simulation;
mod start;
mod stats;

pub use convert::{ToBevy, ToFixed};
#[cfg(feature = "gizmos")]
pub use debug::{PhysicsDebugPlugin, PhysicsGizmos};
pub use input::{LocalInputs, ReadInputs};
pub use lockjoint_driver::{
    DesyncReport, Error as SessionError, Mode, Options, Playback, Record, SimulatedNetwork, Transport,
};
pub use lockjoint_netcode as netcode;
pub use lockjoint_sim as sim;
pub use messages::{
    CollisionEnd, CollisionStart, CommandSettled, Desynced, Effect, EffectCancelled, InviteReady, SessionEnded,
};
pub use mirror::{Mirrored, ObjectShape};
#[cfg(feature = "overlay")]
pub use overlay::{Overlay, OverlayPlugin};
pub use plugin::{LockjointPlugin, LockjointSystems};
pub use query::{SpatialHit, SpatialQuery, SpatialQueryFilter};
pub use scene::LockjointScene;
pub use session::{NoRules, Session, SessionState, SyncGame};
pub use simulation::Simulation;
pub use start::StartSession;
pub use stats::NetworkStats;

/// What a game needs, under names that do not clash with Bevy's own prelude.
pub mod prelude {
    pub use lockjoint_netcode::{Game, PlayerId, Tick};
    pub use lockjoint_sim::{
        Character, Controls, Edit, Filter, Fx, Joint, Motor, Object, ObjectId, Pose, Property, Quat as FxQuat, Shape,
        TouchKind, Vec3 as FxVec3, World as SimWorld, fx, vec3,
    };

    #[cfg(feature = "overlay")]
    pub use crate::OverlayPlugin;
    #[cfg(feature = "gizmos")]
    pub use crate::PhysicsDebugPlugin;
    pub use crate::authoring::*;
    pub use crate::{
        CollisionEnd, CollisionStart, Effect, InviteReady, LocalInputs, LockjointPlugin, Mirrored, Mode, NoRules,
        ObjectShape, ReadInputs, Session, SessionEnded, SessionState, Simulation, SpatialQuery, SpatialQueryFilter,
        StartSession, ToBevy, ToFixed,
    };
}
