//! A client's dealings with its host: asking for seats, loading the world, losing the connection, and parting.

use lockjoint_rules::Playable;
use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::time::{Micros, micros};

use super::Client;
use super::connection::{HostConnection, Purpose, Stage};
use super::event::ClientEvent;
use super::play::{Course, Play};
use super::search::{Loss, Search};
use crate::desync::StateTransfer;
use crate::error::Reason;
use crate::wire::{Connection, Hello, Identity, Message, Payload, Ticket, Welcome};

pub(super) enum Phase {
    /// A hello waits for its answer.
    Dialling(Dial),
    Connected(Box<HostConnection>),
    Closed,
}

pub(super) struct Dial {
    pub purpose: Purpose,
    since: Option<Micros>,
    pub search: Option<Box<Search>>,
}

impl Phase {
    pub fn dialling(purpose: Purpose) -> Self {
        Self::Dialling(Dial { purpose, since: None, search: None })
    }

    pub fn connection(&mut self) -> Option<&mut HostConnection> {
        if let Self::Connected(connection) = self { Some(connection) } else { None }
    }

    pub fn search(&mut self) -> Option<&mut Search> {
        if let Self::Dialling(dial) = self { dial.search.as_deref_mut() } else { None }
    }

    /// To the host, or to a successor that is gathering.
    pub fn wire(&mut self) -> Option<&mut Connection> {
        match self {
            Self::Connected(connection) => Some(&mut connection.wire),
            _ => self.search()?.candidate.as_mut(),
        }
    }

    /// Why it asked for a world that it does not have yet.
    pub fn purpose(&self) -> Option<Purpose> {
        match self {
            Self::Dialling(dial) => Some(dial.purpose),
            Self::Connected(connection) => {
                if let Stage::Loading(purpose) = connection.stage {
                    Some(purpose)
                } else {
                    None
                }
            }
            Self::Closed => None,
        }
    }
}

impl<G: Playable + ?Sized> Client<G> {
    pub(super) fn say_hello(&mut self) {
        self.attempts += 1;
        let hello = Hello {
            attempt: self.attempts,
            identity: Identity::of(&*self.rules),
            players: self.settings.players,
            seat: self.settings.seat,
            idle: self.rules.idle_input(),
            ticket: self.ticket().map(Ticket::to_bytes),
            have: self.play.as_ref().map(|play| play.timeline.confirmed_tick()),
            offer: self.offer.as_ref().map(|(offer, _)| *offer),
            epoch: self.welcome.as_ref().map(|welcome| welcome.epoch),
            session: self.play.as_ref().map(|play| (play.lineage.round, play.lineage.session())),
            profile: self.profile.clone(),
        };
        self.told_profile.clone_from(&self.profile);
        self.packets.push_back(Message::hello(&hello).packet());
    }

    pub(super) fn handle_message(&mut self, message: Message) -> Result<(), Malformed> {
        match message {
            Message::Welcome(welcome) if welcome.attempt == self.attempts => self.take_welcome(welcome)?,
            Message::Carried { epoch, payload } => self.handle_payload(epoch, payload)?,
            Message::Close { code, text } => match Reason::from_wire(code, &text) {
                Reason::HostLeft => self.lose_host(Loss::HandedOver, Reason::HostLeft),
                Reason::NotHosting if self.try_next() => {}
                reason => self.hang_up(reason),
            },
            Message::Hello { .. } => return Err(Malformed("the host spoke for a client")),
            // The answer to a hello that was given up.
            Message::Welcome(_) => {}
        }
        Ok(())
    }

    fn take_welcome(&mut self, welcome: Welcome) -> Result<(), Malformed> {
        let Phase::Dialling(Dial { purpose, .. }) = self.phase else {
            return Err(Malformed("a welcome is out of turn"));
        };
        if let Some(from) = welcome.gathers_from {
            self.meet_candidate(&welcome, from);
            return Ok(());
        }
        let follows = |play: &Play| {
            let (old, new) = (&play.lineage, &welcome.lineage);
            let is_same = (play.pace.0, play.relayed, play.waits)
                == (welcome.tick_rate, welcome.relayed, welcome.waits)
                && new.shared_until(old.session()).is_some_and(|until| play.timeline.confirmed_tick() <= until);
            play.players == welcome.players && (new.round > old.round || is_same)
        };
        require(self.play.as_ref().is_none_or(follows), "a welcome is out of turn")?;
        self.phase = Phase::Connected(HostConnection::new(&welcome, purpose, &self.settings)?.into());
        self.home.clone_from(&self.destination);
        self.welcome = Some(welcome);
        Ok(())
    }

    fn handle_payload(&mut self, epoch: u64, payload: Payload) -> Result<(), Malformed> {
        let is_loading = self.phase.connection().is_some_and(|connection| !connection.is_loaded());
        let Some(wire) = self.phase.wire().filter(|wire| wire.epoch == epoch) else { return Ok(()) };
        match payload {
            Payload::Suspended => self.lose_connection(Loss::Unlikely),
            Payload::Resume if is_loading => self.load(None)?,
            payload => match (wire.accept_payload(payload, self.settings.snapshot_bytes)?, &mut self.play) {
                (Some(transfer), Some(play)) if !is_loading => play.audit.receive(&transfer)?,
                (Some(transfer), _) => self.load(Some(transfer))?,
                (None, _) => {}
            },
        }
        Ok(())
    }

