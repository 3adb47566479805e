//! Fixing the next tick of the log, and playing it.

use super::{EditId, Host, HostEvent};
use crate::error::shortened;
use crate::game::Game;
use crate::limits::MAX_EDIT_BYTES;
use crate::log::{Entry, Item};
use crate::rules::read_command;
use crate::wire::Note;

impl<G: Game> Host<G> {
    pub(super) fn fix_tick(&mut self) {
        let (tick, mut entry) = (self.world.tick(), Entry::default());
        self.log_arrivals_and_departures(&mut entry);
        let edits = self.log_edits(&mut entry);
        self.log_commands(tick, &mut entry);
        entry.slots = self.seats.values_mut().map(|seat| seat.take_input(tick)).collect();

        let outcome =
            self.rules.play(&mut self.world, &entry).expect("inputs and commands were read when they arrived");
        self.world.step();
        let state = self.rules.state(&self.world);
        self.history.push(state.hashes());
        if self.tape.write(|recorder| recorder.record(&entry, &outcome.edits, &state)).is_err() {
            self.events.push_back(HostEvent::RecordingFailed);
        }
        self.peers.values_mut().for_each(|peer| peer.connection.write_entry(&entry));
        self.issue_check(self.check_interval);

        let results = edits.into_iter().zip(outcome.logged);
        self.events.extend(results.map(|(edit, result)| HostEvent::Edited { edit, result }));
        self.events.extend(outcome.events.into_iter().map(|event| HostEvent::Game { tick, event }));
    }

    pub(super) fn issue_check(&mut self, interval: u32) {
        if let Some(check) = self.history.issue(interval.into()) {
            self.peers.values_mut().for_each(|peer| peer.connection.write_note(&Note::Check(check)));
        }
    }

    fn log_arrivals_and_departures(&mut self, entry: &mut Entry) {
        self.seats.retain(|&player, seat| {
            if !std::mem::replace(&mut seat.announced, true) {
                entry.items.push(Item::Join(player));
            }
            if seat.is_abandoned() {
                entry.items.push(Item::Leave(player));
            }
            !seat.is_abandoned()
        });
    }

    fn log_edits(&mut self, entry: &mut Entry) -> Vec<EditId> {
        let (mut room, mut ids) = (MAX_EDIT_BYTES, Vec::new());
        while let Some(queued) = self.edits.pop_front_if(|queued| queued.bytes <= room) {
            room -= queued.bytes;
            ids.push(queued.id);
            entry.items.push(Item::Edit(queued.edit));
        }
        ids
    }

    fn log_commands(&mut self, tick: u64, entry: &mut Entry) {
        for seat in self.seats.values_mut() {
            while let Some(command) = seat.take_command(tick) {
                let read = read_command::<G>(&command).expect("it was read when it arrived");
                match self.rules.game.veto(&self.world, &self.rules.config, read.player, &read.command) {
                    None => entry.items.push(Item::Command(command)),
                    Some(reason) => {
                        if let Some(peer) = seat.peer.and_then(|id| self.peers.get_mut(&id)) {
                            peer.connection.write_note(&Note::Vetoed(command.id, shortened(&reason)));
                        }
                    }
                }
            }
        }
    }
}
