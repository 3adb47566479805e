//! What a session tells the game's systems. Each message is written once, however often its tick is played.

use bevy::prelude::*;
use lockjoint_driver::DesyncReport;
use lockjoint_netcode::{CommandId, CommandOutcome};
use lockjoint_sim::ObjectId;

use crate::session::SyncGame;

/// Two objects began to touch, or one entered a sensor. It is told as soon as it is predicted.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionStart {
    /// The entity of the first object. It is `Entity::PLACEHOLDER` if that object came and went within one frame.
    pub collider1: Entity,
    /// That of the second.
    pub collider2: Entity,
    /// The objects themselves.
    pub objects: [ObjectId; 2],
    /// Whether one is a sensor. Then the point, normal and impulse are zero.
    pub is_sensor: bool,
    /// Where they met.
    pub point: Vec3,
    /// From the first toward the second.
    pub normal: Vec3,
    /// How hard they met, in N·s.
    pub impulse: f32,
}

/// The end of a [`CollisionStart`]. It is told once it is certain that they parted, or that they never met.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollisionEnd {
    /// As in the start.
    pub collider1: Entity,
    /// As in the start.
    pub collider2: Entity,
    /// As in the start.
    pub objects: [ObjectId; 2],
    /// As in the start.
    pub is_sensor: bool,
}

/// An event that the rules emitted, for a sound or a spark. It is told as soon as it is predicted.
#[derive(Message, Deref)]
pub struct Effect<G: SyncGame>(pub G::Event);

/// An [`Effect`] came from a wrong guess, and did not happen.
#[derive(Message, Deref)]
pub struct EffectCancelled<G: SyncGame>(pub G::Event);

/// What became of a command from [`Session::send_command`](crate::Session::send_command).
#[derive(Message, Clone, Debug)]
pub struct CommandSettled(pub CommandId, pub CommandOutcome);

/// A machine desynced, and was put right. It is logged as well.
#[derive(Message, Clone, Debug, Deref)]
pub struct Desynced(pub DesyncReport);

/// What others need to join the session that this machine hosts. Anyone who has it can join.
#[derive(Message, Clone, Debug, Deref)]
pub struct InviteReady(pub String);

/// The session is over, or could not start.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SessionEnded {
    /// What went wrong, if anything. It is logged as well.
    pub error: Option<String>,
}
