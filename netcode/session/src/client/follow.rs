//! The first half of a client's frame: reading the log, and correcting the prediction.

use std::sync::Arc;

use lockjoint_rules::CommandId;
use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::log::{Check, Command, Entry};

use super::connection::HostConnection;
use super::event::{ClientEvent, CommandOutcome};
use super::play::{Course, Output, Play};
use crate::error::shortened;
use crate::wire::{Frame, Note};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    /// More of the log has arrived than one frame should play.
    Behind,
    CaughtUp,
    /// The round is over, and the next is open.
    NextRound,
    /// The session is over, and this client may go.
    Done,
}

impl Play {
    /// Confirms up to `most` of the ticks that have arrived, and none past `limit`, and predicts again up to where the world stood.
    pub fn catch_up(
        &mut self,
        connection: &mut HostConnection,
        (most, limit): (u64, Option<u64>),
        out: &mut Output,
    ) -> Result<Progress, Malformed> {
        let (head, stop) = (self.timeline.world.tick(), self.timeline.confirmed_tick().saturating_add(most));
        let (mut undone, mut heard) = (0, self.try_repair(connection, out)?);
        while self.timeline.confirmed_tick() < stop
            && let Some(frame) = match limit {
                Some(limit) if limit <= self.timeline.confirmed_tick() => connection.wire.read_note()?,
                _ => connection.wire.read()?,
            }
        {
            heard = true;
            match frame {
                Frame::Entry(entry) => undone += self.confirm(connection, entry.into(), out)?,
                Frame::Note(Note::Done) => return Ok(Progress::Done),
                Frame::Note(Note::NextRound) => return Ok(Progress::NextRound),
                Frame::Note(note) => self.read_note(connection, note, out)?,
            }
            self.try_repair(connection, out)?;
        }
        if heard && !self.has_ended() {
            undone += self.timeline.revise(&self.forecast, &mut out.ledger);
            self.timeline.predict_until(head, &self.forecast, &mut out.ledger)?;
            out.statistics.rollbacks += u64::from(undone > 0);
            out.statistics.deepest_rollback = out.statistics.deepest_rollback.max(undone as u32);
        }
        Ok(if self.timeline.confirmed_tick() < stop { Progress::CaughtUp } else { Progress::Behind })
    }

    fn read_note(&mut self, connection: &mut HostConnection, note: Note, out: &mut Output) -> Result<(), Malformed> {
        match note {
            Note::Check(verdict) => self.hear_verdict(connection, verdict, out),
            Note::Tied(tick) => self.verdicts.tied_at = Some(tick),
            Note::Contested(verdict) => self.hear_contest(verdict, out),
            Note::Seated(tick) => connection.seated_from = Some(tick),
            Note::Vetoed(id, reason) => self.settle(id, CommandOutcome::Vetoed(shortened(&reason)), out),
            Note::Logged(id, tick) => {
                self.settle_passed_over(id, out);
                self.settle(id, CommandOutcome::Unseen(tick), out);
            }
            Note::Roster(roster) => self.take_roster(roster)?,
            Note::Commands(commands) => {
                if let Some(heritage) = &mut self.heritage {
                    heritage.commands = commands;
                }
            }
            Note::Fetch(dispute) => {
                require(self.relayed && !connection.wire.is_uploading(), "a snapshot was asked for out of turn")?;
                self.supply_state(connection, dispute.as_ref());
            }
            Note::Declined => self.give_up_dispute(connection),
            Note::End | Note::RoundEnd => {
                self.course = if matches!(note, Note::End) { Course::Over } else { Course::RoundOver };
                self.stop_predicting(out);
                self.audit.last_check().into_iter().for_each(|check| connection.wire.write_note(&Note::Check(check)));
            }
            Note::Ready
            | Note::SkipTo(_)
            | Note::Dispute(_)
            | Note::Repaired(_)
            | Note::Done
            | Note::Differed(_)
            | Note::TooLarge
            | Note::Profile(_)
            | Note::NextRound => {
                return Err(Malformed("the host spoke for a client"));
            }
        }
        Ok(())
    }

    fn settle(&mut self, id: CommandId, outcome: CommandOutcome, out: &mut Output) {
        if self.forecast.settle_command(id) {
            out.tell(ClientEvent::Command { id, outcome });
        }
    }

    fn settle_passed_over(&mut self, logged: CommandId, out: &mut Output) {
        for id in self.forecast.passed_over(logged) {
            self.settle(id, CommandOutcome::Vetoed("a host that has gone refused it".into()), out);
        }
    }

    /// Gives the number of ticks rolled back.
    fn confirm(
        &mut self,
        connection: &mut HostConnection,
        sent: Arc<Entry>,
        out: &mut Output,
    ) -> Result<usize, Malformed> {
        require(!self.has_ended(), "the log went on after its end")?;
        let tick = self.timeline.confirmed_tick();
        let is_seated = connection.seated_from.is_some_and(|from| from <= tick);
        let is_own = |command: &Command| is_seated && self.players.contains(&command.player);

        let (mut entry, mut undone, mut outcomes) = (sent.clone(), 0, Vec::new());
        if self.relayed {
            if sent.commands().next().is_some() {
                // A veto looks at the confirmed state.
                undone = self.timeline.roll_back(0, &mut out.ledger);
            }
            let refused = |command: &Command, reason: String| {
                outcomes.extend(is_own(command).then(|| (command.id, CommandOutcome::Vetoed(shortened(&reason)))));
            };
            entry = self.timeline.runner.screen(&self.timeline.world, &sent, refused).into();
        }
        self.forecast.learn(&*self.timeline.runner.rules, &entry)?;
        undone += self.timeline.confirm(entry, &mut out.ledger)?;

        let played = &self.timeline.confirmed;
        if self.relayed {
            played.game.audit(tick + 1, (tick + 1).is_multiple_of(Check::interval(self.pace)));
        }
        if played.kept_tick_rate {
            out.tell(ClientEvent::TickRateKept { tick });
        }
        if let Some(heritage) = &mut self.heritage {
            heritage.tail.push(sent.clone());
            self.audit.become_witness();
        }
        let state = played.state();
        out.record(|recorder| recorder.record(&played.entry, &played.edits, &state));
        if let Some(check) = self.audit.push(sent, state, &played.edits) {
            connection.wire.write_note(&Note::Check(check));
        }
        for &Command { player, id, .. } in played.entry.commands().filter(|command| is_own(command)) {
            let failure = played.failures.iter().find(|failure| (failure.0, failure.1) == (player, id));
            let failed = failure.map(|failure| CommandOutcome::Failed(failure.2.clone()));
            outcomes.push((id, failed.unwrap_or(CommandOutcome::Confirmed(tick))));
        }
        let is_late = played.entry.slots.iter().any(|slot| slot.filled_in && self.players.contains(&slot.player));
        out.statistics.late_inputs += u64::from(is_late && connection.first_input.is_some_and(|first| first <= tick));

        if is_seated || self.players.is_empty() {
            connection.next_input.get_or_insert(tick + 1);
            if std::mem::replace(&mut self.course, Course::Started) == Course::Lobby {
                out.tell(ClientEvent::Started);
            }
        }
        let newest = outcomes.iter().map(|&(id, _)| id).max();
        outcomes.into_iter().for_each(|(id, outcome)| self.settle(id, outcome, out));
        newest.into_iter().for_each(|id| self.settle_passed_over(id, out));
        Ok(undone)
    }
}
