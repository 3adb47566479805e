//! How far joints open and shapes sink into each other. Both are worked out here from poses alone, so that every engine
//! is judged by the same code and none by its own contacts.

use std::collections::BTreeSet;
use std::ops::Range;

use lockjoint_sim::{BodyKind, JointKind, Object, ObjectId, Rng};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::contact;
use rapier3d::prelude::{Pose, SharedShape, TypedShape, Vector};

use crate::floats::{self, joint_frames};
use crate::scenes::{Event, Scene};

/// Overlap costs several steps to measure, so it is sampled. A prime keeps that out of step with a scene's events.
const OVERLAP_EVERY: u64 = 7;
/// Directions tried in confirming an overlap.
const SEARCH_TRIES: u32 = 20_000;
/// In metres, and under what the tables show. An overlap that beats the record by less is not worth confirming.
const RESOLUTION: f32 = 1e-6;

/// In metres. `None` if the scene had no joint, or no two shapes that could touch.
#[derive(Clone, Copy, Default)]
pub struct Errors {
    pub gap: Option<f32>,
    pub overlap: Option<f32>,
}

struct Member<'a> {
    id: ObjectId,
    object: &'a Object,
    /// The ticks in whose steps it takes part.
    life: Range<u64>,
    /// Convex pieces. There are none if it collides with nothing.
    solids: Vec<(Pose, SharedShape)>,
    /// Where it was when overlap was last measured.
    sampled_at: Option<Pose>,
}

/// A joint that holds two points together, or for a slider, one on a line through the other along its frame's X.
struct Pin {
    /// Places among the members: the joint's `to`, unless that is the world, and its object.
    other: Option<usize>,
    own: usize,
    frames: [Pose; 2],
    slides: bool,
}

pub struct Auditor<'a> {
    pub worst: Errors,
    /// In id order.
    members: Vec<Member<'a>>,
    pins: Vec<Pin>,
    /// Places of jointed pairs, the lesser first. No scene lets these collide.
    jointed: BTreeSet<[usize; 2]>,
}

fn place(id: ObjectId) -> usize {
    id.get() as usize - 1
}

fn raise(worst: &mut Option<f32>, error: f32) {
    assert!(error.is_finite(), "an engine has lost a body");
    *worst = Some(worst.unwrap_or(0.0).max(error));
}

/// The least distance that would part two convex solids, if that is more than `record`. Otherwise it is no more than that.
fn depth(pair @ [(pose_a, a), (pose_b, b)]: [(&Pose, &SharedShape); 2], record: f32) -> f32 {
    let deepest = contact(pose_a, &**a, pose_b, &**b, 0.0).expect("Parry knows these shapes");
    let Some(deepest) = deepest.filter(|deepest| -deepest.dist > record) else { return 0.0 };
    // In `f32`, Parry now and then finds centimetres between capsules that do not touch, or metres against a floor. The
    // overlap along any direction bounds the depth, so a new record must survive a search for a direction with less.
    let [a, b] = [a, b].map(|solid| solid.as_support_map().expect("the solids are convex"));
    let along = |way: Vector| ((a.support_point(pose_a, way) - b.support_point(pose_b, -way)).dot(way), way);
    let lesser = |best: (f32, Vector), other: (f32, Vector)| if other.0 < best.0 { other } else { best };
    let axes = pair.into_iter().flat_map(|(pose, _)| Vector::AXES.map(|axis| pose.rotation * axis));
    let mut best = axes.flat_map(|axis| [axis, -axis]).map(along).fold(along(deepest.normal1), lesser);
    let mut rng = Rng::new(1);
    for tried in 0..SEARCH_TRIES {
        if best.0 <= record + RESOLUTION {
            return 0.0;
        }
        // From anywhere on the sphere down to a ten-thousandth of a radian.
        let spread = 10f32.powf(1.0 - 5.0 * tried as f32 / SEARCH_TRIES as f32);
        let aside = Vector::from_array([(); 3].map(|()| rng.fraction().to_f32() - 0.5));
        best = lesser(best, along((best.1 + aside * spread).normalize()));
    }
    best.0.min(-deepest.dist)
}

/// A mesh or heightfield as its triangles, and any other solid as it is.
fn convex_pieces(solid: SharedShape) -> Vec<SharedShape> {
    match solid.as_typed_shape() {
        TypedShape::TriMesh(mesh) => mesh.triangles().map(SharedShape::new).collect(),
        TypedShape::HeightField(field) => field.triangles().map(SharedShape::new).collect(),
        _ => vec![solid],
    }
}

impl<'a> Member<'a> {
    fn new(id: ObjectId, object: &'a Object, spawned: u64) -> Self {
        let solids = if object.collide { floats::solids(&object.shape) } else { Vec::new() };
        let solids = solids
            .into_iter()
            .flat_map(|(at, solid)| convex_pieces(solid).into_iter().map(move |piece| (at, piece)))
            .collect();
        Self { id, object, life: spawned..u64::MAX, solids, sampled_at: None }
    }

    fn pose(&self, tick: u64, pose_of: impl Fn(ObjectId) -> Option<Pose>) -> Option<Pose> {
        self.life.contains(&tick).then(|| match self.object.kind {
            BodyKind::Static => floats::pose(self.object),
            _ => pose_of(self.id).expect("the engine has every object of the scene"),
        })
    }
}

