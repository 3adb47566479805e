//! Kerbs, terrain and every other shape that a wheel can meet.

use lockjoint_sim::{Filter, Material, Materials, Object, Pose, Quat, Rng, Shape, Vec3};

use crate::rig::*;
use crate::support::*;

/// The corners of a box 8 m wide, with its top at `height`, from z = 3 to 43.
fn corners(height: f64) -> Vec<Vec3> {
    (0..8).map(|at| v([-4, 4][at & 1], [-1.0, height][at >> 1 & 1], [3, 43][at >> 2])).collect()
}

/// That box as each kind of shape.
fn kerbs(height: f64) -> [Object; 4] {
    let (size, middle) = (v(8, height + 1.0, 40), v(0, (height - 1.0) / 2.0, 23));
    let turned = (Shape::cuboid(v(40, height + 1.0, 8)), Pose::new(middle, turn(0, 90, 0)));
    let mesh = Shape::mesh(corners(height), vec![[2, 6, 3], [3, 6, 7], [0, 2, 1], [1, 2, 3]]);
    let [hull, compound, mesh] =
        [Shape::hull(&corners(height)), Shape::compound([turned]), mesh].map(|shape| Object::new(shape.unwrap()));
    [Object::new(Shape::cuboid(size)).at(middle), hull, compound, mesh]
}

#[test]
fn a_wheel_rolls_round_the_edge_of_a_kerb_of_any_shape() {
    for kerb in kerbs(0.15) {
        let (mut world, mut on_edge) = (world([car().velocity(v(0, 0, 2.5)), road(), kerb]), 0);
        for _ in 0..50 {
            let centre = real(world.run(1).wheels(IT)[1].pose.position);
            let short = (3.0 - centre.z).clamp(0.0, RADIUS);
            let wanted = RADIUS.max(0.15 + (RADIUS * RADIUS - short * short).sqrt());
            near(centre.y, wanted, 0.006, "height of a front wheel");
            on_edge += u32::from(wanted > RADIUS + 0.01 && wanted < RADIUS + 0.14);
        }
        assert!(on_edge >= 4, "{on_edge}");
    }
}

#[test]
fn a_coasting_car_pays_for_every_step_that_it_climbs() {
    for (rate, speed) in [(20, 12), (60, 12), (240, 12), (60, 40), (60, 5)] {
        let stairs = (0..5).map(|at| block(8, 0.2 * f64::from(at + 1), 900).at(v(0, 0, 454 + 4 * at)));
        let car = car().velocity(v(0, 0, speed)).vehicle(wheels(|wheel| wheel.damping(n(600))));
        let mut world = at_rate(rate, [car, road()].into_iter().chain(stairs));
        let start = energy(world.run(1));
        for _ in 0..8 * rate {
            at_most(energy(world.run(1)), start + 5.0, "joules");
        }
        near(world.body(IT).position.y, HEIGHT + 0.5, 0.02, "height at the top");
    }
}

#[test]
fn a_kerb_jolts_a_fast_car_alike_at_any_tick_rate() {
    let jolts = [20, 60, 240].map(|rate| {
        let [kerb, ..] = kerbs(0.1);
        highest(&at_rate(rate, [car().velocity(v(0, 0, 25)), road(), kerb]).track(rate), |car| car.position.y - HEIGHT)
    });
    assert!(jolts[2] > 0.11, "{jolts:?}");
    jolts.iter().for_each(|&jolt| near(jolt, jolts[2], 0.01, "highest rise"));
}

#[test]
fn a_wall_beside_a_wheel_does_not_lift_it() {
    let upright = vec![v(0.9, 0, -9), v(0.9, 0, 99), v(0.9, 0.3, -9), v(0.9, 0.3, 99), v(0.9, 3, -9), v(0.9, 3, 99)];
    let mesh = Shape::mesh(upright, vec![[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]]).unwrap();
    for wall in [block(1, 3, 200).at(v(1.4, 1.5, 0)), Object::new(mesh)] {
        let car = world([car().velocity(v(0, 0, 10)), road(), wall]).after(60);
        near_vector(car.position, [0.0, HEIGHT, 10.0], 0.001, "where it is");
    }
}

fn terrain(height: impl Fn(f64, f64) -> f64) -> Shape {
    let heights = (0..101 * 21).map(|at| n(height(f64::from(at % 21 - 10), f64::from(at / 21 - 50))));
    Shape::heightfield(heights.collect::<Vec<_>>(), 21, [n(20), n(100)]).unwrap()
}

