//! A session that is being played: its clock, its recording and its news.

use std::collections::VecDeque;
use std::time::Duration;

use lockjoint_netcode::replay::ReplayError;
use lockjoint_netcode::{AnyEvent, ClientEvent, EventStatus, HostEvent};
use lockjoint_sim::World;

use crate::commands::Commands;
use crate::error::Error;
use crate::event::{DesyncReport, Event};
use crate::machine::{Input, Machine};
use crate::recording::{Record, ReplayFiles};

/// With no network, a frame is played in pieces of at most this, so that a long one makes no input late.
const SLICE: Duration = Duration::from_millis(8);
/// With no network, the rest of a longer frame is dropped, as after a stop in a debugger.
pub(crate) const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// A host that is 15 ticks behind lets the clock slip, so its slow frame is played in pieces that are shorter at any tick rate.
const HOST_SLICE: Duration = Duration::from_millis(50);
/// A host's frame that is longer than this is a pause.
const HOST_PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct Live {
    pub machine: Machine,
    pub now: Duration,
    /// Whether this round's log has begun, with this machine in it.
    pub has_started: bool,
    pub commands: Commands,
    is_networked: bool,
    files: ReplayFiles,
    /// Whether another round's world has taken the last one's place since the last update.
    is_new_round: bool,
    /// It says more than the client's own reason for ending.
    transport_error: Option<String>,
}

impl Live {
    pub fn new(
        machine: Machine,
        is_networked: bool,
        record: Record,
        events: &mut VecDeque<Event>,
    ) -> Result<Self, Error> {
        let files = ReplayFiles::new(record);
        let mut live = Self {
            machine,
            now: Duration::ZERO,
            has_started: false,
            commands: Commands::default(),
            is_networked,
            files,
            is_new_round: false,
            transport_error: None,
        };
        match live.record() {
            Err(error) if live.files.is_wanted() => return Err(error),
            recorded => events.extend(recorded.err().map(unrecorded)),
        }
        Ok(live)
    }

    fn record(&mut self) -> Result<(), Error> {
        let Some(recording) = self.files.next_round()? else { return Ok(()) };
        self.machine.client_mut().record(recording).map_err(|error| self.files.blame(error))
    }

    /// Says whether another round's world has taken the last one's place.
    pub fn update(&mut self, elapsed: Duration, input: &mut Input<'_>, events: &mut VecDeque<Event>) -> bool {
        let (elapsed, slice) = match self.machine.host_mut() {
            _ if !self.is_networked => (elapsed.min(LONGEST_FRAME), SLICE),
            Some(_) if elapsed <= HOST_PAUSE => (elapsed, HOST_SLICE),
            _ => (elapsed, elapsed),
        };
        let end = self.now + elapsed;
        loop {
            self.now = end.min(self.now + slice);
            if let Err(error) = self.machine.update(self.now, input) {
                self.transport_error = Some(error.to_string());
            }
            while let Some(event) = self.machine.client_mut().poll_event() {
                self.hear_client(event, events);
            }
            self.hear_touches(events);
            while let Some(event) = self.machine.host_mut().and_then(|host| host.poll_event()) {
                events.extend(self.hear_host(event));
            }
            events.extend(self.transport_error.take().map(Event::Warning));
            if self.now == end {
                return std::mem::take(&mut self.is_new_round);
            }
        }
    }

    pub fn next_round(&mut self, world: World, state: &[u8], events: &mut VecDeque<Event>) -> Result<(), Error> {
        let Machine::Alone(last) = &mut self.machine else {
            return Ok(self.machine.host_mut().ok_or(Error::NotHost)?.next_round_with(world, state)?);
        };
        if last.client.is_finished() {
            return Err(lockjoint_netcode::Error::NotRunning.into());
        }
        let next = Machine::Alone(Box::new(last.next_round(&world, state)?));
        last.client.leave();
        let open = last.client.world().map(World::open_touches).unwrap_or_default();
        let cancelled = Vec::from_iter(std::iter::from_fn(|| last.client.poll_event()));
        for event in cancelled.into_iter().filter(|event| !matches!(event, ClientEvent::Disconnected(_))) {
            self.hear_client(event, events);
        }
        self.hear_touches(events);
        events.extend(open.iter().map(|touch| Event::Touch(touch.end())));
        self.machine = next;
        self.hear_client(ClientEvent::NextRound, events);
        self.commands.change_client();
        Ok(())
    }

