//! A vehicle's wheels over time. `page/wheels.js` reads them.

use lockjoint_sim::{Fx, Object, ObjectRef, Pose, Quat, Shape, WheelReading};

use super::catalogue::Catalogue;
use super::track::{self, Track};

/// In order: its shape's place in the catalogue, counted from 1, or 0 if there is no such wheel now; then its position and
/// rotation in its vehicle's frame, and its radius.
const CHANNELS: usize = 9;
/// The least bits that are dropped from those. They only place a picture.
const DROPPED_BITS: u32 = 18;

pub type Wheels = Vec<Track<CHANNELS>>;

/// Each wheel's pose in its vehicle's frame, and its radius.
pub fn as_read(vehicle: ObjectRef, wheels: &[WheelReading]) -> Vec<(Pose, Fx)> {
    let frame = vehicle.pose();
    let local = |pose: Pose| Pose::new(frame.untransform(pose.position), frame.rotation.conjugate() * pose.rotation);
    wheels.iter().map(|wheel| (local(wheel.pose), wheel.radius)).collect()
}

/// The same where only the definition is known: straight ahead, with each spring at its rest length.
pub fn at_rest(object: &Object) -> Vec<(Pose, Fx)> {
    let wheels = object.vehicle.iter().flat_map(|vehicle| &vehicle.wheels);
    wheels.map(|wheel| (Pose::new(wheel.position, Quat::IDENTITY), wheel.radius)).collect()
}

/// Gives what the state adds to the page.
pub fn add(tracks: &mut Wheels, tick: u64, wheels: &[(Pose, Fx)], catalogue: &mut Catalogue) -> usize {
    let known = tracks.len();
    let samples = wheels.iter().map(|&(Pose { position: p, rotation: q }, radius)| {
        let mut sample = [Fx::ZERO, p.x, p.y, p.z, q.x, q.y, q.z, q.w, radius].map(|it| it.to_bits() >> DROPPED_BITS);
        sample[0] = catalogue.shape(&Shape::cylinder(radius, radius * 2 / 3)) as i64 + 1;
        sample
    });
    track::set_each(tracks, tick, samples.chain((wheels.len()..known).map(|_| [0; CHANNELS])))
}