#[test]
fn the_seams_of_flat_ground_cannot_be_felt() {
    let grid = (0..4 * 60).map(|at| v(f64::from(at % 4) * 1.6 - 2.4, 0, f64::from(at / 4) * 0.7 - 5.0));
    let cells = (0..4 * 59).filter(|at| at % 4 < 3).flat_map(|at| [[at, at + 4, at + 1], [at + 1, at + 4, at + 5]]);
    let mesh = Shape::mesh(grid.collect::<Vec<_>>(), cells.collect::<Vec<_>>()).unwrap();
    let tiles = (0..20).map(|at| block(4, 1, 2).at(v(0, -0.5, 2 * at - 4))).collect();
    for ground in [vec![Object::new(terrain(|_, _| 0.0))], vec![Object::new(mesh)], tiles] {
        let path = world([car().velocity(v(0, 0, 15))].into_iter().chain(ground)).track(120);
        at_most(highest(&path, |car| (car.position.y - HEIGHT).abs()), 1e-4, "heave");
        near_vector(path[119].velocity, [0.0, 0.0, 15.0], 0.001, "velocity");
    }
}

#[test]
fn over_hills_it_trades_speed_for_height() {
    let hill = |z: f64| if z > 0.0 { 1.0 - (z / 6.0).cos() } else { 0.0 };
    let mut world = world([car().at(v(0.3, HEIGHT, -5)).velocity(v(0, 0, 8)), Object::new(terrain(|_, z| hill(z)))]);
    let start = energy(world.run(1));
    let path = Vec::from_iter((0..400).map(|_| (world.after(1), energy(&world))));
    assert!(path.iter().all(|&(_, joules)| joules < start + 5.0 && joules > start * 0.97));
    let top = path.iter().map(|(car, _)| car).max_by(|a, b| a.position.y.total_cmp(&b.position.y)).unwrap();
    near(top.velocity.length(), (64.0 - 2.0 * G * (top.position.y - HEIGHT)).sqrt(), 0.15, "speed at the top");
    assert!(top.position.y > 2.6 && path[399].0.position.z > 36.0);
}

#[test]
fn it_parks_and_sleeps_on_rough_ground() {
    let rough = Object::new(terrain(|x, z| 0.1 * (x * 2.1).sin() * (z * 1.3).cos() + 0.1 * x)).friction(n(1));
    for at in 0..6 {
        let car = car().at(v(0.37 * f64::from(at), 1.2, 1.9 * f64::from(at))).rotated(turn(0, 50 * at, 0));
        let mut world = world([car.controls(brake(3000)), rough.clone()]);
        assert!(world.after(360).asleep, "place {at}");
        assert!(world.wheels(IT).iter().all(|wheel| wheel.ground == Some(OTHER)));
    }
}

#[test]
fn a_wheel_stands_on_a_ball_a_log_and_a_capsule() {
    let lying = Quat::from_axis_angle(Vec3::Z, n(90));
    for shape in [Shape::sphere(n(0.5)), Shape::cylinder(n(0.5), n(1)), Shape::capsule(n(0.5), n(1.5))] {
        let bump = Object::new(shape).at(v(0.8, -0.4, 1.4)).rotated(lying).friction(n(1));
        let mut world = world([car().at(v(0, 0.8, 0)).controls(brake(3000)), road(), bump]);
        assert!(world.after(300).asleep);
        let wheel = world.wheels(IT)[3];
        let away = real(wheel.pose.position) - real(v(0.8, -0.4, 1.4));
        near(away.y.hypot(away.z), 0.5 + RADIUS, 0.002, "distance between their middles");
        assert_eq!(wheel.ground, Some(id(3)));
    }
}

#[test]
fn a_tyre_grips_by_the_material_that_it_is_on() {
    let corners = Vec::from_iter([-9, 10, 90].into_iter().flat_map(|z| [v(9, 0, z), v(-9, 0, z)]));
    let triangles = [[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]];
    let materials = [0.0, 0.5].map(|friction| Material::default().friction(n(friction)));
    let strip =
        Object::new(Shape::mesh_with_materials(corners, triangles, Materials::new(materials, [0, 0, 1, 1])).unwrap());
    let path = world([car().velocity(v(0, 0, 10)).controls(brake(9000)), strip]).track(151);
    near(path[45].velocity.z, 10, 0.001, "speed on the ice");
    near(path[90].velocity.z - path[150].velocity.z, 0.5 * G, 0.05, "speed lost in a second on the mud");
}

