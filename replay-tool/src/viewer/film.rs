//! Plays one replay or two side by side, and keeps the states that a page has room for.

use lockjoint_netcode::replay::{Comparison, Replay};
use serde::Serialize;

use super::catalogue::Catalogue;
use super::gaps;
use super::reader::Reader;
use super::take::Take;
use super::track::Track;

/// Which states are wanted.
#[derive(Clone, Copy, clap::Args)]
pub struct Span {
    /// Start at this tick
    #[arg(long, value_name = "T")]
    pub from: Option<u64>,
    /// End at this tick
    #[arg(long, value_name = "T")]
    pub to: Option<u64>,
    /// Keep only the ticks divisible by K, with the ends and the first divergence
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    pub every: u64,
}

impl Span {
    pub const EVERYTHING: Self = Self { from: None, to: None, every: 1 };
}

#[derive(Default, Serialize)]
pub struct Film {
    pub catalogue: Catalogue,
    pub takes: Vec<Take>,
    /// A sample for each tick that both replays have.
    pub gaps: Track<5>,
    /// The first and last tick, if there is any.
    #[serde(skip)]
    pub extent: Option<[u64; 2]>,
    #[serde(skip)]
    pub states: u64,
    /// Whether later states were left out for want of room.
    #[serde(skip)]
    pub is_full: bool,
    /// Whether earlier ones were.
    #[serde(skip)]
    pub is_late: bool,
    /// Why each replay lacks states.
    #[serde(skip)]
    pub flaws: Vec<Vec<String>>,
}

impl Film {
    /// With no state yet, for this many replays.
    pub fn blank(replays: usize) -> Self {
        Self { takes: (0..replays).map(|_| Take::default()).collect(), ..Self::default() }
    }

    /// It stops where one more state, as large as any since the first, would take it past `max_bytes`.
    pub fn shoot(replays: &mut [Replay], span: Span, comparison: Option<&Comparison>, max_bytes: usize) -> Self {
        let end = span.to.unwrap_or(u64::MAX);
        let parting = comparison.and_then(|comparison| comparison.divergence.as_ref()).map(|found| found.tick);
        let mut landmarks = vec![end];
        landmarks.extend(parting.into_iter().flat_map(|tick| [tick, tick.saturating_add(1)]));
        landmarks.extend(replays.iter().flat_map(|replay| [replay.summary().first_tick, replay.summary().last_tick]));
        let after = |tick: u64| {
            let regular = (tick / span.every).checked_add(1).and_then(|count| count.checked_mul(span.every));
            landmarks.iter().copied().filter(|&landmark| landmark > tick).chain(regular).min()
        };

        let mut readers = Vec::from_iter(replays.iter_mut().map(|replay| Reader::new(replay, span.from.unwrap_or(0))));
        let mut film = Self::blank(readers.len());
        let (mut gap_bytes, mut bytes, mut largest) = (0, 0, 0);
        while let Some(tick) = readers.iter().filter_map(|reader| reader.tick).min().filter(|&tick| tick <= end) {
            if bytes + largest > max_bytes {
                film.is_full = true;
                break;
            }
            if let [a, b] = &readers[..]
                && a.tick == b.tick
            {
                let is_apart = comparison.is_some_and(|found| found.apart.iter().any(|run| run.contains(&tick)));
                gap_bytes += film.gaps.push(tick, gaps::between(a.shown(), b.shown(), is_apart));
            }
            for (reader, take) in readers.iter_mut().zip(&mut film.takes).filter(|each| each.0.tick == Some(tick)) {
                take.add(tick, reader, &mut film.catalogue);
                match after(tick).filter(|&next| next <= end) {
                    Some(next) => reader.advance(next),
                    None => reader.tick = None,
                }
            }
            let before = bytes;
            bytes = gap_bytes + film.catalogue.bytes + film.takes.iter().map(|take| take.bytes).sum::<usize>();
            largest = if film.states == 0 { 0 } else { largest.max(bytes - before) };
            film.extent = Some([film.extent.map_or(tick, |[first, _]| first), tick]);
            film.states += 1;
        }
        Self { flaws: readers.iter().map(Reader::flaws).collect(), ..film }
    }
}
