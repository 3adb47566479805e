//! What must hold once a storm has passed.

use std::collections::BTreeMap;

use lockjoint_netcode::replay::{Ending, Replay};
use lockjoint_netcode::{ClientEvent, CommandOutcome, HostEvent, Reason, Role};

use super::{SCRIBE, Storm, Totals};
use crate::games::open;
use crate::rig::Rig;
use crate::shaky::Shaky;

impl<R: Role> Storm<R> {
    pub fn check_that_play_resumes(&mut self) {
        let standing = |rig: &Rig<R, Shaky>| {
            let present = rig.stations.iter().filter(|station| !station.paused && !station.client.is_finished());
            Vec::from_iter(present.map(|station| (station.client.statistics(), station.client.world().unwrap().tick())))
        };
        (0..6 * self.tick_rate).for_each(|_| self.frame());
        let before = standing(&self.rig);
        (0..self.tick_rate).for_each(|_| self.frame());
        for ((then, then_tick), (now, tick)) in before.into_iter().zip(standing(&self.rig)) {
            assert_eq!((now.stalls, now.late_inputs), (then.stalls, then.late_inputs));
            assert!((tick - then_tick).abs_diff(self.tick_rate) <= self.tick_rate / 10, "{then_tick} to {tick}");
        }
    }

    /// Gives the log, once an offline run of it has given every state that was confirmed.
    pub fn check_the_log(&self) -> Replay {
        let mut log = open(&self.machines[SCRIBE].file.bytes());
        log.attach_game::<Shaky>().unwrap();
        while log.step().unwrap().is_some() {
            let (tick, hash) = (log.world().tick(), log.world().hash());
            assert!(self.confirmed.get(&tick).is_none_or(|known| known.0 == hash), "at tick {tick}");
        }
        assert_eq!(log.world().tick(), self.rig.host.tick());
        log
    }

    pub fn check_desyncs(&self) {
        let reported = Vec::from_iter(self.rig.events.iter().filter_map(|event| match event {
            HostEvent::Desync { desync, .. } => Some(*desync),
            _ => None,
        }));
        assert_eq!(reported.len(), self.glitches.len(), "{reported:?} for {:?}", self.glitches);
        for (machine, station) in self.machines.iter().zip(&self.rig.stations) {
            let repairs = station.events.iter().filter_map(|event| match event {
                ClientEvent::Repaired(repair) => Some((repair.tick, repair.changes.len())),
                _ => None,
            });
            assert_eq!(Vec::from_iter(repairs), Vec::from_iter(machine.glitch.map(|tick| (Some(tick), 1))));
            let blames = |tick| reported.iter().any(|it| it.player == station.client.player() && it.by > tick);
            assert!(machine.glitch.is_none_or(blames));
        }
    }

    /// Each ran once or was vetoed, and its sender was told which.
    pub fn check_commands(&self, log: &Replay, totals: &mut Totals) {
        let mut ran = BTreeMap::new();
        for record in log.records().map(Result::unwrap) {
            for serial in record.commands().map(|sent| postcard::from_bytes::<u32>(sent.command).unwrap()) {
                assert!(!Shaky::is_forbidden(serial) && ran.insert(serial, record.tick()).is_none());
            }
        }
        for (machine, station) in self.machines.iter().zip(&self.rig.stations) {
            let mut waiting = machine.commands.clone();
            for event in &station.events {
                let ClientEvent::Command { id, outcome, .. } = event else { continue };
                let serial = waiting.remove(id).unwrap();
                match outcome {
                    CommandOutcome::Vetoed(_) => assert!(Shaky::is_forbidden(serial)),
                    CommandOutcome::Unseen(_) if Shaky::is_forbidden(serial) => {}
                    CommandOutcome::Confirmed(tick) | CommandOutcome::Unseen(tick) => assert_eq!(ran[&serial], *tick),
                    other => panic!("{other:?}"),
                }
                totals.commands += 1;
            }
            assert!(machine.is_gone || waiting.is_empty(), "{waiting:?}");
        }
    }

    /// Everyone who stayed reached the end, with a whole replay that parts from the log only at a glitch.
    pub fn check_endings(&self, log: &Replay, totals: &mut Totals) {
        for (machine, station) in self.machines.iter().zip(&self.rig.stations).filter(|(machine, _)| !machine.is_gone) {
            // A newcomer whose first hello is never answered gives up, with or without a ticket.
            if station.client.statistics().bytes_received == 0 {
                assert_eq!(station.events, [ClientEvent::Disconnected(Reason::TimedOut)]);
                continue;
            }
            assert!(station.has_finished(), "{:?}", station.story());
            let replay = open(&machine.file.bytes());
            assert_eq!(replay.summary().ending, Ending::Finished);
            assert_eq!(log.compare(&replay).unwrap().divergence.map(|found| found.tick), machine.glitch);
            totals.gaps += replay.resyncs().filter(|resync| resync.to > resync.from).count();
            totals.reconnections += station.events.iter().filter(|&event| *event == ClientEvent::Reconnected).count();
        }
    }
}
