//! A spring of stiffness k and damping c on a row, which is stretched by x and whose speed goes from u₀ to u in a substep h.
//! This is Newmark's method, for bodies that move at their new speeds:
//!
//! ```text
//! λ = −h (k x + γ u − μ u₀)        γ = h k (β + θ (1 − β)) + α c        μ = h k β (1 − θ) − (1 − α) c
//! ```
//!
//! With θ = 0 and c = 0 it keeps ½ m u² + ½ k ((x − h u / 2)² − (¼ − β) h² u²). The three weights follow from the row's
//! mobility w, which gives (h ω)² = h² k w:
//!
//! | Weight | Is |
//! |---|---|
//! | β | 1/12, which makes the period right to the fourth order, and nearer ¼ as the spring stiffens, which is stable always |
//! | θ | 0, and rises to 1 where a substep cannot follow the swing. That is the backward Euler method |
//! | α | ½, which makes the decay right to the second order, and nearer 1 as the damper would reverse the speed |

use crate::constants::{SPRING_REACH, SPRING_RIPPLE};
use crate::joint::Spring;
use crate::math::Fx;
use crate::solver::num::scaled::Scaled;

/// What a spring's row needs besides k, x and γ.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// μ / γ, within ±1.
    pub memory: Fx,
    /// ¼ − β.
    pub ripple: Fx,
    /// At least the speed that an impulse gives the row, if every other spring on its bodies pulls with it.
    pub mobility: Scaled,
    /// Whether θ is above zero.
    pub stifled: bool,
}

/// k, γ and the rest, for a row that is `angular` or linear. It has the mobility `free` if other joints give way, and has to be
/// stable then too.
pub fn tune(spring: Spring, angular: bool, [mobility, free]: [Scaled; 2], h: Scaled) -> (Scaled, Scaled, Tuning) {
    let per_unit = Scaled::of(if angular { Fx::ONE.to_degrees() } else { Fx::ONE });
    let [k, c] = [spring.stiffness, spring.damping].map(|value| Scaled::of(value) * per_unit);
    let (hk, [followed, lost]) = (h * k, SPRING_REACH);
    let (swing, decay) = ((h * hk * mobility).times(Fx::ONE), (h * c * mobility).times(Fx::ONE));
    // Its own damping may already do what θ would.
    let theta =
        (((swing - Fx::from_int(followed)) / (lost - followed)).min(Fx::ONE) - (c / hk).times(Fx::ONE)).max(Fx::ZERO);
    let ripple = (SPRING_RIPPLE / (h * hk * free).times(Fx::ONE).max(SPRING_RIPPLE * 6)) * (Fx::ONE - theta);
    let (beta, behind) = (Fx::HALF * Fx::HALF - ripple, (decay + Fx::from_int(2)).recip());
    let gamma = hk * Scaled::of(beta + theta * (Fx::ONE - beta)) + c * Scaled::of(Fx::ONE - behind);
    let memory = (hk / gamma).times(beta * (Fx::ONE - theta)) - (c / gamma).times(behind);
    (k, gamma, Tuning { memory, ripple, mobility, stifled: theta > Fx::ZERO })
}
