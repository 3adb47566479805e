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
/// Dynamic bodies of like size in one place. Their lists of neighbours take 100 MB.
pub(crate) const MAX_CROWD: usize = 2048;
/// Dynamic bodies of its own size or more that a body has contacts with, and as many other objects again. Packed balls have 12.
pub(crate) const MAX_PARTNERS: usize = 128;
/// Named joints, or `data` entries, on one object. Editing an object costs time in proportion.
pub(crate) const MAX_ENTRIES: usize = 1024;
/// Bytes in the name of an object, a joint or a `data` entry.
pub(crate) const MAX_NAME_BYTES: usize = 1024;
/// Bytes in a script or a text value.
pub(crate) const MAX_TEXT_BYTES: usize = 1 << 20;

// Stepping.

/// Steps a second, at least. Contacts are found once a step, so a longer tick takes two or three.
pub(crate) const LEAST_STEP_RATE: u32 = 48;
/// Substeps a second, at least. Holding this across tick rates keeps stacks and joints equally firm at all of them.
pub(crate) const SUBSTEP_RATE: u32 = 240;
/// A second substep lets friction act on positions within the tick.
pub(crate) const MIN_SUBSTEPS: u32 = 2;
/// An impact is solved as a substep that lasts one over this many seconds, which is the shortest that there is.
pub(crate) const IMPACT_RATE: i32 = 1 << 16;

// Choosing the solver.

/// How far iteration may let a contact yield, as `(d, a..=b)`: the thinner body's half thickness over d, but from 1/b to 1/a
/// of a metre. The second entry is for faces between two dynamic bodies, because a column of n bodies buckles once its foot
/// yields by 2.8 / n² of that half thickness.
pub(crate) const CONTACT_TOLERANCES: [(i32, core::ops::RangeInclusive<i32>); 2] = [(16, 250..=2500), (100, 500..=2500)];
/// A contact may yield besides by what a substep covers at this many times the largest change of speed in its island...
pub(crate) const BLOW_LENIENCE: i32 = 2;
/// ...unless something there is more than this many times heavier than one of its bodies.
pub(crate) const LIKE_MASS_RATIO: i32 = 16;
/// A blow is solved directly if it is over these metres a second, or this many of those tolerances a
/// second, which is 2.4 cm/s for a die...
pub(crate) const LANDING_SPEED: (Fx, i32) = (Fx::from_ratio(5, 100), 60);
/// ...and the body is not loose and tumbling, at over these radians a second...
pub(crate) const LANDING_SPIN: Fx = Fx::from_int(2);
/// ...and its island has no more loaded constraints than this. A ragdoll or a heap has more.
pub(crate) const LANDING_CONSTRAINTS: u32 = 3;
/// So is an uneven body that spins on a point at over these radians a second.
pub(crate) const TOP_SPIN: Fx = Fx::from_int(8);
/// So is a load on rollers, with up to this many loaded constraints.
pub(crate) const ROLLER_CONSTRAINTS: u32 = 16;
/// So is a small island in which damping takes more than this share of a jointed body's speed in a substep. Lanes miss how
/// far it coasts by half of that.
pub(crate) const JOINTED_DAMPING: Fx = Fx::from_ratio(1, 48);
/// Metres, or radians, that iteration may let a joint that closes a loop open.
pub(crate) const LOOP_TOLERANCE: Fx = Fx::from_ratio(1, 2000);
/// The direct solve costs more the larger an island is. So those tolerances widen in proportion past the first number of
/// loaded constraints, and again past the second. A contact's widens twice over while it is small beside its bodies...
pub(crate) const CHEAP_CONSTRAINTS: [i64; 2] = [32, 128];
/// ...and a joint's by no more than this, so that a net keeps its joints within 1 cm.
pub(crate) const LOOP_LENIENCE: Fx = Fx::from_int(20);
/// Metres that any other joint may be open, or past a limit, after a substep in lanes. In radians it is twice that.
pub(crate) const WIDEST_GAP: Fx = Fx::from_ratio(1, 1000);
/// Metres. Lanes hold levers, and distances between jointed bodies, up to this along each axis.
pub(crate) const LANE_REACH: Fx = Fx::from_int(8);
/// Iteration may give an unpowered island 2^-13 of its kinetic energy in a substep...
pub(crate) const ENERGY_SLACK_BITS: u32 = 13;
/// ...and in a tick, what it takes to lift it by this many metres, as soft contacts do when their load eases.
pub(crate) const LIFT_SLACK: Fx = Fx::from_ratio(1, 20_000);
/// An island that the world holds is slowed by what it gained beyond that, if that is under 2^-5 of its kinetic energy.
pub(crate) const TRIMMED_ENERGY_BITS: u32 = 5;

