//! A client's dealings with its host: asking for seats, loading the world, losing the connection, and parting.

use lockjoint_rules::Playable;
use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::time::{Micros, micros};

use super::Client;
use super::connection::HostConnection;
use super::event::ClientEvent;
use super::play::Play;
use crate::desync::StateTransfer;
use crate::error::Reason;
use crate::wire::{Hello, Identity, Message, Payload, Ticket, Welcome};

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
        };
        self.packets.push_back(Message::hello(&hello).packet());
    }

    pub(super) fn handle_message(&mut self, message: Message) -> Result<(), Malformed> {
        match message {
            Message::Welcome(welcome) if welcome.attempt == self.attempts => self.take_welcome(welcome),
            Message::Carried { epoch, payload } => self.handle_payload(epoch, payload),
            Message::Close { code, text } => {
                self.hang_up(Reason::from_wire(code, &text));
                Ok(())
            }
            Message::Hello { .. } => Err(Malformed("the host spoke for a client")),
            // The answer to a hello that was given up.
            Message::Welcome(_) => Ok(()),
        }
    }

    fn take_welcome(&mut self, welcome: Welcome) -> Result<(), Malformed> {
        let terms = |it: &Welcome| (it.session, it.players.clone(), it.tick_rate, it.relayed);
        let is_same = self.welcome.as_ref().is_none_or(|first| self.play.is_none() || terms(first) == terms(&welcome));
        require(self.connection.is_none() && is_same, "a welcome is out of turn")?;
        (self.connection, self.asked_at) = (Some(HostConnection::new(&welcome, &self.settings)?), None);
        self.welcome = Some(welcome);
        Ok(())
    }

    fn handle_payload(&mut self, epoch: u64, payload: Payload) -> Result<(), Malformed> {
        let Some(connection) = self.connection.as_mut().filter(|connection| connection.wire.epoch == epoch) else {
            return Ok(());
        };
        match payload {
            Payload::Suspended => self.lose_connection(),
            Payload::Resume if !connection.is_loaded => self.load(None)?,
            payload => match (connection.wire.accept_payload(payload, self.settings.snapshot_bytes)?, &mut self.play) {
                (Some(transfer), Some(play)) if connection.is_loaded => play.audit.receive(&transfer)?,
                (Some(transfer), _) => self.load(Some(transfer))?,
                (None, _) => {}
            },
        }
        Ok(())
    }

    /// Starts the log from `transfer`, or else from what this client already has.
    fn load(&mut self, transfer: Option<StateTransfer>) -> Result<(), Malformed> {
        let (Some(connection), Some(welcome)) = (&mut self.connection, &self.welcome) else { return Ok(()) };
        self.is_interrupted = false;
        if let Some(play) = &mut self.play {
            let contents = transfer.as_ref().map(StateTransfer::open).transpose()?;
            play.restart(connection, contents, &mut self.out)?;
            self.out.tell(ClientEvent::Reconnected);
            return Ok(());
        }
        let own = self.offer.take().map(|(_, transfer)| transfer);
        let start = transfer.or(own).ok_or(Malformed("the host sent no world"))?.open()?;
        let play = self.play.insert(Play::new(&self.rules, welcome, connection.pace, start, &self.settings)?);
        play.restart(connection, None, &mut self.out)?;
        self.out.tell(ClientEvent::Connected);
        if let Some(recording) = self.early_recording.take()
            && self.out.recorder.start(recording, play.origin(), &play.timeline.confirmed.state()).is_err()
        {
            self.out.tell(ClientEvent::RecordingFailed);
        }
        Ok(())
    }

    pub(super) fn watch_silence(&mut self, now: Micros) {
        if self.connection.is_some() && now - self.heard_at > micros(self.settings.timeout) {
            self.lose_connection();
        }
        let patience = if self.welcome.is_some() { self.settings.reconnect_window } else { self.settings.timeout };
        if self.connection.is_none() && now - *self.asked_at.get_or_insert(now) > micros(patience) {
            self.part(Reason::TimedOut);
        }
    }

    fn lose_connection(&mut self) {
        if self.settings.reconnect_window.is_zero() {
            self.catch_up(u64::MAX);
            self.part(Reason::TimedOut);
        } else {
            self.interrupt();
        }
    }

    /// Gives up the connection and asks for the seats again. What has arrived on it still counts.
    pub(super) fn interrupt(&mut self) {
        self.catch_up(u64::MAX);
        if self.play.as_ref().is_some_and(|play| play.has_ended) {
            self.part(Reason::Left);
        }
        if self.closed {
            return;
        }
        self.connection = None;
        self.say_hello();
        if self.welcome.is_some() && !std::mem::replace(&mut self.is_interrupted, true) && self.play.is_some() {
            self.out.tell(ClientEvent::Interrupted);
        }
    }

    /// Ends the session here, and tells the host why.
    pub(super) fn part(&mut self, reason: Reason) {
        if !self.closed {
            self.packets.extend(self.connection.iter_mut().flat_map(|connection| connection.wire.flush()));
            self.packets.push_back(Message::close(&reason).packet());
            self.close(reason);
        }
    }

    /// The other side has gone. What it sent first still counts, and may be the end of the session.
    pub(super) fn hang_up(&mut self, reason: Reason) {
        self.catch_up(u64::MAX);
        self.close(reason);
    }

    fn close(&mut self, reason: Reason) {
        if std::mem::replace(&mut self.closed, true) {
            return;
        }
        (self.connection, self.is_interrupted) = (None, false);
        self.play.iter_mut().for_each(|play| play.stop_predicting(&mut self.out));
        if self.out.recorder.close().is_err() {
            self.out.tell(ClientEvent::RecordingFailed);
        }
        let has_ended = self.play.as_ref().is_some_and(|play| play.has_ended);
        self.out.tell(if has_ended { ClientEvent::Finished } else { ClientEvent::Disconnected(reason) });
    }
}
