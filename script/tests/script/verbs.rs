//! What a script can read and change.

use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Edit, Fx, Value, fx, vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::{IT, Rig, assert_near, panel, passes};

#[test]
fn script_verbs_answer_and_never_raise() {
    let mut rig = passes(
        r#"for _, wrong in { {}, { type = "glue" }, { type = "hinge", min = 2, max = 1 }, { type = "hinge", axis = "up" },
            { type = "slider", motor = { speed = 1, target = 1 } }, { type = "rope", length = 0/0 } } do
            local ok, why = me:set_joint(wrong)
            assert(ok == nil and type(why) == "string" and me:joint() == nil)
        end
        assert(me:set_joint{ type = "hinge", max = 100, motor = { speed = 5 } } == true)
        assert(me:joint().type == "hinge" and me:joint().max == 100 and me:joint().motor.speed == 5)
        assert(me:set_motor(nil) and me:joint().motor == nil and me:clear_joint() and me:joint() == nil)
        assert(me:set_joint{ type = "rope", to = objects:named("rafter")[1], length = 3 })"#,
    );
    assert_eq!(rig.edits.len(), 4);
    rig.play(300);
    let it = rig.world.object(IT).unwrap();
    assert_near(it.position().y.to_f64(), 1.1 - 3.0, 0.01);
    assert!(it.velocity().length() < fx!(0.05));
}

#[test]
fn no_argument_makes_a_verb_raise() {
    passes(
        r#"local loop = {} loop.joint = loop
        local trap = setmetatable({}, { __index = error, __iter = error, __len = error, __tostring = error })
        local odd = { true, 1, 0/0, 1e300, "", "\255", "type", print, coroutine.create(print), {}, { 1, nil, 3 }, { 1, a = 2 },
            { [true] = 1 }, { ["\255"] = 1 }, loop, trap, vec(), vec("a", {}, print), me, { type = loop } }
        for _, verb in { "set", "set_data", "set_joint", "update_joint", "set_motor", "clear_joint", "on_touch" } do
            for a = 0, #odd do
                for b = 0, #odd do
                    local ok, why = me[verb](me, odd[a], odd[b])
                    assert(ok == true or ok == nil and type(why) == "string")
                end
                refused("", me[verb](odd[a] ~= me and odd[a]))
                me:joint(odd[a]) me:joint_reading(odd[a]) objects:named(odd[a])
            end
        end"#,
    );
}

/// The same options in Lua and in JSON.
fn both_ways(options: &str) -> (Rig, Result<Scene, String>) {
    let lua = options.replace(':', " =").replace('[', "{").replace(']', "}");
    let mut rig = Rig::new(&format!("print(select(2, me:set_joint{lua}))"));
    let text = format!(
        r#"{{ objects: [{{ shape: {{ type: "box", size: [1, 2, 0.1] }}, name: "it", position: [0, 1.1, 0], joint: {options} }},
            {{ shape: {{ type: "sphere", radius: 1 }}, name: "rafter", position: [9, 9, 9] }}] }}"#
    );
    let scene = text
        .parse::<Scene>()
        .map_err(|error| error.help().map_or(error.reason().to_string(), |help| format!("{}; {help}", error.reason())));
    let outcome = rig.scripts.run(&rig.world);
    assert_eq!(outcome.messages[0].text, scene.clone().err().unwrap_or_default(), "{options}");
    outcome.edits.iter().for_each(|edit| drop(rig.world.apply(edit).unwrap()));
    (rig, scene)
}

#[test]
fn joint_options_mean_what_they_do_in_a_scene_file() {
    for options in [
        r#"{ type: "Hinge", anchor: [0.1, 0, -0.3], axis: [0, 0, 7], min: -720.5, force: 1e3, motor: { speed: 0.7 } }"#,
        r#"{ type: "slider", to: 2, max: "0.4", collide: true, motor: { target: 0.2, stiffness: 90, damping: 3 } }"#,
        r#"{ type: "ball", swing: 40, drag: 2.5, break_torque: 12.5, motor: { target: [10, 20, 30] } }"#,
        r#"{ type: "spring", to: "rafter", to_anchor: [0, -1, 0], length: 2.2, stiffness: 80, break_force: 500 }"#,
    ] {
        let (rig, scene) = both_ways(options);
        assert_eq!(rig.world.joint(IT).unwrap(), scene.unwrap().world().joint(IT).unwrap());
    }
}

#[test]
fn a_wrong_joint_gets_the_reason_that_a_scene_file_would_and_changes_nothing() {
    for options in [
        "{}",
        r#"{ type: "hing" }"#,
        r#"{ type: "hinge", ancor: [0, 0, 0] }"#,
        r#"{ type: "hinge", min: 2, max: 1 }"#,
        r#"{ type: "hinge", motor: { speed: 1, target: 1 } }"#,
        r#"{ type: "weld", length: 1 }"#,
        r#"{ type: "rope", length: -1 }"#,
        r#"{ type: "rope", length: 1e300 }"#,
        r#"{ type: "rope", to: 1 }"#,
        r#"{ type: "rope", to: 77 }"#,
        r#"{ type: "rope", to: "raftr" }"#,
    ] {
        let (rig, scene) = both_ways(options);
        assert!(scene.is_err() && rig.world.joint(IT).is_none(), "{options}");
    }
}