// Contacts.

/// Metres. Surfaces this close count as touching, or for a small body as far as it may move and keep its manifolds. It is a
/// tolerance, not a depth to rest at.
pub(crate) const SLOP: Fx = Fx::from_ratio(5, 1000);
/// Metres. Surfaces this close get contact points even at rest, so that a settling body is caught before it sinks. A small
/// body's margin is half its bounding radius, down to the first of these.
pub(crate) const SPECULATIVE_MARGINS: [Fx; 2] = [Fx::from_ratio(1, 1000), Fx::from_ratio(20, 1000)];
/// Metres. A pair keeps its manifold until it has moved this far...
pub(crate) const RECYCLE_DISTANCE: Fx = Fx::from_ratio(10, 1000);
/// ...or by the smaller body's bounding radius over this, which bounds the error of stale normals to about a degree.
pub(crate) const RECYCLE_DIVISOR: i32 = 48;
/// How many of its speculative margins a box in the broad phase has to spare, so that a slow body seldom touches the tree.
pub(crate) const BROAD_MARGIN: Fx = Fx::from_ratio(5, 2);
/// Ticks of travel that a box in the broad phase anticipates, in company and with only the ground near...
pub(crate) const BROAD_LOOKAHEAD_TICKS: [i32; 2] = [6, 16];
/// ...but no more than its body's bounding radius if it has over this many neighbours, as in an explosion.
pub(crate) const BROAD_THRONG: usize = 8;
/// Hertz, for iterated contacts. With two passes in a substep h, a large stack starts to shake when (ωh)² passes 2, which
/// is 54 Hz.
pub(crate) const CONTACT_HERTZ: i32 = 45;
/// Damping ratio. Well above 1, so that overlap is eased out without a bounce; at 10, ragdolls come to rest later.
pub(crate) const CONTACT_DAMPING: i32 = 5;
/// Radians that a jointed body rolls while iterated friction forgets its impulse. It gives a tyre a slip angle of about a
/// degree at 1 g.
pub(crate) const RELAXATION_RADIANS: i32 = 4;
/// Metres a second at which overlap, or a joint that was pulled apart, is corrected at most.
pub(crate) const PUSH_OUT_SPEED: Fx = Fx::from_int(3);
/// Metres a second, about two substeps of falling. A slower point is held from closing in both passes of a substep.
pub(crate) const SETTLING_SPEED: Fx = Fx::from_ratio(3, 32);
/// Metres a second of approach below which nothing bounces...
pub(crate) const BOUNCE_SPEED: Fx = Fx::from_ratio(5, 1000);
/// ...plus what forces, and the contact's load, add in one over this many seconds. So bouncing ends, and a heap rests.
pub(crate) const BOUNCE_RATE: i32 = 60;
/// Most sweeps over the points of a manifold in one pass...
pub(crate) const IMPACT_PASSES: u32 = 4;
/// ...which go on while an impulse changes by this many metres a second. Only an impact takes more than one.
pub(crate) const IMPACT_SPEED: Fx = Fx::from_ratio(1, 4);
/// Sweeps over the points of a manifold that bounces, so that a box that lands flat leaves flat.
pub(crate) const BOUNCE_PASSES: u32 = 6;
/// A line's, a triangle's, a square's and a disc's mean distance from its middle, over that of its corners or rim.
pub(crate) const PATCH_SHARES: [Fx; 4] =
    [Fx::HALF, Fx::from_ratio(460, 1000), Fx::from_ratio(541, 1000), Fx::from_ratio(2, 3)];
