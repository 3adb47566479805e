//! Naming what differs where two replays part, from the nearest states that can be had.

use lockjoint_rules::Part;
use lockjoint_rules::log::hash_bytes;
use lockjoint_rules::runner::State;
use lockjoint_sim::Snapshot;

use super::cursor::{Cursor, Piece};
use super::divergence::{Cause, Divergence, Evidence};
use super::error::ReplayError;
use super::fields::field_changes;
use super::header::Level;
use super::index::Mark;
use super::playback::Replay;
use super::player::Method;
use super::record::{Record, hash_edits};

/// The state of the game on each side.
type Games = [Vec<u8>; 2];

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
    let overlaps = ours.header().overlaps(theirs.header());
    // Other starts need not be at one tick, so each side shows its own.
    let tick_of = |replay: &Replay| match cause {
        Cause::Start if !overlaps && tick == ours.summary().first_tick.max(theirs.summary().first_tick) => {
            replay.summary().first_tick
        }
        _ => tick,
    };
    let world = |replay, record: &Option<_>| if_possible(world_at(replay, tick_of(replay), cause, record.as_ref()));
    let game = |replay| if_possible(game_at(replay, tick_of(replay), cause)).map(Option::flatten);
    let worlds = world(ours, &divergence.a)?.zip(world(theirs, &divergence.b)?).map(<[_; 2]>::from);
    let games = game(ours)?.zip(game(theirs)?).map(<[_; 2]>::from);
    let is_before_fork = |tick: u64| fork.is_none_or(|fork| tick <= fork);

    let (worlds, games) = match (cause, worlds, games) {
        (Cause::Game, _, None) => {
            let Some((tick, games)) = later_games([ours, theirs], tick)?.filter(|(tick, _)| is_before_fork(*tick))
            else {
                return Ok(());
            };
            divergence.evidence = Evidence::Keyframe(tick);
            (None, Some(games))
        }
        (Cause::Game, worlds, games) | (_, worlds @ Some(_), games) => {
            let is_full = [ours, theirs].iter().any(|replay| replay.header().level == Level::Full);
            let was_read = is_full && matches!(cause, Cause::Game | Cause::Physics);
            divergence.evidence = if was_read { Evidence::Full } else { Evidence::Exact };
            (worlds, games)
        }
        _ => {
            let shared = shared_keyframe([ours, theirs], tick, cause)?;
            let Some([a, b]) = shared.filter(|[a, _]| is_before_fork(a.world.tick())) else { return Ok(()) };
            divergence.evidence = Evidence::Keyframe(a.world.tick());
            (Some([a.world, b.world]), Some([a.game, b.game]))
        }
    };
    if let Some([a, b]) = worlds {
        divergence.changes = a.differences(&b);
    }
    if let Some([a, b]) = games {
        // One of release 0.1.0 does not describe its state, and the other's game may be able to.
        let named = |[own, other]: [&Replay; 2], game| {
            let by_other = || other.setup.game.as_ref()?.to_json(Part::State, game);
            (game, own.to_json(Part::State, game).or_else(by_other))
        };
        divergence.game_changes = field_changes([named([ours, theirs], &a), named([theirs, ours], &b)]);
    }
    Ok(())
}

/// The world at the moment that shows `cause`.
fn world_at(replay: &Replay, tick: u64, cause: Cause, record: Option<&Record>) -> Result<Snapshot, ReplayError> {
    let mut player = replay.player_at(tick, Method::usual(replay.header().level))?;
    match record {
        None => {}
        Some(_) if cause == Cause::Physics => drop(player.step(&replay.index)?),
        Some(record) if hash_edits(&player.edit(record)?) == record.edits_hash => {}
        Some(_) => return Err(ReplayError::NotReproduced { tick }),
    }
    Ok(player.world.save())
}

/// The game's state at the moment that shows `cause`, if it is stored or the game is attached.
fn game_at(replay: &Replay, tick: u64, cause: Cause) -> Result<Option<Vec<u8>>, ReplayError> {
    replay.index.require_tick(tick)?;
    let (mut cursor, steps) = (replay.cursor_at(tick)?, cause != Cause::Start);
    let record = if steps { cursor.next_record()? } else { None };
    if cursor.known_game().is_some() || !replay.has_game() {
        return Ok(cursor.known_game().map(Vec::from));
    }
    let mut player = replay.player_at(tick, Method::Logic)?;
    // A tick that left the recorded state as it was need not be played, which the logic here may not be able to do.
    let is_unchanged = record.zip(player.game()).is_some_and(|(record, game)| record.after.game == hash_bytes(&game));
    if steps && !is_unchanged {
        player.step(&replay.index)?;
    }
    Ok(player.game())
}

/// The first state of the game after `tick` that both store. A resync ends the search, and may hold both states itself: the one that
/// it replaced, and in its place the other side's.
fn later_games(replays: [&Replay; 2], tick: u64) -> Result<Option<(u64, Games)>, ReplayError> {
    let (mut cursors, mut keyframes) = ([replays[0].cursor_at(tick)?, replays[1].cursor_at(tick)?], [None, None]);
    loop {
        let [a, b] = &cursors;
        if let Some(games) = a.known_game().zip(b.known_game()).filter(|_| a.tick() == b.tick() && a.tick() > tick) {
            return Ok(Some((a.tick(), [games.0.into(), games.1.into()])));
        }
        // A keyframe follows the tick that leads to it, so the one that lacks the state goes first.
        let side = usize::from((a.tick(), a.known_game().is_some()) > (b.tick(), b.known_game().is_some()));
        match cursors[side].next() {
            Ok(Some(Piece::Keyframe(keyframe))) => keyframes[side] = Some(keyframe.state),
            Ok(Some(Piece::Resync(_, new))) => {
                let at = new.state.world.tick();
                let Some(old) = keyframes[side].take().filter(|old| at > tick && old.world.tick() == at) else {
                    return Ok(None);
                };
                let other = replays[1 - side].cursor_at(at - 1).and_then(|mut cursor| cursor.next_record());
                let is_others = other
                    .ok()
                    .flatten()
                    .is_some_and(|last| last.tick() + 1 == at && last.after.game == new.hashes.game);
                let mut games = [old.game, new.state.game];
                games.rotate_left(side);
                return Ok(is_others.then_some((at, games)));
            }
            Ok(None) | Err(ReplayError::Cut { .. } | ReplayError::Damaged { .. }) => return Ok(None),
            Ok(Some(_)) => {}
            Err(error) => return Err(error),
        }
    }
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
pub(crate) fn if_possible<T>(result: Result<T, ReplayError>) -> Result<Option<T>, ReplayError> {
    use ReplayError::{NeedsGame, NoSuchTick, NotReproduced, OtherSimulation};
    match result {
        Err(NeedsGame {} | NoSuchTick { .. } | NotReproduced { .. } | OtherSimulation { .. }) => Ok(None),
        result => result.map(Some),
    }
}
