//! The characters of random scenes.

use lockjoint_sim::{Character, Controls, Object, Quat, Shape, Vec3};

use super::Dice;

impl Dice {
    /// Most stand upright on the ground.
    pub(super) fn character(&mut self, mut object: Object) -> Object {
        let radius = self.number([0.2, 0.5], [0.005, 20.0]);
        object.shape = Shape::capsule(radius, radius * 5);
        if !self.one_in(5) {
            (object.position.y, object.rotation) = (self.stage.origin.y + radius * 5 / 2, Quat::IDENTITY);
        }
        object.mass = object.mass.filter(|_| !self.one_in(4));
        object.character(self.character_rules()).controls(self.character_controls())
    }

    pub(super) fn character_rules(&mut self) -> Character {
        Character::new()
            .max_slope(self.number([30.0, 60.0], [0.0, 80.0]))
            .step_height(self.number([0.0, 0.6], [0.0, 100.0]))
            .snap_distance(self.number([0.0, 0.6], [0.0, 100.0]))
            .acceleration(self.number([10.0, 90.0], [0.0, 1e4]))
            .strength(self.number([0.0, 900.0], [0.0, 2e9]))
    }

    pub(super) fn character_controls(&mut self) -> Controls {
        let walk = self.maybe(3, |_| Vec3::ZERO).unwrap_or_else(|| self.vector(4.0, 230.0));
        Controls::default()
            .walk(walk)
            .jump(self.maybe(3, |dice| dice.number([1.0, 6.0], [0.0, 400.0])).unwrap_or_default())
    }
}
