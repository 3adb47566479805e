//! Materials, conveyors, one-way objects, and masses that are not spread as their shapes are.

use lockjoint_sim::{Geometry, Material, Materials, Object, Property, Shape, Vec3};

use super::Dice;
use crate::support::*;

impl Dice {
    /// For an object that is otherwise whole.
    pub(super) fn vary_surface(&mut self, object: &mut Object) {
        object.surface_velocity = self.maybe(8, |dice| dice.vector(2.0, 230.0)).unwrap_or_default();
        object.one_way = self.maybe(10, |dice| dice.rotation().rotate(Vec3::Y));
        if !self.stage.extreme {
            object.centre_of_mass = self.maybe(8, |dice| dice.vector(0.05, 0.0)).filter(|_| is_plain(&object.shape));
        }
        if self.one_in(2) {
            object.shape = self.with_materials(&object.shape).unwrap_or(object.shape.clone());
        }
    }

    pub(super) fn surface_property(&mut self) -> Property {
        match self.rng.below(4) {
            0 => Property::SurfaceVelocity(self.vector(2.0, 300.0)),
            1 => Property::OneWay(self.maybe(2, |dice| dice.vector(1.0, 3e9))),
            2 => Property::CentreOfMass(self.maybe(2, |dice| dice.vector(0.3, 100.0))),
            _ => Property::Inertia(self.maybe(2, |dice| Vec3::ZERO.map(|_| dice.number([0.5, 9.0], [0.0, 2e9])))),
        }
    }

    fn material(&mut self) -> Material {
        let mut material = Material::default();
        material.friction = self.maybe(2, |dice| dice.number([0.0, 1.0], [0.0, 1e4]));
        material.restitution = self.maybe(4, |dice| dice.number([0.0, 1.0], [0.0, 1.0]));
        material.density = self.maybe(3, |dice| dice.pick([n(200), n(8000)]));
        material
    }

    fn with_materials(&mut self, shape: &Shape) -> Option<Shape> {
        let list = [self.material(), self.material()];
        let mut materials = |count| {
            Materials::new(list.clone(), Vec::from_iter((0..count).map(|_| self.pick([0, 0, 1, 1, Materials::HOLE]))))
        };
        let built = match shape.geometry() {
            Geometry::Mesh(it) => {
                Shape::mesh_with_materials(it.vertices(), it.triangles(), materials(it.triangles().len()))
            }
            Geometry::Heightfield(it) => Shape::heightfield_with_materials(it.heights(), 5, it.size(), materials(20)),
            Geometry::Compound(it) => Shape::compound_with_materials(
                it.parts().iter().map(|(part, pose)| (part.clone(), *pose, self.material())),
            ),
            _ => return None,
        };
        built.ok()
    }
}

/// Whether its own centre is its origin.
fn is_plain(shape: &Shape) -> bool {
    shape.fingerprint().is_none()
}
