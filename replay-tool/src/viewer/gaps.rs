//! How far apart two states of one tick are.

use lockjoint_sim::World;

use super::take::motion;

/// In order: whether the states differ at all; then the widest gap in any one number of any object's position,
/// rotation, velocity and angular velocity, in least bits.
pub type Gaps = [i64; 5];

/// The place in [`Gaps`] of each number of [`motion`].
const PLACES: [usize; 13] = [1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4];

/// `is_apart` tells of a difference that the worlds do not hold, as in the game's own state.
pub fn between(a: &World, b: &World, is_apart: bool) -> Gaps {
    let mut gaps = [is_apart.into(), 0, 0, 0, 0];
    if a.hash() == b.hash() {
        return gaps;
    }
    gaps[0] = 1;
    for (here, there) in a.objects().filter_map(|object| Some((object, b.object(object.id())?))) {
        for ((here, there), place) in motion(here).into_iter().zip(motion(there)).zip(PLACES) {
            gaps[place] = gaps[place].max(here.saturating_sub(there).saturating_abs());
        }
    }
    gaps
}
