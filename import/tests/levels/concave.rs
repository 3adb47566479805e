//! Dynamic bodies whose meshes are not convex.

use serde_json::json;

use crate::file::*;

/// A trough along Z: 3 m wide and 2 m high, with a gap 1 m wide and 1 m deep. It holds 5 m³.
fn trough() -> File {
    let outline = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]];
    let at = |corner: usize, z: u8| [outline[corner % 10][0], outline[corner % 10][1], z].map(f32::from);
    let ends = [[0, 1, 7], [0, 7, 9], [7, 8, 9], [1, 2, 6], [1, 6, 7], [2, 3, 6], [3, 4, 6], [4, 5, 6]];
    let ends = ends.into_iter().flat_map(|[a, b, c]| [[at(a, 1), at(b, 1), at(c, 1)], [at(c, 0), at(b, 0), at(a, 0)]]);
    let sides = (0..10).flat_map(|a| [[at(a, 0), at(a + 1, 0), at(a + 1, 1)], [at(a, 0), at(a + 1, 1), at(a, 1)]]);
    File::new(json!([{ "name": "trough-rigid", "mesh": 0 }])).mesh(&Vec::from_iter(ends.chain(sides)))
}

#[cfg(feature = "decompose")]
#[test]
fn a_trough_keeps_its_gap_and_about_its_mass() {
    let world = trough().world();
    for (x, top) in [(0.5, 2.0), (1.5, 1.0), (2.5, 2.0)] {
        assert_near(height(&world, x, 0.5).unwrap(), top, 0.1);
    }
    assert_near(named(&world, "trough").mass().to_f64(), 5000.0, 400.0);
}

#[cfg(feature = "decompose")]
#[test]
fn a_box_with_no_lid_and_walls_of_no_thickness_stays_open() {
    let walls = Vec::from_iter(cube().into_iter().filter(|corners| corners.iter().any(|corner| corner[1] < 0.0)));
    let world = File::new(json!([{ "name": "bin-rigid", "mesh": 0 }])).mesh(&walls).world();
    assert_near(height(&world, 0.01, 0.02).unwrap(), -0.5, 0.15);
}

#[cfg(not(feature = "decompose"))]
#[test]
fn without_the_feature_a_trough_is_filled_in_with_a_warning() {
    let level = trough().level();
    assert_warns(&level, &["trough-rigid", "concave", "decompose"]);
    assert_near(named(&level.world, "trough").mass().to_f64(), 6000.0, 0.01);
}
