//! Rollback frames and snapshots, in Lockjoint and Rapier in turn, on one thread.

use lockjoint_measure::{FrameFigures, FrameMeter, Ours, turns};

use crate::Scenes;
use crate::engines::Rapier;
use crate::table::{figure, heading, markdown, row};

/// A frame is 8 steps, so timing one on every tick would take minutes for no better median. A prime keeps the frames out
/// of step with a scene's events.
pub const FRAME_EVERY: u64 = 17;

pub struct Row {
    scene: &'static str,
    /// Lockjoint's and Rapier's.
    figures: [FrameFigures; 2],
}

impl Row {
    /// A full frame and a corrected one in milliseconds, and a snapshot in kilobytes, each for both engines.
    fn amounts(&self) -> [[f64; 2]; 3] {
        let [ours, theirs] = self
            .figures
            .each_ref()
            .map(|of| [of.full_frame_ms, of.corrected_frame_ms, of.snapshot_bytes as f64 / 1000.0]);
        std::array::from_fn(|at| [ours[at], theirs[at]])
    }

    /// Ours over Rapier's: a full frame, a corrected one and a snapshot.
    pub fn ratios(&self) -> [f64; 3] {
        self.amounts().map(|[ours, theirs]| ours / theirs)
    }
}

pub fn measure(scenes: &Scenes) -> Vec<Row> {
    let mut rows = Vec::new();
    for &(name, build) in scenes {
        eprintln!("measuring the frames of {name}");
        let scene = build();
        let edits = scene.edits();
        let mut ours = FrameMeter::new(|| Ours { world: scene.world(), events: &edits }, FRAME_EVERY);
        let mut theirs = FrameMeter::new(|| Rapier::new(&scene), FRAME_EVERY);
        for ticks in turns() {
            ours.run(ticks.clone());
            theirs.run(ticks);
        }
        rows.push(Row { scene: name, figures: [ours.figures(), theirs.figures()] });
    }
    rows
}

pub fn table(measured: &[Row]) -> String {
    let mut rows = heading(&[
        "Lockjoint / Rapier",
        "Full frame, ms",
        "Ratio",
        "Corrected frame, ms",
        "Ratio",
        "Snapshot, kB",
        "Ratio",
    ]);
    for of in measured {
        let cells =
            |[ours, theirs]: [f64; 2]| [format!("{} / {}", figure(ours), figure(theirs)), figure(ours / theirs)];
        rows.push(row(of.scene, of.amounts().into_iter().flat_map(cells)));
    }
    markdown(&rows)
}
