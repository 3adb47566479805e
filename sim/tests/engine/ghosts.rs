//! What does not touch is not felt.

use glam::{DQuat, DVec3};
use lockjoint_sim::{Fx, Geometry, Joint, Object, Quat, Rng, Settings, Shape, Vec3};

use crate::solids::*;
use crate::support::*;

fn exact(rotation: Quat) -> DQuat {
    DQuat::from_array(rotation.to_array().map(Fx::to_f64))
}

/// The point of a turned shape that is farthest along a unit vector, from its origin.
fn farthest(shape: &Shape, rotation: DQuat, direction: DVec3) -> DVec3 {
    let own = rotation.inverse() * direction;
    let best = |points: Vec<DVec3>| points.into_iter().max_by(|a, b| a.dot(own).total_cmp(&b.dot(own))).unwrap();
    let up = |length: f64| DVec3::Y * length.copysign(own.y);
    rotation
        * match shape.geometry() {
            Geometry::Cuboid { size, .. } => real(size) / 2.0 * own.signum(),
            Geometry::Sphere { radius, .. } => own * radius.to_f64(),
            Geometry::Capsule { radius, height, .. } => own * radius.to_f64() + up((height / 2 - radius).to_f64()),
            Geometry::Cylinder { radius, height, .. } => {
                own.with_y(0.0).normalize_or_zero() * radius.to_f64() + up(height.to_f64() / 2.0)
            }
            Geometry::Hull(hull) => best(hull.vertices().iter().copied().map(real).collect()),
            Geometry::Mesh(mesh) => best(mesh.vertices().iter().copied().map(real).collect()),
            Geometry::Compound(compound) => {
                let part = |(part, pose): &(Shape, lockjoint_sim::Pose)| {
                    real(pose.position) + farthest(part, exact(pose.rotation), own)
                };
                best(compound.parts().iter().map(part).collect())
            }
            _ => unreachable!(),
        }
}

fn shapes(size: f64) -> [Object; 7] {
    let cross = [(block(size, size / 5.0, size / 5.0), Vec3::ZERO), (capsule(size / 8.0, size), Vec3::ZERO)];
    [
        ball(size / 2.0),
        cube(size),
        block(size, size / 6.0, size / 3.0).dynamic(),
        capsule(size / 8.0, size),
        cylinder(size / 2.0, size / 2.0),
        prism(5, size / 2.0, size / 3.0),
        compound(cross).dynamic(),
    ]
}

/// A closed box of triangles.
fn crate_mesh() -> Object {
    let top = [v(-0.5, 0.5, -0.5), v(-0.5, 0.5, 0.5), v(0.5, 0.5, 0.5), v(0.5, 0.5, -0.5)];
    let sides = [(0, 0), (180, 0), (90, 0), (-90, 0), (0, 90), (0, -90)].map(|(x, z)| turn(x, 0, z));
    quads(sides.map(|side| top.map(|corner| side.rotate(corner).map(|part| part.signum() / 2))))
}

