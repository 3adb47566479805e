//! The game itself: all that is rolled back. It knows nothing of windows or sockets.

use std::collections::BTreeMap;

use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_sim::{
    Error, Fx, Joint, Motor, Object, ObjectId, Property, Quat, Shape, TouchKind, Vec3, World, fx, vec3,
};
use serde::{Deserialize, Serialize};

pub const POINTS_TO_WIN: i32 = 5;
/// Three seconds.
const VICTORY_TICKS: u64 = 180;
/// A fall within this long of a blow is that blow's doing.
const CREDIT_TICKS: u64 = 240;
/// In newtons.
const PUSH: Fx = fx!(130);
/// The rope's lengths, and how fast it is wound in, in metres a tick.
const LONG: Fx = fx!(2.4);
const SHORT: Fx = fx!(1.1);
const WINDING: Fx = fx!(0.05);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Keys {
    /// Each is -1, 0 or 1.
    pub x: i8,
    pub z: i8,
    pub wind: bool,
}

#[derive(Clone, PartialEq)]
pub enum News {
    Fell { player: PlayerId, by: Option<PlayerId> },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fighter {
    pub body: ObjectId,
    pub weight: ObjectId,
    pub points: i32,
    /// Who last struck it, and in which tick.
    struck: Option<(PlayerId, u64)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Flail {
    pub fighters: BTreeMap<PlayerId, Fighter>,
    /// Who has won, and the tick in which the next round starts.
    pub winner: Option<(PlayerId, u64)>,
}

/// A deck that tilts on a springy ball joint, and a bar that a motor sweeps round it.
pub fn arena() -> Result<World, Error> {
    let mut world = World::new();
    let pivot = Joint::ball().swing(fx!(15)).motor(Motor::rotation(Quat::IDENTITY).spring(fx!(500), fx!(250)));
    let deck = Object::new(Shape::cuboid(vec3!(13, 0.4, 13))).at(vec3!(0, -0.2, 0)).mass(fx!(400));
    let deck = world.spawn(deck.named("deck").joint(pivot))?;
    let axle = Joint::hinge().to(deck).motor(Motor::speed(fx!(35))).force(fx!(1500));
    let bar = Object::new(Shape::cuboid(vec3!(5, 0.6, 0.3))).at(vec3!(0, 0.35, 0)).mass(fx!(60));
    world.spawn(bar.named("bar").joint(axle))?;
    Ok(world)
}

impl Fighter {
    /// Drops a ball onto the deck, with a weight on a rope.
    fn enter(world: &mut World, player: PlayerId, points: i32) -> Result<Self, Error> {
        let outward = Quat::from_axis_angle(Vec3::Y, fx!(137.5) * i32::from(player.index())).rotate(-Vec3::X);
        let place = outward * fx!(4.5) + vec3!(0, 2, 0);
        let ball = |radius, mass| {
            Object::new(Shape::sphere(radius)).mass(mass).restitution(fx!(0.4)).rolling_resistance(fx!(0.08))
        };
        let body = ball(fx!(0.55), fx!(10)).at(place).linear_damping(fx!(1.5)).dynamic();
        let body = world.spawn_as(player.spawner(), body)?;
        let rope = Joint::rope().to(body).to_anchor(Vec3::ZERO).length(LONG);
        let weight = ball(fx!(0.35), fx!(7)).at(place + outward.cross(Vec3::Y) * 2).joint(rope);
        let weight = world.spawn_as(player.spawner(), weight)?;
        Ok(Self { body, weight, points, struck: None })
    }

    fn leave(&self, world: &mut World) -> Result<(), Error> {
        world.remove(self.weight)?;
        world.remove(self.body)
    }

    fn steer(&self, world: &mut World, keys: Keys) -> Result<(), Error> {
        // An input comes from another machine, so the game bounds it.
        let heading = Vec3::from_array([keys.x, 0, keys.z].map(|part| Fx::from_int(part.signum().into())));
        if let Some(heading) = heading.normalize() {
            world.apply_force(self.body, heading * PUSH)?;
        }
        // A rope collides with nothing, so a weight that went over the edge would hang under the deck for good.
        if let Some((body, weight)) = world.object(self.body).zip(world.object(self.weight))
            && body.position().y > Fx::ZERO
            && weight.position().y < body.position().y - fx!(1.5)
        {
            let (above, velocity) = (body.position() + Vec3::Y - body.position() / 8, body.velocity());
            world.set(self.weight, Property::Position(above))?;
            world.set(self.weight, Property::Velocity(velocity))?;
        }
        // A shorter rope whirls faster.
        let length = world.joint(self.weight).and_then(|rope| rope.length).unwrap_or(LONG);
        let wanted = (length + if keys.wind { -WINDING } else { WINDING }).clamp(SHORT, LONG);
        if wanted != length {
            world.update_joint(self.weight, |rope| rope.length = Some(wanted))?;
        }
        Ok(())
    }
}

impl Flail {
    pub fn owner(&self, object: ObjectId) -> Option<PlayerId> {
        let mut fighters = self.fighters.iter();
        fighters.find(|(_, fighter)| [fighter.body, fighter.weight].contains(&object)).map(|(&player, _)| player)
    }

    fn play(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) -> Result<(), Error> {
        for fighter in tick.left().iter().filter_map(|player| self.fighters.remove(player)) {
            fighter.leave(world)?;
        }
        for &player in tick.joined() {
            self.fighters.insert(player, Fighter::enter(world, player, 0)?);
        }
        for touch in tick.touches().iter().filter(|touch| touch.kind == TouchKind::Began) {
            let Some((a, b)) = self.owner(touch.a).zip(self.owner(touch.b)).filter(|(a, b)| a != b) else { continue };
            for (player, by) in [(a, b), (b, a)] {
                self.fighters.entry(player).and_modify(|fighter| fighter.struck = Some((by, tick.number())));
            }
        }
        for held in tick.inputs() {
            let Some(fighter) = self.fighters.get_mut(&held.player) else { continue };
            fighter.steer(world, held.input)?;
            if world.object(fighter.body).is_some_and(|body| body.position().y < fx!(-8)) {
                let by = fighter.struck.filter(|(_, at)| tick.number() - at <= CREDIT_TICKS).map(|(by, _)| by);
                fighter.leave(world)?;
                *fighter = Fighter::enter(world, held.player, fighter.points)?;
                self.score(by.unwrap_or(held.player), if by.is_some() { 1 } else { -1 }, tick.number());
                tick.emit(News::Fell { player: held.player, by });
            }
        }
        if self.winner.take_if(|(_, restart)| *restart == tick.number()).is_some() {
            self.fighters.values_mut().for_each(|fighter| fighter.points = 0);
        }
        Ok(())
    }

    fn score(&mut self, player: PlayerId, points: i32, tick: u64) {
        if let (None, Some(fighter)) = (self.winner, self.fighters.get_mut(&player)) {
            fighter.points = fighter.points.saturating_add(points);
            self.winner = (fighter.points >= POINTS_TO_WIN).then_some((player, tick + VICTORY_TICKS));
        }
    }
}

impl Game for Flail {
    const ID: &'static str = "flail";
    type Input = Keys;
    type Command = ();
    type Config = ();
    type Event = News;

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        let played = self.play(world, tick);
        // The world refuses an edit alike on every machine, so a release build can play on.
        debug_assert_eq!(played, Ok(()));
    }
}
