//! `on_touch` leaves out what an object starts on or against, and nothing that arrives.

use lockjoint_sim::{BodyKind, Object, Shape, World, fx, vec3};

use crate::rig::{Rig, panel};

const LISTEN: &str = "me:on_touch(function(other) print(other.name) end)";
const HINGE: &str = "assert(me:set_joint{ type = 'hinge', anchor = { 0.5, 0, 0 }, motor = { target = 0 } })";
const NOTHING: [&str; 0] = [];

/// A panel that stands on the floor.
fn gate(source: &str) -> Object {
    panel(&format!("{LISTEN} {source}")).at(vec3!(0, 1, 0))
}

fn floor() -> Object {
    Object::new(Shape::cuboid(vec3!(20, 1, 20))).named("floor").at(vec3!(0, -0.5, 0))
}

/// Its face is against the gate's.
fn block(name: &str) -> Object {
    Object::new(Shape::cuboid(vec3!(1, 1, 1))).named(name).at(vec3!(0, 0.5, 0.55))
}

fn rig(objects: impl IntoIterator<Item = Object>) -> Rig {
    let mut world = World::new();
    objects.into_iter().for_each(|object| _ = world.spawn(object).unwrap());
    Rig::of(world)
}

#[test]
fn a_gate_is_not_touched_by_a_floor_of_any_kind_or_by_its_frame_but_is_by_a_visitor() {
    for kind in [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic] {
        let frame = block("frame").at(vec3!(0, 1.5, -0.55));
        let mut rig = rig([floor().kind(kind), gate(HINGE), frame, floor().named("bedrock").at(vec3!(0, -1.5, 0))]);
        assert_eq!(rig.play(60), NOTHING, "{kind:?}");
        rig.world.spawn(block("visitor").mass(fx!(1)).at(vec3!(0, 1, 1)).velocity(vec3!(0, 0, -5)).dynamic()).unwrap();
        assert_eq!(rig.play(10), ["visitor"]);
    }
}

#[test]
fn nor_when_it_is_spawned_or_made_dynamic_or_solid_later() {
    let later = |source| format!("me:on_tick(function(t) if t == 20 then {source} end end)");
    let solid = format!("{HINGE} me:set('collide', false) {}", later("me:set('collide', true)"));
    for source in [later(HINGE), solid] {
        assert_eq!(rig([gate(&source), floor()]).play(60), NOTHING, "{source}");
    }
    let mut rig = rig([floor()]);
    rig.play(20);
    rig.world.spawn(gate(HINGE)).unwrap();
    assert_eq!(rig.play(60), NOTHING);
}

#[test]
fn nor_when_it_is_loaded_after_any_step() {
    for ticks in 0..4 {
        let mut first = rig([gate(HINGE), floor()]);
        first.play(ticks);
        assert_eq!(Rig::of(World::from(&first.world.save())).play(30), NOTHING, "after {ticks}");
    }
}

#[test]
fn a_landing_is_a_touch_even_in_the_first_step() {
    let cases = [
        gate("").dynamic().at(vec3!(0, 1.05, 0)),
        gate("").dynamic().at(vec3!(0, 1.001, 0)).velocity(vec3!(0, -3, 0)),
        gate("me:set('velocity', { 0, -9, 0 })").dynamic().at(vec3!(0, 1.1, 0)),
    ];
    for falling in cases {
        assert_eq!(rig([falling, floor()]).play(30), ["floor"]);
    }
}

#[test]
fn a_load_that_starts_on_or_against_a_scripted_object_is_a_touch() {
    let plate = floor().script(format!("local me = require('self') {LISTEN}"));
    assert_eq!(rig([plate, block("crate").dynamic()]).play(30), ["crate"]);
    assert_eq!(rig([gate(HINGE), floor(), block("crate").dynamic()]).play(2), ["crate"]);
}
