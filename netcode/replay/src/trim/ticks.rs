//! Copying some of a replay's ticks. Only the two ends are simulated, each from the keyframe before it.

use std::io::{self, Write};

use lockjoint_rules::runner::State;
use lockjoint_sim::Snapshot;

use super::Trimmed;
use crate::audit::Audit;
use crate::chunk::{self, END, KEYFRAME};
use crate::cursor::{Cursor, Piece};
use crate::error::ReplayError;
use crate::explain::if_possible;
use crate::header::{Header, Level};
use crate::keyframe::Keyframe;
use crate::playback::Replay;
use crate::player::{Method, Player};
use crate::recorder::Recording;
use crate::track::Track;
use crate::writer::Writer;

/// Where the copy begins.
struct Start {
    state: State,
    /// If that is within a chunk: the worlds from there to the chunk's end. A track cannot be cut, so it is made from these.
    worlds: Vec<Snapshot>,
}

pub(super) fn write(replay: &Replay, [from, to]: [u64; 2], recording: Recording) -> Result<Trimmed, ReplayError> {
    let Start { state, worlds } = start_by(replay, [from, to])?;
    let from = state.world.tick();
    let is_trimmed =
        replay.header().is_trimmed || from > replay.summary().first_tick || to < replay.summary().last_tick;
    let header = Header { metadata: recording.metadata, is_trimmed, ..replay.header().clone() };
    let types = (replay.setup.game.clone(), (*replay.setup.description).clone());
    let mut writer = Writer::start(recording.sink, &header, types, &Keyframe::of(&state))?;
    replay
        .handovers()
        .filter(|handover| handover.tick <= to)
        .try_for_each(|handover| writer.write_handover(handover))?;
    worlds.windows(2).try_for_each(|pair| writer.push_poses([&pair[0], &pair[1]]))?;

    let track = (header.level == Level::Edits && replay.has_track()).then(|| replay.track()).transpose()?;
    let mut copy = Copy { replay, writer, track, has_poses: worlds.len() > 1 };
    copy.pieces(replay.cursor_at(from)?, to)?;
    let mut writer = copy.writer;
    if writer.keyframe_tick < to
        && let Some((_, state)) = unless_damaged(state_at(replay, to))?
    {
        writer.write_state(KEYFRAME, &Keyframe::of(&state))?;
    }
    writer.sink.write(END, 0, &[])?;
    Ok(Trimmed { ticks: from..=to, objects: None })
}

/// For another simulation's replay, whose states cannot be written again: its whole chunks, and an end mark.
pub(super) fn mend(replay: &Replay, Recording { mut sink, .. }: Recording) -> Result<(), ReplayError> {
    let Audit { flaw, last_tick, .. } = Audit::of(&replay.setup);
    flaw.filter(|_| last_tick < replay.summary().last_tick).map_or(Ok(()), Err)?;
    let end = replay.index.end;
    replay.copy(0..end.offset, &mut sink)?;
    if !end.ended {
        chunk::write(&mut sink, END, end.tick, 0, &[])?;
    }
    Ok(sink.flush()?)
}

/// The latest start that can be had, at or before `from`.
fn start_by(replay: &Replay, [from, to]: [u64; 2]) -> Result<Start, ReplayError> {
    let mark = replay.index.mark_before(from).tick;
    let mut ticks = vec![from, replay.cursor_at(from)?.game.tick];
    ticks.dedup();
    for tick in ticks.into_iter().filter(|&tick| tick > mark) {
        let Some((mut player, state)) = state_at(replay, tick)? else { continue };
        let last = if replay.header().level == Level::Edits { player.cursor.place.tick.min(to) } else { tick };
        if let Some(worlds) = if_possible(worlds_until(replay, &mut player, last))? {
            return Ok(Start { state, worlds });
        }
    }
    Ok(Start { state: replay.cursor_before(from).next_state()?.state, worlds: Vec::new() })
}

