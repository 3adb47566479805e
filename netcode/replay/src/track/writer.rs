//! Turning one state after another into chunks of track, at a cost that follows what changed.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;

use lockjoint_rules::bytes::{encode, put_sized};
use lockjoint_sim::stored::{put_bytes, put_value};
use lockjoint_sim::{Fx, Geometry, Object, ObjectId, ObjectRef, Pose, Quat, Shape, Snapshot, Vec3, fx};

use super::curve::{Curve, Precision};
use super::passage::Passage;
use super::{OBJECTS, PATHS, TICK};
use crate::recent::Recent;
use crate::shapes::write_object;
use crate::splice::Splice;

// A point at r from its object's origin is off by at most √3 p + 4 r q, if each coordinate is off by p and each part of
// the quaternion by q. These make that 5.2 mm + 4.6 mm.
/// p, in metres.
const POSITION_ERROR: Fx = fx!(0.003);
/// r q, in metres.
const ROTATION_ERROR: Fx = fx!(0.00115);
/// Metres. A smaller object is treated as this large, which keeps its rotation right to about two degrees.
const LEAST_RADIUS: Fx = fx!(0.125);
/// Metres. No shape has a point this far from its origin.
const MOST_RADIUS: Fx = fx!(80_000);
/// The radii of at least this many hulls, compounds, meshes and heightfields are kept.
const REMEMBERED_RADII: u64 = 4096;

#[derive(Default)]
pub(crate) struct TrackWriter {
    chunk: Chunk,
    /// Each object as it was last written since the keyframe.
    written: BTreeMap<ObjectId, Vec<u8>>,
    radii: Recent<u128, Fx, REMEMBERED_RADII>,
}

#[derive(Default)]
struct Chunk {
    ticks: u16,
    objects: Vec<u8>,
    ended: Vec<u8>,
    paths: BTreeMap<ObjectId, Path>,
    knot_bytes: usize,
}

/// An object's poses from one tick of a chunk to another.
struct Path {
    first: u16,
    last: u16,
    shifts: [u8; 2],
    curves: [Curve; 7],
}

fn numbers(Pose { position: p, rotation: q, .. }: Pose) -> [Fx; 7] {
    [p.x, p.y, p.z, q.x, q.y, q.z, q.w]
}

impl Path {
    fn start(tick: u16, pose: Pose, radius: Fx) -> Self {
        let precisions =
            [POSITION_ERROR, ROTATION_ERROR / radius.clamp(LEAST_RADIUS, MOST_RADIUS)].map(Precision::within);
        let numbers = numbers(pose);
        let curves = std::array::from_fn(|at| Curve::start(numbers[at], precisions[usize::from(at >= 3)]));
        Self { first: tick, last: tick, shifts: precisions.map(|precision| precision.shift), curves }
    }

    fn push(&mut self, tick: u16, pose: Pose) -> usize {
        let held = tick - std::mem::replace(&mut self.last, tick) - 1;
        self.curves.iter_mut().zip(numbers(pose)).map(|(curve, number)| curve.push(held, number)).sum()
    }

    fn write(self, id: ObjectId, out: &mut Vec<u8>) {
        out.extend(encode(&(id, self.first, self.last - self.first, self.shifts)));
        put_sized(out, &self.curves.map(Curve::finish).concat());
    }
}

impl TrackWriter {
    /// Adds a tick. `place` says where the replay keeps a bulky shape.
    pub fn push(
        &mut self,
        [before, after]: [&Snapshot; 2],
        mut place: impl FnMut(&Shape) -> io::Result<u64>,
    ) -> io::Result<()> {
        let changes = after.changes_since(before);
        self.chunk.ticks += 1;
        for &id in &changes.removed {
            self.end_path(id);
            self.define(id, None, &mut place)?;
        }
        for object in changes.spawned.iter().chain(&changes.edited).filter_map(|&id| after.object(id)) {
            self.define(object.id(), Some(object.to_object()), &mut place)?;
            // A larger shape needs its rotation more exactly than it has been given.
            if before.object(object.id()).is_none_or(|was| was.shape() != object.shape()) {
                self.end_path(object.id());
                self.follow(object);
            }
        }
        changes.moved.iter().filter_map(|&id| after.object(id)).for_each(|object| self.follow(object));
        Ok(())
    }

