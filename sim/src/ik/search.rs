//! Damped least squares for a chain's tip (Levenberg and Marquardt's method).
//!
//! Each way in which a joint can turn moves the tip along a column c = ω × r. For a miss e, solve (Σ c cᵀ + λ) f = e
//! and turn each by c·f: the least turning that closes the miss, held back by λ. A turn that a limit bars is left out.
//! Lengths are in units of the whole chain, so that one set of constants suits every size.

use super::bone::{Angles, Bone, MAX_BONES, joints, tip};
use crate::math::{Fx, Rng, Vec3};

/// A miss that counts as none.
const ARRIVED: Fx = Fx::from_bits(1 << 16);
/// The most steps from one starting pose.
const STEPS: u32 = 64;
/// A step that takes less than this share off the miss ends the descent.
const STALLED: Fx = Fx::from_ratio(1, 1000);
/// A retry that also misses must be nearer by this much, so that a chain does not jump about for nothing.
const WORTH_A_JUMP: Fx = Fx::from_ratio(1, 100);
/// A chain that points at a target beyond its length, to within this cosine, has no need of a retry.
const POINTING: Fx = Fx::from_ratio(9, 10);
/// λ is the miss times a factor that starts here, falls after a good step and rises after a bad one.
const FIRST_DAMPING: Fx = Fx::HALF;
const LEAST_DAMPING: Fx = Fx::from_ratio(1, 64);
const MOST_DAMPING: Fx = Fx::from_int(1000);
/// In degrees: how far each retry may start from the present pose. Later ones start anywhere.
const NUDGES: [i32; 2] = [10, 45];
/// In degrees: a swing this near its cone is on it, and one this near zero has no direction.
const HAIR: Fx = Fx::from_ratio(1, 100);

/// Brings the tip toward `target`, in the root's frame, and tells whether it arrived.
pub(super) fn reach(bones: &mut [Bone], target: Vec3, retries: u8) -> bool {
    let length: Fx = bones.iter().map(|bone| bone.span.length()).sum();
    if length == Fx::ZERO {
        return target == Vec3::ZERO;
    }
    let pulled_in = target.normalize().filter(|_| target.length() > length);
    let goal = Goal { point: pulled_in.unwrap_or(target / length), length };

    let (mut start, mut trial) = ([Bone::NONE; MAX_BONES], [Bone::NONE; MAX_BONES]);
    let (start, trial) = (&mut start[..bones.len()], &mut trial[..bones.len()]);
    start.copy_from_slice(bones);
    let mut best = goal.descend(bones);
    let mut rng = Rng::new(0);
    for retry in 0..usize::from(retries) {
        let points_at = |far: Vec3| tip(bones).normalize().is_some_and(|tip| tip.dot(far) > POINTING);
        if best <= ARRIVED || pulled_in.is_some_and(points_at) {
            break;
        }
        trial.copy_from_slice(start);
        trial.iter_mut().for_each(|bone| scatter(bone, NUDGES.get(retry).copied().unwrap_or(180), &mut rng));
        let miss = goal.descend(trial);
        if miss <= ARRIVED || miss + WORTH_A_JUMP < best {
            best = miss;
            bones.copy_from_slice(trial);
        }
    }
    ((target - tip(bones)) / length).length() <= ARRIVED
}

/// Moves a bone by up to `degrees` in each of its angles, within its limits.
fn scatter(bone: &mut Bone, degrees: i32, rng: &mut Rng) {
    let mut near = |angle: Fx, min: Option<Fx>, max: Option<Fx>| {
        // A hinge that is up against a limit may need most of a turn the other way.
        let spread = Fx::from(if degrees < 180 || min.or(max).is_none() { degrees } else { 360 });
        rng.between((angle - spread).max(min.unwrap_or(Fx::MIN)), (angle + spread).min(max.unwrap_or(Fx::MAX)))
    };
    let Angles { twist, swing } = bone.angles;
    let [y, z] = [swing.y, swing.z].map(|angle| near(angle, bone.cone.map(|cone| -cone), bone.cone));
    bone.set(Angles { twist: near(twist, bone.min, bone.max), swing: Vec3::new(Fx::ZERO, y, z) });
}

struct Goal {
    point: Vec3,
    length: Fx,
}

/// One way in which a joint can turn.
#[derive(Clone, Copy, Default)]
struct Column {
    /// How the tip moves, per radian. Zero if the joint cannot turn this way.
    motion: Vec3,
    /// Whether a limit bars turning down, and up.
    barred: [bool; 2],
}

impl Goal {
    fn miss(&self, bones: &[Bone]) -> Vec3 {
        self.point - tip(bones) / self.length
    }

