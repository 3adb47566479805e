//! When to dial, and what to tell the client of each connection. Nothing here touches a browser or a clock.

use std::time::Duration;

use lockjoint_rules::{Playable, View};
use lockjoint_session::{Channel, Client, Destination, Packet};

use crate::limits::{ATTEMPT_TIME, REDIAL_PAUSE};
use crate::link::{Link, Verdict};
use crate::{BrowserInvite, WebError};

pub(crate) type Dial = Box<dyn FnMut(&BrowserInvite) -> Result<Box<dyn Link>, WebError>>;

pub(crate) struct Dialler {
    pub invite: BrowserInvite,
    dial: Dial,
    link: Option<Box<dyn Link>>,
    /// `None` until the first frame tells the time.
    dialled_at: Option<Duration>,
    heard_at: Duration,
    pause: Duration,
    /// The client's count when the link was chosen.
    redirections: u64,
    /// Whether a link has taken packets that the client meant for its present destination.
    has_sent: bool,
    has_answer: bool,
}

impl Dialler {
    pub fn open(invite: &BrowserInvite, dial: Dial) -> Result<Self, WebError> {
        let mut dialler = Self {
            invite: invite.clone(),
            dial,
            link: None,
            dialled_at: None,
            heard_at: Duration::ZERO,
            pause: REDIAL_PAUSE,
            redirections: 0,
            has_sent: false,
            has_answer: false,
        };
        dialler.connect().map(|()| dialler)
    }

    pub fn update<G: Playable + ?Sized>(
        &mut self,
        now: Duration,
        client: &mut Client<G>,
        input: impl FnMut(&View<'_, G>) -> G::Input,
    ) -> Result<(), WebError> {
        let was_running = !client.is_finished();
        let failure = self.receive(now, client);
        client.handle_time(now, input);
        self.follow(client);
        self.redial(now, client);
        self.send(client);

        let failure = failure.or_else(|| (!self.has_answer).then(|| WebError::NoAnswer(self.invite.address().into())));
        failure.filter(|_| was_running && client.is_finished()).map_or(Ok(()), Err)
    }

    pub fn close<G: Playable + ?Sized>(mut self, client: &mut Client<G>) {
        client.leave();
        self.send(client);
    }

    fn connect(&mut self) -> Result<(), WebError> {
        let mut link = (self.dial)(&self.invite)?;
        link.write(Packet::new(Channel::Reliable, self.invite.secret().into()));
        self.link = Some(link);
        Ok(())
    }

    /// Gives the client what has arrived, and word of a connection that is lost for good, with the reason if it failed.
    fn receive<G: Playable + ?Sized>(&mut self, now: Duration, client: &mut Client<G>) -> Option<WebError> {
        let link = self.link.as_mut()?;
        self.has_answer |= link.was_established();
        while client.redirections() == self.redirections {
            let Some(packet) = link.read() else { break };
            (self.heard_at, self.pause) = (now, REDIAL_PAUSE);
            // A packet that the client refuses changes nothing.
            let _ = client.handle_packet(now, packet.channel, &packet.bytes);
        }
        let end = link.end().filter(|_| client.redirections() == self.redirections && !client.is_finished())?;
        self.link = None;
        match Verdict::of(end) {
            Verdict::Redial => None,
            Verdict::Gone => {
                self.has_answer = true;
                client.handle_disconnect();
                None
            }
            Verdict::Refused(error) => {
                client.handle_refusal();
                Some(error)
            }
        }
    }

    /// Drops the connection if the client has turned to another destination.
    fn follow<G: Playable + ?Sized>(&mut self, client: &Client<G>) {
        if std::mem::replace(&mut self.redirections, client.redirections()) != client.redirections() {
            (self.link, self.has_sent) = (None, false);
        }
    }

    fn redial<G: Playable + ?Sized>(&mut self, now: Duration, client: &mut Client<G>) {
        let dialled_at = *self.dialled_at.get_or_insert(now);
        let due = match &self.link {
            Some(link) if link.was_established() && !client.is_interrupted() => return,
            Some(_) => self.heard_at.max(dialled_at) + ATTEMPT_TIME,
            None => dialled_at + self.pause,
        };
        // A browser cannot dial a player who takes over. The client passes over one as it does any that is silent.
        if now < due || client.is_finished() || *client.destination() != Destination::Host {
            return;
        }
        (self.dialled_at, self.pause) = (Some(now), ATTEMPT_TIME.min(self.pause * 2));
        // The client's own patience limits the tries.
        if self.connect().is_ok() && std::mem::take(&mut self.has_sent) {
            client.reconnect();
            self.follow(client);
        }
    }

    fn send<G: Playable + ?Sized>(&mut self, client: &mut Client<G>) {
        let Some(link) = &mut self.link else { return };
        // Until then the request for a seat waits in the client, where a failed handshake cannot lose it.
        while link.was_established()
            && let Some(packet) = client.poll_packet()
        {
            self.has_sent = true;
            link.write(packet);
        }
        if client.is_finished() {
            link.finish();
        }
    }
}
