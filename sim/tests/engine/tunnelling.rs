//! Nothing gets out of a closed room, at any speed, whatever its walls are made of.

use lockjoint_sim::{Fx, Object, Quat, Rng, Settings, Shape, Vec3};

use crate::solids::*;
use crate::support::*;

/// Metres from the middle of a room to each wall.
const HALF: f64 = 3.0;

/// Six copies of a floor whose top is the plane y = 0, turned to face the origin.
fn room(floor: &Object) -> Vec<Object> {
    let turns = [(0, 0), (180, 0), (90, 0), (-90, 0), (0, 90), (0, -90)].map(|(x, z)| turn(x, 0, z));
    turns.map(|way| floor.clone().at(way.rotate(floor.position + v(0, -HALF, 0))).rotated(way)).to_vec()
}

fn rooms() -> [(&'static str, Vec<Object>); 6] {
    let (slab, below) = (block(8, 0.02, 8), v(0, -0.01, 0));
    let boxes = room(&slab.at(below));
    let fixed = |floor: Object| room(&Object::new(floor.shape).at(below));
    [
        ("one compound", vec![compound(boxes.iter().map(|wall| (wall.clone(), wall.position)))]),
        ("boxes", boxes),
        ("hulls", fixed(prism(6, 6.0, 0.02))),
        ("cylinders", fixed(cylinder(5.0, 0.02))),
        ("meshes", room(&grid(8))),
        ("heightfields", room(&terrain(8, |_, _| 0.0))),
    ]
}

fn missiles(size: f64) -> [Object; 7] {
    let bar = block(size, size / 4.0, size / 4.0);
    [
        ball(size / 2.0),
        cube(size),
        block(size, size / 8.0, size / 3.0).dynamic(),
        capsule(size / 6.0, size),
        cylinder(size / 2.0, size / 2.0),
        prism(5, size / 2.0, size / 3.0),
        compound([(bar, Vec3::ZERO), (cylinder(size / 8.0, size), v(size / 2.0, size / 2.0, 0))]).dynamic(),
    ]
}

fn any_direction(rng: &mut Rng) -> Vec3 {
    Vec3::ZERO.map(|_| rng.between(-Fx::ONE, Fx::ONE)).normalize().unwrap()
}

/// It meets the walls and not the other missiles.
fn thrown(missile: &Object, speed: f64, rng: &mut Rng) -> Object {
    let missile = missile.clone().at(any_direction(rng) * n(1.5)).velocity(any_direction(rng) * n(speed));
    missile
        .rotated(Quat::from_axis_angle(any_direction(rng), rng.between(n(0), n(360))))
        .angular_velocity(any_direction(rng) * 2000 * rng.below(2) as i32)
        .restitution(n(0.8) * rng.below(2) as i32)
        .layers(2)
        .mask(1)
}

#[test]
fn nothing_thrown_about_a_thin_walled_room_gets_out() {
    let mut rng = Rng::new(1);
    let missiles: Vec<_> = [0.04, 0.3, 1.0].into_iter().flat_map(missiles).collect();
    for (name, walls) in rooms() {
        for (rate, speed) in [(60, 399.0), (20, 399.0), (240, 399.0), (60, 30.0)] {
            let all: Vec<_> =
                missiles.iter().cycle().take(84).map(|missile| thrown(missile, speed, &mut rng)).collect();
            let mut world = world_with(Settings::default().tick_rate(rate), all.iter().chain(&walls).cloned());
            for (object, start) in world.run(40).objects().zip(&all) {
                let reach = real(object.centre_of_mass()).abs().max_element();
                assert!(reach < HALF + 0.3, "out of a room of {name} at {rate} Hz: {start:?}");
            }
        }
    }
}

#[test]
fn a_shot_through_the_middle_of_a_round_post_stops_at_it() {
    for post in [ball(0.2), capsule(0.1, 2), cylinder(0.1, 2.0)] {
        for (shot, start) in missiles(0.04).into_iter().take(6).zip([-20.0, -21.1, -22.2, -23.3, -24.4, -25.5]) {
            let path =
                weightless([shot.at(v(start, 0, 0)).velocity(v(400, 0, 0)), Object::new(post.shape.clone())]).track(5);
            at_most(highest(&path[..4], |shot| shot.position.x), -0.09, "x of the shot");
            at_most(path[4].velocity.x, 200, "its speed afterwards");
        }
    }
}

#[test]
fn a_thin_body_that_starts_inside_a_wall_is_still_pushed_out() {
    let path = weightless([block(0.02, 0.5, 0.5).dynamic().at(v(0.3, 0, 0)), block(1, 4, 4)]).track(30);
    at_most(0.505, path[29].position.x, "the wall's face");
}

#[test]
fn being_stopped_never_moves_a_body_along_a_locked_axis() {
    let mut rng = Rng::new(2);
    let walls = room(&grid(8)).into_iter().map(|wall| {
        let tilt = turn(20, 10, 0);
        wall.clone().at(tilt.rotate(wall.position)).rotated(tilt * wall.rotation)
    });
    let flat = |missile: &Object| {
        let missile = thrown(missile, 300.0, &mut rng).locked_position([false, false, true]);
        missile.clone().velocity(missile.velocity.scale(v(1, 1, 0)))
    };
    let all: Vec<_> = missiles(0.5).iter().cycle().take(28).map(flat).collect();
    let mut world = world(all.iter().cloned().chain(walls));
    let depths =
        |world: &lockjoint_sim::World| -> Vec<_> { world.objects().map(|it| it.centre_of_mass().z.to_f64()).collect() };
    let before = depths(&world);
    for (now, before) in depths(world.run(30)).into_iter().zip(before) {
        near(now, before, 1e-6, "depth");
    }
}

#[test]
fn rods_and_planks_that_are_dropped_stay_above_a_surface_alone_or_in_a_heap() {
    let mut rng = Rng::new(5);
    let rods = [capsule(0.015, 1.5), block(0.02, 1.5, 0.1).dynamic(), cylinder(0.01, 1.0)];
    for (floor, spread, mask) in [(terrain(32, |_, _| 0.0), 10, 1), (grid(32), 10, 1), (grid(32), 1, 3)] {
        let dropped = rods.iter().cycle().take(180).map(|rod| {
            let [x, z] = [0; 2].map(|_| rng.between(n(-spread), n(spread)));
            let rotation = Quat::from_axis_angle(any_direction(&mut rng), rng.between(n(0), n(360)));
            rod.clone().at(Vec3::new(x, rng.between(n(1.2), n(6)), z)).rotated(rotation).layers(2).mask(mask)
        });
        let mut world = world(dropped.chain([floor]));
        world.run(110);
        for rod in
            (1..=180).map(|at| world.body(id(at))).filter(|rod| rod.position.with_y(0.0).abs().max_element() < 15.0)
        {
            // A heap may press an end in, but a surface holds whatever has its centre above it.
            let ends = if mask == 1 { 0.5 } else { 0.0 };
            at_most(-rod.point(0.0, ends, 0.0).y.min(rod.point(0.0, -ends, 0.0).y), 0, "depth of a rod");
            at_most(-rod.point(0.0, 0.5, 0.0).y.min(rod.point(0.0, -0.5, 0.0).y), 0.01, "depth of an end");
        }
    }
}

#[test]
fn a_rod_that_lies_aslant_through_a_surface_with_its_middle_above_it_comes_back_out() {
    for step in 0..20 {
        let rod = cylinder(0.01, 1.0).at(v(f64::from(step) / 20.0, 0.01, 0.3)).rotated(turn(0, 0, 76));
        let end = world([rod, grid(8)]).after(60);
        at_most(0.005, end.position.y, &format!("the least height of rod {step}"));
    }
}

#[test]
fn no_tip_of_a_spinner_passes_a_thin_wall() {
    let mut rng = Rng::new(6);
    for (trial, floor) in [block(8, 0.005, 8).at(v(0, -0.0025, 0)), grid(8)].iter().cycle().take(24).enumerate() {
        let bar = [
            block(2, 0.05, 0.05).dynamic(),
            compound([(block(2, 0.05, 0.05), Vec3::ZERO), (cube(0.3), Vec3::ZERO)]).dynamic(),
        ];
        let spin = rng.between(n(1000), n(19_000));
        let it = bar[trial / 2 % 2].clone().at(v(0, 1.02, 0)).velocity(v(0, -2, 0)).angular_velocity(Vec3::Z * spin);
        let path = weightless([it.restitution(n(0.9) * (trial % 3 / 2) as i32), floor.clone()]).track(30);
        at_most(
            highest(&path, |bar| -bar.point(1.0, 0.0, 0.0).y.min(bar.point(-1.0, 0.0, 0.0).y)),
            0.0,
            "depth of a tip",
        );
        // Had a tip gone through between two ticks, the bar would not have been thrown back.
        assert!(path[5].velocity.y > 0.0, "at {spin}°/s");
    }
}

#[test]
fn a_hammer_that_turns_far_in_a_tick_strikes_a_small_mesh_ahead_of_it() {
    for ahead in [40, 70, 85] {
        let parts = [(cube(0.3), Vec3::ZERO), (cube(0.05), v(0.5, 0, 0)), (cube(0.05), v(-0.5, 0, 0))];
        let hammer = compound(parts).dynamic().angular_velocity(v(0, 0, 5400));
        // A square 8 cm across, which faces the head that is coming.
        let corners = vec![v(-0.04, 0, -0.04), v(-0.04, 0, 0.04), v(0.04, 0, 0.04), v(0.04, 0, -0.04)];
        let plate = Object::new(Shape::mesh(corners, vec![[0, 1, 2], [0, 2, 3]]).unwrap());
        let plate = plate.at(turn(0, 0, ahead).rotate(v(0.5, 0, 0))).rotated(turn(0, 0, 180 + ahead));
        // Nothing else could move its centre.
        let speed = weightless([hammer, plate]).after(1).velocity.length();
        at_most(0.1, speed, &format!("the least speed after meeting a plate {ahead}° ahead"));
    }
}