    fn hear_touches(&mut self, events: &mut VecDeque<Event>) {
        events.extend(std::iter::from_fn(|| self.machine.client_mut().poll_touch()).map(Event::Touch));
    }

    fn hear_client(&mut self, event: ClientEvent<AnyEvent>, events: &mut VecDeque<Event>) {
        match event {
            ClientEvent::NextRound => events.extend(self.commands.give_up("the round ended first")),
            ClientEvent::Finished | ClientEvent::Disconnected(_) => {
                events.extend(self.commands.give_up("the session ended first"));
            }
            _ => {}
        }
        events.extend(self.news_of(event));
    }

    fn news_of(&mut self, event: ClientEvent<AnyEvent>) -> Option<Event> {
        match event {
            ClientEvent::Started => self.has_started = true,
            ClientEvent::NextRound => {
                (self.has_started, self.is_new_round) = (false, true);
                return self.record().err().map(unrecorded);
            }
            ClientEvent::Game(news) if news.is_new => return Some(Event::Effect(news.event)),
            ClientEvent::Game(news) if news.status == EventStatus::Cancelled => {
                return Some(Event::Cancelled(news.event));
            }
            ClientEvent::Command { id, outcome, .. } => return self.commands.settle(id, outcome),
            ClientEvent::Desync(desync) | ClientEvent::Contested(desync) => {
                let kept = self.files.keep().map(|path| format!("; this machine's replay is {path}"));
                return Some(Event::Warning(format!("{desync}{}", kept.unwrap_or_default())));
            }
            ClientEvent::Repaired(repair) => {
                let command = self.files.keep().map(|path| format!("lockjoint verify {path}"));
                return Some(Event::Desync(DesyncReport { repair, command }));
            }
            ClientEvent::TickRateKept { tick, .. } => {
                return Some(Event::Warning(format!("tick {tick} changed the tick rate, which a session keeps")));
            }
            ClientEvent::RecordingFailed => {
                let error = self.machine.client_mut().finish_recording().err();
                return error.map(|error| unrecorded(self.files.blame(error)));
            }
            ClientEvent::Finished => return Some(Event::Ended(None)),
            ClientEvent::Disconnected(reason) => {
                return Some(Event::Ended(Some(self.transport_error.take().unwrap_or_else(|| reason.to_string()))));
            }
            _ => {}
        }
        None
    }

    /// What befalls this machine's own client, that client tells.
    fn hear_host(&mut self, event: HostEvent<AnyEvent>) -> Option<Event> {
        if let HostEvent::TookOver { round_had_ended: true, .. } = event {
            return Some(Event::Warning(
                "the last host left as it began a round, so this host must begin it again".into(),
            ));
        }
        let HostEvent::Repaired { repair, .. } = event else { return None };
        let is_own = !self.is_networked || repair.player.is_some() && repair.player == self.machine.client().player();
        (!is_own).then(|| {
            let command = self.files.keep().map(|path| format!("lockjoint diff {path} THEIR_REPLAY"));
            Event::Desync(DesyncReport { repair, command })
        })
    }

    pub fn close(self) -> Result<(), Error> {
        match self.machine.close(self.now).finish_recording() {
            Ok(()) | Err(ReplayError::NothingRecorded) => Ok(()),
            Err(error) => Err(self.files.blame(error)),
        }
    }
}

fn unrecorded(error: Error) -> Event {
    Event::Warning(format!("the session is not being recorded: {error}"))
}
