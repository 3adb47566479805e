//! Which bodies are jointed to which, kept up to date from each frame's changes.

use std::collections::{BTreeMap, BTreeSet};

use lockjoint_sim::{BodyKind, Changes, ObjectId, Snapshot};

use super::constraint::{Geometry, Violation};

#[derive(Clone)]
pub(super) struct DrawnJoint {
    pub geometry: Geometry,
    /// How far open it may still be drawn. `None` until its first frame.
    pub slack: Option<Violation>,
}

#[derive(Clone, Default)]
pub(super) struct Joints {
    by_owner: BTreeMap<ObjectId, Vec<DrawnJoint>>,
    /// Each partner, with a body that is jointed to it.
    dependents: BTreeSet<(ObjectId, ObjectId)>,
}

impl Joints {
    /// `changes` lead from the state of the last call to `world`.
    pub fn update(&mut self, world: &Snapshot, changes: &Changes) {
        for &id in changes.removed.iter().chain(&changes.spawned).chain(&changes.edited) {
            let old = self.by_owner.remove(&id).unwrap_or_default();
            for partner in old.iter().filter_map(|joint| joint.geometry.to) {
                self.dependents.remove(&(partner, id));
            }
            let Some(body) = world.object(id).filter(|body| body.kind() == BodyKind::Dynamic) else { continue };
            let body = body.to_object();
            let drawn = |geometry: Geometry| {
                // What has never been drawn cannot be seen to jump, so it appears in its place.
                let appears =
                    [Some(id), geometry.to].iter().flatten().any(|id| changes.spawned.binary_search(id).is_ok());
                let kept = old.iter().find(|joint| joint.geometry == geometry).and_then(|joint| joint.slack);
                DrawnJoint { geometry, slack: kept.or(appears.then(Violation::default)) }
            };
            let new = Vec::from_iter(body.joint.iter().chain(body.joints.values()).filter_map(Geometry::of).map(drawn));
            self.dependents.extend(new.iter().filter_map(|joint| Some((joint.geometry.to?, id))));
            if !new.is_empty() {
                self.by_owner.insert(id, new);
            }
        }
    }

    pub fn of(&mut self, owner: ObjectId) -> &mut [DrawnJoint] {
        self.by_owner.get_mut(&owner).map_or(&mut [], Vec::as_mut_slice)
    }

    /// The mechanisms that any of `objects` is in or holds up, each as its dynamic bodies in id order. Two that hang from
    /// one static or kinematic object are separate.
    pub fn mechanisms(&self, world: &Snapshot, objects: impl IntoIterator<Item = ObjectId>) -> Vec<Vec<ObjectId>> {
        let is_dynamic = |id: &ObjectId| world.object(*id).is_some_and(|body| body.kind() == BodyKind::Dynamic);
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for object in objects {
            let starts = self.by_owner.contains_key(&object).then_some(object).into_iter();
            for start in starts.chain(self.dependents_of(object)) {
                if !seen.insert(start) {
                    continue;
                }
                let (mut bodies, mut done) = (vec![start], 0);
                while let Some(&body) = bodies.get(done) {
                    let partners = self.by_owner.get(&body).into_iter().flatten().filter_map(|joint| joint.geometry.to);
                    bodies.extend(
                        partners.filter(is_dynamic).chain(self.dependents_of(body)).filter(|&id| seen.insert(id)),
                    );
                    done += 1;
                }
                bodies.sort_unstable();
                found.push(bodies);
            }
        }
        found
    }

    /// `objects`, and the bodies of their [mechanisms](Self::mechanisms).
    pub fn with_mechanisms(&self, world: &Snapshot, objects: Vec<ObjectId>) -> impl Iterator<Item = ObjectId> + use<> {
        self.mechanisms(world, objects.iter().copied()).into_iter().flatten().chain(objects)
    }

    fn dependents_of(&self, partner: ObjectId) -> impl Iterator<Item = ObjectId> {
        let from_here = self.dependents.range((partner, ObjectId::new(0))..);
        from_here.take_while(move |pair| pair.0 == partner).map(|pair| pair.1)
    }
}