/// Radii of gyration. A patch that one corner bears counts as this wide, so that its twist stays well defined.
pub(crate) const LEAST_PATCH: Fx = Fx::from_ratio(1, 64);
/// The share of its last direction that friction keeps in a substep, on a patch that does nothing but twist: in lanes, and in
/// the direct solver. With less a tall spinning box starts to whirl, and with more a spinning body wanders.
pub(crate) const TWIST_LAG: [Fx; 2] = [Fx::from_ratio(7, 8), Fx::from_ratio(3, 4)];

// Slices.

/// Radians in a step past which a body's surface may meet things with points that its manifolds do not have.
pub(crate) const FAST_TURN: Fx = Fx::from_ratio(1, 4);
/// Radians in a step past which uneven turning is followed in slices, each of about half that.
pub(crate) const WILD_TURN: Fx = Fx::from_ratio(3, 4);
/// Metres. A fast body that is turned aside by this, or by an eighth of its half thickness, may not sink any deeper.
pub(crate) const SWERVE: Fx = Fx::from_ratio(1, 100);
/// Seconds. The first slice lasts this long if a motor is about to speed up, so that the next know where it is going.
pub(crate) const SURGE_SLICE: Fx = Fx::from_ratio(1, 2048);
/// The most bodies whose step is taken again together, in slices.
pub(crate) const MAX_SLICED_BODIES: usize = 128;
/// Metres a second squared. A contact that changes its pair's speed more slowly than this bears no load to speak of.
pub(crate) const LIGHT_LOAD: Fx = Fx::ONE;
/// An island with more loaded contacts between its bodies is a heap. Its bounces are not timed.
pub(crate) const HEAP_CONTACTS: u32 = 8;
/// The bodies, contacts and joints that all the slices of a step may add up to...
pub(crate) const SLICE_BUDGET: usize = 12_000;
/// ...with this many more for each slice or impact.
pub(crate) const SLICE_COST: usize = 40;
/// This much of [`DIRECT_BUDGET`] counts as one more.
pub(crate) const DIRECT_WORK: usize = 3;
/// Times that a step is begun again because a slice reached something asleep.
pub(crate) const WAKE_ROUNDS: u32 = 6;
/// Substeps a second. Lanes cannot hold joints at a higher rate.
pub(crate) const LANE_JOINT_RATE: i32 = 480;

// Joints.

