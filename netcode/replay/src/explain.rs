//! Naming what differs where two replays part, from the nearest states that can be had.

use lockjoint_rules::runner::State;
use lockjoint_sim::Snapshot;

use super::cursor::Cursor;
use super::divergence::{Cause, Divergence, Evidence, field_changes};
use super::error::ReplayError;
use super::header::Level;
use super::index::Mark;
use super::playback::Replay;
use super::player::{Method, Player};
use super::record::{Record, hash_edits};

/// Whether the two start with the same properties, whatever their carry-over.
pub(crate) fn start_alike(replays: [&Replay; 2]) -> bool {
    let [a, b] = replays.map(|replay| &replay.setup.file.start.state);
    a.game == b.game && a.world.differences(&b.world).iter().all(|change| change.property.starts_with("carry"))
}

/// States after `fork` are no evidence, as they differ anyway.
pub(crate) fn explain(
    [ours, theirs]: [&Replay; 2],
    divergence: &mut Divergence,
    fork: Option<u64>,
) -> Result<(), ReplayError> {
    let Divergence { tick, cause, .. } = *divergence;
    if cause == Cause::Length {
        return Ok(());
    }
    let logic = ours.setup.game.as_ref().or(theirs.setup.game.as_ref()).cloned();
    let one_session = ours.header().session.is_some() && ours.header().session == theirs.header().session;
    // Starts that are not of one session need not be at one tick, so each side shows its own.
    let tick_of = |replay: &Replay| match cause {
        Cause::Start if !one_session && tick == ours.summary().first_tick.max(theirs.summary().first_tick) => {
            replay.summary().first_tick
        }
        _ => tick,
    };
    let world = |replay, record: &Option<_>| if_possible(world_at(replay, tick_of(replay), cause, record.as_ref()));
    let game = |replay| if_possible(game_at(replay, tick_of(replay), cause));
    let worlds = world(ours, &divergence.a)?.zip(world(theirs, &divergence.b)?);
    let games = if logic.is_some() { game(ours)?.zip(game(theirs)?) } else { None };

    let (worlds, games) = match worlds {
        Some(worlds) if games.is_some() || cause != Cause::Game || logic.is_none() => {
            let is_full = [ours, theirs].iter().any(|replay| replay.header().level == Level::Full);
            let was_read = is_full && matches!(cause, Cause::Game | Cause::Physics);
            divergence.evidence = if was_read { Evidence::Full } else { Evidence::Exact };
            (worlds, games)
        }
        _ => {
            let shared = shared_keyframe([ours, theirs], tick, cause)?;
            let Some([a, b]) = shared.filter(|[a, _]| fork.is_none_or(|fork| a.world.tick() <= fork)) else {
                return Ok(());
            };
            divergence.evidence = Evidence::Keyframe(a.world.tick());
            ((a.world, b.world), Some((a.game, b.game)))
        }
    };
    divergence.changes = worlds.0.differences(&worlds.1);
    if let Some((a, b)) = games {
        divergence.game_changes = field_changes(logic.as_deref(), &a, &b);
    }
    Ok(())
}

fn player_at(replay: &Replay, tick: u64, method: Method) -> Result<Player, ReplayError> {
    let mut player = replay.setup.player(method)?;
    player.seek(&replay.index, tick)?;
    Ok(player)
}

/// The world at the moment that shows `cause`.
fn world_at(replay: &Replay, tick: u64, cause: Cause, record: Option<&Record>) -> Result<Snapshot, ReplayError> {
    let mut player = player_at(replay, tick, Method::usual(replay.header().level))?;
    match record {
        None => {}
        Some(_) if cause == Cause::Physics => drop(player.step(&replay.index)?),
        Some(record) if hash_edits(&player.edit(record)?) == record.edits_hash => {}
        Some(_) => return Err(ReplayError::NotReproduced { tick }),
    }
    Ok(player.world.save())
}

fn game_at(replay: &Replay, tick: u64, cause: Cause) -> Result<Vec<u8>, ReplayError> {
    let method = if replay.header().level == Level::Full { Method::Stored } else { Method::Logic };
    let mut player = player_at(replay, tick, method)?;
    if cause != Cause::Start {
        player.step(&replay.index)?;
    }
    Ok(player.game())
}

/// The first keyframe after the divergence that both have, unless a resync replaces a state before it.
fn shared_keyframe(replays: [&Replay; 2], tick: u64, cause: Cause) -> Result<Option<[State; 2]>, ReplayError> {
    let [ours, theirs] = replays.map(|replay| {
        let marks =
            replay.index.marks.iter().filter(|mark| mark.tick > tick || cause == Cause::Start && mark.tick == tick);
        marks.take_while(|mark| mark.resync().is_none()).collect::<Vec<_>>()
    });
    let shared = |a: &&Mark| Some([**a, *theirs[theirs.binary_search_by_key(&a.tick, |b| b.tick).ok()?]]);
    let Some([a, b]) = ours.iter().find_map(shared) else { return Ok(None) };
    let state = |replay: &Replay, mark: Mark| Cursor::new(&replay.setup.file, mark.place).next_state();
    match (state(replays[0], a), state(replays[1], b)) {
        (Err(ReplayError::Damaged { .. }), _) | (_, Err(ReplayError::Damaged { .. })) => Ok(None),
        (a, b) => Ok(Some([a?.state, b?.state])),
    }
}

/// `None` if the file is sound, but the state cannot be rebuilt from it here.
fn if_possible<T>(result: Result<T, ReplayError>) -> Result<Option<T>, ReplayError> {
    use ReplayError::{NeedsGame, NoSuchTick, NotReproduced, OtherSimulation};
    match result {
        Err(NeedsGame {} | NoSuchTick { .. } | NotReproduced { .. } | OtherSimulation { .. }) => Ok(None),
        result => result.map(Some),
    }
}
