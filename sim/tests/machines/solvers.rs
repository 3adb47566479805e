//! An island is solved in 32-bit lanes where they do well, and otherwise directly in 64 bits. The two must agree.

use glam::DVec3;
use lockjoint_sim::{Joint, Object, Rng, Settings, World};

use crate::rig::solved_directly;
use crate::support::*;

const PARTS: u64 = 6;
/// Metres or radians by which either solver may leave a joint open.
const OPENING: f64 = 1e-3;

/// A tree of uneven boxes on ball joints, hinges and welds, which hangs from the world or tumbles free. Its ids follow
/// `before`. Trees of one `form` share a graph.
fn tree(form: u64, seed: u64, before: u64, speed: f64) -> Vec<Object> {
    let (mut forms, mut rng) = (Rng::new(form), Rng::new(seed));
    let mut random = |size: f64| [(); 3].map(|()| rng.between(n(-size), n(size)).to_f64());
    let mut places = vec![];
    let part = |part: u64| {
        let parent = (part > 0).then(|| forms.below(part));
        let ([x, y, z], [a, b, c], [p, q, r]) = (random(0.1), random(0.3), random(1.0));
        let place = parent.map_or(v(0, 0, 0), |parent| places[parent as usize]) + v(a, b - 0.3, c);
        places.push(place);
        let mut joint = match (forms.below(2), p > -0.5) {
            (0, _) => Joint::ball(),
            (_, true) => Joint::hinge().axis(v(p, q, r)),
            (_, false) => Joint::weld(),
        };
        joint.to = parent.map(|parent| id(before + parent + 1));
        let object = block(0.3 + x, 0.4 + y, 0.2 + z).dynamic().collide(false).at(place);
        let object = object.rotated(turn(90.0 * p, 90.0 * q, 90.0 * r)).velocity(v(a * speed, b * speed, c * speed));
        let object = object.angular_velocity(v(100.0 * q, 100.0 * r, 100.0 * p));
        if part == 0 && form.is_multiple_of(2) { object } else { object.joint(joint.anchor(v(x, 0.2, z))) }
    };
    (0..PARTS).map(part).collect()
}

/// The furthest that two worlds' bodies are apart, in metres or radians.
fn apart(a: &World, b: &World) -> f64 {
    let each = (1..=PARTS).map(|part| (a.body(id(part)), b.body(id(part))));
    each.map(|(a, b)| a.position.distance(b.position).max((a.rotation - b.rotation).length())).fold(0.0, f64::max)
}

#[test]
fn lanes_agree_with_the_direct_solver_on_poses_and_loads() {
    let mut differed = 0;
    for seed in 0..60 {
        // They project joints closed at different tolerances, and a tumbling tree magnifies that.
        let settings = Settings::default().tick_rate([60, 20, 240][seed as usize % 3]);
        let mut narrow = world_with(settings, tree(seed, seed, 0, 3.0));
        let mut wide = solved_directly(&narrow);
        // The parts start at speeds that their joints forbid, and each solver takes the energy of that blow out in its own way.
        let (blow, mut loads) = (settings.tick_rate / 10, [[DVec3::ZERO; 2]; 2]);
        let ticks = settings.tick_rate / 2 - blow;
        narrow.run(blow);
        wide.run(blow);
        for _ in 0..ticks {
            for (world, [force, torque]) in [&mut narrow, &mut wide].into_iter().zip(&mut loads) {
                let reading = world.run(1).joint_reading(OTHER).unwrap();
                *force += real(reading.force()) / f64::from(ticks);
                *torque += real(reading.torque()) / f64::from(ticks);
            }
        }
        at_most(apart(&narrow, &wide), 0.02, &format!("seed {seed}: distance after half a second"));
        differed += u32::from(apart(&narrow, &wide) > 0.0);
        for (a, b) in loads[0].into_iter().zip(loads[1]) {
            near_vector(a, b.into(), 0.1 + b.length() / 20.0, &format!("seed {seed}: mean load"));
        }
    }
    assert!(differed > 50, "only {differed} trees were solved in lanes");
}

#[test]
fn they_agree_at_speeds_and_mass_ratios_that_strain_lanes() {
    for (seed, (speed, mass)) in (0..).zip([(600.0, 20.0), (200.0, 20.0), (3.0, 2e5), (3.0, 2e-3)]) {
        let mut parts = tree(1, seed, 0, speed);
        parts[5] = parts[5].clone().mass(n(mass));
        let mut world = world(parts);
        let mut wide = solved_directly(&world);
        at_most(apart(world.run(1), wide.run(1)), OPENING, &format!("distance at {speed} m/s with {mass} kg"));
    }
}

#[test]
fn a_tree_gets_the_same_bits_alone_in_any_company_and_on_the_scalar_path() {
    // Some are gentle, some need projecting, and some fail partway through a tick.
    let member = |seed: u64, before| tree(seed % 2, seed, before, [1.0, 20.0, 60.0][seed as usize % 3]);
    let mut all = world((0..22).flat_map(|seed| member(seed, seed * PARTS)));
    let mut scalar = all.clone();
    scalar.set_simd(false);
    assert_same(all.run(40), scalar.run(40));
    for seed in 0..22 {
        let mut alone = world(member(seed, 0));
        alone.run(40);
        for part in 1..=PARTS {
            assert_eq!(alone.body(id(part)), all.body(id(seed * PARTS + part)), "tree {seed}");
        }
    }
}
