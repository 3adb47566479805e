//! A body as its joints see it through the substeps of one tick.
//!
//! Masses count in the mechanism's heaviest. A part's speeds are held times the roots of its mass and moments, so that
//! its energy is half their sum of squares, and every body's mass matrix is the identity.

use crate::constants::{MASS_RATIO_BITS, MAX_SPEED, MAX_SPIN, STIFFEN_SLACK};
use crate::math::{Fx, Pose, Vec3};
use crate::object::Definition;
use crate::range::{clamp_each, clamp_length};
use crate::solver::contacts::{Contacts, Seat};
use crate::solver::fine::{Axes, Rotation, Triple, bits, each, high, round, vector};
use crate::solver::lanes::Row;
use crate::solver::quick::inverse;
use crate::solver::scaled::Scaled;
use crate::solver::{Body, Clock, quick};

/// Scaled speeds and impulses have this many more fraction bits than [`Fx`].
pub const EXTRA_BITS: u32 = 4;

/// Velocity, then spin about its own axes, scaled.
pub type Speeds = [Triple; 2];
/// A value for translation, then for turning about each axis.
pub type ByMotion = [Fx; 4];

#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub speeds: Speeds,
    pub axes: Axes,
    pub position: Triple,
    pub rotation: Rotation,
    /// Its pose at the start of the substep.
    start: (Triple, Rotation),
    /// The roots of its mass and moments in this substep, and their inverses.
    roots: ByMotion,
    pub weights: ByMotion,
    /// The roots with no load.
    pub own_roots: ByMotion,
    /// Geometric stiffness times the substep, and how much of it the part's own inertia can follow.
    pub stiffness: [i64; 4],
    bearable: [i64; 4],
    /// The roots that the latest load calls for, unless they are the present ones.
    wanted: Option<ByMotion>,
    /// Whether `roots` may be other than its own.
    loaded: bool,
    /// What forces add to `speeds` in a substep.
    push: Speeds,
    pub body: u32,
    pub moves: bool,
    pub tumbles: bool,
    seat: Seat,
    mark: Row,
}

#[inline(always)]
fn scale_up(v: Vec3, roots: [Fx; 3]) -> Triple {
    each!(|axis| ((v.to_array()[axis].mul_wide(roots[axis]) + (1 << (31 - EXTRA_BITS))) >> (32 - EXTRA_BITS)) as i64)
}

#[inline(always)]
fn scale_down(v: &Triple, weights: [Fx; 3]) -> Vec3 {
    let product = |axis: usize| Fx::from_bits(v[axis]).mul_wide(weights[axis]);
    vector(each!(|axis| ((product(axis) + (1 << (31 + EXTRA_BITS))) >> (32 + EXTRA_BITS)) as i64))
}

#[inline(always)]
fn add(to: &mut Speeds, more: Speeds) {
    *to =
        [each!(|axis| to[0][axis].wrapping_add(more[0][axis])), each!(|axis| to[1][axis].wrapping_add(more[1][axis]))];
}

/// The roots of the mass and moments of one slice of a dynamic body, and their inverses.
#[inline(always)]
pub fn roots_and_weights(definition: &Definition, slices: u32, heaviest: Fx) -> [ByMotion; 2] {
    let (radii, inverses) = (definition.inertia.gyration, definition.inertia.inverse_gyration);
    if definition.mass == heaviest && slices == 1 {
        return [[Fx::ONE, radii.x, radii.y, radii.z], [Fx::ONE, inverses.x, inverses.y, inverses.z]];
    }
    let ratio = (heaviest / definition.mass * slices as i32).min(Fx::from_int(1 << MASS_RATIO_BITS));
    let linear = quick::inverse_root(ratio);
    let Vec3 { x, y, z } = quick::times(radii, linear);
    [[linear, x, y, z], [inverse(linear), inverse(x), inverse(y), inverse(z)]]
}

impl Part {
    pub fn fixed(pose: Pose) -> Self {
        let rotation = Rotation::of(pose.rotation);
        // Far enough in that its distance from any body fits.
        let position = bits(clamp_each(pose.position, Fx::from_int(1_100_000_000)));
        Self { position, rotation, axes: rotation.axes(), ..Self::default() }
    }

