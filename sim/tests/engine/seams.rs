//! Flush pieces are one surface. The right answer is what the same body does on one slab.

use lockjoint_sim::{Joint, Object, Quat, Rng, Settings, Shape, TouchKind, Vec3};

use crate::solids::*;
use crate::support::*;

/// Half the width of a floor, along Z.
const WIDE: f64 = 4.0;

fn slab([from, to]: [f64; 2], [near, far]: [f64; 2]) -> Object {
    block(to - from, 0.5, far - near).at(v((from + to) / 2.0, -0.25, (near + far) / 2.0))
}

fn quad([from, to]: [f64; 2], [near, far]: [f64; 2]) -> [Vec3; 4] {
    [v(from, 0, near), v(from, 0, far), v(to, 0, far), v(to, 0, near)]
}

/// A strip of floor whose top is the plane y = 0, made in one of seven ways. Some are cut again near the middle.
fn strip(kind: u64, ends @ [from, to]: [f64; 2], cut: f64) -> Vec<Object> {
    let (middle, whole, halves) = ((from + to) / 2.0, [-WIDE, WIDE], [[-WIDE, cut], [cut, WIDE]]);
    let wedge = |corners: [Vec3; 3]| Object::new(hull(corners.into_iter().flat_map(|at| [at, at - Vec3::Y])).shape);
    let [a, b, c, d] = quad(ends, whole);
    match kind {
        0 => vec![slab(ends, whole)],
        1 => halves.map(|half| slab(ends, half)).to_vec(),
        2 => vec![wedge([a, b, c]), wedge([a, c, d])],
        3 => {
            let parts = [slab([from, middle], whole), slab([middle, to], halves[0]), slab([middle, to], halves[1])];
            vec![compound(parts.map(|part| (part.clone(), part.position)))]
        }
        4 => vec![quads([quad(ends, whole)])],
        // Two edges meet the middle of a third.
        5 => vec![quads([quad([from, middle], whole), quad([middle, to], halves[0]), quad([middle, to], halves[1])])],
        _ => {
            let field = Shape::heightfield(vec![n(0); 12], 3, [n(to - from), n(2.0 * WIDE)]).unwrap();
            vec![Object::new(field).at(v(middle, 0, 0))]
        }
    }
}

fn rolling(it: Object, radius: f64, speed: f64) -> Object {
    it.at(v(0, radius, 0)).velocity(v(speed, 0, 0)).angular_velocity(v(0, 0, -(speed / radius).to_degrees()))
}

fn travellers(speed: f64) -> Vec<(&'static str, Object)> {
    let sliding = |it: Object, height: f64| it.at(v(0, height, 0)).velocity(v(speed, 0, 0.1)).friction(n(0.1));
    let feet = [(-0.3, -0.2), (-0.3, 0.2), (0.3, -0.2), (0.3, 0.2)].map(|(x, z)| (cube(0.1), v(x, 0.05, z)));
    let table = compound(feet.into_iter().chain([(block(0.8, 0.05, 0.6), v(0, 0.125, 0))])).dynamic();
    let across = turn(90, 0, 0);
    vec![
        ("ball", rolling(ball(0.3), 0.3, speed)),
        ("marble", rolling(ball(0.02), 0.02, speed.min(6.0))),
        ("wheel", rolling(cylinder(0.35, 0.25).rotated(across), 0.35, speed)),
        ("log", rolling(capsule(0.2, 1.2).rotated(across), 0.2, speed)),
        ("skidding ball", sliding(ball(0.1), 0.1)),
        ("bouncing ball", sliding(ball(0.1), 0.2).restitution(n(0.7))),
        ("crate", sliding(cube(0.5), 0.25)),
        ("crate at an angle", sliding(cube(0.5).rotated(turn(0, 30, 0)), 0.25)),
        ("spinning crate", sliding(block(0.6, 0.2, 0.4).dynamic().angular_velocity(v(0, 200, 0)), 0.1)),
        ("dropped crate", sliding(block(0.6, 0.2, 0.4).dynamic(), 0.2)),
        ("die", sliding(cube(0.01), 0.005)),
        ("puck", sliding(cylinder(0.2, 0.05), 0.025)),
        ("prism", sliding(prism(5, 0.3, 0.2), 0.1)),
        ("sledge runner", sliding(capsule(0.05, 0.8).rotated(turn(0, 0, 90)), 0.05)),
        ("table", sliding(table, 0.0)),
    ]
}

fn turned(mut object: Object, by: Quat) -> Object {
    (object.velocity, object.angular_velocity) = (by.rotate(object.velocity), by.rotate(object.angular_velocity));
    (object.position, object.rotation) = (by.rotate(object.position), by * object.rotation);
    object
}

