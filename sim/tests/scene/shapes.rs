//! Cylinders, hulls, compounds, meshes and heightfields in scene files.

use lockjoint_sim::scene::{shape_to_json, to_json};
use lockjoint_sim::{Fx, Pose, Quat, Shape, Vec3, fx};

use crate::errors::{refused, transcript};
use crate::{named, scene};

const FRAME: &str = r#"{ "objects": [{ "name": "it", "shape": CASE }] }"#;

fn read(shape: &str) -> Shape {
    named(&scene(&FRAME.replace("CASE", shape)).world(), "it").shape
}

/// Each shape as a file gives it, and as Rust does.
fn examples() -> [(&'static str, Shape); 5] {
    let corners = [Vec3::ZERO, Vec3::X * fx!(0.1), Vec3::Y, Vec3::Z];
    let hull = Shape::hull(&corners).unwrap();
    let turned = Pose::new(Vec3::Y, Quat::from_euler(Vec3::new(fx!(10), fx!(20), fx!(30))));
    let inner = Shape::compound([(hull.clone(), turned)]).unwrap();
    let parts = [(Shape::sphere(fx!(0.5)), Pose::IDENTITY), (inner, turned)];
    [
        (r#"{ "type": "cylinder", "radius": 0.3, "height": 0.1 }"#, Shape::cylinder(fx!(0.3), fx!(0.1))),
        (r#"{ "type": "hull", "points": [[0, 1, 0], [0.01, 0.1, 0.1], [0, 0, 0], [0.1, 0, 0], [0, 0, 1]] }"#, hull),
        (
            r#"{ "type": "compound", "parts": [{ BALL }, { "position": [0, 1, 0], "rotation": [10, 20, 30], "shape":
               { "type": "compound", "parts": [{ "position": [0, 1, 0], "rotation": [10, 20, 30], "shape":
               { "type": "hull", "points": [[0, 0, 0], [0.1, 0, 0], [0, 1, 0], [0, 0, 1]] } }] } }] }"#,
            Shape::compound(parts).unwrap(),
        ),
        (
            r#"{ "type": "mesh", "vertices": [[0, 0, 0], [0.1, 0, 0], [0, 1, 0], [0, 0, 1]],
                 "triangles": [[0, 3, 1], [0, 0, 1], [0, 1, 2]] }"#,
            Shape::mesh(corners, [[0, 3, 1], [0, 1, 2]]).unwrap(),
        ),
        (
            r#"{ "type": "heightfield", "size": [4, 0.7], "heights": [[0, 1, 2], [3, 4, 5]] }"#,
            Shape::heightfield([0, 1, 2, 3, 4, 5].map(Fx::from_int), 3, [fx!(4), fx!(0.7)]).unwrap(),
        ),
    ]
}

#[test]
fn each_shape_reads_as_it_is_built_in_rust() {
    for (text, built) in examples() {
        assert_eq!(read(text), built, "{text}");
    }
}

#[test]
fn each_shape_is_saved_bit_for_bit() {
    for (text, built) in examples() {
        assert_eq!(read(&shape_to_json(&built)), built, "{text}");
        let world = scene(&FRAME.replace("CASE", text)).world();
        assert_eq!(scene(&to_json(&world)).world().hash(), world.hash(), "{text}");
    }
}

#[test]
fn a_shape_with_no_volume_is_refused() {
    let cases = [
        (r#"{ "type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]] }"#, "must have volume"),
        (r#"{ "type": "sphere", "radius": 0 }"#, "greater than 0"),
        (r#"{ "type": "sphere", "radius": -1 }"#, "greater than 0"),
        (r#"{ "type": "box", "size": [1, 0, 1] }"#, "greater than 0"),
        (r#"{ "type": "cylinder", "radius": 1, "height": 0 }"#, "greater than 0"),
        (r#"{ "type": "sphere", "radius": 1e9 }"#, "size must be"),
        (examples()[3].0, "cannot be dynamic"),
        (examples()[4].0, "cannot be dynamic"),
    ];
    for (shape, reason) in cases {
        let error = refused(&FRAME.replace("CASE", &format!(r#"{shape}, "dynamic": true"#)));
        assert!(error.reason().contains(reason), "{error}");
    }
}

#[test]
fn a_wrong_shape_is_refused_with_its_reason() {
    let cases = [
        r#"{ "type": ^"hightfield" }"#,
        r#"{ "type": "hull", "points": ^[] }"#,
        r#"{ "type": "hull", "points": [^[0, 0]] }"#,
        r#"{ "type": "compound", "parts": ^[] }"#,
        r#"{ "type": "compound", "parts": [{ BALL, ^"mass": 1 }] }"#,
        r#"{ "type": "compound", "parts": [{ BALL }, { "shape": ^{ "type": "sphere", "radius": 0 } }] }"#,
        r#"{ "type": "compound", "parts": [{ "shape": ^{ "type": "heightfield", "size": [1, 1], "heights": [[0, 0], [0, 0]] } }] }"#,
        r#"^{ "type": "mesh" }"#,
        r#"^{ "type": "mesh", "file": "a.obj", "triangles": [] }"#,
        r#"{ "type": "mesh", "file": ^"a.obj" }"#,
        r#"{ "type": "mesh", "vertices": [[0, 0, 0]], "triangles": ^[[0, 0, 0]] }"#,
        r#"{ "type": "mesh", "vertices": [[0, 0, 0]], "triangles": [[0, 0, 0], ^[0, 0, 1]] }"#,
        r#"{ "type": "mesh", "vertices": [], "triangles": [^[0, 1, 2, 3]] }"#,
        r#"{ "type": "mesh", "vertices": [], "triangles": [[0, 1, ^-1]] }"#,
        r#"{ "type": "heightfield", "size": [1, 1], "heights": [[0, 0], ^[0]] }"#,
        r#"{ "type": "heightfield", "size": [1, 1], "heights": ^[[0, 0]] }"#,
        r#"{ "type": "heightfield", "size": ^[1, 0], "heights": [[0, 0], [0, 0]] }"#,
        r#"{ "type": "heightfield", "size": ^[1, 1, 1], "heights": [[0, 0], [0, 0]] }"#,
    ];
    insta::assert_snapshot!(transcript(FRAME, &cases));
}

#[test]
fn a_list_over_its_limit_is_refused_before_its_items_are_read() {
    let points = "null,".repeat(65_537);
    let error = refused(&FRAME.replace("CASE", &format!(r#"{{ "type": "hull", "points": [{points}] }}"#)));
    assert_eq!(error.reason(), "a shape may have at most 65536 points, and this one has 65537");
}
