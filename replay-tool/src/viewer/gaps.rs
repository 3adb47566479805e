//! How far apart two states of one tick are.

use super::reader::Shown;
use super::take::{motion, pose};

/// In order: whether the states differ at all; then the widest gap in any one number of any object's position,
/// rotation, velocity and angular velocity, in least bits.
pub type Gaps = [i64; 5];

/// The place in [`Gaps`] of each number of [`motion`].
const PLACES: [usize; 13] = [1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4];

/// `is_apart` tells of a difference that the worlds do not hold, as in the game's own state.
pub fn between(a: Shown, b: Shown, is_apart: bool) -> Gaps {
    let mut gaps = [is_apart.into(), 0, 0, 0, 0];
    let mut widen = |here: &[i64], there: &[i64]| {
        for ((here, there), place) in here.iter().zip(there).zip(PLACES) {
            gaps[place] = gaps[place].max(here.saturating_sub(*there).saturating_abs());
        }
    };
    match (a, b) {
        (Shown::Exact(a), Shown::Exact(b)) if a.hash() != b.hash() => {
            let pairs = a.objects().filter_map(|object| Some((object, b.object(object.id())?)));
            pairs.for_each(|(here, there)| widen(&motion(here), &motion(there)));
            gaps[0] = 1;
        }
        // A track is inexact, so only the recorded hashes can say whether the states differ.
        (Shown::Poses(track), other) | (other, Shown::Poses(track)) if is_apart => {
            for (id, object) in track.objects() {
                match other {
                    Shown::Exact(world) => world.object(id).iter().for_each(|&it| widen(&pose(object), &motion(it))),
                    Shown::Poses(track) => track.object(id).iter().for_each(|it| widen(&pose(object), &pose(it))),
                }
            }
        }
        _ => {}
    }
    gaps
}
