//! How a difference grew after it began, and how it ended.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use lockjoint_netcode::replay::{Comparison, Replay, ResyncKind};
use lockjoint_sim::{Fx, ObjectId, World};
use serde::Serialize;

use super::{Exact, Table, count, seconds};

/// How many of the objects that have just begun to differ are named.
const NAMED: usize = 3;

/// Two states of one tick.
#[derive(Serialize)]
pub struct Sample {
    tick: u64,
    /// How many objects differ in a property.
    objects: usize,
    farthest: Option<Distance>,
    #[serde(skip)]
    newly: Vec<String>,
}

/// How far apart one object is in two states.
#[derive(Serialize)]
pub struct Distance {
    id: u64,
    name: Option<String>,
    metres: Exact,
}

impl Distance {
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("id {}", self.id))
    }

    pub fn length(&self) -> String {
        match self.metres.0.to_f64() {
            tiny if tiny < 0.001 => format!("{tiny:.1e} m"),
            metres => format!("{metres:.3} m"),
        }
    }
}

/// The objects that stand in different places, farthest first.
pub fn distances(a: &World, b: &World) -> Vec<Distance> {
    let distance = |id: ObjectId| {
        let (here, there) = (a.object(id)?, b.object(id)?);
        let metres = (here.position() - there.position()).length();
        (metres > Fx::ZERO).then(|| Distance {
            id: id.get(),
            name: here.name().map(String::from),
            metres: Exact(metres),
        })
    };
    let mut all = Vec::from_iter(b.save().changes_since(&a.save()).moved.into_iter().filter_map(distance));
    all.sort_by_key(|distance| std::cmp::Reverse(distance.metres.0));
    all
}

/// Samples the first run of differing states: at its start, ever further on, and at its end. A state that cannot be
/// rebuilt here gives way to the next keyframe.
pub fn sample([a, b]: [&mut Replay; 2], run: &RangeInclusive<u64>) -> Vec<Sample> {
    let (rate, (first, last)) = (u64::from(a.header().tick_rate), run.clone().into_inner());
    let theirs = BTreeSet::from_iter(b.keyframes());
    let keyframes = Vec::from_iter(a.keyframes().filter(|tick| run.contains(tick) && theirs.contains(tick)));
    let wanted = [0, rate / 6, rate, 10 * rate, 60 * rate].map(|later| (first + later).min(last));

    let (mut samples, mut seen) = (Vec::<Sample>::new(), BTreeSet::new());
    for wanted in wanted.into_iter().chain([last]) {
        if samples.last().is_some_and(|sample| sample.tick >= wanted) {
            continue;
        }
        let mut choices = [wanted].into_iter().chain(keyframes.iter().copied().find(|&tick| tick > wanted));
        let Some(tick) = choices.find(|&tick| a.seek(tick).is_ok() && b.seek(tick).is_ok()) else { continue };
        let differences = a.world().save().differences(&b.world().save());
        let (mut objects, mut newly) = (BTreeSet::new(), Vec::new());
        for change in differences.into_iter().filter(|change| !change.property.starts_with("carry")) {
            objects.extend(change.id);
            if let Some(id) = change.id.filter(|&id| seen.insert(id)) {
                newly.push(change.name.unwrap_or_else(|| format!("id {id}")));
            }
        }
        let farthest = distances(a.world(), b.world()).into_iter().next();
        samples.push(Sample { tick, objects: objects.len(), farthest, newly });
    }
    samples
}

/// `since` is the tick of the divergence.
pub fn text(samples: &[Sample], since: u64, tick_rate: u32) -> String {
    let mut table = Table::new([">state", ">later", ">objects", "farthest apart", "newly different"]);
    for Sample { tick, objects, farthest, newly } in samples {
        let farthest = farthest.as_ref().map(|distance| format!("{}, {}", distance.label(), distance.length()));
        let more = if newly.len() > NAMED { format!(" and {} more", newly.len() - NAMED) } else { String::new() };
        table.row([
            tick.to_string(),
            seconds(tick.saturating_sub(since), tick_rate),
            objects.to_string(),
            farthest.unwrap_or_default(),
            newly[..newly.len().min(NAMED)].join(", ") + &more,
        ]);
    }
    if samples.is_empty() { String::new() } else { table.to_string() }
}

/// How the first run of differing states ends, and whether others follow.
pub fn ending(replays: [&Replay; 2], sides: [&str; 2], comparison: &Comparison) -> String {
    let last =
        if comparison.fork.is_some() { "the last that both had from one host" } else { "the last that both hold" };
    let Some(end) = comparison.apart.first().map(|run| *run.end()) else {
        return format!("no state differs, up to {last} ({})", comparison.last_tick);
    };
    if end == comparison.last_tick {
        return format!("they still differ at state {end}, {last}");
    }
    let resync = replays.iter().zip(sides).find_map(|(replay, side)| {
        replay.resyncs().find(|resync| resync.from <= end + 1 && resync.to > end).map(|resync| (side, resync))
    });
    let how = match resync {
        Some((side, resync)) if resync.kind == ResyncKind::Repair => {
            format!("they agree again at state {}, where {side} was repaired", resync.to)
        }
        Some((side, resync)) => format!("they agree again after {side} reconnected at state {}", resync.to),
        None => format!("the difference dies out after state {end}"),
    };
    match comparison.apart.get(1) {
        Some(next) => {
            let times = count(comparison.apart.len() as u64 - 1, "more time");
            format!("{how}; they part at least {times}, next at state {}", next.start())
        }
        None => how,
    }
}