/// Radians a second at which a joint that was twisted apart is corrected at most.
pub(crate) const UNTWIST_SPEED: Fx = Fx::from_int(12);
/// Metres, or radians, of drift in one substep past which a joint in lanes is projected closed again.
pub(crate) const JOINT_TOLERANCE: Fx = Fx::from_ratio(4, 10_000);
/// Most such passes in a substep.
pub(crate) const PROJECTION_PASSES: u32 = 4;
/// Most times in a substep that limits and motors in lanes may change their states.
pub(crate) const LANE_ACTIVE_SET_PASSES: u32 = 3;
/// Radians. If gyroscopic torque turns a held body's spin by twice this in a substep, it is corrected after the solve.
pub(crate) const GYROSCOPIC_TURN: Fx = Fx::from_ratio(1, 64);
/// Metres a second. An island's unit of speed leaves room for at least 32 times this.
pub(crate) const SLOWEST_SCALE: Fx = Fx::from_ratio(1, 4);
/// The least and the most sweeps in a substep over the joints that close loops...
pub(crate) const LOOP_SWEEPS: [u32; 2] = [2, 11];
/// ...which go on while one of them is off by this many metres, or radians, in the substep.
pub(crate) const LOOP_SHORTFALL: Fx = Fx::from_ratio(1, 100_000);
/// A sweep takes the two bodies as free, and so falls short. After this many, each but the last goes this much further.
pub(crate) const LOOP_HASTE: (u32, Fx) = (2, Fx::from_ratio(7, 4));
/// An iterated joint yields by this share of what its two bodies would if they were free...
pub(crate) const LOOP_COMPLIANCE: Fx = Fx::from_ratio(1, 40);
/// ...and corrects this share of its error in a substep. A large net shakes itself apart if that is far above
/// the compliance times the number of sweeps.
pub(crate) const LOOP_CORRECTION: Fx = Fx::from_ratio(1, 4);
/// Per second. A joint breaks on its load over about the inverse of this, so a blow counts alike at any tick rate.
pub(crate) const BREAK_RATE: i32 = 60;
/// Per second: the share of the way to its target that a motor covers. A millionth is left after 1.4 s.
pub(crate) const MOTOR_RATE: i32 = 10;
/// Per second, and metres or radians a second: far from its target a motor goes at this share of the way plus this
/// speed, which is gentler on what it carries and still arrives within two seconds from ten turns or 100 m.
pub(crate) const MOTOR_CRUISE: (i32, Fx) = (3, Fx::from_int(7));
/// The share of its force that a motor counts on for stopping at its target. The rest is for gravity and the like.
pub(crate) const MOTOR_BRAKING: Fx = Fx::from_ratio(6, 10);
/// Per second: the default `drag` of a ball joint with both a cone and a twist limit. Without it a fallen ragdoll's head
/// would swing for ever.
pub(crate) const LIMB_DRAG: Fx = Fx::from_int(6);
/// An island with drag and no spring is slowed if it gains 2^-7 of its energy in a tick. Its solver checks all but the drag.
pub(crate) const DRAG_SLACK_BITS: i32 = 7;
/// Metres. A shorter rope has no steady direction, and holds as a ball joint does.
pub(crate) const SHORTEST_ROPE: Fx = Fx::from_ratio(1, 1000);
/// Metres, or radians: a motor this near its target has reached it, and lets its island sleep.
pub(crate) const MOTOR_ARRIVED: Fx = Fx::from_ratio(2, 1000);
/// (h ω)² of a spring that swings at ω, in substeps h. Up to the first, 38 Hz at 240 substeps a second, it keeps its energy,
/// and overshoots by at most 12% between two substeps. From the second on, it is damped within a swing.
pub(crate) const SPRING_REACH: [i32; 2] = [1, 4];
/// The most of a spring's energy that may come and go within a swing, for the sake of its period.
pub(crate) const SPRING_RIPPLE: Fx = Fx::from_ratio(1, 128);
/// Springs times joints in an island, past which a spring is tuned as if no joint held its bodies. Each takes a solve.
pub(crate) const SPRING_TUNING_BUDGET: usize = 4096;
/// Most times in a substep that weak springs in lanes are brought up to the speeds that the solve found...
pub(crate) const SPRING_PASSES: u32 = 4;
/// ...which is done while one would change its row's speed by 2^-11 of what the substep did.
pub(crate) const SPRING_TOLERANCE: Fx = Fx::from_ratio(1, 2048);
/// A spring joint may seem to gain 2^-10 of its energy in a tick, as it does and loses again when it turns.
pub(crate) const SPRING_SLACK_BITS: i32 = 10;
/// Radians. A joint that is twisted this far apart, or past a limit, frees its motor, which could only fight its return.
pub(crate) const WRENCHED_ANGLE: Fx = Fx::from_ratio(1, 4);
/// Radians. A ball's twist stops this short of a half turn from the middle of its range, so that its two limits are apart.
pub(crate) const TWIST_CLEARANCE: Fx = Fx::from_ratio(3, 1000);
/// Substeps a second: the most that a whole tick takes. Shorter substeps correct a joint's error ever more slowly, or it
/// would become a speed that the bodies keep.
pub(crate) const SETTLING_RATE: i32 = 480;
/// Metres, or radians, a second. A weak spring on a heavy body is slow long before it is done.
pub(crate) const SPRING_SETTLED: Fx = Fx::from_ratio(1, 2000);

// Vehicles.