#[test]
fn cutting_a_floor_into_flush_pieces_moves_no_path_by_a_millimetre() {
    let (mut rng, mut misses) = (Rng::new(1), Vec::new());
    for trial in 0..cases(24) {
        let (rate, speed) = ([60, 20, 240, 50][trial % 4], rng.between(n(1.5), n(14)).to_f64());
        let (mut pieces, mut from, only) = (Vec::new(), -1.5, trial as u64 % 12);
        while from < 16.0 {
            let to = from + rng.between(n(0.3), n(2)).to_f64();
            let kind = if only < 7 { only } else { rng.below(7) };
            pieces.extend(strip(kind, [from, to], rng.between(n(-0.15), n(0.15)).to_f64()));
            from = to;
        }
        let by = if trial % 3 == 0 { Quat::IDENTITY } else { turn(0, rng.below(360) as i32, rng.below(5) as i32 - 2) };
        for (name, it) in travellers(speed) {
            let path = |floor: &[Object]| {
                let all = [it.clone()].into_iter().chain(floor.iter().cloned()).map(|object| turned(object, by));
                world_with(Settings::default().tick_rate(rate).sleep(false), all).track(rate)
            };
            let (whole, cut) = (path(&[slab([-1.5, from], [-WIDE, WIDE])]), path(&pieces));
            let apart = whole.iter().zip(&cut).map(|(a, b)| a.position.distance(b.position)).fold(0.0, f64::max);
            misses.extend(
                (apart > 0.001).then(|| format!("{name}, trial {trial}, {speed:.1} m/s, {rate} Hz: {apart:.4}")),
            );
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_car_drives_over_flush_slabs_without_a_hop() {
    let wheel = |x: f64, z: f64| {
        let wheel = rolling(cylinder(0.35, 0.25).rotated(turn(90, 0, 0)), 0.35, 20.0).at(v(x, 0.35, z));
        wheel.mass(n(20)).joint(Joint::hinge().to(IT))
    };
    let body = block(3.6, 0.4, 1.4).dynamic().mass(n(1000)).at(v(0, 0.6, 0)).velocity(v(20, 0, 0));
    let wheels = [(-1.3, -0.9), (-1.3, 0.9), (1.3, -0.9), (1.3, 0.9)].map(|(x, z)| wheel(x, z));
    let road = (0..12).flat_map(|at| strip(at % 7, [at as f64 * 4.0 - 3.0, at as f64 * 4.0 + 1.0], 0.9));
    let path = world([body].into_iter().chain(wheels).chain(road)).track(120);
    at_most(highest(&path, |car| car.position.y) - 0.6, 0.001, "hop");
    near(path[119].velocity.x, 20, 0.1, "speed");
}

#[test]
fn a_body_slides_along_a_tiled_wall_and_a_shared_edge() {
    let tiles = || (0..8).map(|at| block(1, 1, 1).at(v(at, -0.5, -0.5)).friction(n(0)));
    let on_edge = |radius: f64| v(0, radius * 0.6, radius * 0.8);
    let cases = [
        (ball(0.2).at(on_edge(0.2)), v(0, -6, -8)),
        (capsule(0.2, 1).rotated(turn(0, 0, 90)).at(on_edge(0.2)), v(0, -6, -8)),
        (cylinder(0.2, 0.6).rotated(turn(0, 0, 90)).at(on_edge(0.2)), v(0, -6, -8)),
        (cube(0.4).at(v(0, -0.5, 0.2)), v(0, 0, -10)),
    ];
    for (it, gravity) in cases {
        // It would roll off an edge in the end, but not within half a second.
        let (start, all) = (real(it.position), [it.velocity(v(12, 0, 0))].into_iter().chain(tiles()));
        let end = world_with(Settings::default().gravity(gravity), all).after(30);
        near_vector(end.position - start, [6.0, 0.0, 0.0], 0.002, "way slid");
    }
}

#[test]
fn a_real_step_is_felt() {
    for kind in 0..4 {
        let step =
            strip(kind, [1.0, 3.0], 1.0).into_iter().map(|piece| piece.clone().at(piece.position + v(0, 0.003, 0)));
        let it = block(0.5, 0.1, 0.5).dynamic().friction(n(0)).at(v(0, 0.05, 0)).velocity(v(0.5, 0, 0));
        let end = world([it, slab([-1.0, 1.0], [-WIDE, WIDE])].into_iter().chain(step)).after(150);
        near(end.position.x, 0.75, 0.005, "where a step of 3 mm stops a crate");
    }
}

#[test]
fn each_tile_keeps_its_own_friction_and_reports_its_own_touches() {
    let tiles = [0.0, 0.0, 0.5].into_iter().zip(0..).map(|(friction, at)| {
        slab([f64::from(at) * 3.0 - 1.0, f64::from(at) * 3.0 + 2.0], [-1.0, 1.0]).friction(n(friction))
    });
    let it = block(0.02, 0.01, 0.2).dynamic().at(v(0, 0.005, 0)).velocity(v(3, 0, 0));
    let (mut world, mut events) =
        (world_with(Settings::default().tick_rate(240), [it].into_iter().chain(tiles)), Vec::new());
    for _ in 0..720 {
        events.extend(world.run(1).touches().iter().map(|touch| (touch.b.get(), touch.kind)));
    }
    near(world.body(IT).position.x, 5.0 + 9.0 / (2.0 * 0.5 * G), 0.02, "where the rough tile stops it");
    events.sort_unstable();
    let (began, ended) = (TouchKind::Began, TouchKind::Ended);
    assert_eq!(events, [(2, began), (2, ended), (3, began), (3, ended), (4, began)]);
}