    /// Takes a whole chunk from another replay, in place of its ticks.
    pub fn copy(&mut self, passage: Passage, mut place: impl FnMut(&Shape) -> io::Result<u64>) -> io::Result<()> {
        self.chunk.ended = passage.paths;
        passage.objects.into_iter().try_for_each(|(time, id, object)| {
            self.chunk.ticks = time;
            self.define(id, object, &mut place)
        })
    }

    /// About how large the chunk is so far.
    pub fn bytes(&self) -> usize {
        self.chunk.objects.len() + self.chunk.ended.len() + self.chunk.knot_bytes
    }

    /// Ends the chunk, which began at `tick`.
    pub fn take(&mut self, tick: u64) -> Vec<u8> {
        let (Chunk { objects, mut ended, paths, .. }, mut out) = (std::mem::take(&mut self.chunk), Vec::new());
        paths.into_iter().for_each(|(id, path)| path.write(id, &mut ended));
        put_value(&mut out, TICK, &tick);
        put_bytes(&mut out, OBJECTS, &objects);
        put_bytes(&mut out, PATHS, &ended);
        out
    }

    /// A reader may start here, so nothing earlier is referred to again.
    pub fn pass_keyframe(&mut self) {
        self.written.clear();
    }

    /// Stores only the bytes that differ, so that a counter in an object's data does not cost its script each time.
    fn define(
        &mut self,
        id: ObjectId,
        object: Option<Object>,
        place: impl FnMut(&Shape) -> io::Result<u64>,
    ) -> io::Result<()> {
        let unmoved =
            |it: Object| it.at(Vec3::ZERO).rotated(Quat::IDENTITY).velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO);
        let new = object.map(|object| write_object(unmoved(object), place)).transpose()?;
        let old = self.written.remove(&id).unwrap_or_default();
        self.chunk.objects.extend(encode(&(self.chunk.ticks, id, new.as_ref().map(|new| Splice::between(&old, new)))));
        self.written.extend(new.map(|new| (id, new)));
        Ok(())
    }

    fn follow(&mut self, object: ObjectRef<'_>) {
        let tick = self.chunk.ticks;
        match self.chunk.paths.entry(object.id()) {
            Entry::Occupied(path) if path.get().last == tick => {}
            Entry::Occupied(path) => self.chunk.knot_bytes += path.into_mut().push(tick, object.pose()),
            Entry::Vacant(gap) => {
                gap.insert(Path::start(tick, object.pose(), radius(object.shape(), &mut self.radii)));
            }
        }
    }

    fn end_path(&mut self, id: ObjectId) {
        if let Some(path) = self.chunk.paths.remove(&id) {
            path.write(id, &mut self.chunk.ended);
        }
    }
}

/// No point of the shape is further than this from its origin.
fn radius(shape: &Shape, known: &mut Recent<u128, Fx, REMEMBERED_RADII>) -> Fx {
    let key = shape.fingerprint();
    if let Some(radius) = key.and_then(|key| known.get(key)) {
        return radius;
    }
    let furthest = |points: &[Vec3]| points.iter().map(|point| point.length()).max();
    let found = match shape.geometry() {
        Geometry::Cuboid { size, .. } => Some(size.length() / 2),
        Geometry::Sphere { radius, .. } => Some(radius),
        Geometry::Capsule { height, .. } => Some(height / 2),
        Geometry::Cylinder { radius, height, .. } => Some(Vec3::new(radius, height / 2, Fx::ZERO).length()),
        Geometry::Hull(hull) => furthest(hull.vertices()),
        Geometry::Mesh(mesh) => furthest(mesh.vertices()),
        Geometry::Compound(whole) => {
            whole.parts().iter().map(|(part, pose)| pose.position.length() + radius(part, known)).max()
        }
        Geometry::Heightfield(field) => {
            let ([x, z], highest) = (field.size(), field.heights().iter().map(|height| height.abs()).max());
            highest.map(|y| Vec3::new(x / 2, y, z / 2).length())
        }
        _ => None,
    };
    let radius = found.unwrap_or(MOST_RADIUS);
    key.into_iter().for_each(|key| known.insert(key, radius, 1));
    radius
}
