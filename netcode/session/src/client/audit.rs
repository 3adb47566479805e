//! A client's part in a desync: holding its states to each verdict, repairing itself, and being a witness for others.

use std::collections::VecDeque;
use std::sync::Arc;

use lockjoint_recording::internal::field_changes;
use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::log::{Check, Desync, Dispute, Entry};
use lockjoint_rules::runner::State;
use lockjoint_rules::time::Pace;
use lockjoint_rules::{Part, Rules};
use lockjoint_sim::{Edit, Snapshot, World};

use super::connection::HostConnection;
use super::event::ClientEvent;
use super::play::{Output, Play};
use crate::desync::{Archive, Contents, Epilogue, Repair, StateTransfer, WrongValue};
use crate::tail::Verdict;
use crate::wire::Note;

/// How long the state of each tick is kept while no verdict comes.
const TRAIL_SECONDS: u64 = 4;

#[allow(clippy::large_enum_variant, reason = "a client has only one")]
enum Standing {
    Right,
    /// Reported, with no dispute open: the last was lost with its connection.
    Wrong,
    /// With the answer, until the log reaches its tick.
    Disputing(Option<Contents>),
}

/// What the host has said of this machine's states. It outlasts them, and the connection.
#[derive(Default)]
pub(super) struct Verdicts {
    /// The tick of the last verdict. A new connection repeats earlier ones.
    heard: u64,
    /// The tick of a coming verdict, to differ from which is a tie.
    pub tied_at: Option<u64>,
    /// The tick of the last verdict that was told to be contested.
    contested: u64,
    /// The verdict that this machine last differed from, and whether that was a tie, until the host answers a dispute.
    pub differed: Option<(Check, bool)>,
}

pub(super) struct Audit {
    archive: Archive,
    /// The states from the last that is known to be right, each with the edits that led to it. A fault may not happen
    /// a second time, so these cannot be had by playing again.
    trail: VecDeque<(State, Vec<Edit>)>,
    trail_ticks: u64,
    standing: Standing,
}

impl Audit {
    pub fn new(state: State, pace: Pace, witness: bool) -> Self {
        Self {
            archive: Archive::new(state.clone(), pace, witness),
            trail: VecDeque::from([(state, Vec::new())]),
            trail_ticks: pace.ticks(TRAIL_SECONDS),
            standing: Standing::Right,
        }
    }

    /// Adds a confirmed tick, and gives the check that is due, if any.
    pub fn push(&mut self, entry: Arc<Entry>, state: State, edits: &[Edit]) -> Option<Check> {
        let check = self.archive.push(entry, &state);
        if !self.is_disputing() {
            self.trail.push_back((state, edits.into()));
            if self.trail.len() as u64 > self.trail_ticks {
                self.trail.pop_front();
            }
        }
        check
    }

    /// A check of whatever the regular ones have not covered.
    pub fn last_check(&mut self) -> Option<Check> {
        self.archive.history.issue(1)
    }

    /// `None` if this machine's states are in doubt.
    pub fn sound_archive(&self) -> Option<&Archive> {
        matches!(self.standing, Standing::Right).then_some(&self.archive)
    }

    pub fn become_witness(&mut self) {
        self.archive.become_witness();
    }

    fn is_disputing(&self) -> bool {
        matches!(self.standing, Standing::Disputing(_))
    }

    pub fn drop_dispute(&mut self) {
        if self.is_disputing() {
            self.standing = Standing::Wrong;
        }
    }

    pub fn receive(&mut self, transfer: &StateTransfer) -> Result<(), Malformed> {
        require(matches!(self.standing, Standing::Disputing(None)), "a snapshot came unasked")?;
        self.standing = Standing::Disputing(Some(transfer.open()?));
        Ok(())
    }

    fn at(&self, tick: u64) -> Option<&(State, Vec<Edit>)> {
        self.trail.iter().find(|(state, _)| state.world.tick() == tick)
    }

    /// How this machine's state differed from `right`. An edit is shown before the step can spread its effect.
    fn changes(&self, game: &dyn Rules, right: &Contents) -> Vec<WrongValue> {
        let tick = right.state.world.tick();
        let Some((wrong, wrong_edits)) = self.at(tick) else { return Vec::new() };
        let right_edits = right.edits.as_ref().filter(|&edits| edits != wrong_edits);
        let by_edits = right_edits.zip(self.at(tick.wrapping_sub(1))).map(|(right_edits, (before, _))| {
            edited(&before.world, right_edits).differences(&edited(&before.world, wrong_edits))
        });
        let found = by_edits.filter(|found| !found.is_empty());
        let of_world = found.unwrap_or_else(|| right.state.world.differences(&wrong.world));
        let of_game =
            field_changes([&right.state, wrong].map(|state| (&*state.game, game.to_json(Part::State, &state.game))));
        of_game.into_iter().map(WrongValue::of_game).chain(of_world.into_iter().map(WrongValue::of_world)).collect()
    }
}

fn edited(before: &Snapshot, edits: &[Edit]) -> Snapshot {
    let mut world = World::from(before);
    // One that is refused here shows as a difference.
    edits.iter().for_each(|edit| drop(world.apply(edit)));
    world.save()
}