/// On one vehicle.
pub(crate) const MAX_WHEELS: u8 = 32;
/// Metres: the furthest that a wheel is from its vehicle's origin along each axis, and its largest radius and travel.
pub(crate) const MAX_WHEEL_REACH: Fx = Fx::from_int(100);
/// Metres: that of the smallest ball.
pub(crate) const MIN_WHEEL_RADIUS: Fx = Fx::from_ratio(5, 1000);
/// Metres a second that one of a wheel's rows may add in a substep. It is ten times what stops the fastest body.
pub(crate) const MAX_WHEEL_IMPULSE: Fx = Fx::from_int(4096);
/// Radii of gyration. A wheel's longer lever counts as this long, which keeps its products in range.
pub(crate) const WHEEL_LEVERAGE: Fx = Fx::from_int(256);
/// The cosine of the steepest ground that a wheel stands on, from its strut: 75°. That is a step of three quarters of its radius.
pub(crate) const STEEPEST_GROUND: Fx = Fx::from_ratio(1, 4);
/// The cosine of 22°. A wheel that presses a lighter body more squarely than this onto the ground pins it there by friction.
pub(crate) const PINNED_COSINE: Fx = Fx::from_ratio(927, 1000);
/// A loose body is litter if it is lighter than a vehicle by this factor,
pub(crate) const LITTER_DIVISOR: i32 = 10;
/// and no higher than a tyre's radius over this. The tyre gives round its rim, and so rolls onto a plank and does not push that along.
pub(crate) const TYRE_GIVE_DIVISOR: i32 = 3;
/// A wheel climbs a body that it has pushed, once they overlap by its radius over this.
pub(crate) const STUCK_DIVISOR: i32 = 64;
/// How many times firmer that push is than the pair is heavy.
pub(crate) const CHOCK_FIRMNESS: Fx = Fx::from_int(1024);
/// A change in the ground's height of under a wheel's radius over this may be only the vehicle's own turning, and is no step.
pub(crate) const WHEEL_SLOP_DIVISOR: i32 = 512;
/// Metres a second, less its speed over the ground, at which a sunk wheel rises with no work done. A faster one has to climb out.
pub(crate) const WHEEL_PUSH_OUT: Fx = Fx::HALF;
/// The tangent of the slip angle at which a rolling tyre has all its grip: 3.6°, as a sports car's.
pub(crate) const PEAK_SLIP_ANGLE: Fx = Fx::from_ratio(1, 16);
/// The share of its grip that a spinning tyre keeps across its way, so that full throttle does not put a car on ice.
pub(crate) const SIDE_GRIP: Fx = Fx::HALF;
/// A wheel that has lost its grip speeds up as if its rim had the vehicle's mass over this, as a car's does...
pub(crate) const RIM_MASS_DIVISOR: i32 = 100;
/// ...and in the air its spin decays at this rate a second, so that a car on its roof comes to sleep.
pub(crate) const FREE_WHEEL_DECAY: Fx = Fx::ONE;
/// Most sweeps over a vehicle's wheels in a substep...
pub(crate) const WHEEL_PASSES: u32 = 4;
/// ...which go on while one changes the others' speeds by about this many metres a second. Only a stiff row does.
pub(crate) const WHEEL_TOLERANCE: Fx = Fx::from_ratio(1, 4096);
/// That grows by the speed at which the wheel rolls, halved this many times. It is at rest that a shortfall would show, as creep.
pub(crate) const ROLLING_TOLERANCE_BITS: u32 = 10;
/// A wheel that is past its stop by what a substep covers at this many metres a second, 0.5 mm, is pushed out directly.
pub(crate) const BOTTOMING_SPEED: Fx = Fx::from_ratio(1, 8);

// The direct solver.

