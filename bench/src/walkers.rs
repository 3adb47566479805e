//! A step of characters beside Rapier's controller, and what a correction of one player costs. Box3D is left out.

use lockjoint_measure::{FrameMeter, MEASURED_TICKS, Ours, turns};

use crate::engines::{Contender, NAMES, RapierWalkers};
use crate::floats::vector;
use crate::frames::FRAME_EVERY;
use crate::scenes::{self, Scene};
use crate::table::{figure, heading, markdown, row};
use crate::{RUNS, race};

/// Their mean distance from where they began. It shows that both engines did the same job.
fn progress(scene: &Scene, engine: &dyn Contender) -> f64 {
    let walkers = scene.objects.iter().filter(|(_, object)| object.character.is_some());
    let gone = Vec::from_iter(
        walkers.filter_map(|(id, it)| Some(engine.pose(*id)?.translation.distance(vector(it.position)))),
    );
    f64::from(gone.iter().sum::<f32>()) / gone.len() as f64
}

fn steps() -> String {
    let (scene, mut gone) = (scenes::walkers(100), [0.0; 2]);
    let steps = race::best_of((0..RUNS).map(|_| {
        let ours = Box::new(Ours { world: scene.world(), events: &[] });
        race::run([ours, Box::new(RapierWalkers::new(&scene))], |place, tick, engine| {
            if tick + 1 == MEASURED_TICKS.end {
                gone[place] = progress(&scene, engine);
            }
        })
    }));
    let mut rows = heading(&["100 walking", "Median, ms", "Mean, ms", "Worst, ms", "From the start, m"]);
    for ((name, steps), gone) in NAMES.into_iter().zip(steps).zip(gone) {
        rows.push(row(name, [steps.median_ms(), steps.mean_ms(), steps.worst_ms(), gone].map(figure)));
    }
    markdown(&rows)
}

fn frames() -> String {
    let scene = scenes::walkers(16);
    let mut meter = FrameMeter::new(|| Ours { world: scene.world(), events: &[] }, FRAME_EVERY);
    turns().for_each(|ticks| meter.run(ticks));
    let [full, corrected] = [meter.figures().full_frame_ms, meter.figures().corrected_frame_ms];
    let mut rows = heading(&["16 walking", "Full frame, ms", "Corrected frame, ms", "Ratio"]);
    rows.push(row(NAMES[0], [full, corrected, corrected / full].map(figure)));
    markdown(&rows)
}

pub fn table() -> String {
    format!("{}\n{}", steps(), frames())
}