impl Play {
    pub(super) fn hear_verdict(&mut self, connection: &mut HostConnection, verdict: Check, out: &mut Output) {
        if verdict.tick <= self.verdicts.heard {
            return;
        }
        self.verdicts.heard = verdict.tick;
        self.heritage.iter_mut().for_each(|heritage| heritage.tail.push_verdict(Verdict::certain(verdict)));
        out.record(|recorder| recorder.record_host_check(verdict));
        let audit = &mut self.audit;
        match audit.archive.history.agrees(&verdict) {
            _ if audit.is_disputing() => {}
            Some(true) => {
                (audit.standing, audit.archive.agreed) = (Standing::Right, verdict.tick);
                audit.trail.retain(|(state, _)| state.world.tick() >= verdict.tick);
            }
            Some(false) => {
                let dispute = audit.archive.history.dispute(audit.archive.agreed, verdict.tick);
                connection.wire.write_note(&Note::Dispute(dispute));
                if matches!(std::mem::replace(&mut audit.standing, Standing::Disputing(None)), Standing::Right) {
                    self.admit(verdict, self.verdicts.tied_at == Some(verdict.tick), out);
                }
            }
            None => {}
        }
    }

    fn desync(&self, verdict: Check, tied: bool) -> Desync {
        let mut desync = verdict.blame(self.players.first().copied());
        desync.tied = tied;
        desync
    }

    fn admit(&mut self, verdict: Check, tied: bool, out: &mut Output) {
        self.verdicts.differed = Some((verdict, tied));
        out.tell(ClientEvent::Desync(self.desync(verdict, tied)));
    }

    /// Tells of a tied vote, if this machine was on the side that was kept.
    pub(super) fn hear_contest(&mut self, verdict: Check, out: &mut Output) {
        let is_kept = self.audit.archive.history.agrees(&verdict) == Some(true);
        if is_kept && verdict.tick > self.verdicts.contested {
            self.verdicts.contested = verdict.tick;
            out.tell(ClientEvent::Contested(self.desync(verdict, true)));
        }
    }

    /// Plays the confirmed state on to the next check and compares it there, since a snapshot is about to replace it.
    /// The world and the game are left at that check. Only if they were wrong does the replay get those ticks.
    pub(super) fn check_old_state(&mut self, epilogue: Epilogue, out: &mut Output) -> Result<(), Malformed> {
        let Epilogue { mut verdicts, entries } = epilogue;
        require(entries.len() as u64 <= self.pace.ticks(1), "the log before a snapshot is too long")?;
        let (world, runner, mut played) = (&mut self.timeline.world, &mut self.timeline.runner, Vec::new());
        for sent in entries {
            let entry = if self.relayed { runner.screen(world, &sent, |_, _| {}).into() } else { sent };
            let (edits, state) = (runner.play_again(world, &entry, false)?, runner.state(world));
            self.audit.archive.history.push(state.hashes());
            played.push((entry, edits, state));
        }
        verdicts.retain(|(verdict, _)| verdict.tick > self.verdicts.heard);
        let wrong = verdicts.iter().find(|(verdict, _)| self.audit.archive.history.agrees(verdict) == Some(false));
        if let Some(&(verdict, tied)) = wrong.filter(|_| matches!(self.audit.standing, Standing::Right)) {
            played.iter().for_each(|(entry, edits, state)| out.record(|recorder| recorder.record(entry, edits, state)));
            self.admit(verdict, tied, out);
        }
        verdicts.into_iter().for_each(|(verdict, _)| out.record(|recorder| recorder.record_host_check(verdict)));
        Ok(())
    }

    /// Sends the state that a relay has asked for, unless this machine's own is in doubt.
    pub(super) fn supply_state(&mut self, connection: &mut HostConnection, dispute: Option<&Dispute>) {
        match self.audit.sound_archive().map(|archive| archive.state_for(dispute, &mut self.timeline.runner, true)) {
            Some(state) if state.bytes.len() as u64 > self.snapshot_bytes => {
                connection.wire.write_note(&Note::TooLarge)
            }
            Some(state) => connection.wire.upload(state),
            None => connection.wire.write_note(&Note::Declined),
        }
    }

    /// No state can be had, so this machine carries on with its own.
    pub(super) fn give_up_dispute(&mut self, connection: &mut HostConnection) {
        if self.audit.is_disputing() {
            (self.audit.standing, self.verdicts.differed) = (Standing::Right, None);
            connection.wire.write_note(&Note::Repaired(None));
        }
    }

    /// Once the right state has come and the log has reached it, plays the log again from there, in place of the
    /// confirmed state. Says whether it did.
    pub(super) fn try_repair(&mut self, connection: &mut HostConnection, out: &mut Output) -> Result<bool, Malformed> {
        let confirmed = self.timeline.confirmed_tick();
        let Standing::Disputing(answer) = &mut self.audit.standing else { return Ok(false) };
        let Some(right) = answer.take_if(|right| right.state.world.tick() <= confirmed) else { return Ok(false) };
        let tick = right.state.world.tick();
        let Some(entries) = self.audit.archive.entries_from(tick).map(|entries| Vec::from_iter(entries.cloned()))
        else {
            self.give_up_dispute(connection);
            return Ok(false);
        };
        let repair = Repair {
            player: self.players.first().copied(),
            tick: right.edits.as_ref().and(tick.checked_sub(1)),
            repaired_at: confirmed,
            changes: self.audit.changes(&*self.timeline.runner.rules, &right),
            omitted: 0,
            tied: self.verdicts.differed.take().is_some_and(|(_, tied)| tied),
        };

        self.timeline.roll_back(0, &mut out.ledger);
        self.install(right.state, entries, out)?;

        out.record(|recorder| recorder.record_repair(&self.timeline.confirmed.state()));
        let repair = repair.bounded();
        connection.wire.write_note(&Note::Repaired(Some(repair.clone())));
        out.statistics.repairs += 1;
        out.tell(ClientEvent::Repaired(repair));
        Ok(true)
    }
}
