//! Every tuning value and limit of the simulation, each with its unit and reason.
//!
//! Changing a tuning value changes simulated bits, and so [`SIMULATION_VERSION`].

use crate::math::Fx;

/// Rises whenever the same state and edits would lead to different bits.
pub const SIMULATION_VERSION: u32 = 2;

// The stated range.

/// Metres from the origin along each axis. The difference of two positions still fits I32F32.
pub(crate) const MAX_POSITION: Fx = Fx::from_int(1_000_000_000);
/// Metres from a body's origin to an anchor, and the longest rope: the size of the largest shape.
pub(crate) const MAX_LEVER: Fx = Fx::from_int(20_000);
/// Metres between the origins of two shapes that may touch within a tick, with room to spare.
pub(crate) const MAX_PAIR_OFFSET: Fx = Fx::from_int(32_000);
/// Metres a second.
pub(crate) const MAX_SPEED: Fx = Fx::from_int(400);
/// Degrees a second. Two bodies then turn less than half a turn apart per substep, so a hinge can count turns.
pub(crate) const MAX_SPIN_DEGREES: Fx = Fx::from_int(20_000);
/// [`MAX_SPIN_DEGREES`] in radians a second, rounded down.
pub(crate) const MAX_SPIN: Fx = Fx::from_ratio(349_065, 1000);
/// Kilograms.
pub(crate) const MIN_MASS: Fx = Fx::from_ratio(1, 10_000);
/// Kilograms.
pub(crate) const MAX_MASS: Fx = Fx::from_int(1_000_000_000);
/// Newtons or newton metres: where the forces that users give and read saturate.
pub(crate) const MAX_FORCE: Fx = Fx::from_int(2_000_000_000);
/// Metres a second squared.
pub(crate) const MAX_GRAVITY: Fx = Fx::from_int(10_000);
/// For friction, damping and gravity scale, which are of order one in any real scene.
pub(crate) const MAX_COEFFICIENT: Fx = Fx::from_int(10_000);
pub(crate) const TICK_RATES: core::ops::RangeInclusive<u32> = 20..=240;
pub(crate) const MAX_OBJECTS: u32 = 200_000;
/// Named joints, or `data` entries, on one object. Editing an object costs time in proportion.
pub(crate) const MAX_ENTRIES: usize = 1024;
/// Bytes in the name of an object, a joint or a `data` entry.
pub(crate) const MAX_NAME_BYTES: usize = 1024;
/// Bytes in a script or a text value.
pub(crate) const MAX_TEXT_BYTES: usize = 1 << 20;

// Stepping.

/// Substeps a second, at least. Holding this across tick rates keeps stacks and joints equally firm at all of them.
pub(crate) const SUBSTEP_RATE: u32 = 240;
/// A second substep lets friction act on positions within the tick.
pub(crate) const MIN_SUBSTEPS: u32 = 2;
/// A light body caught under one that is more than this many times heavier gets twice, or four times, the substeps.
pub(crate) const FINER_MASS_RATIOS: [i32; 2] = [16, 40];
/// Per second squared. The same for a column of n bodies of half thickness r, by n³ g / r: it buckles at about 160,000 at the
/// usual substep, and at four times that for each halving.
pub(crate) const FINER_COLUMNS: [i32; 2] = [28_000, 200_000];

// Contacts.

/// Metres. Surfaces this close count as touching; it is a tolerance, not a depth to rest at.
pub(crate) const SLOP: Fx = Fx::from_ratio(5, 1000);
/// Metres. Surfaces this close get contact points even at rest, so that a settling body is caught before it sinks.
pub(crate) const SPECULATIVE_MARGIN: Fx = Fx::from_ratio(20, 1000);
/// Metres. A moving pair looks further ahead in steps of this size, so that slow ones keep their manifolds.
pub(crate) const MARGIN_STEP: Fx = Fx::from_ratio(1, 128);
/// Times that a fast pair is advanced along its path to find where, and whether, it meets.
pub(crate) const ADVANCES: u32 = 4;
/// Metres. A pair keeps its manifold until it has moved this far...
pub(crate) const RECYCLE_DISTANCE: Fx = Fx::from_ratio(10, 1000);
/// ...or by the smaller body's bounding radius over this, which bounds the error of stale normals to about a degree.
pub(crate) const RECYCLE_DIVISOR: i32 = 48;
/// Metres that a box in the broad phase has to spare, so that a slow body seldom touches the tree.
pub(crate) const BROAD_MARGIN: Fx = Fx::from_ratio(5, 100);
/// Ticks of travel that a box in the broad phase anticipates.
pub(crate) const BROAD_LOOKAHEAD_TICKS: i32 = 6;
/// Hertz, at the usual substep h. With two passes a substep, a large stack starts to shake when (ωh)² passes 2, which
/// is 54 Hz.
pub(crate) const CONTACT_HERTZ: i32 = 45;
/// Damping ratio. Well above 1, so that overlap is eased out without a bounce; at 10, ragdolls come to rest later.
pub(crate) const CONTACT_DAMPING: i32 = 5;
/// Metres a second at which overlap, or a joint that was pulled apart, is corrected at most.
pub(crate) const PUSH_OUT_SPEED: Fx = Fx::from_int(3);
/// Metres a second of approach below which nothing bounces, so that bouncing ends.
pub(crate) const BOUNCE_SPEED: Fx = Fx::ONE;
/// Most sweeps over the points of a manifold in one pass. Only an impact takes more than one.
pub(crate) const IMPACT_PASSES: u32 = 4;
/// Sweeps over the points of a manifold that bounces, so that a box that lands flat leaves flat.
pub(crate) const BOUNCE_PASSES: u32 = 6;