#[test]
fn a_conveyor_carries_a_braked_car_and_spins_the_wheels_of_a_free_one() {
    let belt = || road().surface_velocity(v(0, 0, 2));
    near_vector(world([car().controls(brake(2000)), belt()]).after(180).velocity, [0.0, 0.0, 2.0], 0.001, "velocity");
    let mut free = world([car(), belt()]);
    near_vector(free.after(60).velocity, [0.0; 3], 0.001, "velocity with no brake");
    near(free.wheels(IT)[0].spin.to_f64().to_radians() * RADIUS, -2, 0.001, "speed of the tread");
}

#[test]
fn a_one_way_floor_bears_wheels_only_from_its_solid_side() {
    let speed = |side| world([car(), road().one_way(v(0, side, 0))]).after(6).velocity.y;
    near(speed(1), 0, 0.001, "speed on it");
    near(speed(-1), -G / 10.0, 0.001, "speed through it");
}

#[test]
fn a_one_way_floor_takes_only_wheels_that_come_down_on_it() {
    let plate = |y: f64, z: f64| block(6, 0.1, 6).at(v(0, y - 0.05, z)).one_way(v(0, 1, 0));
    let lift = plate(1.5, 0.0).kind(lockjoint_sim::BodyKind::Kinematic).velocity(v(0, -2, 0));
    for (plate, speed) in [(plate(0.4, 6.0), 4), (lift, 0), (plate(0.42, 0.0), 0)] {
        let path = world([car().velocity(v(0, 0, speed)), road(), plate]).track(120);
        at_most(highest(&path, |car| (car.position.y - HEIGHT).abs()), 0.002, "heave");
        near(path[119].velocity.z, speed, 0.01, "speed");
    }
    let dropped = world([car().at(v(0, 3, 0)), road(), plate(1.0, 0.0)]).after(240);
    near(dropped.position.y, 1.0 + HEIGHT, 0.002, "height on it");
}

#[test]
fn a_loose_plank_or_tile_is_only_a_bump() {
    for (litter, mass) in [
        (block(3, 0.05, 0.3), 1.0),
        (block(3, 0.05, 0.3), 22.5),
        (block(3, 0.05, 0.3), 200.0),
        (block(0.3, 0.05, 0.3), 0.2),
    ] {
        for speed in [4.0, 5.0, 7.0, 10.0, 15.0] {
            let litter = litter.clone().dynamic().mass(n(mass)).at(v(0.8 * f64::from(mass < 1.0), 0.025, 4));
            let over = |litter| world([car().velocity(v(0, 0, speed)), road(), litter]).track(100);
            let (nailed, path) = (over(litter.clone().kind(lockjoint_sim::BodyKind::Static)), over(litter));
            let what = format!("{mass} kg at {speed} m/s");
            // Beside one that is nailed down it is a sharper step, and may be thrown.
            at_most(1.0 - path[99].velocity.z / nailed[99].velocity.z, 0.1, &what);
            at_most(highest(&path, |car| HEIGHT - car.position.y), 0.03, &what);
            // A slow wheel may flick it away instead.
            assert!(speed < 5.0 || highest(&path, |car| car.position.y - HEIGHT) > 0.001, "{what}");
        }
    }
}

#[test]
fn a_slow_car_rolls_over_a_loose_plank_and_does_not_push_it_along() {
    for mass in [5.0, 22.5, 50.0] {
        let plank = block(3, 0.05, 0.3).dynamic().mass(n(mass)).at(v(0, 0.025, 4));
        let over = |plank| world([car().velocity(v(0, 0, 2)), plank, road()]);
        let (mut nailed, mut loose) = (over(plank.clone().kind(lockjoint_sim::BodyKind::Static)), over(plank));
        near(loose.after(240).velocity.z, nailed.after(240).velocity.z, 0.2, &format!("past {mass} kg"));
        near(loose.body(OTHER).position.z, 4, 0.05, &format!("{mass} kg"));
    }
}

/// 30° up to 1 m, from z = 5, and as wide as the car.
fn ramp(mass: f64) -> Object {
    let points = [-1.5, 1.5].into_iter().flat_map(|x| [v(x, 0, 5), v(x, 0, 6.732), v(x, 1, 6.732)]);
    Object::new(Shape::hull(&Vec::from_iter(points)).unwrap()).dynamic().mass(n(mass))
}

