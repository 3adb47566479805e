//! One HTML page that plays a replay, or two overlaid. The states are rebuilt here; the script in `page/` only draws
//! them.

mod catalogue;
mod film;
mod gaps;
mod html;
mod reader;
mod take;
mod track;

use std::path::Path;

use lockjoint_netcode::replay::{Comparison, Divergence, Evidence, Replay};
use lockjoint_sim::Difference;
use serde_json::{Value, json};

use self::film::Film;
pub use self::film::Span;
pub use self::reader::needs_another_simulation;
use crate::code::Code;
use crate::failure::{Failure, Result};
use crate::files;
use crate::report::{advice, changes, divergence};

/// A page takes no more states once it is this large. A browser opens that much in a few seconds.
pub const MAX_MEBIBYTES: usize = 32;
/// How long before a divergence a page begins, if it cannot hold everything from the start.
const LEAD_SECONDS: u64 = 2;
/// The most properties that are listed for the first divergence.
const LISTED_CHANGES: usize = 200;

pub struct Page {
    pub html: String,
    pub first_tick: u64,
    pub last_tick: u64,
    /// How many ticks have a state of either replay.
    pub states: u64,
    /// The tick at which the two replays part.
    pub divergence: Option<u64>,
    /// What the page lacks, and why. It shows these too.
    pub notes: Vec<String>,
}

/// Takes one path or two.
pub fn page(paths: &[&Path], span: Span, code: &Code) -> Result<Page> {
    page_within(MAX_MEBIBYTES << 20, paths, span, code)
}

fn page_within(max_bytes: usize, paths: &[&Path], span: Span, code: &Code) -> Result<Page> {
    let mut replays = paths.iter().map(|path| files::replay(path, code)).collect::<Result<Vec<_>>>()?;
    let mut notes = Vec::new();
    let comparison = compare(&replays, &mut notes);
    let divergence = comparison.as_ref().and_then(|comparison| comparison.divergence.as_ref());
    let parting = divergence.map(|divergence| divergence.tick);

    let lead = LEAD_SECONDS * u64::from(replays[0].header().tick_rate);
    let mut shoot = |span| Film::shoot(&mut replays, span, comparison.as_ref(), max_bytes);
    let mut film = shoot(span);
    if let Some(tick) = parting.filter(|&tick| span.from.is_none() && span.to.is_none_or(|to| tick < to)) {
        // Each try starts nearer, for a scene so large that even the lead does not fit.
        for from in [lead, 0].map(|lead| tick.saturating_sub(lead)) {
            if film.is_full && film.extent.is_some_and(|[first, last]| first < from && last <= tick) {
                film = Film { is_late: true, ..shoot(Span { from: Some(from), ..span }) };
            }
        }
    }
    let [first_tick, last_tick] = film.extent.ok_or_else(|| nothing_to_show(&replays, paths))?;
    if film.is_full || film.is_late {
        notes.push(format!(
            "a page stops at {MAX_MEBIBYTES} MiB, so this one holds ticks {first_tick} to {last_tick}; \
             choose others with --from and --to, or thin them with --every"
        ));
    }
    for (path, flaws) in paths.iter().zip(&film.flaws) {
        notes.extend(flaws.iter().map(|flaw| format!("{}: {flaw}", files::name(path))));
    }

    let about = json!({
        "tickRate": replays[0].header().tick_rate,
        "replays": Vec::from_iter(paths.iter().zip(&replays).map(|(path, replay)| describe(path, replay))),
        "divergence": divergence.map(explain),
        "compared": comparison.as_ref().is_some_and(|comparison| comparison.states > 0),
        "notes": notes,
    });
    let html = html::page(&about, &film).map_err(Failure::new)?;
    Ok(Page { html, first_tick, last_tick, states: film.states, divergence: parting, notes })
}

fn compare(replays: &[Replay], notes: &mut Vec<String>) -> Option<Comparison> {
    let [a, b] = replays else { return None };
    notes.extend(advice::versions([a.header(), b.header()], ["a", "b"]));
    let comparison = a
        .compare(b)
        .map_err(|error| notes.push(format!("the two could not be compared to their end: {error}")))
        .ok()?;
    notes.extend(comparison.fork.map(crate::report::session::fork));
    Some(comparison)
}

fn nothing_to_show(replays: &[Replay], paths: &[&Path]) -> Failure {
    let failure = Failure::new("no state in that range of ticks can be shown");
    replays.iter().zip(paths).fold(failure, |failure, (replay, path)| {
        let summary = replay.summary();
        failure.help(format_args!("{} runs from tick {} to {}", path.display(), summary.first_tick, summary.last_tick))
    })
}

/// A page gets passed around, so it has the file's name and not its folders.
fn describe(path: &Path, replay: &Replay) -> Value {
    let header = replay.header();
    let mut rows = vec![["ticks".into(), format!("{} to {}", replay.summary().first_tick, replay.summary().last_tick)]];
    rows.extend(header.game.iter().map(|game| ["game".into(), format!("{}, rules {}", game.id, game.rules_version)]));
    rows.push(["simulation".into(), header.simulation_version.to_string()]);
    rows.extend(header.metadata.iter().map(|(key, value)| [key.clone(), value.clone()]));
    let resyncs = replay.resyncs().map(|resync| json!({ "kind": format!("{:?}", resync.kind), "tick": resync.to }));
    json!({
        "name": files::name(path),
        "machine": divergence::machine(header),
        "rows": rows,
        "resyncs": Vec::from_iter(resyncs),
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

#[cfg(test)]
mod tests;