fn worlds_until(replay: &Replay, player: &mut Player, tick: u64) -> Result<Vec<Snapshot>, ReplayError> {
    let mut worlds = vec![player.world.save()];
    while player.world.tick() < tick && player.step(&replay.index)?.is_some() {
        worlds.push(player.world.save());
    }
    Ok(worlds)
}

/// The world and the game's state, unless either cannot be rebuilt here.
fn state_at(replay: &Replay, tick: u64) -> Result<Option<(Player, State)>, ReplayError> {
    let is_stored = replay.cursor_at(tick)?.known_game().is_some();
    let method = if is_stored { Method::usual(replay.header().level) } else { Method::Logic };
    let Some(player) = if_possible(replay.player_at(tick, method))? else { return Ok(None) };
    let state = player.game().map(|game| State { world: player.world.save(), game });
    Ok(state.map(|state| (player, state)))
}

/// For what a copy can do without.
fn unless_damaged<T>(result: Result<Option<T>, ReplayError>) -> Result<Option<T>, ReplayError> {
    if let Err(ReplayError::Damaged { .. }) = result { Ok(None) } else { result }
}

struct Copy<'a> {
    replay: &'a Replay,
    writer: Writer,
    track: Option<Track>,
    /// Whether the writer has the poses of the chunk under way.
    has_poses: bool,
}

impl Copy<'_> {
    /// Goes past `to` only for the keyframe and the repair of that state, and for the host's hashes of the ticks before it.
    fn pieces(&mut self, mut cursor: Cursor, to: u64) -> Result<(), ReplayError> {
        let from = cursor.tick();
        loop {
            let is_done = cursor.tick() >= to;
            let piece = match cursor.next() {
                Err(ReplayError::Cut { .. } | ReplayError::Damaged { .. }) if is_done => None,
                piece => piece?,
            };
            match piece {
                Some(Piece::Tick(record)) if !is_done => {
                    let game = cursor.known_game().filter(|_| self.writer.level != Level::Full);
                    let change = game.map(|game| self.writer.game.copy(game)).unwrap_or_default();
                    self.writer.push(record, (&cursor.game.bytes, &change))?;
                    if cursor.tick() == cursor.place.tick.min(to) {
                        self.end_chunk()?;
                    }
                }
                Some(Piece::HostChecks(checks)) => {
                    self.writer
                        .host_checks
                        .extend(checks.iter().filter(|check| from <= check.after() && check.tick <= to));
                    self.writer.write_ticks()?;
                }
                Some(Piece::Keyframe(keyframe)) if cursor.tick() <= to => {
                    self.writer.write_state(KEYFRAME, &keyframe)?
                }
                Some(Piece::Resync(kind, keyframe)) if cursor.tick() <= to => {
                    self.writer.write_state(kind, &keyframe)?
                }
                Some(_) if cursor.tick() <= to.saturating_add(self.checks_lag()) => {}
                _ => return Ok(()),
            }
        }
    }

    /// A host's hash is written with the chunk in which it arrived, which may be the next.
    fn checks_lag(&self) -> u64 {
        4 * u64::from(self.replay.header().tick_rate)
    }

    fn end_chunk(&mut self) -> Result<(), ReplayError> {
        let Writer { track, shapes, sink, draft, .. } = &mut self.writer;
        if let Some(writer) = track.as_mut().filter(|_| !std::mem::take(&mut self.has_poses)) {
            let (first, ticks) = (sink.tick, draft.ticks);
            let mut place = |shape: &_| shapes.place(sink, shape);
            match unless_damaged(self.track.as_mut().map_or(Ok(None), |track| track.passage(first, ticks)))? {
                Some(passage) => writer.copy(passage, place)?,
                // A cut fell between the ticks and their track, or that is damaged.
                None => {
                    let mut player = self.replay.player_at(first, Method::Edits)?;
                    let worlds = worlds_until(self.replay, &mut player, first + u64::from(ticks))?;
                    worlds
                        .windows(2)
                        .try_for_each(|pair| -> io::Result<_> { writer.push([&pair[0], &pair[1]], &mut place) })?;
                }
            }
        }
        Ok(self.writer.write_ticks()?)
    }
}