    /// A kinematic body's roots are 1, and only serve to hold its speeds.
    #[inline]
    pub fn load(&mut self, index: u32, body: &Body, slices: u32, heaviest: Fx, contacts: &Contacts, clock: &Clock) {
        let (definition, seat, rotation) = (&body.definition, contacts.seat(index), Rotation::of(body.centre.rotation));
        let (mut roots, mut weights) = ([Fx::ONE; 4], [Fx::ONE; 4]);
        if definition.is_dynamic() {
            [roots, weights] = roots_and_weights(definition, slices, heaviest);
        }
        let bearable = |motion: usize| {
            quick::mul(Fx::from_bits(roots[motion].to_bits() * i64::from(clock.rate)), roots[motion]).to_bits()
        };
        (self.bearable, self.stiffness) = ([bearable(0), bearable(1), bearable(2), bearable(3)], [0; 4]);
        (self.roots, self.weights, self.own_roots, self.wanted, self.loaded) = (roots, weights, roots, None, false);
        (self.position, self.rotation, self.axes) = (bits(body.centre.position), rotation, rotation.axes());
        (self.body, self.moves, self.tumbles) =
            (index, true, definition.is_dynamic() && definition.inertia.is_uneven());
        self.speeds = self.scaled(body.motion.velocity, body.spin);
        self.push = [scale_up(body.push, [roots[0]; 3]), [0; 3]];
        if body.twist != Vec3::ZERO {
            self.push = self.scaled(body.push, body.twist);
        }
        self.seat = seat;
        self.catch_up(contacts);
    }

    #[inline(always)]
    fn scaled(&self, velocity: Vec3, spin: Vec3) -> Speeds {
        let [linear, x, y, z] = self.roots;
        [scale_up(velocity, [linear; 3]), scale_up(spin, [x, y, z])]
    }

    /// Its velocity, and its spin about its own axes.
    #[inline(always)]
    pub fn motion(&self) -> [Vec3; 2] {
        let [linear, x, y, z] = self.weights;
        [scale_down(&self.speeds[0], [linear; 3]), scale_down(&self.speeds[1], [x, y, z])]
    }

    #[inline]
    pub fn world_spin(&self) -> Vec3 {
        let spin = bits(self.motion()[1]);
        vector(self.axes.outward(&each!(|axis| spin[axis] << 2)))
    }

    #[inline]
    fn inward(&self, v: Vec3) -> Vec3 {
        vector(self.axes.inward(&each!(|axis| bits(v)[axis] << 2)))
    }

    /// G for turning about `direction`.
    #[inline]
    pub fn angular_row(&self, direction: Vec3) -> Vec3 {
        let [_, x, y, z] = self.weights;
        self.inward(direction).scale(Vec3::new(x, y, z))
    }

    /// Adds to its scaled spin.
    #[inline]
    pub fn twist(&mut self, change: Vec3) {
        add(&mut self.speeds, [[0; 3], bits(change)]);
    }

    pub fn pose(&self) -> Pose {
        Pose::new(vector(self.position), self.rotation.to_quat())
    }

    /// A force F on a lever r swings the body like a spring of stiffness F r, which the substep h can follow only if
    /// the moment of inertia is at least h² F r. Raising it to that is what lets a light link carry a heavy load.
    ///
    /// This takes the stiffness that the joints have added up, and tells whether the part was far too light for it.
    #[inline]
    pub fn stiffen(&mut self, clock: &Clock) -> bool {
        let (stiffness, bearable) = (core::mem::take(&mut self.stiffness), &self.bearable);
        let spare = |motion: usize| bearable[motion] - stiffness[motion];
        (self.loaded || spare(0) | spare(1) | spare(2) | spare(3) < 0) && self.bear(stiffness, clock)
    }

    #[cold]
    fn bear(&mut self, stiffness: [i64; 4], clock: &Clock) -> bool {
        let needed = |motion: usize| (Fx::from_bits(stiffness[motion]) * clock.substep_seconds).sqrt();
        let wanted: ByMotion = core::array::from_fn(|motion| needed(motion).max(self.own_roots[motion]));
        self.wanted = (wanted != self.roots).then_some(wanted);
        self.loaded = self.wanted.is_some() || wanted != self.own_roots;
        wanted.into_iter().zip(self.roots).any(|(wanted, root)| wanted > root * STIFFEN_SLACK)
    }

    /// Takes on the roots that its load calls for, and tells whether they are new. More inertia at the same spin would
    /// be energy from nowhere, so the spin falls, unless the roots only `resume` what the last tick had.
    #[inline(always)]
    pub fn reweigh(&mut self, body: &Body, resume: bool) -> bool {
        self.loaded && self.take_wanted(body, resume)
    }

    #[cold]
    fn take_wanted(&mut self, body: &Body, resume: bool) -> bool {
        let Some(wanted) = self.wanted.take() else { return false };
        let ([velocity, spin], kept) = (self.motion(), self.speeds[1]);
        let heavier = each!(|axis| wanted[axis + 1] > self.roots[axis + 1] && !resume);
        (self.roots, self.weights) = (wanted, wanted.map(inverse));
        let [velocity, spin] = self.scaled(velocity, spin);
        self.speeds = [velocity, each!(|axis| if heavier[axis] { kept[axis] } else { spin[axis] })];
        self.push = self.scaled(body.push, body.twist);
        true
    }

