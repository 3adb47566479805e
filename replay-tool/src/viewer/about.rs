//! What a page says of its replays as wholes. `About` in `page/data.js` has the same.

use lockjoint_netcode::replay::{Comparison, Divergence, Evidence, Replay, Resync};
use lockjoint_sim::Difference;
use serde_json::{Value, json};

use super::catalogue;
use crate::report::session::shares_play;
use crate::report::{advice, changes, divergence};

/// The most properties that are listed for the first divergence.
const LISTED_CHANGES: usize = 200;

/// All but the notes. The page keeps one tick in `every`.
pub fn of(names: &[String], replays: &[Replay], comparison: Option<&Comparison>, every: u64) -> Value {
    let verdict = |found: &Comparison| json!({ "sharesPlay": shares_play(found, replays.iter().map(Replay::summary)), "fork": found.fork });
    json!({
        "tickRate": replays[0].header().tick_rate,
        "every": every,
        "replays": Vec::from_iter(names.iter().zip(replays).map(|(name, replay)| describe(name, replay))),
        "divergence": comparison.and_then(|comparison| comparison.divergence.as_ref()).map(explain),
        "comparison": comparison.map(verdict),
    })
}

fn describe(name: &str, replay: &Replay) -> Value {
    let (header, summary) = (replay.header(), replay.summary());
    let mut rows = vec![["ticks".into(), format!("{} to {}", summary.first_tick, summary.last_tick)]];
    rows.extend(header.game.iter().map(|game| ["game".into(), format!("{}, rules {}", game.id, game.rules_version)]));
    rows.push(["simulation".into(), header.simulation_version.to_string()]);
    rows.extend(header.metadata.iter().map(|(key, value)| [key.clone(), value.clone()]));
    let resync = |Resync { kind, from, to, .. }| json!({ "kind": format!("{kind:?}"), "from": from, "to": to });
    json!({
        "name": name,
        "machine": divergence::machine(header),
        "rows": rows,
        "firstTick": summary.first_tick,
        "lastTick": summary.last_tick,
        "isSession": header.session.is_some(),
        "resyncs": Vec::from_iter(replay.resyncs().map(resync)),
    })
}

fn explain(found: &Divergence) -> Value {
    let property = |change: &Difference| {
        let [a, b] = [&change.a, &change.b].map(|value| value.as_ref().map(catalogue::shown));
        let bits = match (&change.a, &change.b) {
            (Some(lockjoint_sim::Value::Number(a)), Some(lockjoint_sim::Value::Number(b))) => {
                Some(a.to_bits().abs_diff(b.to_bits()))
            }
            _ => None,
        };
        let (id, owner) = (change.id.map(|id| id.get().to_string()), changes::object(change));
        json!({ "id": id, "owner": owner, "property": change.property, "a": a, "b": b, "bits": bits })
    };
    let fields = found.game_changes.iter().map(|change| {
        json!({ "id": null, "owner": "the game", "property": change.field, "a": change.a, "b": change.b, "bits": null })
    });
    json!({
        "tick": found.tick,
        "cause": found.cause.name(),
        "why": advice::why(found.cause),
        "moment": divergence::moment(found),
        "isExact": matches!(found.evidence, Evidence::Exact | Evidence::Full),
        "changes": Vec::from_iter(found.changes.iter().map(property).chain(fields).take(LISTED_CHANGES)),
        "count": found.changes.len() + found.game_changes.len(),
    })
}