/// Its body meets nothing before its wheels do.
fn buggy(speed: f64) -> Object {
    let mut buggy = car().velocity(v(0, 0, speed)).inertia(v(1460, 1700, 272));
    buggy.shape = Shape::cuboid(v(0.4, 0.2, 0.4));
    buggy
}

#[test]
fn wheels_push_a_lighter_ramp_along_and_share_their_momentum_with_it() {
    for (mass, speed) in [(10.0, 2.0), (10.0, 5.0), (200.0, 0.3)] {
        let mut world = world([buggy(speed).at(v(0, HEIGHT, 3)), ramp(mass).friction(n(0)), road()]);
        let path = world.track((90.0 / speed) as u32 + 30);
        let (car, ramp) = (path.last().unwrap(), world.body(OTHER));
        let what = format!("{mass} kg at {speed} m/s");
        near(MASS * car.velocity.z + mass * ramp.velocity.z, MASS * speed, 0.005 * MASS * speed, &what);
        assert!(ramp.velocity.z > car.velocity.z - 0.01, "{what}: {ramp:?} {car:?}");
        at_most(highest(&path, |car| (car.position.y - HEIGHT).abs()), 0.02, &what);
    }
}

#[test]
fn wheels_climb_a_light_ramp_that_cannot_slide_as_they_do_a_fixed_one() {
    let stop = block(4, 0.4, 1).at(v(0, 0.2, 7.232));
    let over = |ramp: Object| {
        let path = world([buggy(2.0), ramp, road(), stop.clone()]).track(240);
        highest(&path, |car| car.position.y - HEIGHT)
    };
    let fixed = over(ramp(10.0).kind(lockjoint_sim::BodyKind::Static));
    assert!(fixed > 0.12, "{fixed}");
    for mass in [10.0, 300.0] {
        // They push it for a step first, and then climb out of that overlap, which costs the damper's work.
        near(over(ramp(mass)), fixed, fixed / 6.0, &format!("{mass} kg"));
    }
}

#[test]
fn a_crash_that_is_taken_in_slices_leaves_the_car_on_its_wheels() {
    let wall = block(9, 4, 1).at(v(0, 2, 10)).restitution(n(0.5)).friction(n(0));
    let mut world = world([car().velocity(v(0, 0, 20)), road(), wall]);
    let path = world.track(60);
    at_most(highest(&path, |car| (car.position.y - HEIGHT).abs()), 0.001, "heave");
    near_vector(path[59].velocity, [0.0, 0.0, -10.0], 0.05, "velocity");
    near(world.wheels(IT)[0].spin.to_f64().to_radians() * RADIUS, -10, 0.05, "speed of the tread");
}

#[test]
fn a_car_that_tumbles_over_rough_ground_never_gains_energy() {
    let rough = terrain(|x, z| 0.15 * (x * 2.1).sin() * (z * 1.3).cos() + 0.02 * x * x);
    let mut gains = Vec::new();
    for seed in 0..cases(16) as u64 {
        let mut rng = Rng::new(seed);
        let mut any = |most: Vec3| most.map(|most| rng.between(-most, most));
        let car = car().at(v(0, 3, 0)).rotated(Quat::from_euler(any(v(60, 180, 120)))).velocity(any(v(4, 4, 12)));
        let controls = brake([0, 200, 5000][seed as usize % 3]).steer(any(v(30, 0, 0)).x);
        let car = car.angular_velocity(any(v(100, 100, 300))).controls(controls);
        let blocks = (0..6).map(|_| block(2, 1, 2).at(any(v(5, 0.3, 15))));
        let mut world = world([car, Object::new(rough.clone())].into_iter().chain(blocks));
        let (mut least, mut gain) = (energy(&world), 0.0_f64);
        for _ in 0..200 {
            // A wheel that came through a wall, or down on its side, is pushed out of the ground at up to 0.5 m/s.
            let is_sunk = |at| world.closest_point(at, n(RADIUS - 0.001), Filter::new().except(IT)).is_some();
            let sunk = world.wheels(IT).into_iter().filter(|wheel| is_sunk(wheel.pose.position));
            least += sunk.map(|wheel| wheel.load.to_f64() * 0.5 / 60.0).sum::<f64>();
            let joules = energy(world.run(1));
            (least, gain) = (least.min(joules), gain.max(joules - least));
        }
        gains.push(gain.round());
    }
    // That of lifting it by 5 mm, as contacts may when they push out of overlap.
    assert!(gains.iter().all(|&gain| gain < MASS * G * 0.005), "{gains:?}");
}