/// The obstacle is put just beyond a plane that the body's whole flight stays behind, where the body comes nearest to it.
#[test]
fn a_body_that_misses_everything_flies_as_in_an_empty_world_bit_for_bit() {
    let (mut rng, mut misses) = (Rng::new(2), Vec::new());
    for trial in 0..cases(600) {
        let mut between = |low: f64, high: f64| rng.between(n(low), n(high)).to_f64();
        let (size, rate) = ([0.03_f64, 0.3, 1.5][trial % 3], [60, 20, 240, 144][trial / 3 % 4]);
        let (speed, spin) = (100_f64.powf(between(-0.2, 1.0)), if trial % 5 < 2 { 0.0 } else { between(0.0, 700.0) });
        let [own, theirs, axle] = [0; 3].map(|_| turn(between(0.0, 360.0), between(0.0, 360.0), between(0.0, 360.0)));
        let (heading, clearance) = (turn(0, between(0.0, 360.0), 0), between(0.001, 0.01) * size.clamp(0.5, 1.0));
        let velocity = (heading * turn(0, 0, between(-90.0, 90.0))).rotate(v(speed, 0, 0));
        let it = shapes(size)[trial % 7]
            .clone()
            .rotated(own)
            .velocity(velocity)
            .angular_velocity(axle.rotate(v(spin, 0, 0)));
        let (settings, aside) = (Settings::default().sleep(false), real(heading.rotate(Vec3::Z)));

        let fine = world_with(settings.tick_rate(240), [it.clone()]).track(120);
        let start = world([it.clone()]).body(IT);
        let tips = [&start].into_iter().chain(&fine).zip(&fine).flat_map(|(from, to)| {
            let tip = |t: f64| {
                from.position.lerp(to.position, t) + farthest(&it.shape, from.rotation.slerp(to.rotation, t), aside)
            };
            [0.0, 0.25, 0.5, 0.75].map(tip)
        });
        // Among equals, it takes one in the middle of the flight.
        let height = |(at, tip): &(i32, DVec3)| tip.dot(aside) - 1e-7 * f64::from((at - 200 - trial as i32 % 40).abs());
        let (_, tip) = (0..).zip(tips).max_by(|a, b| height(a).total_cmp(&height(b))).unwrap();

        let obstacle = shapes(1.0).into_iter().chain([crate_mesh()]).nth(trial / 7 % 8).unwrap();
        let floats = trial % 2 == 0 && obstacle.kind == it.kind;
        let theirs = if trial % 11 < 3 { heading } else { theirs };
        let at = tip + aside * clearance - farthest(&obstacle.shape, exact(theirs), -aside);
        let obstacle = Object::new(obstacle.shape).rotated(theirs).at(v(at.x, at.y, at.z));
        let obstacle = if floats { obstacle.dynamic().gravity_scale(n(0)) } else { obstacle };
        let [alone, near] = [vec![it.clone()], vec![it, obstacle]]
            .map(|all| world_with(settings.tick_rate(rate), all).after(rate / 2 - 1));
        let what = || {
            format!("trial {trial}: {size} m at {speed:.1} m/s, {spin:.0}°/s and {rate} Hz, clear by {clearance:.4}")
        };
        misses.extend((alone != near).then(what));
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_ball_that_clips_an_edge_is_turned_as_the_edge_says() {
    for (ledge, overlap) in
        [block(1, 1, 1), Object::new(cube_hull().shape), crate_mesh()].into_iter().zip([0.004, 0.02, 0.05])
    {
        for start in [1.0, 1.03, 1.07] {
            let it = ball(0.1).friction(n(0)).at(v(0.6 - overlap, start, 0)).velocity(v(0, -8, 0));
            let across = 1.0 - overlap / 0.1;
            let down = f64::sqrt(1.0 - across * across);
            let end = weightless([it, ledge.clone()]).after(20);
            near_vector(end.velocity, [8.0 * down * across, -8.0 * across * across, 0.0], 0.05, "velocity");
        }
    }
}

fn spun(object: Object, rpm: f64) -> Object {
    let (spin, at) = (DVec3::Y * rpm * std::f64::consts::PI / 30.0, real(object.position));
    object.mass(n(5)).angular_velocity(v(0, 6.0 * rpm, 0)).velocity(v(0, 0, spin.cross(at).z))
}

#[test]
fn a_fan_keeps_turning_if_its_tips_clear_the_wall_and_stops_if_they_do_not() {
    let tip = f64::hypot(1.0, 0.05);
    for (rate, rpm) in [(60, 300.0), (20, 900.0), (60, 40.0), (240, 1500.0)] {
        let bar = vec![spun(block(2, 0.1, 0.1).rotated(turn(0, 90, 0)), rpm).joint(Joint::hinge())];
        let blade = |side: f64| spun(block(0.8, 0.02, 0.1).at(v(side * 0.6, 0, 0)), rpm);
        let welded = [-1.0, 1.0].map(|side| blade(side).joint(Joint::weld().to(IT).anchor(v(-side * 0.4, 0, 0))));
        let rotor = [spun(cylinder(0.2, 0.1), rpm).joint(Joint::hinge())].into_iter().chain(welded).collect();
        let vane = vec![blade(1.0).joint(Joint::hinge().anchor(v(-0.6, 0, 0)))];
        for (name, fan) in [("bar", bar), ("rotor", rotor), ("vane", vane)] {
            let run = |clearance: f64| {
                let at = turn(0, 45, 0).rotate(v(tip + 0.005 + clearance, 0, 0));
                let wall = block(0.01, 1, 3).at(at).rotated(turn(0, 45, 0)).friction(n(0));
                let settings = Settings::default().tick_rate(rate).gravity(Vec3::ZERO);
                world_with(settings, fan.iter().cloned().chain([wall])).after(rate * 2).spin.y * 30.0
                    / std::f64::consts::PI
            };
            let what = format!("{name} at {rpm} rpm and {rate} Hz");
            near(run(0.02), run(10.0), rpm / 1000.0, &what);
            near(run(-0.02), 0, rpm / 50.0, &what);
        }
    }
}
