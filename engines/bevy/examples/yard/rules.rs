//! Four players shove a ball into a goal, on foot or by car.

use std::collections::BTreeMap;

use lockjoint_bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Stick positions are hundredths, so that an input is a few bytes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Input {
    pub right: i8,
    pub forward: i8,
    pub jump: bool,
    pub use_car: bool,
}

#[derive(Clone, PartialEq)]
pub struct Goal;

#[derive(Clone, Serialize, Deserialize)]
pub struct Yard {
    ball: ObjectId,
    goal: ObjectId,
    car: ObjectId,
    driver: Option<PlayerId>,
    walkers: BTreeMap<PlayerId, ObjectId>,
    pub goals: u32,
}

impl Yard {
    pub fn new(world: &mut SimWorld) -> Self {
        let [ball, goal, car] = ["ball", "goal", "car"].map(|name| world.named(name).next().expect(name).id());
        Self { ball, goal, car, driver: None, walkers: BTreeMap::new(), goals: 0 }
    }

    fn add_walker(&mut self, world: &mut SimWorld, player: PlayerId, at: FxVec3) {
        let walker = Character::capsule(fx!(0.35), fx!(1.8)).character(Character::new()).at(at);
        let spawned = world.spawn_as(player.spawner(), walker.named(format!("player {player}")));
        self.walkers.extend(spawned.map(|id| (player, id)));
    }

    fn remove_walker(&mut self, world: &mut SimWorld, player: PlayerId) {
        self.walkers.remove(&player).map(|id| world.remove(id));
    }

    fn play(&mut self, world: &mut SimWorld, player: PlayerId, input: Input) -> Option<()> {
        let [right, forward] = [input.right, input.forward].map(|it| Fx::from_ratio(it.clamp(-100, 100).into(), 100));
        let car = world.object(self.car)?.position();
        if self.driver == Some(player) {
            if input.use_car {
                self.driver = None;
                self.add_walker(world, player, car + vec3!(0, 1.6, 0));
            }
            let controls = Controls::default().torque(forward * 700).steer(right * -30);
            let brake = if input.jump { fx!(2000) } else { Fx::ZERO };
            return world.set(self.car, Property::Controls(controls.brake(brake))).ok();
        }
        let walker = world.object(*self.walkers.get(&player)?)?;
        if input.use_car && self.driver.is_none() && (walker.position() - car).length() < fx!(3.5) {
            self.driver = Some(player);
            self.remove_walker(world, player);
            return None;
        }
        let jump = if input.jump && Character::is_grounded(&walker) { fx!(5) } else { Fx::ZERO };
        let controls = Controls::default().walk(FxVec3::new(right, Fx::ZERO, -forward) * fx!(5)).jump(jump);
        world.set(walker.id(), Property::Controls(controls)).ok()
    }
}

impl Game for Yard {
    const ID: &'static str = "yard";
    type Input = Input;
    type Command = ();
    type Config = ();
    type Event = Goal;

    fn tick(&mut self, world: &mut SimWorld, tick: &mut Tick<'_, Self>) {
        for &player in tick.joined() {
            self.add_walker(world, player, vec3!(-3, 1, 6) + FxVec3::X * Fx::from_int(2 * i32::from(player.index())));
        }
        for &player in tick.left() {
            self.remove_walker(world, player);
            self.driver.take_if(|driver| *driver == player);
        }
        for held in tick.inputs() {
            self.play(world, held.player, held.input);
        }
        if self.driver.is_none() {
            world.set(self.car, Property::Controls(Controls::default().brake(fx!(2000)))).ok();
        }
        if world.sensed(self.goal).contains(&self.ball) {
            self.goals += 1;
            tick.emit(Goal);
            world.set(self.ball, Property::Position(vec3!(0, 3, 2))).ok();
            world.set(self.ball, Property::Velocity(FxVec3::ZERO)).ok();
        }
    }

    fn guess(last: &Input) -> Input {
        Input { use_car: false, ..*last }
    }
}
