//! When scripts start, are called and end.

use lockjoint_sim::{Material, Object, Pose, Property, Quat, Shape, Snapshot, Vec3, World, fx, vec3};

use crate::rig::{IT, Rig, assert_near, panel};

#[test]
fn on_touch_is_called_once_for_each_touch_that_begins_with_the_other_object() {
    let mut rig = Rig::new("me:on_touch(function(other) print(other.name, other == objects:named('ball')[1]) end)");
    let ball = Object::new(Shape::cuboid(vec3!(0.1, 0.1, 0.1))).named("ball").dynamic().at(vec3!(0, 3, 0));
    let ball = rig.world.spawn(ball).unwrap();
    assert!(rig.play(15).is_empty());
    assert_eq!(rig.play(60), ["ball\ttrue"]);
    rig.world.set(ball, Property::Velocity(vec3!(0, 3, 0))).unwrap();
    assert_eq!(rig.play(90), ["ball\ttrue"]);
}

#[test]
fn on_touch_names_the_material_of_the_part_that_touched() {
    let mut rig = Rig::new("me:on_touch(function(_, material) print(material) end)");
    let part =
        |y, name| (Shape::cuboid(vec3!(0.1, 0.1, 0.1)), Pose::new(Vec3::Y * y, Quat::IDENTITY), Material::named(name));
    let boot = Shape::compound_with_materials([part(fx!(0.1), "upper"), part(fx!(0), "sole")]).unwrap();
    rig.world.spawn(Object::new(boot).dynamic().at(vec3!(0, 3, 0))).unwrap();
    assert_eq!(rig.play(75), ["sole"]);
}

#[test]
fn on_touch_is_called_when_something_enters_a_sensor() {
    let mut rig = Rig::new("me:on_touch(function(other) print(other.name) end)");
    rig.world.set(IT, Property::Sensor(true)).unwrap();
    rig.world
        .spawn(Object::new(Shape::cuboid(vec3!(0.1, 0.1, 0.1))).named("ball").dynamic().at(vec3!(0, 3, 0)))
        .unwrap();
    assert_eq!(rig.play(90), ["ball"]);
}

#[test]
fn on_tick_is_called_once_a_tick_until_it_is_cleared() {
    let mut rig = Rig::new("me:on_tick(function(tick) print(tick) if tick == 2 then me:on_tick(nil) end end)");
    assert_eq!(rig.scripts.run(&rig.world).messages.len(), 1);
    assert_eq!(rig.play(9), ["1", "2"]);
}

#[test]
fn a_script_starts_when_it_is_spawned_or_replaced_and_ends_with_its_object() {
    let mut rig = Rig::new("me:on_tick(function() print('old') end)");
    assert_eq!(rig.play(1), ["old"]);
    rig.world.set(IT, Property::Script(Some("print('new')".into()))).unwrap();
    let late = rig.world.spawn(panel("me:on_tick(function() print('late') end)")).unwrap();
    assert_eq!(rig.play(1), ["new", "late"]);
    rig.world.set(IT, Property::Friction(fx!(1))).unwrap();
    rig.world.remove(late).unwrap();
    assert!(rig.play(2).is_empty());
}

#[test]
fn an_object_that_has_gone_reads_as_nil() {
    let mut rig = Rig::new("local it = objects:named('rafter')[1] me:on_tick(function() print(it.id, it.name) end)");
    assert_eq!(rig.play(1), ["2\trafter"]);
    rig.world.remove(lockjoint_sim::ObjectId::new(2)).unwrap();
    assert_eq!(rig.play(1), ["2\tnil"]);
}

/// The angle of a hinge that was saved at 400°, one tick after `source` starts on the loaded world.
fn angle_after_loading(source: &str) -> f64 {
    let mut rig = Rig::new("me:set_joint{ type = 'hinge', anchor = vec(0.5, 0, 0), motor = { target = 400 } }");
    rig.play(240);
    assert_near(rig.position_of_joint(), 400.0, 0.5);
    rig.world.set(IT, Property::Script(panel(source).script)).unwrap();
    let mut loaded = Rig::of(World::from(&Snapshot::from_bytes(&rig.world.save().to_bytes()).unwrap()));
    loaded.play(1);
    loaded.position_of_joint()
}

#[test]
fn a_script_that_starts_again_keeps_the_zero_and_turns_of_a_matching_joint() {
    for source in [
        "me:set_joint{ type = 'hinge', anchor = vec(0.5, 0, 0) }",
        "me:set_joint{ type = 'hinge', anchor = { 0.5, 0, 0 }, axis = vec(0, 1, 0), max = 500, force = 3 }",
        "me:clear_joint() me:set{ joint = { type = 'hinge', anchor = vec(0.5, 0, 0) } }",
    ] {
        assert_near(angle_after_loading(source), 400.0, 0.5);
    }
}

#[test]
fn a_joint_that_differs_or_is_set_after_the_start_gets_a_new_zero() {
    for source in [
        "me:set_joint{ type = 'slider', anchor = vec(0.5, 0, 0) }",
        "me:set_joint{ type = 'hinge', anchor = vec(0.5, 0, 0), to = 2 }",
        "me:set_joint{ type = 'hinge', anchor = vec(0.4, 0, 0) }",
        "me:set_joint{ type = 'hinge', anchor = vec(0.5, 0, 0), axis = vec(0, -1, 0) }",
        "me:on_tick(function() me:set_joint{ type = 'hinge', anchor = vec(0.5, 0, 0) } end)",
    ] {
        assert_near(angle_after_loading(source), 0.0, 0.5);
    }
}

#[test]
fn a_failure_gives_its_object_line_and_reason() {
    for (source, reason) in [
        ("error('oops')", "oops"),
        ("error('bare', 0)", "bare"),
        ("local x = = 1", "Expected identifier"),
        ("-- \0", "there is a NUL character"),
        ("local x = me.nothing.x", "attempt to index nil"),
        ("assert(me:set_joint{ type = 'glue' })", "there is no joint type `glue`"),
        ("require('io')", "there is no module \"io\""),
        ("local x = vec(1, 2, 3) + 1", "attempt to index number"),
        ("me.mass = 3", "a field cannot be assigned; call me:set(\"mass\", value)"),
        ("local f = coroutine.wrap(function() error('inside') end)\nf()", "inside"),
        ("string.find()", "missing argument"),
        ("me:on_tick(function(tick) if tick == 1 then error('later') end end)", "later"),
    ] {
        let failure = Rig::new(&format!("\n\n{source}\nlocal last = 1")).failure();
        assert_eq!((failure.object, failure.name.as_deref(), failure.line), (IT, Some("it"), Some(3)), "{failure}");
        assert!(failure.text.starts_with(reason), "{failure}");
    }
    let shown = Rig::new("error('\\27[2J\\n')").failure().to_string();
    assert_eq!(shown, r"the script of object 1 (`it`), line 1, failed at tick 0: \u{1b}[2J\n");
}

#[test]
fn a_failed_script_loses_that_ticks_changes_and_the_others_play_on() {
    let mut rig = Rig::new("me:on_tick(function(tick) me:set_data('n', tick) assert(tick < 1) end)");
    rig.world.spawn(panel("me:on_tick(function() print(objects:named('it')[1].data.n) end)")).unwrap();
    let texts: Vec<_> = rig.messages(3).into_iter().map(|message| message.text).collect();
    assert_eq!(texts, ["0", "assertion failed!", "0", "0"]);
    assert_eq!(rig.edits.len(), 1);
}
