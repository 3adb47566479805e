//! Steps in all three engines, in turn on one thread, and how well each holds the scene together.

use lockjoint_measure::Samples;

use crate::accuracy::{Auditor, Errors};
use crate::engines::{self, NAMES};
use crate::table::{figure, heading, markdown, row};
use crate::{Scenes, race};

pub struct Row {
    scene: &'static str,
    /// For each of [`NAMES`].
    steps: [Samples; 3],
    errors: Option<[Errors; 3]>,
}

impl Row {
    pub fn medians(&self) -> [f64; 3] {
        self.steps.each_ref().map(Samples::median_ms)
    }

    /// Our median over Rapier's, Box3D's, and the faster one's.
    pub fn ratios(&self) -> [f64; 3] {
        let [ours, rapier, box3d] = self.medians();
        [rapier, box3d, rapier.min(box3d)].map(|theirs| ours / theirs)
    }
}

/// Takes each tick's best of `runs`. With `audit`, the first of them is also watched for errors.
pub fn measure(scenes: &Scenes, runs: usize, audit: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for &(name, build) in scenes {
        eprintln!("measuring the steps of {name}");
        let scene = build();
        let edits = scene.edits();
        let mut auditors = audit.then(|| NAMES.map(|_| Auditor::new(&scene)));
        let steps = race::best_of((0..runs).map(|run| {
            race::run(engines::load(&scene, &edits), |place, tick, engine| {
                if let Some(auditors) = auditors.as_mut().filter(|_| run == 0) {
                    auditors[place].watch(tick, |id| engine.pose(id));
                }
            })
        }));
        rows.push(Row { scene: name, steps, errors: auditors.map(|all| all.map(|auditor| auditor.worst)) });
    }
    rows
}

/// A line for each scene and engine.
pub fn table(measured: &[Row]) -> String {
    let mut rows = heading(&["Scene", "Engine", "Median, ms", "Mean, ms", "Worst, ms"]);
    if measured.iter().any(|of| of.errors.is_some()) {
        rows[0].extend(["Joint gap, mm".into(), "Overlap, mm".into()]);
    }
    rows[0].push("Median ÷ faster peer's".into());
    let millimetres = |metres: Option<f32>| metres.map_or(String::new(), |metres| format!("{:.2}", metres * 1000.0));
    for of in measured {
        for (place, steps) in of.steps.iter().enumerate() {
            let mut cells = row(if place == 0 { of.scene } else { "" }, [NAMES[place].into()]);
            cells.extend([steps.median_ms(), steps.mean_ms(), steps.worst_ms()].map(figure));
            cells.extend(
                of.errors.iter().flat_map(|errors| [errors[place].gap, errors[place].overlap].map(millimetres)),
            );
            cells.push(if place == 0 { figure(of.ratios()[2]) } else { String::new() });
            rows.push(cells);
        }
    }
    markdown(&rows)
}

/// The geometric mean and the worst scene, against each peer.
pub fn summary(measured: &[Row]) -> String {
    let mut rows = heading(&["Lockjoint's median step ÷", "Geometric mean", "Worst", "Worst scene"]);
    for (at, peer) in ["Rapier's", "Box3D's", "the faster one's"].into_iter().enumerate() {
        let ratios = measured.iter().map(|of| (of.ratios()[at], of.scene));
        let mean = (ratios.clone().map(|(ratio, _)| ratio.ln()).sum::<f64>() / measured.len() as f64).exp();
        let (worst, scene) = ratios.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        rows.push(row(peer, [figure(mean), figure(worst), scene.into()]));
    }
    markdown(&rows)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_summary_has_the_geometric_mean_and_the_worst_scene_against_each_peer() {
        let of = |scene, ms: [u64; 3]| Row {
            scene,
            steps: ms.map(|ms| Samples(vec![Duration::from_millis(ms)])),
            errors: None,
        };
        let text = summary(&[of("a", [4, 1, 16]), of("b", [4, 16, 1]), of("c", [4, 32, 4])]);
        let lines = Vec::from_iter(text.lines().skip(2).map(|line| line.replace(' ', "")));
        assert_eq!(lines[..2], ["|Rapier's|0.500|4.00|a|", "|Box3D's|1.00|4.00|b|"]);
        assert!(lines[2].starts_with("|thefasterone's|2.52|4.00|"), "{text}");
    }
}