    /// Goes downhill from the present pose, and gives the miss that is left.
    fn descend(&self, bones: &mut [Bone]) -> Fx {
        let mut trial = [Bone::NONE; MAX_BONES];
        let trial = &mut trial[..bones.len()];
        let (mut miss, mut damping) = (self.miss(bones), FIRST_DAMPING);
        for _ in 0..STEPS {
            let before = miss.length();
            if before <= ARRIVED || damping > MOST_DAMPING {
                break;
            }
            trial.copy_from_slice(bones);
            self.step(trial, miss, before * damping);
            let left = self.miss(trial);
            if left.length() > before {
                damping *= 4;
                continue;
            }
            bones.copy_from_slice(trial);
            (miss, damping) = (left, (damping / 2).max(LEAST_DAMPING));
            if before - left.length() <= before * STALLED {
                break;
            }
        }
        miss.length()
    }

    fn step(&self, bones: &mut [Bone], miss: Vec3, damping: Fx) {
        let mut columns = [[Column::default(); 3]; MAX_BONES];
        let columns = &mut columns[..bones.len()];
        let end = self.point - miss;
        for ((columns, bone), (position, parent)) in columns.iter_mut().zip(&*bones).zip(joints(bones)) {
            let (frame, lever) = (parent * bone.rest, end - position / self.length);
            *columns = ways(bone).map(|(spin, barred)| Column { motion: frame.rotate(spin).cross(lever), barred });
        }

        // Each pass but the last leaves out at least one column.
        let mut pull = Vec3::ZERO;
        for _ in 0..=2 * bones.len() {
            pull = solve(columns.as_flattened(), miss, damping);
            let mut settled = true;
            for column in columns.as_flattened_mut() {
                if column.barred[usize::from(column.motion.dot(pull) > Fx::ZERO)] {
                    (*column, settled) = (Column::default(), false);
                }
            }
            if settled {
                break;
            }
        }

        for (bone, columns) in bones.iter_mut().zip(columns) {
            let [twist, outward, around] = columns.map(|column| column.motion.dot(pull).to_degrees());
            let [out, across] = swing_axes(bone);
            let swing = bone.angles.swing + out * outward + across * around;
            bone.set(Angles { twist: bone.angles.twist + twist, swing });
        }
    }
}

/// The directions in which a swing grows, and in which it goes round its cone.
fn swing_axes(bone: &Bone) -> [Vec3; 2] {
    let out = bone.angles.swing.normalize().unwrap_or(Vec3::Y);
    [out, Vec3::X.cross(out)]
}

/// For twisting, swinging out and swinging round: the bone's spin in the joint's frame, and which ways are barred.
fn ways(bone: &Bone) -> [(Vec3, [bool; 2]); 3] {
    let Angles { twist, swing } = bone.angles;
    let axis = (bone.rest.conjugate() * bone.rotation * bone.basis).rotate(Vec3::X);
    let twisting = (axis, [bone.min == Some(twist), bone.max == Some(twist)]);
    if !bone.is_ball || bone.cone == Some(Fx::ZERO) {
        return [twisting, Default::default(), Default::default()];
    }
    // A swing of θ that is moved across by t spins at (t sin θ + X (1 − cos θ)) / θ. The axis is X cos θ − t sin θ.
    let ([out, across], angle) = (swing_axes(bone), swing.length());
    let around = if angle < HAIR { across } else { (Vec3::X - axis) / angle.to_radians() };
    [twisting, (out, [false, bone.cone.is_some_and(|cone| angle + HAIR >= cone)]), (around, [false; 2])]
}

/// Solves (Σ c cᵀ + λ) f = e as L D Lᵀ. No pivot is truly below λ, so rounding is not allowed to take one there.
fn solve(columns: &[Column], e: Vec3, damping: Fx) -> Vec3 {
    let [mut x, mut y, mut z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axis * damping);
    for &Column { motion, .. } in columns {
        x += motion * motion.x;
        y += motion * motion.y;
        z += motion * motion.z;
    }
    let (yx, zx) = (x.y / x.x, x.z / x.x);
    let (dy, yz) = ((y.y - yx * x.y).max(damping), y.z - yx * x.z);
    let zy = yz / dy;
    let dz = (z.z - zx * x.z - zy * yz).max(damping);
    let ey = e.y - yx * e.x;
    let fz = (e.z - zx * e.x - zy * ey) / dz;
    let fy = ey / dy - zy * fz;
    Vec3::new(e.x / x.x - yx * fy - zx * fz, fy, fz)
}