impl<'a> Auditor<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut members = Vec::from_iter(scene.objects.iter().map(|(id, object)| Member::new(*id, object, 0)));
        members.extend(scene.events.iter().filter_map(|(tick, id, event)| match event {
            Event::Spawn(object) => Some(Member::new(*id, object, *tick)),
            _ => None,
        }));
        members.sort_by_key(|member| member.id);
        for (tick, id, _) in scene.events.iter().filter(|(.., event)| matches!(event, Event::Remove)) {
            members[place(*id)].life.end = *tick;
        }

        let (mut pins, mut jointed) = (Vec::new(), BTreeSet::new());
        for (own, Member { object, .. }) in members.iter().enumerate() {
            for joint in floats::joints(object) {
                let other = joint.to.map(place);
                jointed.extend(other.map(|other| [other.min(own), other.max(own)]));
                if joint.kind != JointKind::Spring {
                    let other_pose = other.map_or(Pose::IDENTITY, |other| floats::pose(members[other].object));
                    let frames = joint_frames(joint, other_pose.inverse() * floats::pose(object), Vector::X);
                    pins.push(Pin { other, own, frames, slides: joint.kind == JointKind::Slider });
                }
            }
        }
        Self { worst: Errors::default(), members, pins, jointed }
    }

    /// Looks at the state that the step of `tick` left.
    pub fn watch(&mut self, tick: u64, pose_of: impl Fn(ObjectId) -> Option<Pose>) {
        for pin in &self.pins {
            let pose = |place: usize| self.members[place].pose(tick, &pose_of);
            if let Some((other, own)) = pin.other.map_or(Some(Pose::IDENTITY), pose).zip(pose(pin.own)) {
                let offset = (other * pin.frames[0]).inverse_transform_point(own * pin.frames[1].translation);
                raise(&mut self.worst.gap, if pin.slides { offset.with_x(0.0) } else { offset }.length());
            }
        }
        if tick.is_multiple_of(OVERLAP_EVERY) {
            self.measure_overlap(tick, pose_of);
        }
    }

    fn measure_overlap(&mut self, tick: u64, pose_of: impl Fn(ObjectId) -> Option<Pose>) {
        let (mut placed, mut moved) = (Vec::new(), Vec::new());
        for (place, member) in self.members.iter_mut().enumerate() {
            let pose = member.pose(tick, &pose_of);
            moved.push(std::mem::replace(&mut member.sampled_at, pose) != pose);
            placed.extend(
                pose.into_iter()
                    .flat_map(|pose| member.solids.iter().map(move |(at, solid)| (place, pose * *at, solid.clone()))),
            );
        }
        let bounds = Vec::from_iter(placed.iter().map(|(_, pose, solid)| solid.compute_aabb(pose)));
        let tree = Bvh::from_leaves(BvhBuildStrategy::default(), &bounds);
        // A pair in which neither has moved was measured before, and one in which both have is met twice.
        for ((a, pose_a, solid_a), bounds) in placed.iter().zip(&bounds).filter(|((a, ..), _)| moved[*a]) {
            for (b, pose_b, solid_b) in tree.intersect_aabb(bounds).map(|leaf| &placed[leaf as usize]) {
                if (a > b || !moved[*b]) && self.can_touch(*a, *b) {
                    let record = self.worst.overlap.unwrap_or(0.0);
                    raise(&mut self.worst.overlap, depth([(pose_b, solid_b), (pose_a, solid_a)], record));
                }
            }
        }
    }

    fn can_touch(&self, a: usize, b: usize) -> bool {
        let [first, second] = [a, b].map(|place| self.members[place].object);
        (first.kind == BodyKind::Dynamic || second.kind == BodyKind::Dynamic)
            && first.layers & second.mask != 0
            && second.layers & first.mask != 0
            && !self.jointed.contains(&[a.min(b), a.max(b)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenes::named;

    /// In whole millimetres, with every object where it starts but for one, which is moved by `shift`.
    fn errors(scene: &str, moved: u64, shift: [f32; 3]) -> [Option<i32>; 2] {
        let scene = named(scene);
        let mut auditor = Auditor::new(&scene);
        auditor.watch(0, |id| {
            let shift = if id.get() == moved { Vector::from_array(shift) } else { Vector::ZERO };
            Some(Pose::from_translation(shift) * floats::pose(&scene.objects[place(id)].1))
        });
        [auditor.worst.gap, auditor.worst.overlap].map(|error| error.map(|metres| (metres * 1000.0).round() as i32))
    }

    #[test]
    fn a_link_that_is_moved_opens_its_joints_by_as_much() {
        assert_eq!(errors("chains", 5, [0.0; 3]), [Some(0), None]);
        assert_eq!(errors("chains", 5, [0.003, 0.0, 0.004]), [Some(5), None]);
        assert_eq!(errors("net", 16, [0.9, 0.0, 0.0]), [Some(900), None]);
    }

    #[test]
    fn a_wheel_that_is_lowered_through_the_terrain_overlaps_it() {
        assert_eq!(errors("cars", 5, [0.0; 3])[1].unwrap_or(0), 0);
        let depths = (1..=16).map(|tenths| errors("cars", 5, [0.0, -0.1 * tenths as f32, 0.0])[1].unwrap_or(0));
        // Its radius is 400 mm, and one of the steps puts its centre within 50 mm of the surface.
        assert!((350..=400).contains(&depths.max().unwrap()));
    }

    #[test]
    fn a_slider_is_open_only_across_its_axis() {
        assert_eq!(errors("cars", 2, [0.0, 0.1, 0.0])[0], Some(0));
        assert_eq!(errors("cars", 2, [0.0, 0.1, 0.007])[0], Some(7));
    }

    #[test]
    fn a_box_that_is_pushed_into_the_floor_or_its_neighbour_overlaps_by_as_much() {
        assert_eq!(errors("pyramid", 2, [0.0; 3]), [None, Some(0)]);
        assert_eq!(errors("pyramid", 2, [0.0, -0.02, 0.0]), [None, Some(20)]);
        assert_eq!(errors("pyramid", 2, [0.03, 0.0, 0.0]), [None, Some(30)]);
    }
}
