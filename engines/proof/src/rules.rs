//! Shove: each player rolls a pawn about, and scores by hitting the ball. Every language has a copy of these rules.

use lockjoint_driver::keyed::{Callbacks, KeyedGame, KeyedTick, Value, Values};
use lockjoint_netcode::{PlayerId, PlayerInput};
use lockjoint_sim::{Error, Filter, Fx, Joint, Object, ObjectId, Property, Shape, TouchKind, Vec3, World, fx, vec3};

/// An input is one byte: this bit, and a heading in steps of 3°.
const JUMP: u8 = 128;
/// The one command.
pub const SERVE: [u8; 1] = [1];

pub struct Shove {
    /// The tick in which this machine alone gives player 0 a point.
    pub plant: Option<u64>,
}

/// A walled pitch with a ball and a turnstile. The state knows the ball.
pub fn pitch() -> Result<(World, Values), Error> {
    let (mut world, mut state) = (World::new(), Values::default());
    world.spawn(Object::new(Shape::cuboid(vec3!(10, 1, 10))).at(vec3!(0, -0.5, 0)))?;
    for side in [fx!(-5), fx!(5)] {
        world.spawn(Object::new(Shape::cuboid(vec3!(1, 8, 10))).at(Vec3::X * side))?;
        world.spawn(Object::new(Shape::cuboid(vec3!(10, 8, 1))).at(Vec3::Z * side))?;
    }
    world.spawn(Object::new(Shape::cuboid(vec3!(3, 0.6, 0.1))).at(vec3!(0, 0.4, 2.5)).joint(Joint::hinge()))?;
    let ball = Object::new(Shape::sphere(fx!(1))).named("ball").dynamic().mass(fx!(50)).at(vec3!(0, 1, 0));
    state.set("ball", Value::Id(world.spawn(ball)?));
    Ok((world, state))
}

/// What each player holds down.
pub fn bot(player: PlayerId, tick: u64) -> u8 {
    let heading = (tick / 20 * 7 + u64::from(player.index()) * 13 + 10) % 120;
    heading as u8 | if tick % 50 == 25 { JUMP } else { 0 }
}

fn id(state: &Values, key: &str) -> Option<ObjectId> {
    if let Some(&Value::Id(id)) = state.get(key) { Some(id) } else { None }
}

fn score(state: &mut Values, player: PlayerId) {
    let key = format!("score.{player}");
    let score = if let Some(&Value::Int(score)) = state.get(&key) { score } else { 0 };
    state.set(&key, Value::Int(score + 1));
}

impl Shove {
    fn play(&self, world: &mut World, state: &mut Values, call: &mut KeyedTick<'_, '_>) -> Option<()> {
        let ball = id(state, "ball")?;
        for &player in call.tick.joined() {
            let at = Vec3::new(Fx::from_int(2 * i32::from(player.index() % 4) - 3), fx!(1), fx!(-2));
            let pawn = Object::new(Shape::sphere(fx!(0.5))).named("pawn").dynamic().mass(fx!(80)).at(at);
            state.set(&format!("pawn.{player}"), Value::Id(world.spawn_as(player.spawner(), pawn).ok()?));
            state.set(&format!("score.{player}"), Value::Int(0));
            state.set(&format!("distance.{player}"), Value::Number(Fx::ZERO));
        }
        for &player in call.tick.left() {
            world.remove(id(state, &format!("pawn.{player}"))?).ok()?;
            state.remove(&format!("pawn.{player}"));
        }
        for &PlayerInput { player, ref input, .. } in call.tick.inputs() {
            let (pawn, input) = (id(state, &format!("pawn.{player}"))?, input.first().copied().unwrap_or(0));
            let (position, velocity) = world.object(pawn).map(|pawn| (pawn.position(), pawn.velocity()))?;
            let (sin, cos) = Fx::from_int(i32::from(input & !JUMP) * 3).to_radians().sin_cos();
            world.apply_force(pawn, Vec3::new(cos, Fx::ZERO, sin) * fx!(900) - velocity * fx!(120)).ok()?;
            if input & JUMP != 0 && world.cast_ray(position, -Vec3::Y, fx!(0.625), Filter::new().except(pawn)).is_some()
            {
                world.apply_impulse(pawn, vec3!(0, 300, 0)).ok()?;
                call.emit("jump", Some(Value::Int(player.index().into())));
            }
            let key = format!("distance.{player}");
            let Some(&Value::Number(distance)) = state.get(&key) else { return None };
            state.set(&key, Value::Number(distance + velocity.length() / fx!(60)));
            for touch in call.tick.touches().iter().filter(|touch| touch.kind == TouchKind::Began) {
                if [touch.a, touch.b] == [ball.min(pawn), ball.max(pawn)] {
                    score(state, player);
                }
            }
        }
        for _ in call.tick.commands() {
            world.set(ball, Property::Position(vec3!(0, 3, 0))).ok()?;
            world.set(ball, Property::Velocity(Vec3::ZERO)).ok()?;
        }
        if self.plant == Some(call.tick.number()) {
            score(state, PlayerId::new(0));
        }
        Some(())
    }
}

impl Callbacks for Shove {
    fn tick(&self, world: &mut World, state: &mut Values, tick: &mut KeyedTick<'_, '_>) {
        self.play(world, state, tick).expect("the state names objects that exist");
    }

    fn guess(&self, last: &[u8]) -> Vec<u8> {
        last.iter().take(1).map(|byte| byte & !JUMP).collect()
    }

    fn veto(&self, _: &World, _: KeyedGame<'_>, _: PlayerId, command: &[u8]) -> Option<String> {
        (command != SERVE).then(|| "no such command".into())
    }
}
