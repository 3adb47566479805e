//! Wrong scenes: the place, the reason and the likely fix.

use lockjoint_sim::scene::{Diagnostic, Scene};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::BALL;

pub fn refused(text: &str) -> Diagnostic {
    text.replace("BALL", BALL).parse::<Scene>().expect_err(text)
}

/// `^` marks where the error must point. Gives the reason and the fix.
fn refused_at(marked: &str) -> String {
    let marked = marked.replace("BALL", BALL);
    let before = &marked[..marked.find('^').unwrap()];
    let place = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1);
    let error = refused(&marked.replace('^', ""));
    assert_eq!(error.line_and_column(), Some(place), "{error}\nin {marked}");
    error.help().map_or(error.reason().into(), |help| format!("{}; {help}", error.reason()))
}

/// Each case, put in place of `CASE`, with what is said about it.
pub fn transcript(frame: &str, cases: &[&str]) -> String {
    cases.iter().map(|case| format!("{case}\n    {}\n", refused_at(&frame.replace("CASE", case)))).collect()
}

#[test]
fn the_long_form_shows_the_line() {
    let error = refused("{\r\n  \"objects\": [\r\n    { \"name\": \"Tür\", \"postion\": [0, 1, 0], BALL }\r\n  ]\r\n}");
    assert_eq!(error.to_string(), "<scene>:3:22: an object has no key `postion`; did you mean `position`?");
    insta::assert_snapshot!(error.render());
}

#[test]
fn a_wrong_file_is_refused_with_its_reason() {
    let cases = [
        "^",
        "^[]",
        "^{}",
        r#"{ ^"object": [] }"#,
        r#"{ "objects": [1^ 2] }"#,
        r#"{ "objects": [] } ^}"#,
        r#"{ "objects": [], ^"objects": [] }"#,
        r#"{ "objects": [], "world": { "tick_rate": ^0 } }"#,
        r#"{ "objects": [], "world": { "tick_rate": ^59.94 } }"#,
        r#"{ "objects": [], "world": { "gravity": ^-9.81 } }"#,
    ];
    insta::assert_snapshot!(transcript("CASE", &cases));
}

#[test]
fn a_wrong_object_is_refused_with_its_reason() {
    let cases = [
        r#"^{ "name": "bare" }"#,
        r#"{ BALL, "id": ^1 }"#,
        r#"{ BALL, "id": ^0 }"#,
        r#"{ BALL, "id": ^9007199254740991 }"#,
        r#"{ BALL, ^"Mass": 1 }"#,
        r#"{ BALL, "mass": ^"1,5" }"#,
        r#"{ BALL, "mass": ^-1 }"#,
        r#"{ BALL, "position": ^[1, 2] }"#,
        r#"{ BALL, "position": [^1e30, 0, 0] }"#,
        r#"{ BALL, "position": ^[2e9, 0, 0] }"#,
        r#"{ BALL, "rotation": ^[0, 0, 0, 0] }"#,
        r#"{ BALL, "dynamic": true, "kinematic": ^true }"#,
        r#"{ BALL, "kinematic": ^true, "joint": { "type": "weld" } }"#,
        r#"{ BALL, "layers": ^4294967296 }"#,
        r#"{ BALL, "locked_rotation": ^"xw" }"#,
        r#"{ BALL, "script": { "file": ^"door.lua" } }"#,
        r#"{ "shape": { "type": ^"shpere", "radius": 1 } }"#,
        r#"{ "shape": ^{ "type": "sphere", "radius": 0 } }"#,
        r#"{ "shape": { "type": "box", ^"radius": 1 } }"#,
    ];
    insta::assert_snapshot!(transcript("{ \"objects\": [{ \"id\": 1, BALL },\nCASE] }", &cases));
}