// Joints.

/// Radians a second at which a joint that was twisted apart is corrected at most.
pub(crate) const UNTWIST_SPEED: Fx = Fx::from_int(12);
/// Metres, or radians, of drift in one substep past which a joint is tightened again.
pub(crate) const JOINT_TOLERANCE: Fx = Fx::from_ratio(4, 10_000);
/// Most tightening passes in a substep.
pub(crate) const TIGHTEN_PASSES: u32 = 4;
/// Most times in a solve that limits and motors may change their minds about holding. A row of slack ropes comes
/// taut one in each.
pub(crate) const ACTIVE_SET_PASSES: u32 = 16;
/// Only in this many of them may one let go, so that they cannot go round in circles.
pub(crate) const LET_GO_PASSES: u32 = 2;
/// Per second: the share of the way to its target that a motor covers. A millionth is left after 1.4 s.
pub(crate) const MOTOR_RATE: i32 = 10;
/// Per second, and metres or radians a second: far from its target a motor goes at this share of the way plus this
/// speed, which is gentler on what it carries and still arrives within two seconds from ten turns or 100 m.
pub(crate) const MOTOR_CRUISE: (i32, Fx) = (3, Fx::from_int(7));
/// The share of its force that a motor counts on for stopping at its target. The rest is for gravity and the like.
pub(crate) const MOTOR_BRAKING: Fx = Fx::from_ratio(6, 10);
/// Metres a second squared, on top of five times gravity. A motor with no ceiling would drive a door through a wall, so
/// while its mechanism touches something it gets the force to move its whole island this hard.
pub(crate) const UNLIMITED_ACCELERATION: Fx = Fx::from_int(50);
/// A weight this many times what the load calls for has proved too light.
pub(crate) const STIFFEN_SLACK: Fx = Fx::from_ratio(5, 4);
/// An iterated mechanism lags, so it corrects errors this many times more slowly, or it would overshoot.
pub(crate) const LAYER_PATIENCE: i32 = 4;
/// Most times in a substep that joints are solved again because their load proved far stiffer than was allowed for.
pub(crate) const STIFFEN_PASSES: u32 = 3;
/// Metres, or radians. A joint that closes a loop softens as it is forced open past this, so that joints which
/// contradict each other settle at a moderate force.
pub(crate) const LOOP_YIELD: Fx = Fx::from_ratio(1, 200);
/// A joint that closes a loop gives way by 2^-13 of what a free body would, which keeps redundant joints solvable.
pub(crate) const LOOP_GIVE_BITS: u32 = 13;
/// The same for a motor that another motor or a limit may oppose. It is less, since a brake creeps by it.
pub(crate) const MOTOR_GIVE_BITS: u32 = 18;
/// Joints treat a body as no lighter than 2^-24 of the heaviest that it is linked with.
pub(crate) const MASS_RATIO_BITS: i32 = 24;
/// Updates of 3×3 blocks that factoring a mechanism may take, for each block and in all. Past that it is iterated.
pub(crate) const FACTOR_BUDGET: (u64, u64) = (400, 40_000);
/// A body with more joints than the first number is solved as welded slices that hold the second number each.
pub(crate) const HUB_JOINTS: (u32, u32) = (8, 3);
/// Sweeps over the layers of an iterated mechanism in each solve.
pub(crate) const LAYER_SWEEPS: u32 = 2;
/// Per second: the default `drag` of a ball joint with both a cone and a twist limit. Without it a fallen ragdoll's head
/// would swing for ever.
pub(crate) const LIMB_DRAG: Fx = Fx::from_int(6);
/// Metres. A shorter rope has no steady direction, and holds as a ball joint does.
pub(crate) const SHORTEST_ROPE: Fx = Fx::from_ratio(1, 1000);
/// Metres, or radians: a motor this near its target has reached it, and lets its island sleep.
pub(crate) const MOTOR_ARRIVED: Fx = Fx::from_ratio(2, 1000);
/// Metres, or radians, a second. A weak spring on a heavy body is slow long before it is done.
pub(crate) const SPRING_SETTLED: Fx = Fx::from_ratio(1, 2000);

// Sleep.

/// Metres a second, at the fastest point of a body.
pub(crate) const SLEEP_SPEED: Fx = Fx::from_ratio(5, 100);
/// An island sleeps when all of it has been slow for a second over this.
pub(crate) const SLEEP_TIME_DIVISOR: u32 = 2;
