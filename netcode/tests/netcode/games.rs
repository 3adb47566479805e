//! Two small games, and bots to play them.

use std::collections::BTreeMap;
use std::time::Duration;

use lockjoint_netcode::replay::{Buffer, Level, Recording, Replay};
use lockjoint_netcode::simulated::{Conditions, Plan, Report, Session};
use lockjoint_netcode::{Game, PlayerId, Tick, View};
use lockjoint_sim::{Edit, Fx, Joint, Object, ObjectId, Rng, Shape, Vec3, World, fx, vec3};
use serde::{Deserialize, Serialize};

pub const LAMP: ObjectId = ObjectId::new(2);
pub const CRATE: ObjectId = ObjectId::new(3);
pub const PLAYERS: [PlayerId; 3] = [PlayerId::new(0), PlayerId::new(1), PlayerId::new(2)];

pub fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub fn link(round_trip_ms: u64, jitter_ms: u64, loss_percent: u32) -> Conditions {
    Conditions::new().round_trip(ms(round_trip_ms)).jitter(ms(jitter_ms)).loss_percent(loss_percent.into())
}

/// The ground, a swinging lamp and a crate.
pub fn yard() -> World {
    let mut world = World::new();
    world.spawn(Object::new(Shape::cuboid(vec3!(400, 1, 400))).at(vec3!(0, -0.5, 0))).unwrap();
    let lamp = Object::new(Shape::sphere(fx!(0.3))).named("lamp").at(vec3!(0, 20, 0)).velocity(vec3!(2, 0, 0));
    world.spawn(lamp.joint(Joint::ball().anchor(vec3!(0, 2, 0)))).unwrap();
    world
        .spawn(Object::new(Shape::cuboid(vec3!(1, 1, 1))).named("crate").at(vec3!(0, 0.6, 4)).mass(fx!(5)).dynamic())
        .unwrap();
    world
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stick {
    pub x: i8,
    pub z: i8,
    pub throw: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Noise {
    Threw(PlayerId),
    Touched(ObjectId, ObjectId),
}

/// Players roll a ball about and throw pebbles on ropes. `BUG` stands for a build whose logic is off at tick 100: 1
/// in its edits, and 2 in its own state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Yard<const BUG: u8 = 0, const RULES: u32 = 1> {
    pub avatars: BTreeMap<PlayerId, ObjectId>,
    pub pebbles: BTreeMap<PlayerId, ObjectId>,
    pub throws: u32,
}

impl<const BUG: u8, const RULES: u32> Game for Yard<BUG, RULES> {
    const ID: &'static str = "yard";
    const RULES_VERSION: u32 = RULES;
    type Input = Stick;
    type Command = Edit;
    /// The one object that players may not remove.
    type Config = ObjectId;
    type Event = Noise;

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        let place = |player: PlayerId, y| Vec3::new(Fx::from_int(2 * i32::from(player.index())), y, Fx::ZERO);
        for &player in tick.joined() {
            let avatar = Object::new(Shape::sphere(fx!(0.5))).at(place(player, fx!(0.5))).mass(fx!(10)).dynamic();
            self.avatars.insert(player, world.spawn_as(player.spawner(), avatar).unwrap());
        }
        for player in tick.left() {
            world.remove(self.avatars.remove(player).unwrap()).unwrap();
        }
        for held in tick.inputs() {
            let (player, Stick { x, z, throw }) = (held.player, held.input.clone());
            let push = Vec3::new(Fx::from_int(x.into()), Fx::ZERO, Fx::from_int(z.into()));
            world.apply_impulse(self.avatars[&player], push).unwrap();
            if throw {
                let pebble =
                    Object::new(Shape::sphere(fx!(0.1))).at(place(player, fx!(3))).velocity(push).joint(Joint::rope());
                if let Some(old) = self.pebbles.insert(player, world.spawn_as(player.spawner(), pebble).unwrap()) {
                    world.remove(old).unwrap();
                }
                self.throws += 1;
                tick.emit(Noise::Threw(player));
            }
        }
        for sent in tick.commands() {
            if let Err(error) = world.apply(&sent.command) {
                tick.fail(sent, error);
            }
        }
        for touch in tick.touches() {
            tick.emit(Noise::Touched(touch.a, touch.b));
        }
        match (BUG, tick.number()) {
            (1, 100) => world.apply_impulse(LAMP, vec3!(0, 0, 1)).unwrap(),
            (2, 100) => self.throws += 1000,
            _ => {}
        }
    }

    fn guess(last: &Stick) -> Stick {
        Stick { throw: false, ..*last }
    }

    fn veto(&self, _: &World, protected: &ObjectId, _: PlayerId, command: &Edit) -> Option<String> {
        (*command == Edit::Remove(*protected)).then(|| "that stays".into())
    }
}

/// Chance that depends only on the player and `key`, so that a bot does the same however the link behaves.
fn chance(player: PlayerId, key: u64) -> Rng {
    Rng::new(Rng::new(key << 8 | u64::from(player.index())).next_u64())
}

pub fn stick(player: PlayerId, tick: u64) -> Stick {
    let mut held = chance(player, tick / 12);
    let mut axis = || held.below(3) as i8 - 1;
    Stick { x: axis(), z: axis(), throw: chance(player, !tick).below(30) == 0 }
}

pub fn bot<G: Game<Input = Stick>>(view: &View<'_, G>) -> Stick {
    stick(view.player, view.tick)
}

pub fn session(plan: Plan) -> Session<Yard> {
    Session::new(yard(), Yard::default(), LAMP, plan).unwrap()
}

/// Plays a session with three recorders, and gives each one's bytes.
pub fn recorded<G: Game<Input = Stick>>(mut session: Session<G>, level: Level) -> (Report, [Vec<u8>; 3]) {
    let files = PLAYERS.map(|_| Buffer::new());
    for (player, file) in PLAYERS.into_iter().zip(&files) {
        session.record(player, Recording::new(file.clone()).level(level)).unwrap();
    }
    (session.run(bot).unwrap(), files.map(|file| file.bytes()))
}

pub fn open(bytes: &[u8]) -> Replay {
    Replay::from_bytes(bytes.to_vec()).unwrap()
}

#[track_caller]
pub fn assert_agreed(report: &Report) {
    assert_eq!(report.desyncs, []);
    for client in &report.clients {
        assert_eq!((client.tick, client.hash, &client.disconnected), (report.tick, report.hash, &None));
    }
}

/// A game with no physics, whose state depends on every input. For tests of the link alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally(pub u64);

impl Game for Tally {
    const ID: &'static str = "tally";
    type Input = [u8; 4];
    type Command = u8;
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, Self>) {
        let inputs =
            tick.inputs().iter().map(|held| u64::from(u32::from_le_bytes(held.input)) << u8::from(held.filled_in));
        for value in inputs.chain(tick.commands().iter().map(|sent| sent.command.into())) {
            self.0 = Rng::new(self.0 ^ value).next_u64();
        }
    }
}

/// Four random bytes, which all change on one tick in six.
pub fn noise<G: Game<Input = [u8; 4]>>(view: &View<'_, G>) -> [u8; 4] {
    let changed_at = (0..=view.tick).rev().find(|&tick| chance(view.player, tick).below(6) == 0);
    (chance(view.player, !changed_at.unwrap_or(0)).next_u64() as u32).to_le_bytes()
}
