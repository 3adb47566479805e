//! A client's dealings with its host: asking for seats, loading the world, losing the connection, and parting.

use super::Client;
use super::event::ClientEvent;
use super::line::Line;
use super::play::Play;
use crate::bytes::{Malformed, encode, require};
use crate::desync::Parcel;
use crate::error::Reason;
use crate::game::Game;
use crate::time::{Micros, micros};
use crate::wire::{Cargo, Hello, Identity, Message, Ticket, Welcome};

impl<G: Game> Client<G> {
    pub(super) fn say_hello(&mut self) {
        self.attempts += 1;
        let hello = Hello {
            attempt: self.attempts,
            identity: Identity::of::<G>(),
            players: self.settings.players,
            seat: self.settings.seat,
            idle: encode(&G::Input::default()),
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
            Message::Carried { epoch, cargo } => self.handle_cargo(epoch, cargo),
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
        require(self.line.is_none() && is_same, "a welcome is out of turn")?;
        (self.line, self.asked_at) = (Some(Line::new(&welcome, &self.settings)?), None);
        self.welcome = Some(welcome);
        Ok(())
    }

    fn handle_cargo(&mut self, epoch: u64, cargo: Cargo) -> Result<(), Malformed> {
        let Some(line) = self.line.as_mut().filter(|line| line.connection.epoch == epoch) else { return Ok(()) };
        match cargo {
            Cargo::Suspended => self.lose_line(),
            Cargo::Resume if !line.is_loaded => self.load(None)?,
            cargo => match (line.connection.accept_cargo(cargo, self.settings.snapshot_bytes)?, &mut self.play) {
                (Some(parcel), Some(play)) if line.is_loaded => play.audit.receive(&parcel)?,
                (Some(parcel), _) => self.load(Some(parcel))?,
                (None, _) => {}
            },
        }
        Ok(())
    }

    /// Starts the log from `parcel`, or else from what this client already has.
    fn load(&mut self, parcel: Option<Parcel>) -> Result<(), Malformed> {
        let (Some(line), Some(welcome)) = (&mut self.line, &self.welcome) else { return Ok(()) };
        self.is_interrupted = false;
        if let Some(play) = &mut self.play {
            let contents = parcel.as_ref().map(Parcel::open).transpose()?;
            play.restart(line, contents, &mut self.out)?;
            self.out.tell(ClientEvent::Reconnected);
            return Ok(());
        }
        let own = self.offer.take().map(|(_, parcel)| parcel);
        let start = parcel.or(own).ok_or(Malformed("the host sent no world"))?.open()?;
        let play = self.play.insert(Play::new(welcome, line.pace, start, &self.settings)?);
        play.restart(line, None, &mut self.out)?;
        play.timeline.faults.append(&mut self.early_faults);
        self.out.tell(ClientEvent::Connected);
        if let Some(recording) = self.early_recording.take()
            && self.out.tape.start(recording, play.origin(), &play.timeline.confirmed.state()).is_err()
        {
            self.out.tell(ClientEvent::RecordingFailed);
        }
        Ok(())
    }

    pub(super) fn watch_silence(&mut self, now: Micros) {
        if self.line.is_some() && now - self.heard_at > micros(self.settings.timeout) {
            self.lose_line();
        }
        let patience = if self.welcome.is_some() { self.settings.reconnect_window } else { self.settings.timeout };
        if self.line.is_none() && now - *self.asked_at.get_or_insert(now) > micros(patience) {
            self.part(Reason::TimedOut);
        }
    }

    fn lose_line(&mut self) {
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
        self.line = None;
        self.say_hello();
        if self.welcome.is_some() && !std::mem::replace(&mut self.is_interrupted, true) && self.play.is_some() {
            self.out.tell(ClientEvent::Interrupted);
        }
    }

    /// Ends the session here, and tells the host why.
    pub(super) fn part(&mut self, reason: Reason) {
        if !self.closed {
            self.packets.extend(self.line.iter_mut().flat_map(|line| line.connection.flush()));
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
        (self.line, self.is_interrupted) = (None, false);
        self.play.iter_mut().for_each(|play| play.stop_predicting(&mut self.out));
        if self.out.tape.close().is_err() {
            self.out.tell(ClientEvent::RecordingFailed);
        }
        let has_ended = self.play.as_ref().is_some_and(|play| play.has_ended);
        self.out.tell(if has_ended { ClientEvent::Finished } else { ClientEvent::Disconnected(reason) });
    }
}
