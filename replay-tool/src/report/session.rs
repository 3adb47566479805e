//! How a session went.

use lockjoint_netcode::replay::{Comparison, Summary};
use lockjoint_netcode::simulated::{ClientReport, Report};
use lockjoint_netcode::{Desync, Repair, WrongValue};
use serde_json::{Value, json};

use super::{Table, count, hex};

pub fn json(report: &Report) -> Value {
    let client = |client: &ClientReport| {
        let figures = &client.statistics;
        json!({
            "player": client.player.index(), "tick": client.tick, "hash": hex(client.hash),
            "input_delay": figures.input_delay, "stalls": figures.stalls, "rollbacks": figures.rollbacks,
            "deepest_rollback": figures.deepest_rollback, "late_inputs": figures.late_inputs,
            "bytes_sent": figures.bytes_sent, "bytes_received": figures.bytes_received,
            "disconnected": client.disconnected.as_ref().map(ToString::to_string),
        })
    };
    let clients: Vec<_> = report.clients.iter().map(client).collect();
    let repairs: Vec<_> = report.repairs.iter().map(repair).collect();
    json!({
        "tick": report.tick, "hash": hex(report.hash), "desyncs": report.desyncs.len(), "repairs": repairs,
        "clients": clients,
    })
}

fn repair(repair: &Repair) -> Value {
    let change = |change: &WrongValue| json!({ "id": change.id, "name": change.name, "property": change.property });
    let changes: Vec<_> = repair.changes.iter().map(change).collect();
    json!({ "player": repair.player, "tick": repair.tick, "repaired_at": repair.repaired_at, "changes": changes })
}

pub fn text(report: &Report, tick_rate: u32) -> String {
    let headings = [">player", "hash", ">rollbacks", ">deepest", ">late inputs", ">stalls", ">KiB/s up", ">down"];
    let mut table = Table::new(headings);
    let rate = |bytes: u64| format!("{:.1}", bytes as f64 * f64::from(tick_rate) / report.tick.max(1) as f64 / 1024.0);
    for client in &report.clients {
        let figures = &client.statistics;
        let counts = [figures.rollbacks, figures.deepest_rollback.into(), figures.late_inputs, figures.stalls];
        let [rollbacks, deepest, late, stalls] = counts.map(|number| number.to_string());
        let (up, down) = (rate(figures.bytes_sent), rate(figures.bytes_received));
        table.row([client.player.index().to_string(), hex(client.hash), rollbacks, deepest, late, stalls, up, down]);
    }
    let mut lines = vec![table.to_string()];
    lines.extend(report.desyncs.iter().map(|each| format!("desync: {}", desync(each))));
    lines.extend(report.repairs.iter().map(|repair| format!("repair: {repair}")));
    if report.desyncs.is_empty() {
        lines.push(format!("no desync in {}", count(report.tick, "tick")));
    }
    lines.join("\n")
}

pub fn desync(desync: &Desync) -> String {
    let who = desync.player.map_or("this machine".into(), |player| format!("player {}", player.index()));
    match desync.by.saturating_sub(desync.after) {
        0 | 1 => format!("{who} differs from the host at state {}", desync.by),
        _ => format!("{who} parts from the host between states {} and {}", desync.after, desync.by),
    }
}

/// Why two replays of one match were compared only up to `tick`.
pub fn fork(tick: u64) -> String {
    format!(
        "from tick {tick} they follow different hosts after a handover, which is no divergence; later ticks were not compared"
    )
}

/// Whether two replays hold a step in common, or else neither holds any.
pub fn shares_play<'a>(comparison: &Comparison, replays: impl IntoIterator<Item = &'a Summary>) -> bool {
    comparison.states > 1 || comparison.states == 1 && replays.into_iter().all(|summary| summary.ticks == 0)
}
