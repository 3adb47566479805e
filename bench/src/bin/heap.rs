//! The `memory` mode: the heap that each named scene holds. It is a program of its own because it replaces the allocator.

#[path = "../ragdoll.rs"]
mod ragdoll;
#[path = "../scenes/mod.rs"]
#[expect(dead_code, unused_imports)]
mod scenes;
#[path = "../table.rs"]
mod table;

use std::collections::VecDeque;

use lockjoint_measure::{Engine, MEASURED_TICKS, Ours};
use scenes::{SCALED, Scene};
use table::{figure, heading, markdown, row};

const HISTORY: usize = 30;

/// Megabytes in a settled world, and then with a history that it has also rolled back through.
fn megabytes(scene: &Scene) -> [f64; 2] {
    let (events, mut engine, mut history) = (scene.edits(), None, VecDeque::new());
    let alone = allocation_counter::measure(|| {
        let engine = engine.insert(Ours { world: scene.world(), events: &events });
        (0..MEASURED_TICKS.start).for_each(|_| engine.step());
    });
    let mut engine = engine.expect("it was just made");
    let added = allocation_counter::measure(|| {
        for frame in 0..3 * HISTORY {
            if frame == HISTORY {
                engine.restore(&history[0]);
            }
            history.drain(..history.len().saturating_sub(HISTORY - 1));
            history.push_back(engine.save());
            engine.step();
        }
    });
    [alone.bytes_current, alone.bytes_current + added.bytes_current].map(|bytes| bytes as f64 / 1e6)
}

fn main() {
    let mut rows = heading(&["Scene", "World, MB", "With history, MB", "Ten times, MB", "Ratio"]);
    for (name, build) in scenes::ALL.into_iter().filter(|(name, _)| std::env::args().any(|word| word == *name)) {
        eprintln!("measuring the memory of {name}");
        let larger = || if name == "sleepy" { scenes::sleepers(100_000) } else { build().times(10) };
        let ([alone, small], large) = (megabytes(&build()), SCALED.contains(&name).then(|| megabytes(&larger())[1]));
        let cells = [Some(alone), Some(small), large, large.map(|large| large / small)];
        rows.push(row(name, cells.map(|cell| cell.map(figure).unwrap_or_default())));
    }
    print!("{}", markdown(&rows));
}
