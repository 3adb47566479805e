//! Lockjoint and Rapier on the same scenes, in turn, on one thread.

use crate::Scenes;
use crate::measure::{Figures, Meter, Ours};
use crate::rapier::Rapier;
use crate::table::{figure, heading, markdown};

/// A frame is 8 steps, so timing one on every tick would take minutes for no better median.
const FRAME_EVERY: u64 = 10;

pub const TIMES: [&str; 3] = ["Step", "Full frame", "Corrected frame"];

pub struct Row {
    pub scene: &'static str,
    pub ours: Figures,
    pub theirs: Figures,
}

impl Row {
    /// Ours and Rapier's, for each of [`TIMES`].
    fn times(&self) -> [(f64, f64); 3] {
        let [ours, theirs] = [&self.ours, &self.theirs].map(|of| [of.step_ms, of.full_frame_ms, of.corrected_frame_ms]);
        std::array::from_fn(|at| (ours[at], theirs[at]))
    }

    /// Ours over Rapier's, for each of [`TIMES`].
    pub fn ratios(&self) -> [f64; 3] {
        self.times().map(|(ours, theirs)| ours / theirs)
    }
}

pub fn measure(scenes: &Scenes) -> Vec<Row> {
    let mut rows = Vec::new();
    for &(name, build) in scenes {
        eprintln!("measuring {name} beside Rapier");
        let scene = build();
        let events = scene.events();
        let mut ours = Meter::new(|| Ours { world: scene.world(), events: &events }, FRAME_EVERY);
        let mut theirs = Meter::new(|| Rapier::new(&scene), FRAME_EVERY);
        while ours.advance().and(theirs.advance()).is_some() {}
        rows.push(Row { scene: name, ours: ours.figures(), theirs: theirs.figures() });
    }
    rows
}

pub fn table(rows: &[Row]) -> String {
    let mut ratios = heading(&["Ours ÷ Rapier's", TIMES[0], TIMES[1], TIMES[2], "Snapshot"]);
    let mut amounts =
        heading(&["Ours / Rapier's", "Step, ms", "Full frame, ms", "Corrected frame, ms", "Snapshot, kB"]);
    for row in rows {
        let (name, size) = (row.scene.to_owned(), |of: &Figures| of.snapshot_bytes as f64 / 1000.0);
        let sizes = (size(&row.ours), size(&row.theirs));
        let [step, full, corrected] = row.ratios().map(figure);
        ratios.push(vec![name.clone(), step, full, corrected, figure(sizes.0 / sizes.1)]);
        let pairs = row.times().into_iter().chain([sizes]);
        let cells = pairs.map(|(ours, theirs)| format!("{} / {}", figure(ours), figure(theirs)));
        amounts.push([name].into_iter().chain(cells).collect());
    }
    format!("{}\n{}", markdown(&ratios), markdown(&amounts))
}
