//! Springs swing at their own period, and lose only what their damping takes, at any tick rate and in both solvers.

use std::f64::consts::TAU;

use lockjoint_sim::{Joint, Motor, Object, Quat, Vec3, World};

use crate::meter::Meter;
use crate::rig::*;
use crate::support::*;

const RATES: [u32; 4] = [50, 60, 120, 240];
/// Metres or radians from rest, at the start.
const PULL: f64 = 0.02;

/// Something that swings in one way, and how to read its offset from rest and its speed.
struct Oscillator {
    name: &'static str,
    objects: Vec<Object>,
    read: fn(&Body) -> [f64; 2],
}

/// One of each kind, which swings at `w` radians a second with this damping ratio.
fn oscillators(w: f64, ratio: f64) -> Vec<Oscillator> {
    let rates = |inertia: f64| (inertia * w * w, 2.0 * ratio * inertia * w);
    let coil = |mass: f64, from: f64| {
        let (k, c) = rates(mass);
        Joint::spring().to_anchor(v(from, 0, 0)).length(n((from + PULL).abs())).stiffness(n(k)).damping(n(c))
    };
    let torsion = |motor: Motor, inertia: f64| {
        let (k, c) = rates(inertia);
        motor.spring(n(k.to_radians()), n(c.to_radians()))
    };
    let (back, (k, c)) = (-PULL.to_degrees(), rates(3.0));
    let (angle, pose) = (Motor::target(n(back)), Motor::rotation(Quat::from_axis_angle(Vec3::Z, n(back))));
    let along: fn(&Body) -> [f64; 2] = |it| [it.position.x + PULL, it.velocity.x];
    let about: fn(&Body) -> [f64; 2] = |it| [2.0 * it.rotation.z.atan2(it.rotation.w) + PULL, it.spin.z];
    let (bob, plank) = (ball(0.05).mass(n(3)), block(1, 0.1, 0.4).dynamic().mass(n(3)));
    let load = cube(0.5).mass(n(299.7)).at(v(0, 0, 0)).joint(Joint::weld().to(IT));
    let rail = Joint::slider().axis(Vec3::X).motor(Motor::target(n(-PULL)).spring(n(k), n(c)));
    let all = [
        ("spring", vec![bob.clone().joint(coil(3.0, -2.0))], along),
        ("two springs", vec![bob.clone().joint(coil(1.0, -2.0)).named_joint("other", coil(2.0, 3.0))], along),
        ("loaded bracket", vec![cube(0.1).mass(n(0.3)).joint(coil(300.0, -2.0)), load], along),
        ("slider", vec![plank.clone().joint(rail)], along),
        ("wheel", vec![plank.clone().joint(pin(0.0).motor(torsion(angle, 1.01 / 4.0)))], about),
        ("door", vec![plank.clone().joint(pin(-0.5).motor(torsion(angle, 1.01 / 4.0 + 0.75)))], about),
        ("bob on an arm", vec![bob.joint(pin(-1.0).motor(torsion(angle, 3.003)))], about),
        ("ball", vec![plank.clone().joint(Joint::ball().motor(torsion(pose, 1.01 / 4.0)))], about),
        (
            "shoulder",
            vec![plank.joint(Joint::ball().anchor(v(-0.5, 0, 0)).motor(torsion(pose, 1.01 / 4.0 + 0.75)))],
            about,
        ),
    ];
    all.into_iter().map(|(name, objects, read)| Oscillator { name, objects, read }).collect()
}

