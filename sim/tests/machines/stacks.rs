//! What is in stable equilibrium stays there, however small or unevenly heavy its parts.

use std::f64::consts::PI;

use lockjoint_sim::{Object, Shape};

use crate::rig::*;
use crate::support::*;

#[test]
fn a_tonne_stays_where_it_is_put_on_a_crate_of_one_kilogram() {
    let mut world = world([cube(1).mass(n(1000)).at(v(0.05, 1.5, 0)), cube(1).mass(n(1)).at(v(0, 0.5, 0)), ground()]);
    at_most(furthest_move(&mut world, 600), 0.005, "movement");
}

#[test]
fn light_crates_are_not_compressed_under_a_thousand_or_ten_thousand_times_their_mass() {
    for (load, crates) in [(1000, 1), (1000, 4), (10_000, 1), (10_000, 4)] {
        let height = f64::from(crates) + 0.5;
        let below = (0..crates).map(|i| cube(1).mass(n(1)).at(v(0, f64::from(i) + 0.5, 0)));
        let top = cube(1).mass(n(load)).at(v(0.05, height, 0));
        let path = sleepless([top, ground()].into_iter().chain(below)).track(300);
        let what = format!("{load} kg on {crates} crates");
        at_most(highest(&path, |top| (top.position.y - height).abs()), 0.002, &format!("sinking of {what}"));
        near_vector(path[299].position, [0.05, height, 0.0], 0.005, &what);
    }
}

#[test]
fn a_column_of_twenty_boxes_of_two_centimetres_stands() {
    // Each is up to half a millimetre out of line, so that symmetry alone does not hold the column up.
    let column = (0..20).map(|i| {
        let i = f64::from(i);
        cube(0.02).at(v(0.0005 * (2.4 * i).sin(), 0.01 + 0.02 * i, 0.0005 * (1.7 * i).cos()))
    });
    at_most(furthest_move(&mut sleepless(column.chain([ground()])), 600), 0.002, "movement");
}

#[test]
fn eighteen_layers_of_jenga_blocks_stand() {
    let blocks = (0..54).map(|i| {
        let (layer, across) = (i / 3, f64::from(i % 3 - 1) * 0.025);
        let rotation = turn(0, 90 * (layer % 2), 0);
        let place = rotation.rotate(v(0, 0.0075 + 0.015 * f64::from(layer), across));
        block(0.075, 0.015, 0.0245).dynamic().density(n(600)).at(place).rotated(rotation)
    });
    at_most(furthest_move(&mut world(blocks.chain([ground()])), 600), 0.01, "movement");
}

#[test]
fn a_semicircle_of_unmortared_stones_stands() {
    // It needs a thickness of 0.11 of its radius, and has 0.18. Rounded corners, as a file has them, make faces a little uneven.
    for (count, grain) in [(21, 1e-9), (21, 1e-5), (15, 1e-5), (27, 1e-4)] {
        let stones = (0..count).map(|i| {
            let corner = |k: i32| {
                let (sin, cos) = (PI * f64::from(i + k % 2) / f64::from(count)).sin_cos();
                let [x, y] = [cos, sin].map(|part| (part * if k & 2 == 0 { 3.0 } else { 3.6 } / grain).round() * grain);
                v(x, y, if k < 4 { -0.4 } else { 0.4 })
            };
            Object::new(Shape::hull(&(0..8).map(corner).collect::<Vec<_>>()).unwrap()).dynamic()
        });
        let mut world = sleepless([ground()].into_iter().chain(stones).map(|stone| stone.friction(n(0.7))));
        at_most(furthest_move(&mut world, 900), 0.02, &format!("movement of {count} stones cut to {grain} m"));
    }
}

#[test]
fn every_one_of_thirty_dominoes_of_real_size_falls() {
    let row = (0..30).map(|i| {
        let domino = block(0.0077, 0.048, 0.024).dynamic().friction(n(0.4)).at(v(f64::from(i) * 0.029, 0.024, 0));
        if i == 0 { domino.velocity(v(0.285, 0, 0)).angular_velocity(v(0, 0, -685)) } else { domino }
    });
    let ends = bodies(world(row.chain([ground()])).run(600));
    at_most(highest(&ends, |domino| domino.position.y), 0.019, "height of the highest centre");
}
