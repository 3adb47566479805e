//! Where some objects first differ between two replays, which may be long after the replays part.

use std::collections::BTreeSet;

use lockjoint_netcode::replay::{Cause, Comparison, Divergence, Replay};
use lockjoint_sim::{Difference, World};

use crate::choice::Choice;
use crate::failure::Result;

pub enum Outcome {
    /// The divergence's own changes have them.
    AtOnce,
    /// In this state. `is_first` unless some before it could not be rebuilt.
    Later { tick: u64, is_first: bool, changes: Vec<Difference> },
    /// In none of the states that could be rebuilt. This many could not.
    Never { skipped: u64 },
}

/// Their own properties. Carry-over also belongs to whatever they touch.
pub fn filter(changes: &[Difference], choice: &Choice) -> Vec<Difference> {
    let is_chosen = |change: &&Difference| change.id.is_some_and(|id| choice.has(id, change.name.as_deref()));
    changes.iter().filter(is_chosen).filter(|change| !change.property.starts_with("carry")).cloned().collect()
}

/// Refuses a name that no object of a replay ever has. It plays only until each has been seen.
pub fn require(replay: &mut Replay, choice: &Choice) -> Result<()> {
    let (first, last, mut seen) = (replay.summary().first_tick, replay.summary().last_tick, BTreeSet::new());
    let mut result = Ok(());
    for tick in first..=last {
        // It may be in a state that cannot be rebuilt.
        if replay.seek(tick).is_err() {
            return Ok(());
        }
        let world = replay.world();
        seen.extend(
            choice.ids(world).into_iter().map(|id| (id, world.object(id).and_then(|it| it.name().map(String::from)))),
        );
        result = choice.require(seen.iter().map(|(id, name)| (*id, name.as_deref())), "at any tick");
        if result.is_ok() {
            break;
        }
    }
    result
}

pub fn search(
    [a, b]: [&mut Replay; 2],
    comparison: &Comparison,
    found: &Divergence,
    choice: &Choice,
) -> Result<Outcome> {
    if !filter(&found.changes, choice).is_empty() || comparison.states == 0 {
        return Ok(Outcome::AtOnce);
    }
    let keyframes = Vec::from_iter(a.keyframes());
    let (mut tick, mut skipped, mut seen) = (found.tick + u64::from(found.cause != Cause::Start), 0, BTreeSet::new());
    // The last state is looked at even if nothing follows the divergence, so that a name is checked.
    tick = tick.min(comparison.last_tick);
    while tick <= comparison.last_tick {
        if a.seek(tick).is_err() || b.seek(tick).is_err() {
            let next = keyframes.iter().copied().find(|&keyframe| keyframe > tick).unwrap_or(u64::MAX);
            (skipped, tick) = (skipped + next.min(comparison.last_tick + 1) - tick, next);
            continue;
        }
        let worlds = [a.world(), b.world()];
        for (world, id) in worlds.into_iter().flat_map(|world| choice.ids(world).into_iter().map(move |id| (world, id)))
        {
            let state = |world: &World| world.object(id).map(|object| (object.to_object(), object.is_asleep()));
            if state(worlds[0]) != state(worlds[1]) {
                let changes = worlds[0].save().differences(&worlds[1].save());
                let changes = Some(filter(&changes, choice)).filter(|own| !own.is_empty());
                if let Some(changes) = changes {
                    return Ok(Outcome::Later { tick, is_first: skipped == 0, changes });
                }
            }
            seen.insert((id, world.object(id).and_then(|object| object.name().map(String::from))));
        }
        tick += 1;
    }
    if skipped == 0 || !seen.is_empty() {
        choice
            .require(seen.iter().map(|(id, name)| (*id, name.as_deref())), &format!("from tick {} on", found.tick))?;
    }
    Ok(Outcome::Never { skipped })
}
