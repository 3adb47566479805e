//! The three engines, behind the one interface through which their steps are timed and their poses read.

mod box3d;
mod rapier;
#[cfg(test)]
mod tests;

use lockjoint_measure::{Engine, Ours};
use lockjoint_sim::{Edit, ObjectId};
use rapier3d::prelude::Pose;

use crate::floats::isometry;
use crate::scenes::Scene;

pub use rapier::{Rapier, RapierVehicles, RapierWalkers};

/// Lockjoint, and then its peers.
pub const NAMES: [&str; 3] = ["Lockjoint", "Rapier", "Box3D"];

/// Per second: a motor with a target moves at this many times the distance left, as Lockjoint's does.
const SERVO_RATE: f32 = 10.0;

pub trait Contender {
    /// Applies the current tick's events, and steps.
    fn advance(&mut self);
    /// Of an object that is not static, while it exists.
    fn pose(&self, id: ObjectId) -> Option<Pose>;
    #[cfg(test)]
    fn mass(&self, id: ObjectId) -> f32;
}

/// The scene in each of [`NAMES`]. `edits` are the scene's.
pub fn load<'a>(scene: &'a Scene, edits: &'a [(u64, Edit)]) -> [Box<dyn Contender + 'a>; 3] {
    [
        Box::new(Ours { world: scene.world(), events: edits }),
        Box::new(Rapier::new(scene)),
        Box::new(box3d::Box3d::new(scene)),
    ]
}

impl Contender for Ours<'_> {
    fn advance(&mut self) {
        self.step();
    }

    fn pose(&self, id: ObjectId) -> Option<Pose> {
        self.world.object(id).map(|object| isometry(object.pose()))
    }

    #[cfg(test)]
    fn mass(&self, id: ObjectId) -> f32 {
        self.world.object(id).expect("the object exists").mass().to_f32()
    }
}
