//! Boxes that are dropped flat.

use crate::solvers::every_way;
use crate::support::*;

#[test]
fn a_crate_dropped_just_inside_an_edge_stays() {
    for way @ (solver, rate) in every_way() {
        for (inside, height) in [(0.05, 1.0), (0.05, 2.5), (0.02, 0.6), (0.02, 1.0), (0.02, 1.03), (0.02, 1.05)] {
            let end = solver.world(rate, cube(1).at(v(200.0 - inside, height, 0)), ground()).after(2 * rate);
            near(end.position.y, 0.5, 0.001, &format!("{way:?}, {inside} m inside from {height} m"));
        }
    }
}

#[test]
fn a_box_of_any_size_lands_where_it_is_dropped() {
    for way @ (solver, rate) in every_way() {
        for [x, y, z] in [[0.01; 3], [1.0; 3], [0.2, 2.0, 0.2], [10.0, 2.5, 2.5]] {
            for drop in [0.003, 0.3, 1.5] {
                let start = block(x, y, z).dynamic().at(v(0, y / 2.0 + drop, 0)).rotated(turn(0, 20, 0));
                let (end, what) =
                    (solver.world(rate, start, ground()).after(2 * rate), format!("{way:?}, {x} m from {drop} m"));
                at_most(end.position.x.hypot(end.position.z), f64::min(x / 200.0, 0.003), &what);
                near(end.rotation.y.asin().to_degrees() * 2.0, 20, 0.01, &what);
                near(end.position.y, y / 2.0, f64::min(y / 50.0, 0.001), &what);
            }
        }
    }
}