#[test]
fn a_wrong_joint_is_refused_with_its_reason() {
    let cases = [
        r#"{ "type": ^"hindge" }"#,
        r#"{ "type": "hinge", ^"achnor": [0, 0, 0] }"#,
        r#"{ "type": "hinge", "min": ^10, "max": 5 }"#,
        r#"{ "type": "hinge", "motor": { "speed": 1, "target": ^1 } }"#,
        r#"{ "type": "hinge", "motor": { "speed": 1, ^"force": 1 } }"#,
        r#"{ "type": "hinge", "length": ^1 }"#,
        r#"{ "type": "rope", "length": ^-1 }"#,
        r#"{ "type": "ball", "motor": { "target": ^30 } }"#,
        r#"{ "type": "weld", "to": ^"nobody" }"#,
        r#"{ "type": "weld", "to": ^"psot" }"#,
        r#"{ "type": "weld", "to": ^"post" }"#,
        r#"{ "type": "weld", "to": ^"it" }"#,
        r#"{ "type": "weld", "to": ^99 }"#,
    ];
    let frame = r#"{ "objects": [{ "name": "post", BALL }, { "name": "post", BALL }, { "name": "it", BALL,
        "joint": CASE }] }"#;
    insta::assert_snapshot!(transcript(frame, &cases));
}

#[test]
fn a_wrong_event_is_refused_when_the_file_is_read() {
    let cases = [
        r#"^{ "tick": 1, "object": "it" }"#,
        r#"^{ "object": "it", "remove": true }"#,
        r#"{ "tick": ^-1, "object": "it", "remove": true }"#,
        r#"{ "tick": 1, "object": "it", "remove": true, "impulse": ^[1, 0, 0] }"#,
        r#"{ "tick": 1, "object": "it", "remove": ^false }"#,
        r#"{ "tick": 1, "object": "it", "set": { "restitution": ^2 } }"#,
        r#"{ "tick": 1, "object": "it", "set": ^{ "motor": { "speed": 1 } } }"#,
        r#"{ "tick": 1, "object": "it", "set": { ^"id": 5 } }"#,
        r#"{ "tick": 2, "object": ^"it", "set": {} }, { "tick": 1, "object": "it", "remove": true }"#,
    ];
    insta::assert_snapshot!(transcript("{ \"objects\": [{ \"name\": \"it\", BALL }], \"events\": [\nCASE] }", &cases));
}

#[test]
fn deep_nesting_is_refused_at_the_limit() {
    let error = refused(&"[".repeat(1_000_000));
    assert_eq!(error.line_and_column(), Some((1, 33)));
    assert!(error.render().len() < 500);
}

#[test]
fn too_many_objects_are_refused_before_any_is_read() {
    let error = refused(&format!(r#"{{ "objects": [{}] }}"#, "{},".repeat(200_001)));
    assert!(error.reason().contains("200,000"), "{error}");
}

#[test]
fn a_file_above_the_size_limit_is_refused_unread() {
    let path = crate::file("huge.json", "");
    std::fs::File::options().write(true).open(&path).unwrap().set_len((256 << 20) + 1).unwrap();
    let error = Scene::load(&path).unwrap_err();
    std::fs::remove_file(path).unwrap();
    assert!(error.reason().contains("256 MiB"), "{error}");
}

#[test]
fn text_from_the_file_cannot_steer_a_terminal() {
    let error = refused("{ \"objects\": [], \"\\u001b[2J\u{1b}[31m\u{202e}\": 1 }");
    for shown in [error.render(), error.to_string()] {
        assert!(!shown.contains(['\u{1b}', '\u{202e}']), "{shown:?}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mangled_scene_loads_or_is_refused_with_a_place(
        changes in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, r#"[-0-9e.,:"{}\[\]\\/*é\r\n]{0,3}"#), 1..3),
    ) {
        let mut text: Vec<char> = crate::saving::EVERYTHING.replace("BALL", BALL).chars().collect();
        for (at, cut, put) in changes {
            let at = at.index(text.len() - cut);
            text.splice(at..at + cut, put.chars());
        }
        match String::from_iter(text).parse::<Scene>() {
            Ok(scene) => scene.world().step(),
            Err(error) => prop_assert!(error.line_and_column().is_some() && error.render().starts_with("error: ")),
        }
    }
}
