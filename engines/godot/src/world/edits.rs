//! Changes to objects.

use godot::prelude::*;
use lockjoint_sim::{Edit, Spawner};

use super::{LockjointWorld, objects};
use crate::convert::{self, vector};
use crate::guard::Answer;

#[godot_api(secondary)]
impl LockjointWorld {
    /// Adds an object, and returns its id, or 0. The properties are those of `set_properties`, and any `joint` and `joints`.
    ///
    /// Name the `player` who caused it. It then keeps its id, and so its node, when another player's spawn turns out to be first.
    #[func]
    fn spawn(&mut self, shape: Variant, properties: Variant, #[opt(default = -1)] player: i64) -> Answer<i64> {
        let spawner = if player == -1 { Spawner::SCENE } else { convert::player(player)?.spawner() };
        Ok(convert::id_number(self.editable()?.spawn_as(spawner, objects::define(&shape, &properties)?)?))
    }

    /// Removes an object, what is mounted on it, and the joints that are tied to those.
    #[func]
    fn remove(&mut self, id: i64) -> Answer<()> {
        self.apply(Edit::Remove(convert::id(id)))
    }

    /// Sets all the properties in a Dictionary, or none. They are those that `Lockjoint.properties("object")` lists, with
    /// `shape` and `data`. `kind` is "static", "kinematic" or "dynamic". `controls`, `character` and `vehicle` are Dictionaries.
    #[func]
    fn set_properties(&mut self, id: i64, properties: Variant) -> Answer<()> {
        let mut all = Vec::new();
        convert::entries(&properties, |key, value| objects::read(key, value, &mut all))?;
        let edits = Vec::from_iter(all.into_iter().map(|property| Edit::Set(convert::id(id), property)));
        // One property is recorded as any other language records it, so that their replays agree.
        self.apply(<[Edit; 1]>::try_from(edits).map_or_else(Edit::Batch, |[only]| only))
    }

    /// Moves an object, and with it every dynamic body that joints lead to. A null rotation is no turn.
    #[func]
    fn carry(&mut self, id: i64, position: Variant, rotation: Variant) -> Answer<()> {
        self.apply(Edit::CarryMechanism(convert::id(id), convert::pose(&position, &rotation)?))
    }

    /// An impulse in N·s at the centre of mass.
    #[func]
    fn apply_impulse(&mut self, id: i64, impulse: Variant) -> Answer<()> {
        self.apply(Edit::Impulse(convert::id(id), vector(&impulse)?, None))
    }

    /// An impulse in N·s at a point in the world.
    #[func]
    fn apply_impulse_at(&mut self, id: i64, impulse: Variant, point: Variant) -> Answer<()> {
        self.apply(Edit::Impulse(convert::id(id), vector(&impulse)?, Some(vector(&point)?)))
    }

    /// An angular impulse in N·m·s.
    #[func]
    fn apply_angular_impulse(&mut self, id: i64, impulse: Variant) -> Answer<()> {
        self.apply(Edit::AngularImpulse(convert::id(id), vector(&impulse)?))
    }

    /// A force in N at the centre of mass, throughout the next step.
    #[func]
    fn apply_force(&mut self, id: i64, force: Variant) -> Answer<()> {
        self.apply(Edit::Force(convert::id(id), vector(&force)?, None))
    }

    /// A force in N at a point in the world, throughout the next step.
    #[func]
    fn apply_force_at(&mut self, id: i64, force: Variant, point: Variant) -> Answer<()> {
        self.apply(Edit::Force(convert::id(id), vector(&force)?, Some(vector(&point)?)))
    }

    /// A torque in N·m, throughout the next step.
    #[func]
    fn apply_torque(&mut self, id: i64, torque: Variant) -> Answer<()> {
        self.apply(Edit::Torque(convert::id(id), vector(&torque)?))
    }
}