/// Lets each swing for these seconds, and gives `check` its name, and the amplitude and phase that it ends with.
fn swing(hertz: f64, ratio: f64, seconds: f64, mut check: impl FnMut(&str, f64, f64)) {
    let w = TAU * hertz;
    let damped = w * (1.0 - ratio * ratio).sqrt();
    for (rate, Oscillator { name, objects, read }) in
        RATES.iter().flat_map(|&rate| oscillators(w, ratio).into_iter().map(move |it| (rate, it)))
    {
        for (solver, mut world) in both_solvers(world_with(at_rate(rate).gravity(Vec3::ZERO), objects.clone())) {
            let h = 1.0 / f64::from(rate * 240_u32.div_ceil(rate).max(2));
            // The speed is the mean over the last substep, so it and the position give two points of the swing.
            let state = |[x, u]: [f64; 2]| {
                let earlier = (x - h * u) * (-ratio * w * h).exp();
                let sine = (earlier - x * (damped * h).cos()) / (damped * h).sin();
                (x.hypot(sine), sine.atan2(x))
            };
            let start = state([PULL, 0.0]);
            let end = state(read(&world.after((seconds * f64::from(rate)).round() as u32)));
            let late = (damped * seconds - (end.1 - start.1) + TAU / 2.0).rem_euclid(TAU) - TAU / 2.0;
            check(
                &format!("{name} at {hertz} Hz, {rate} ticks a second, {solver}"),
                end.0 / start.0,
                late / (damped * seconds),
            );
        }
    }
}

#[test]
fn an_undamped_spring_keeps_its_amplitude_and_period() {
    let mut misses = Misses::default();
    // At 20 Hz, the hinge of the bob on an arm takes 0.5% in each swing.
    for (hertz, seconds, loss, lag) in
        [(1.0, 5.0, 0.01, 0.001), (4.0, 3.0, 0.01, 0.002), (10.0, 2.0, 0.03, 0.007), (20.0, 0.5, 0.06, 0.025)]
    {
        swing(hertz, 0.0, seconds, |what, amplitude, late| {
            misses.near(amplitude, 1, loss, &format!("amplitude of {what}"));
            misses.near(late, 0, lag, &format!("error in the period of {what}"));
        });
    }
    misses.assert_none();
}

#[test]
fn a_damped_spring_decays_as_theory_says() {
    let mut misses = Misses::default();
    for (hertz, ratio, seconds) in [(1.0, 0.1, 2.0), (3.0, 0.3, 0.4), (10.0, 0.02, 1.0), (5.0, 0.2, 0.4)] {
        swing(hertz, ratio, seconds, |what, amplitude, _| {
            misses.near(-amplitude.ln() / (TAU * hertz * seconds) / ratio, 1, 0.04, &format!("decay of {what}"));
        });
    }
    misses.assert_none();
}

#[test]
fn a_spring_of_any_stiffness_sags_by_its_load_and_never_runs_away() {
    let mut misses = Misses::default();
    for (k, rate) in [50.0, 5e3, 1e5, 2e5, 4e5, 1e6, 1e8].into_iter().flat_map(|k| RATES.map(|rate| (k, rate))) {
        let hung = |damping: f64, y: f64| {
            let spring = Joint::spring().to_anchor(Vec3::ZERO).stiffness(n(k)).damping(n(damping));
            both_solvers(world_with(at_rate(rate).sleep(false), [ball(0.1).mass(n(2)).at(v(0, y, 0)).joint(spring)]))
        };
        let sag = 2.0 * G / k;
        for (solver, mut world) in hung(2.0 * (2.0 * k).sqrt(), -1.0) {
            let what = format!("sag at {k} N/m, {rate} ticks a second, {solver}");
            misses.near(world.after(3 * rate).joint() - 1.0, sag, sag / 200.0 + 1e-7, &what);
        }
        for (solver, mut world) in hung(0.0, -1.05 - sag) {
            let what = format!("swing at {k} N/m, {rate} ticks a second, {solver}");
            misses.at_most(highest(&world.track(2 * rate), |it| (it.joint() - 1.0 - sag).abs()), 0.05 * 1.15, &what);
        }
    }
    misses.assert_none();
}