/// A row is 2^14 times stiffer than its whole island is heavy, so under the island's weight it yields by 40 nm...
pub(crate) const STIFFNESS_BITS: i32 = 14;
/// ...but at most 2^34 times stiffer than its own two bodies are, which leaves their mass 20 bits in the matrix.
pub(crate) const OWN_STIFFNESS_BITS: i32 = 34;
/// A body counts as no lighter than 2^-24 of the heaviest in its island.
pub(crate) const MASS_RATIO_BITS: i32 = 24;
/// Products of 6 × 6 blocks that filling the factor may take. Past that, the least loaded constraints are iterated.
pub(crate) const FACTOR_BUDGET: usize = 12_000;
/// Sweeps over those in a substep, and their compliance, as [`LOOP_COMPLIANCE`].
pub(crate) const CUT_SWEEPS: u32 = 3;
pub(crate) const CUT_COMPLIANCE: Fx = Fx::from_ratio(1, 4);
/// Most steps of Newton's method in a solve. A row of slack ropes comes taut one in each.
pub(crate) const NEWTON_STEPS: u32 = 16;
/// Times that such a solve is taken up again if it has not converged.
pub(crate) const SOLVE_ATTEMPTS: u32 = 3;
/// The work that an island may take for each substep: its rows and its factor's products, times its steps of Newton's method.
pub(crate) const DIRECT_BUDGET: usize = 200_000;
/// An island that iteration left this many times softer than its tolerance gets all of that, and one less soft its share.
pub(crate) const WHOLE_BUDGET_SOFTNESS: i32 = 16;
/// Ticks for which an island that ran out of that is left to iteration, if iteration is merely soft.
pub(crate) const DIRECT_BACKOFF_TICKS: u8 = 120;
/// Most solves in a substep for friction to follow the pressure.
pub(crate) const FRICTION_ROUNDS: u32 = 4;
/// Each round lets 2^2 times as much pass as the one before, so that small misses do not use the rounds up.
pub(crate) const LENIENCE_BITS: u32 = 2;
/// Metres, or radians, a second by which a row may miss before it changes its state.
pub(crate) const ROW_TOLERANCE: Fx = Fx::from_ratio(1, 32_768);
/// A change of load as large as friction can bear makes a contact creep at 2^6 times that, 2 mm/s, for a substep.
pub(crate) const CREEP_BITS: u32 = 6;
/// Friction follows the pressure to within 2^-5 in a substep, and catches up in the next.
pub(crate) const FRICTION_TOLERANCE_BITS: u32 = 5;
/// An impact has no next substep. Its friction follows to within 2^-12, in at most this many solves.
pub(crate) const IMPACT_TOLERANCE_BITS: u32 = 12;
pub(crate) const IMPACT_ROUNDS: u32 = 24;
/// Most times in a substep that it is solved again because a load proved far stiffer than was allowed for, and because
/// joints broke.
pub(crate) const STIFFEN_PASSES: u32 = 3;
pub(crate) const BREAK_PASSES: u32 = 6;
/// As [`JOINT_TOLERANCE`].
pub(crate) const PROJECTION_TOLERANCE: Fx = Fx::from_ratio(2, 10_000);
/// A contact is only as stiff as its load calls for, and at least 2^8 times its own bodies' mass. Any stiffer, and gaps of
/// a micrometre would decide which of its points bear the load.
pub(crate) const SOFTEST_CONTACT_BITS: i32 = 8;
/// An impact has no gaps, and is at least 2^14 times as stiff, so that a blow loses nothing on its way along a row.
pub(crate) const SOFTEST_IMPACT_BITS: i32 = 14;
/// Overlap shrinks by one part in this many in a substep.
pub(crate) const OVERLAP_DIVISOR: i64 = 4;
/// Metres a second of that which the bodies keep. The rest only moves them.
pub(crate) const KEPT_PUSH_OUT: Fx = Fx::from_ratio(1, 1000);
/// Metres, or radians, a second. A row holds without creeping until its load would make it yield this fast.
pub(crate) const YIELD_SPEED: Fx = Fx::from_ratio(1, 4);
/// Metres a second. Something has to give when a motor with no ceiling meets a wall. It is the motor, at the impulse that
/// would change its whole island's speed by this in a substep: 3,000 times its weight, and a 32nd of what contacts hold.
pub(crate) const STALL_SPEED: Fx = Fx::from_int(128);
/// A motor that is given a `force` may exert 2^4 times as much as that.
pub(crate) const GIVEN_FORCE_BITS: i32 = 4;
/// Rows may give an island 2^-16 of its kinetic energy in a substep, as they rightly do and take back in a swing...
pub(crate) const DIRECT_ENERGY_SLACK_BITS: u32 = 16;
/// ...and the energy of its heaviest body at this many metres a second.
pub(crate) const STILL_SPEED: Fx = Fx::from_ratio(1, 4000);
/// Metres a second. A solve that doubles an island's energy, and adds its heaviest body's at this speed, has gone wrong.
pub(crate) const WILD_SPEED: Fx = Fx::HALF;