#[test]
fn a_script_reads_its_own_writes_at_once() {
    let rig = passes(
        r#"for key, value in { name = "door", position = vec(0.1, 2, -3), dynamic = true, mass = 0.3, density = 700,
            velocity = vec(1, 2, 3), angular_velocity = vec(0, 90, 0), friction = 0.9, restitution = 0.2, linear_damping = 0.1,
            angular_damping = 0.4, gravity_scale = -1, collide = false, layers = 6, mask = 0xfffffffe, can_sleep = false } do
            assert(me[key] ~= value and me:set(key, value) and me[key] == value, key)
        end
        assert(objects:named("door")[1] == me and objects:named("it") == nil and me.id == 1 and not me.kinematic)
        assert(me:set{ rotation = vec(0, 180, 0), shape = { type = "sphere", radius = 0.5 } })
        assert(math.abs(me.rotation[2]) == 1 and me.shape.radius == 0.5 and me:set("rotation", me.rotation))
        assert(me:set("mass", nil) and math.abs(me.mass - 700 * math.pi / 6) < 1e-3)
        refused("`friction` must be", me:set{ name = "other", friction = -1 })
        refused("did you mean `position`", me:set{ postion = vec(0, 0, 0) })
        assert(me.name == "door")"#,
    );
    let it = rig.world.object(IT).unwrap().to_object();
    assert_eq!((it.friction, it.mask, it.mass), (fx!(0.9), u32::MAX - 1, None));
}

#[test]
fn data_holds_booleans_numbers_vectors_and_text() {
    let rig = passes(
        r#"assert(me:set{ data = { open = false, n = 0.1, at = vec(1, 2, 3), x = 1 } } and me:set_data("say", '"é"\n\0'))
        assert(me.data.open == false and me.data.n == 0.1 and me.data.at == vec(1, 2, 3) and me.data.say == '"é"\n\0')
        assert(me:set_data("x", nil) and me.data.x == nil)
        refused("needs true, false, a number", me:set_data("map", { a = 1 }))
        assert(not pcall(function() me.data.n = 2 end) and not pcall(function() me.mass = 2 end))"#,
    );
    assert_eq!(rig.world.object(IT).unwrap().data("at"), Some(&Value::Vector(vec3!(1, 2, 3))));
}

#[test]
fn a_number_that_the_world_cannot_hold_gets_a_reason() {
    let rig = passes(
        r#"refused("`n` cannot be `NaN`", me:set_data("n", 0/0))
        refused("`position` cannot be `-inf`", me:set("position", vec(0, -math.huge, 0)))
        refused("out of range", me:set_data("n", 2 ^ 31))
        refused("whole number", me:set("layers", 0.5))"#,
    );
    assert!(rig.edits.is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_double_goes_to_the_nearest_number_and_comes_back_as_it(unit in -1.0..1.0_f64, scale in -36..16) {
        let value = unit * 2.0_f64.powi(scale);
        let rig = passes(&format!("me:set_data('a', {value:?}) me:set_data('b', me.data.a)"));
        let stored = |key| rig.world.object(IT).unwrap().data(key).cloned();
        let Some(Value::Number(number)) = stored("a") else { panic!("no number") };
        prop_assert!((number.to_f64() - value).abs() <= Fx::from_bits(1).to_f64() / 2.0);
        prop_assert_eq!(stored("b"), stored("a"));
    }
}

#[test]
fn each_joint_verb_can_address_a_named_joint_and_an_update_keeps_the_zero() {
    let rig = passes(
        r#"refused("no such joint", me:set_motor({ speed = 1 }, "rail"))
        assert(me:set_joint({ type = "slider", anchor = vec(0, 0, 0) }, "rail") and me:set_joint({ type = "rope" }, "cord"))
        assert(me:joint() == nil and me:joint("rail").anchor == vec(0, 0, 0))
        assert(me:set("position", me.position + vec(0, 0.5, 0)) and me:update_joint({ max = 0.7 }, "rail"))
        assert(me:joint_reading("rail").position == 0.5 and me:joint("rail").max == 0.7)
        refused("cannot be updated", me:update_joint({ type = "hinge" }, "rail"))
        assert(me:set_motor({ speed = 1 }, "rail") and me:clear_joint("cord"))"#,
    );
    assert!(rig.world.joint((IT, "rail")).unwrap().motor.is_some() && rig.world.joint((IT, "cord")).is_none());
}

#[test]
fn objects_are_found_in_id_order_and_only_ones_own_can_be_changed() {
    let mut rig = Rig::new(
        r#"local all = objects:named("it")
        print(#all, all[1].id, all[2].id, all[2].position, all[2].data.first, objects:named("nobody"))
        refused("only its own", all[2]:set{ mass = 1 })
        refused("several objects", me:set_joint{ type = "weld", to = "it" })
        refused("cannot set `script`", me:set{ script = "" })
        assert(me:set_joint{ type = "weld", to = all[2].id } and me:set_data("first", true))"#,
    );
    let id = lockjoint_sim::ObjectId::new(1 << 40 | 5);
    rig.world.apply(&Edit::Insert(vec![(id, panel("print(objects:named('it')[1].data.first)"))])).unwrap();
    assert_eq!(rig.play(1), [format!("2\t1\t{id}\tvec(0, 1.1, 0)\tnil\tnil"), "true".into()]);
    assert_eq!(rig.world.joint(IT).unwrap().to, Some(id));
}

#[test]
fn vectors_do_arithmetic_in_doubles() {
    passes(
        "local a, b = vec(1, 2, 2), vec(0, 0, 1)
        assert(a + b == vec(1, 2, 3) and a - b == vec(1, 2, 1) and 2 * a == a * 2 and -a / 2 == vec(-0.5, -1, -1))
        assert(a:length() == 3 and a:dot(b) == 2 and a:cross(b) == vec(2, -1, 0) and a ~= b)
        assert(me:set('position', vec(100000000.25, 0, 0)) and me.position.x == 100000000.25)",
    );
}
