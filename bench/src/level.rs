//! Hulls on a large mesh: a step beside both peers, and rays cast into it beside Rapier.

use std::hint::black_box;
use std::time::Instant;

use lockjoint_measure::{Engine, MEASURED_TICKS};
use lockjoint_sim::{BodyKind, Filter, Fx, Rng, Vec3, World, fx, vec3};

use crate::Result;
use crate::engines::Rapier;
use crate::scenes::{self, Scene};
use crate::steps;
use crate::table::{figure, heading, markdown, row};

const RAYS: usize = 10_000;
const REACH: Fx = fx!(300);
const ROUNDS: usize = 31;
/// In metres. Rapier's `f32` is this far out on a ray that skims the ground.
const AGREEMENT: f32 = 0.005;

/// An object's id, and the distance to it.
pub type Hit = Option<(u64, f32)>;

/// Origins and unit directions. Half look down on the hulls from all around, and half look about from among them.
fn rays() -> Vec<(Vec3, Vec3)> {
    let mut rng = Rng::new(2);
    let mut around = |middle: Vec3, reach: Vec3| middle + reach.map(|part| rng.between(-part, part));
    let mut ray = |index: usize| {
        let (from, to) = match index % 2 {
            0 => (around(vec3!(0, 20, 0), vec3!(120, 15, 95)), around(Vec3::ZERO, vec3!(30, 0, 25))),
            _ => (around(vec3!(0, 3, 0), vec3!(30, 0.5, 25)), around(vec3!(0, -2, 0), vec3!(120, 8, 95))),
        };
        (from, (to - from).normalize().expect("the two points differ"))
    };
    (0..RAYS).map(&mut ray).collect()
}

/// The level once it has settled, and a still copy of it for Rapier to load.
fn settled() -> (World, Scene) {
    let mut scene = scenes::level();
    let mut world = scene.world();
    (0..MEASURED_TICKS.end).for_each(|_| world.step());
    scene.objects = world.objects().map(|object| (object.id(), object.to_object().kind(BodyKind::Static))).collect();
    (world, scene)
}

fn our_hits(world: &World, rays: &[(Vec3, Vec3)]) -> Vec<Hit> {
    let hits =
        rays.iter().map(|&(origin, direction)| black_box(world.cast_ray(origin, direction, REACH, Filter::new())));
    hits.map(|hit| hit.map(|hit| (hit.object.get(), hit.distance.to_f32()))).collect()
}

fn agree(ours: Hit, theirs: Hit) -> bool {
    ours.zip(theirs).map_or(ours == theirs, |(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= AGREEMENT)
}

/// Each engine's median time for all the rays, in milliseconds, and a sentence on what they hit.
fn measure_rays() -> Result<([f64; 2], String)> {
    let ((world, scene), rays) = (settled(), rays());
    let mut rapier = Rapier::new(&scene);
    rapier.step();
    let their_rays = Rapier::rays(&rays);
    let casts: [&dyn Fn() -> Vec<Hit>; 2] = [&|| our_hits(&world, &rays), &|| rapier.hits(&their_rays, REACH.to_f32())];

    let [ours, theirs] = casts.map(|cast| cast());
    let same = ours.iter().zip(&theirs).filter(|(ours, theirs)| agree(**ours, **theirs)).count();
    if same < RAYS - RAYS / 1000 {
        return Err(format!("the engines agree on only {same} of {RAYS} rays").into());
    }
    let (hits, ground) = (ours.iter().flatten().count(), ours.iter().flatten().filter(|hit| hit.0 == 1).count());
    let (hulls, misses) = (hits - ground, RAYS - hits);
    let outcome = format!(
        "Of the rays, {ground} hit the mesh, {hulls} a hull and {misses} nothing. On {same}, Lockjoint and Rapier give \
         the same object and a distance within {AGREEMENT} m.\n"
    );

    let time = |cast: &dyn Fn() -> Vec<Hit>| {
        let start = Instant::now();
        black_box(cast());
        start.elapsed().as_secs_f64() * 1000.0
    };
    let rounds = [(); ROUNDS].map(|()| casts.map(time));
    let median =
        |engine: usize| *rounds.map(|round| round[engine]).select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    Ok(([median(0), median(1)], outcome))
}

pub fn table() -> Result<String> {
    let steps = steps::measure(&[("level", scenes::level)], 1, false).remove(0).medians();
    let (rays, outcome) = measure_rays()?;
    let mut rows = heading(&["Level", "Lockjoint, ms", "Rapier, ms", "Box3D, ms"]);
    rows.push(row("Step", steps.map(figure)));
    rows.push(row("10,000 rays", [figure(rays[0]), figure(rays[1]), String::new()]));
    Ok(format!("{}\n{outcome}", markdown(&rows)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_hull_stays_on_the_level_and_both_engines_hit_the_same_things() {
        assert!(settled().0.objects().all(|object| object.position().y > fx!(-3)));
        measure_rays().unwrap();
    }
}
