//! Walks the world for debug drawing.

use alloc::vec::Vec;

use super::{ObjectRef, World};
use crate::collide::{Manifolds, manifolds};
use crate::constants::SLOP;
use crate::draw::{Drawing, Line, LineKind, Pen};
use crate::object::BodyKind;

impl World {
    /// Calls `line` with each line of a picture of the world: shapes, wheels and joints in id order, then contacts.
    ///
    /// ```
    /// use lockjoint_sim::{Drawing, Object, Shape, World, vec3};
    ///
    /// let mut world = World::new();
    /// world.spawn(Object::new(Shape::cuboid(vec3!(1, 2, 3))))?;
    /// let mut edges = Vec::new();
    /// world.draw(Drawing::new(), |line| edges.push((line.from, line.to)));
    /// assert_eq!(edges.len(), 12);
    /// # Ok::<(), lockjoint_sim::Error>(())
    /// ```
    pub fn draw(&self, drawing: Drawing, mut line: impl FnMut(Line)) {
        let joints = drawing.shows(LineKind::Joint) || drawing.shows(LineKind::Limit);
        for object in self.objects() {
            let (mut pen, pose) = (Pen::new(drawing, object.id, &mut line), object.pose());
            pen.shape(kind_of(object), object.shape(), &pose);
            self.wheels(object.id).iter().for_each(|wheel| pen.wheel(kind_of(object), wheel.radius, &wheel.pose));
            let definition = &object.entry.definition;
            for held in definition.held[..definition.stored.joints.len()].iter().filter(|_| joints) {
                let partner = held.def.to.and_then(|id| self.object(id)).map(|partner| partner.pose());
                pen.joint(&held.def, &pose, partner.as_ref());
            }
        }
        if drawing.shows(LineKind::Contact) {
            self.draw_contacts(drawing, &mut line);
        }
    }

    /// The state keeps no contact points, so they are found again for where the objects are now.
    fn draw_contacts(&self, drawing: Drawing, line: &mut dyn FnMut(Line)) {
        let state = &self.store.state;
        let (awake, asleep) = (state.contacts(), state.dormant().iter().flat_map(|(_, island)| &island.contacts));
        let mut pairs: Vec<_> = awake.iter().chain(asleep).filter(|c| c.touching).map(|c| c.pair()).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut found = Manifolds::default();
        for (a, b) in pairs.into_iter().filter_map(|(a, b)| self.object(a).zip(self.object(b))) {
            if a.entry.definition.sensor || b.entry.definition.sensor {
                continue;
            }
            let (mut pen, frame) = (Pen::new(drawing, a.id, line), b.pose());
            manifolds(a.shape(), b.shape(), &a.pose().relative_to(&frame), SLOP, &mut found);
            for manifold in found.iter() {
                manifold.points().iter().for_each(|point| pen.contact(&frame, point.on_a, manifold.normal));
            }
        }
    }
}

fn kind_of(object: ObjectRef<'_>) -> LineKind {
    match object.kind() {
        _ if object.entry.definition.sensor => LineKind::Sensor,
        BodyKind::Static => LineKind::Static,
        BodyKind::Kinematic => LineKind::Kinematic,
        BodyKind::Dynamic if object.is_asleep() => LineKind::Asleep,
        BodyKind::Dynamic => LineKind::Awake,
    }
}