    /// Starts the log from `transfer`, or else from what this client already has.
    fn load(&mut self, transfer: Option<StateTransfer>) -> Result<(), Malformed> {
        let (Some(connection), Some(welcome)) = (self.phase.connection(), &self.welcome) else { return Ok(()) };
        if let Some(play) = self.play.as_mut().filter(|play| play.lineage.round == welcome.lineage.round) {
            let contents = transfer.as_ref().map(StateTransfer::open).transpose()?;
            play.restart(connection, welcome, contents, &mut self.out)?;
            self.out.tell(ClientEvent::Reconnected);
            return Ok(());
        }
        let own = self.offer.take().map(|(_, transfer)| transfer);
        let start = transfer.or(own).ok_or(Malformed("the host sent no world"))?.open()?;
        let mut play = Play::new(&self.rules, welcome, connection.pace, start, &self.settings)?;
        if let Some(mut last_round) = self.play.take() {
            last_round.give_way(&mut self.out);
            self.out.record(|recorder| recorder.close());
            (play.forecast, play.roster.members) = (last_round.forecast.emptied(), last_round.roster.members);
            play.roster.members.iter_mut().for_each(|member| member.is_ready = false);
            self.profile.is_ready = self.settings.profile.is_ready;
            self.out.tell(ClientEvent::NextRound);
        } else {
            self.out.tell(ClientEvent::Connected);
        }
        let play = self.play.insert(play);
        self.out.ledger.jump_to(&play.timeline.world);
        play.restart(connection, welcome, None, &mut self.out)?;
        if let Some(recording) = self.early_recording.take() {
            self.out.record(|recorder| play.start_recording(recording, recorder));
        }
        Ok(())
    }

    pub(super) fn watch_silence(&mut self, now: Micros) {
        if self.phase.connection().is_some() && now - self.heard_at > micros(self.settings.timeout) {
            self.lose_connection(Loss::Silent);
        }
        // A host that was not thought lost may have gone silent since.
        if self.is_interrupted() && self.phase.wire().is_none() && now - self.heard_at > micros(self.settings.timeout) {
            self.begin_search(Loss::Silent);
        }
        self.watch_search(now);
        let Phase::Dialling(Dial { purpose, since, .. }) = &mut self.phase else { return };
        let patience = if *purpose == Purpose::Return { self.settings.reconnect_window } else { self.settings.timeout };
        if now - *since.get_or_insert(now) > micros(patience) {
            match purpose {
                Purpose::NextRound => self.lose_connection(Loss::Silent),
                _ => self.part(Reason::TimedOut),
            }
        }
    }

    fn lose_connection(&mut self, loss: Loss) {
        if self.settings.reconnect_window.is_zero() {
            self.catch_up(u64::MAX, None);
            self.part(Reason::TimedOut);
        } else {
            self.interrupt(loss);
        }
    }

    /// The other side has gone for good. That is the end, for this `reason`, unless somebody can take over.
    pub(super) fn lose_host(&mut self, loss: Loss, reason: Reason) {
        self.catch_up(u64::MAX, None);
        if self.phase.search().is_some() {
            self.take_refusal();
        } else if self.plan_search(loss).is_some() {
            self.interrupt(loss);
        } else {
            self.close(reason);
        }
    }

    /// Gives up the connection and asks for the seats again. What has arrived on it still counts.
    pub(super) fn interrupt(&mut self, loss: Loss) {
        self.catch_up(u64::MAX, None);
        if self.play.as_ref().is_some_and(|play| play.course == Course::Over) {
            self.part(Reason::Left);
        }
        if self.is_finished() {
            return;
        }
        if self.welcome.is_some() && !matches!(self.phase, Phase::Dialling(Dial { purpose: Purpose::Return, .. })) {
            if !self.is_interrupted() && self.play.is_some() {
                self.out.tell(ClientEvent::Interrupted);
            }
            self.phase = Phase::dialling(Purpose::Return);
        }
        if !self.begin_search(loss) {
            self.phase.search().into_iter().for_each(|search| search.candidate = None);
            self.say_hello();
        }
    }

    /// Says whether it did. It does not if one is under way, or there is nobody to look for.
    fn begin_search(&mut self, loss: Loss) -> bool {
        let planned = self.plan_search(loss).map(Box::new);
        let Phase::Dialling(Dial { search: search @ None, .. }) = &mut self.phase else { return false };
        *search = planned;
        self.try_next()
    }

    /// Ends the session here, and tells the host why.
    pub(super) fn part(&mut self, reason: Reason) {
        if !self.is_finished() {
            self.packets.extend(self.phase.wire().into_iter().flat_map(Connection::flush));
            self.packets.push_back(Message::close(&reason).packet());
            self.close(reason);
        }
    }

    /// The other side has gone. What it sent first still counts, and may be the end of the session.
    pub(super) fn hang_up(&mut self, reason: Reason) {
        self.catch_up(u64::MAX, None);
        self.close(reason);
    }

    fn close(&mut self, reason: Reason) {
        if matches!(std::mem::replace(&mut self.phase, Phase::Closed), Phase::Closed) {
            return;
        }
        self.play.iter_mut().for_each(|play| play.stop_predicting(&mut self.out));
        self.out.record(|recorder| recorder.close());
        let is_over = self.play.as_ref().is_some_and(|play| play.course == Course::Over);
        self.out.tell(if is_over { ClientEvent::Finished } else { ClientEvent::Disconnected(reason) });
    }
}
