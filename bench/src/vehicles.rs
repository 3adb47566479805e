//! A step of vehicles with cast wheels, beside Rapier's ray-cast vehicles. Box3D has none.

use lockjoint_measure::{MEASURED_TICKS, Ours};
use rapier3d::prelude::Vector;

use crate::engines::{Contender, NAMES, RapierVehicles};
use crate::floats::vector;
use crate::scenes::{self, Scene};
use crate::table::{figure, heading, markdown, row};
use crate::{RUNS, race};

/// How many cars are upright, and their mean distance from where they began. It shows that both engines did the same job.
fn progress(scene: &Scene, engine: &dyn Contender) -> (usize, f64) {
    let cars = scene.objects.iter().filter(|(_, object)| object.vehicle.is_some());
    let ends = Vec::from_iter(cars.filter_map(|(id, car)| Some((engine.pose(*id)?, vector(car.position)))));
    let upright = ends.iter().filter(|(end, _)| (end.rotation * Vector::Y).y > 0.9).count();
    let gone: f32 = ends.iter().map(|(end, start)| end.translation.distance(*start)).sum();
    (upright, f64::from(gone) / ends.len() as f64)
}

pub fn table() -> String {
    let (scene, mut ends) = (scenes::fleet(), [(0, 0.0); 2]);
    let steps = race::best_of((0..RUNS).map(|_| {
        let ours = Box::new(Ours { world: scene.world(), events: &[] });
        race::run([ours, Box::new(RapierVehicles::new(&scene))], |place, tick, engine| {
            if tick + 1 == MEASURED_TICKS.end {
                ends[place] = progress(&scene, engine);
            }
        })
    }));
    let mut rows = heading(&["100 cars", "Median, ms", "Mean, ms", "Worst, ms", "Upright", "From the start, m"]);
    for ((name, steps), (upright, gone)) in NAMES.into_iter().zip(steps).zip(ends) {
        let times = [steps.median_ms(), steps.mean_ms(), steps.worst_ms()].map(figure);
        rows.push(row(name, times.into_iter().chain([upright.to_string(), figure(gone)])));
    }
    markdown(&rows)
}
