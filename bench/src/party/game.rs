//! A party game: eight ragdolls stagger about a walled yard, punching each other and knocking its props around.
//!
//! A ragdoll is held up like a puppet, by a pull on its head and a lesser one down on its shins. Springy motors swing its
//! limbs.

use lockjoint_netcode::{Game, PlayerId, Tick, View};
use lockjoint_sim::{Edit, Fx, Motor, Object, ObjectId, Quat, Rng, Shape, Vec3, World, fx, vec3};
use serde::{Deserialize, Serialize};

use crate::ragdoll::ragdoll;

pub const PLAYERS: u8 = 8;

/// Places among a ragdoll's parts.
const PARTS: u64 = 11;
const PELVIS: u64 = 0;
const CHEST: u64 = 1;
const HEAD: u64 = 2;
const ARMS: [u64; 2] = [3, 7];
const THIGHS: [u64; 2] = [5, 9];
const SHINS: [u64; 2] = [6, 10];

/// In newtons. A ragdoll weighs about 750, of which its legs are 210.
const LIFT: Fx = fx!(700);
const PUSH: Fx = fx!(300);
/// In metres a second: the speed at which the push ends, and what a jump adds to the chest.
const WALK: Fx = fx!(3);
const JUMP: Fx = fx!(6);
const STRIDE_TICKS: u64 = 15;
const JUMP_EVERY_TICKS: u64 = 60;
/// A bot's round, and the part of it that is spent fighting.
const ROUND_TICKS: u64 = 400;
const FIGHT_TICKS: u64 = 280;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Pad {
    /// Along X and Z: −1, 0 or 1.
    stick: [i8; 2],
    punch: bool,
    jump: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Fighter {
    /// In degrees: where the motors of the arms and of the left thigh were last sent.
    arms: Option<i32>,
    stride: Option<i32>,
    may_jump_at: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Party([Fighter; PLAYERS as usize]);

fn part(player: PlayerId, place: u64) -> ObjectId {
    ObjectId::new(1 + u64::from(player.index()) * PARTS + place)
}

/// Where a player starts.
fn corner(player: PlayerId) -> Vec3 {
    Quat::from_axis_angle(Vec3::Y, (45 * i32::from(player.index())).into()).rotate(vec3!(5, 0.05, 0))
}

/// Eight ragdolls, 24 loose props, and a 12 m yard with a platform and two ramps.
pub fn yard() -> World {
    let around = |degrees: i32| Quat::from_axis_angle(Vec3::Y, degrees.into());
    let mut world = World::new();
    for player in (0..PLAYERS).map(PlayerId::new) {
        let parts = ragdoll(part(player, PELVIS).get(), corner(player));
        world.apply(&Edit::Insert(parts)).expect("the ragdoll is in range");
    }
    let block = |size, position| Object::new(Shape::cuboid(size)).at(position);
    let mut objects = vec![block(vec3!(14, 1, 14), vec3!(0, -0.5, 0)), block(vec3!(2, 0.2, 2), vec3!(0, 0.1, 0))];
    for turn in [0, 90, 180, 270].map(around) {
        objects.push(block(vec3!(1, 6, 14), turn.rotate(vec3!(6.5, 3, 0))).rotated(turn));
    }
    for turn in [0, 180].map(around) {
        let slope = turn * Quat::from_axis_angle(Vec3::Z, fx!(-10));
        objects.push(block(vec3!(1.2, 0.2, 2), turn.rotate(vec3!(1.57, 0, 0))).rotated(slope));
    }
    let props = [Shape::cuboid(Vec3::splat(fx!(0.5))), Shape::sphere(fx!(0.25)), Shape::capsule(fx!(0.15), fx!(0.8))];
    for (i, shape) in (0..24).zip(props.into_iter().cycle()) {
        objects.push(Object::new(shape).at(around(15 * i).rotate(vec3!(3.5, 0.6, 0))).dynamic().mass(fx!(8)));
    }
    objects.into_iter().for_each(|object| _ = world.spawn(object).expect("the object is in range"));
    world
}

impl Fighter {
    fn play(&mut self, world: &mut World, player: PlayerId, pad: Pad, tick: u64) -> Result<(), lockjoint_sim::Error> {
        let part = |place| part(player, place);
        let chest = world.object(part(CHEST)).expect("nothing is ever removed");
        let (velocity, chest_mass) = (chest.velocity(), chest.mass());
        let [x, z] = pad.stick.map(|lean| Fx::from(i32::from(lean)));
        let heading = Vec3::new(x, Fx::ZERO, z).normalize().unwrap_or(Vec3::ZERO);

        world.apply_force(part(HEAD), Vec3::Y * LIFT)?;
        SHINS.into_iter().try_for_each(|shin| world.apply_force(part(shin), Vec3::Y * (-LIFT / 8)))?;
        world.apply_force(part(CHEST), (heading - velocity.scale(vec3!(1, 0, 1)) / WALK) * PUSH)?;
        if pad.jump && tick >= self.may_jump_at {
            world.apply_impulse(part(CHEST), Vec3::Y * (JUMP * chest_mass))?;
            self.may_jump_at = tick + JUMP_EVERY_TICKS;
        }

        let pull = |degrees: i32| {
            Some(Motor::rotation(Quat::from_axis_angle(Vec3::X, degrees.into())).spring(fx!(1), fx!(0.1)))
        };
        let arms = if pad.punch { -65 } else { 0 };
        if self.arms.replace(arms) != Some(arms) {
            ARMS.into_iter().try_for_each(|arm| world.set_motor(part(arm), pull(arms)))?;
        }
        let stride = if heading == Vec3::ZERO { 0 } else { [30, -30][(tick / STRIDE_TICKS % 2) as usize] };
        if self.stride.replace(stride) != Some(stride) {
            world.set_motor(part(THIGHS[0]), pull(stride))?;
            world.set_motor(part(THIGHS[1]), pull(-stride))?;
        }
        Ok(())
    }
}

impl Game for Party {
    const ID: &'static str = "party";
    type Input = Pad;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        for held in tick.inputs() {
            let fighter = &mut self.0[usize::from(held.player.index())];
            fighter.play(world, held.player, held.input, tick.number()).expect("the forces and motors are in range");
        }
    }
}

/// Plays one seat, and changes its mind a few times a second. In each round it pairs off with a new rival, and then backs
/// off toward its corner, so the ragdolls are by turns apart, in pairs and in a heap.
pub struct Bot {
    rng: Rng,
    pad: Pad,
    thinks_at: u64,
}

impl Bot {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), pad: Pad::default(), thinks_at: 0 }
    }

    pub fn input(&mut self, view: &View<'_, Party>) -> Pad {
        if view.tick >= self.thinks_at {
            let rival = PlayerId::new(view.player.index() ^ [1, 2, 4][(view.tick / ROUND_TICKS % 3) as usize]);
            let goal =
                if view.tick % ROUND_TICKS < FIGHT_TICKS { position(view.world, rival) } else { corner(view.player) };
            let (way, wanders) = (goal - position(view.world, view.player), self.rng.below(3) == 0);
            let stick = [way.x, way.z]
                .map(|along| if wanders { self.rng.below(3) as i8 - 1 } else { along.round().signum().to_int() as i8 });
            self.pad = Pad { stick, punch: self.rng.below(3) == 0, jump: self.rng.below(10) == 0 };
            self.thinks_at = view.tick + 6 + self.rng.below(19);
        }
        self.pad
    }
}

/// Of a player's pelvis.
pub fn position(world: &World, player: PlayerId) -> Vec3 {
    world.object(part(player, PELVIS)).expect("nothing is ever removed").position()
}
