//! One HTML page that plays a replay, or two overlaid. The states are rebuilt here; the script in `page/` only draws
//! them.

mod about;
mod catalogue;
mod contacts;
mod fields;
mod film;
mod game;
mod gaps;
mod html;
mod json;
mod names;
mod reader;
mod take;
mod terrain;
mod track;
mod wheels;

use std::path::Path;

use lockjoint_netcode::replay::{Comparison, Replay};

use self::film::Film;
pub use self::film::Span;
pub use self::reader::needs_another_simulation;
use crate::code::Code;
use crate::failure::{Failure, Result};
use crate::files;
use crate::report::session::shares_play;
use crate::report::{advice, session};

/// A page takes no more states once it is this large. A browser opens that much in a few seconds.
pub const MAX_MEBIBYTES: usize = 32;
/// How long before a divergence a page begins, if it cannot hold everything from the start.
const LEAD_SECONDS: u64 = 2;
/// Kept free for the notes, which are known only once the states are in.
const NOTES_BYTES: usize = 4096;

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

    let names = names::of(paths);
    let mut about = about::of(&names, &replays, comparison.as_ref(), span.every);
    let frame_bytes = html::page(&about, &Film::blank(replays.len())).map_err(Failure::new)?.len() + NOTES_BYTES;
    let room = max_bytes.saturating_sub(frame_bytes);

    let lead = LEAD_SECONDS * u64::from(replays[0].header().tick_rate);
    let mut shoot = |span| Film::shoot(&mut replays, span, comparison.as_ref(), room);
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
    for (name, flaws) in names.iter().zip(&film.flaws) {
        notes.extend(flaws.iter().map(|flaw| format!("{name}: {flaw}")));
    }

    about["notes"] = notes.clone().into();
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
    if comparison.divergence.is_none() && !shares_play(&comparison, replays.iter().map(Replay::summary)) {
        notes.push("the two have no tick in common, so nothing was compared".into());
    }
    notes.extend(comparison.fork.map(session::fork));
    Some(comparison)
}

fn nothing_to_show(replays: &[Replay], paths: &[&Path]) -> Failure {
    let failure = Failure::new("no state in that range of ticks can be shown");
    replays.iter().zip(paths).fold(failure, |failure, (replay, path)| {
        let summary = replay.summary();
        failure.help(format_args!("{} runs from tick {} to {}", path.display(), summary.first_tick, summary.last_tick))
    })
}

#[cfg(test)]
mod tests;
