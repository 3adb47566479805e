//! Random wheels and controls.

use lockjoint_sim::{Controls, Property, Vehicle, Wheel};

use super::Dice;
use crate::support::*;

impl Dice {
    pub(super) fn vehicle(&mut self) -> Vehicle {
        Vehicle::new((0..=self.rng.below(5)).map(|_| self.wheel()))
    }

    fn wheel(&mut self) -> Wheel {
        Wheel::default()
            .at(self.vector(0.8, 99.0) - v(0, 0.6, 0))
            .radius(self.number([0.1, 0.5], [0.005, 100.0]))
            .travel(self.number([0.0, 0.5], [0.0, 100.0]))
            .stiffness(self.number([0.0, 2000.0], [0.0, 2e9]))
            .damping(self.number([0.0, 200.0], [0.0, 2e9]))
            .grip(self.number([0.0, 2.0], [0.0, 1e4]))
            .driven(self.one_in(2))
            .steers(self.one_in(2))
    }

    pub(super) fn driving(&mut self) -> Controls {
        Controls::default()
            .torque(self.maybe(2, |dice| dice.number([-30.0, 30.0], [-1e9, 1e9])).unwrap_or_default())
            .brake(self.maybe(2, |dice| dice.number([0.0, 60.0], [0.0, 1e9])).unwrap_or_default())
            .steer(self.number([-40.0, 40.0], [-90.0, 90.0]))
    }

    pub(super) fn vehicle_property(&mut self) -> Property {
        if self.one_in(2) {
            Property::Vehicle(self.maybe(2, Self::vehicle))
        } else {
            Property::Controls(self.driving())
        }
    }
}