    #[inline]
    pub fn accelerate(&mut self, body: &Body, clock: &Clock) {
        add(&mut self.speeds, self.push);
        if self.tumbles {
            let (weights, shift) = (&self.weights, 32 + EXTRA_BITS);
            let spin = |speed: i64, axis: usize| {
                Fx::from_bits((Fx::from_bits(speed).mul_wide(weights[axis + 1]) >> shift) as i64)
            };
            body.definition.inertia.tumble_scaled(&mut self.speeds[1], clock.substep_seconds, spin);
        }
    }

    /// Takes a substep, or takes the last one `again`.
    #[inline(always)]
    pub fn advance(&mut self, clock: &Clock, again: bool) {
        if !again {
            self.start = (self.position, self.rotation);
        }
        let [mut velocity, mut spin] = self.motion();
        let biased = |v: Vec3| each!(|axis| bits(v)[axis].wrapping_add(128 << 32) as u64);
        let ([a, b, c], [d, e, f]) = (biased(velocity), biased(spin));
        if a | b | c | d | e | f >= 256 << 32 {
            core::hint::cold_path();
            (velocity, spin) = (clamp_length(velocity, MAX_SPEED), clamp_length(spin, MAX_SPIN));
            self.speeds = self.scaled(velocity, spin);
        }
        // Q54 times Q70 gives Q60.
        let over_substep = |speed: i64| high(speed << 22, clock.fine_substep);
        self.position = each!(|axis| self.start.0[axis] + round(over_substep(bits(velocity)[axis]), 28));
        self.rotation = self.start.1.after(Rotation::by_half(&each!(|axis| over_substep(bits(spin)[axis]) << 1)));
        self.axes = self.rotation.axes();
    }

    /// Takes in what contacts have done, and tells whether they did anything. They work about the axes that the body
    /// had at the start of the tick.
    ///
    /// They see its own inertia, so a change of speed Δv stands for the impulse own_root² Δv. A part whose inertia has been
    /// raised gains that impulse over its present root. Given Δv itself, it would gain energy from nowhere.
    #[inline]
    pub fn collect(&mut self, body: &Body, contacts: &Contacts) -> bool {
        let Some([v, w]) = self.seat.is_taken().then(|| contacts.collect(self.seat, &mut self.mark)).flatten() else {
            return false;
        };
        let spin = quick::outward(&body.axes, quick::scale(w, body.definition.inertia.inverse_gyration));
        let mut shares = self.roots;
        if self.loaded {
            for motion in (0..4).filter(|&motion| self.roots[motion] != self.own_roots[motion]) {
                shares[motion] = self.own_roots[motion] * (self.own_roots[motion] * self.weights[motion]);
            }
        }
        let ([linear, x, y, z], spin) = (shares, self.inward(spin));
        let mut added = [scale_up(v, [linear; 3]), scale_up(spin, [x, y, z])];
        if self.loaded {
            // Δv may still slow a spin as far as rest, which only takes energy. Otherwise a strained part rocks for ever.
            let (whole, own) = (self.scaled(v, spin)[1], self.speeds[1]);
            added[1] = each!(|axis| whole[axis].clamp(added[1][axis].min(-own[axis]), added[1][axis].max(-own[axis])));
        }
        add(&mut self.speeds, added);
        true
    }

    #[inline]
    pub fn deposit(&mut self, body: &Body, contacts: &mut Contacts) {
        if self.seat.is_taken() {
            let (velocity, spin) = (self.motion()[0], quick::inward(&body.axes, self.world_spin()));
            self.mark = contacts.deposit(self.seat, [velocity, quick::scale(spin, body.definition.inertia.gyration)]);
        }
    }

    /// Takes the contacts to have done nothing yet: at the start, and for a slice after the first made the deposit.
    #[inline]
    pub fn catch_up(&mut self, contacts: &Contacts) {
        if self.seat.is_taken() {
            self.mark = contacts.speeds(self.seat);
        }
    }

    /// Its moment of inertia about the line through `point` along `axis`.
    pub fn moment(&self, point: Vec3, axis: Vec3) -> Scaled {
        let ([linear, x, y, z], pose) = (self.own_roots, self.pose());
        let (local, distance) = (pose.rotation.unrotate(axis), (pose.position - point).cross(axis).length());
        let roots = [(distance, linear), (local.x, x), (local.y, y), (local.z, z)];
        roots.into_iter().map(|(arm, root)| (Scaled::of(arm) * Scaled::of(root)).squared()).sum()
    }
}

/// Twice the kinetic energy.
#[inline]
pub fn energy(speeds: &Speeds) -> i128 {
    speeds.as_flattened().iter().map(|&speed| (i128::from(speed) * i128::from(speed)) >> 32).sum()
}
