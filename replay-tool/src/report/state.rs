//! One state of a world, as `run` and `inspect` print it.

use lockjoint_sim::{BodyKind, Fx, JointKind, ObjectId, ObjectRef, World};
use serde::Serialize;

use super::{Exact, Table, count, hex, seconds};
use crate::choice::Choice;
use crate::console::Console;

/// The table lists at most `listed` objects, moving ones first if they do not all fit.
pub fn print(console: &mut Console, world: &World, listed: usize, choice: &Choice) {
    console.result(|| json(world, choice), || text(world, listed, choice));
}

#[derive(Serialize)]
struct State {
    tick: u64,
    hash: String,
    objects: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    id: u64,
    name: Option<String>,
    position: [Exact; 3],
    rotation: [Exact; 4],
    velocity: [Exact; 3],
    angular_velocity: [Exact; 3],
    asleep: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    joint_position: Option<Exact>,
}

fn chosen<'a>(world: &'a World, choice: &Choice) -> impl Iterator<Item = ObjectRef<'a>> {
    world.objects().filter(|object| choice.has(object.id(), object.name()))
}

fn json(world: &World, choice: &Choice) -> State {
    let entry = |object: ObjectRef| {
        let rotation = object.rotation();
        Entry {
            id: object.id().get(),
            name: object.name().map(String::from),
            position: object.position().to_array().map(Exact),
            rotation: [rotation.x, rotation.y, rotation.z, rotation.w].map(Exact),
            velocity: object.velocity().to_array().map(Exact),
            angular_velocity: object.angular_velocity().to_array().map(Exact),
            asleep: object.is_asleep(),
            joint_position: joint_position(world, object.id()).map(Exact),
        }
    };
    State { tick: world.tick(), hash: hex(world.hash()), objects: chosen(world, choice).map(entry).collect() }
}

fn joint_position(world: &World, id: ObjectId) -> Option<Fx> {
    world.joint_reading(id)?.position()
}

pub fn text(world: &World, listed: usize, choice: &Choice) -> String {
    let mut objects: Vec<_> = chosen(world, choice).collect();
    let more = objects.len().saturating_sub(listed);
    objects.sort_by_key(|object| (object.kind() == BodyKind::Static, object.is_asleep()));
    objects.truncate(listed);
    objects.sort_by_key(|object| object.id());

    let mut table = Table::new([">id", "name", ">x", ">y", ">z", ">m/s", ">deg/s", "state", "joint"]);
    for object in &objects {
        let [x, y, z] = object.position().to_array().map(rounded);
        let [speed, spin] = [object.velocity(), object.angular_velocity()].map(|v| rounded(v.length()));
        let (id, name) = (object.id().get().to_string(), object.name().unwrap_or_default().into());
        table.row([id, name, x, y, z, speed, spin, activity(object).into(), joint(world, object.id())]);
    }
    let (tick, hash) = (world.tick(), hex(world.hash()));
    let (time, total) = (seconds(tick, world.settings().tick_rate), count(world.len() as u64, "object"));
    let heading = format!("tick {tick} ({time}), hash {hash}, {total}");
    match (objects.len(), more) {
        (0, _) => heading,
        (_, 0) => format!("{heading}\n{table}"),
        (_, more) => format!("{heading}\n{table}\n  and {more} more; --json lists them all"),
    }
}

/// Three decimals, and never "-0.000".
fn rounded(number: Fx) -> String {
    let text = format!("{:.3}", number.to_f64());
    if text == "-0.000" { "0.000".into() } else { text }
}

fn activity(object: &ObjectRef) -> &'static str {
    match object.kind() {
        BodyKind::Static => "static",
        BodyKind::Kinematic => "kinematic",
        _ if object.is_asleep() => "asleep",
        _ => "awake",
    }
}

fn joint(world: &World, id: ObjectId) -> String {
    let Some(kind) = world.joint(id).map(|joint| joint.kind) else { return String::new() };
    let unit = if kind == JointKind::Hinge { "deg" } else { "m" };
    match joint_position(world, id) {
        Some(position) => format!("{} at {} {unit}", kind.name(), rounded(position)),
        None => kind.name().into(),
    }
}