#[test]
fn a_body_on_many_stiff_springs_stays_stable() {
    let mut misses = Misses::default();
    for (count, k) in [(4, 2e4), (12, 1e4), (12, 5e4), (200, 2e3)] {
        let spring = |at: u32| {
            Joint::spring().to_anchor(v(if at.is_multiple_of(2) { 1 } else { -1 }, 0, 0)).stiffness(n(k)).damping(n(0))
        };
        let hub = (0..count)
            .fold(ball(0.1).mass(n(1)).at(v(0.02, 0, 0)), |hub, at| hub.named_joint(format!("{at}"), spring(at)));
        for (solver, mut world) in both_solvers(weightless([hub])) {
            misses.at_most(
                highest(&world.track(120), |it| it.position.length()),
                0.02 * 1.15,
                &format!("{count} of {k} N/m, {solver}"),
            );
        }
    }
    misses.assert_none();
}

/// The mean energy of the fifth second, less that at rest, as a share of the first's.
fn kept(mut world: World, at_rest: f64) -> f64 {
    let (meter, rate) = (Meter::new(&world), world.settings().tick_rate);
    let seconds = [0; 5].map(|_| (0..rate).map(|_| meter.energy(world.run(1)) - at_rest).sum::<f64>());
    seconds[4] / seconds[0]
}

#[test]
fn a_springy_ball_that_swings_about_every_axis_is_not_wound_up() {
    let mut misses = Misses::default();
    for (hertz, rate) in [1.0, 4.0].into_iter().flat_map(|hertz| RATES.map(|rate| (hertz, rate))) {
        let (k, target) = (0.1 * (TAU * hertz).powi(2), turn(25, 35, -20));
        let joint = Joint::ball().motor(Motor::rotation(target).spring(n(k.to_radians()), n(0)));
        let brick = block(0.6, 0.4, 0.3).dynamic().mass(n(3)).joint(joint);
        for (solver, mut world) in both_solvers(world_with(at_rate(rate), [brick])) {
            let energy = |it: &Body| {
                let spin = it.rotation.inverse() * it.spin;
                (spin * spin).dot([0.0625, 0.1125, 0.13].into())
                    + k * it.rotation.angle_between(real_turn(target)).powi(2)
            };
            let start = energy(&world.body(IT));
            let end = world.run(9 * rate).track(rate).iter().map(energy).sum::<f64>() / f64::from(rate);
            // Its tumbling is followed only to the first order, and what that would add is taken out.
            misses.near(end / start, 0.91, 0.1, &format!("energy at {hertz} Hz, {rate} ticks a second, {solver}"));
        }
    }
    misses.assert_none();
}

#[test]
fn a_spring_that_also_swings_round_or_tumbles_is_not_drained() {
    let mut misses = Misses::default();
    for (hertz, rate) in [2.0, 5.0, 10.0].into_iter().flat_map(|hertz| RATES.map(|rate| (hertz, rate))) {
        let k = (TAU * hertz).powi(2);
        let spring = Joint::spring().to_anchor(Vec3::ZERO).stiffness(n(k)).damping(n(0));
        let (bob, brick) = (ball(0.1).mass(n(1)), block(0.6, 0.4, 0.5).dynamic().mass(n(1)));
        let link = |at: u64| bob.clone().at(v(1.1 * at as f64, 0, 0)).joint(spring.clone().to(id(at - 1)));
        let rigs = [
            ("orbit", 0.0, vec![bob.clone().at(v(1.2, 0, 0)).velocity(v(0, 5, 0)).joint(spring.clone())]),
            ("pendulum", G, vec![bob.clone().at(v(0.8, -0.8, 0)).joint(spring.clone())]),
            ("brick", 0.0, vec![brick.at(v(1.15, 0, 0)).joint(spring.clone().anchor(v(-0.1, 0.1, 0.05)))]),
            ("row", 0.0, vec![bob.clone().at(v(1.1, 0, 0)).joint(spring.clone()), link(2), link(3), link(4)]),
        ];
        for (name, g, objects) in rigs {
            for (solver, world) in both_solvers(world_with(at_rate(rate).gravity(v(0, -g, 0)), objects)) {
                let what = format!("energy of the {name} at {hertz} Hz, {rate} ticks a second, {solver}");
                misses.near(kept(world, -g - g * g / k / 2.0), 0.985, 0.025, &what);
            }
        }
    }
    misses.assert_none();
}