// One-way objects.

/// The least cosine between a normal and the solid side, for a contact to begin, and for one to go on round an edge.
pub(crate) const ONE_WAY_COSINE: Fx = Fx::HALF;
pub(crate) const HELD_ONE_WAY_COSINE: Fx = Fx::from_ratio(1, 8);

// Characters.

/// Metres that a character keeps from everything. It is under the 5 mm within which bodies count as touching.
pub(crate) const CHARACTER_SKIN: Fx = Fx::from_ratio(4, 1000);
/// Metres a second. One with a mass that leaves its ground faster has been thrown. A slower hop would rise 3 mm, which is within its skin.
pub(crate) const LIFT_OFF_SPEED: Fx = Fx::from_ratio(1, 4);
/// Metres by which the solver may leave it off its planned way, and the ground still be where its sweeps found it.
pub(crate) const SNAP_TOLERANCE: Fx = Fx::from_ratio(8, 1000);
/// The share of its strength that it resists with when it does not walk against a push. Under 1, so that equals can shove.
pub(crate) const STANDING_STRENGTH: Fx = Fx::HALF;
/// A pull of less than its strength over this does not hinder it, so that a slack rope or a light prop leaves it nimble.
pub(crate) const LIGHT_PULL_DIVISOR: i32 = 8;
/// When joints bear this share of its weight it hangs, and its feet no longer keep to the ground.
pub(crate) const HANGING_SHARE: Fx = Fx::from_ratio(9, 10);
/// Two surfaces whose normals have a smaller cosine can crush it. From between any others it slides out at about their speed.
pub(crate) const OPPOSED_COSINE: Fx = Fx::from_ratio(-1, 2);
/// Newtons for each of its kilograms with which a dynamic body has to pin it to crush it: about ten times its weight.
pub(crate) const CRUSHING_ACCELERATION: Fx = Fx::from_int(100);
/// Metres a second at which it gets out of a crusher that has stopped: a slow walk.
pub(crate) const ESCAPE_SPEED: Fx = Fx::ONE;

// Sleep.

/// How slow a body has to be if something is sure to stop it: metres a second at its fastest point, and its bounding radii a
/// second...
pub(crate) const SLEEP_SPEED: [Fx; 2] = [Fx::from_ratio(5, 100), Fx::from_ratio(1, 4)];
/// ...and if it may be rolling, swinging, gliding or toppling. A ball passes that on a slope of 0.02°.
pub(crate) const REST_SPEED: [Fx; 2] = [Fx::from_ratio(1, 1000), Fx::from_ratio(1, 500)];
/// Damping d raises that by 1 + 4 d, to at most 4 times. At lower speeds rounding can outweigh damping.
pub(crate) const DAMPED_REST: i32 = 4;
/// A jointed body may have this many times the speed allowed, if it covers as many times less than the distance allowed.
pub(crate) const STRAINED_SPEED: i32 = 16;
/// Metres a second that rounding may leave a body with contacts or joints.
pub(crate) const ROUNDING_SPEED: Fx = Fx::from_ratio(1, 65_536);
/// An island with this many loaded contacts, and this many of them between its own bodies, is a heap. Whatever rolls
/// slowly there soon runs into something.
pub(crate) const HEAP_LOADS: [u8; 2] = [16, 2];
/// A ball that spins on the spot in a heap may be this many times faster.
pub(crate) const HEAP_SPIN: i32 = 4;
/// An island sleeps when all of it has been slow for a second over this.
pub(crate) const SLEEP_TIME_DIVISOR: u32 = 2;
