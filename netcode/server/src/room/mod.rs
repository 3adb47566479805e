//! One room. A relay is light, and runs on the server's thread. A host that simulates has a thread of its own.

mod worker;

use std::time::{Duration, Instant};

use lockjoint_quic::{Endpoint, Invite, RoomId};
use lockjoint_session::{Host, HostEvent, HostSettings, PeerId, Relay};

pub(crate) use self::worker::Worker;
use crate::Ending;
use crate::metrics::Metrics;

/// How long clients have to take the end of a session that is closed early.
const PARTING_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Room {
    pub host: Hosted,
    pub invite: Invite,
    /// Since when it has been known to have no connection.
    pub empty_since: Option<Duration>,
    /// Once it has been told to finish: why, and by when.
    pub ending: Option<(Ending, Duration)>,
}

pub(crate) enum Hosted {
    /// With its settings, until its session has started.
    Relay(Box<Host<Relay>>, Option<HostSettings>),
    Worker(Worker),
}

impl Room {
    /// One frame. It gives the reason if the room is over. Times count from `started`.
    pub fn run(
        &mut self,
        id: RoomId,
        started: Instant,
        endpoint: &mut Endpoint,
        metrics: &mut Metrics,
    ) -> Option<Ending> {
        let now = started.elapsed();
        let ended = match &mut self.host {
            Hosted::Relay(host, unstarted) => {
                let is_more = endpoint.deliver(now, id, &mut **host);
                let due_at = host.poll_timeout().filter(|&time| time <= now);
                if is_more || due_at.is_some() || self.ending.is_some() {
                    host.handle_time(now);
                    endpoint.collect(now, id, &mut **host);
                }
                // What a message has only just made due is not late.
                due_at.filter(|_| !is_more).inspect(|&time| metrics.note_lateness(started.elapsed() - time));
                while let Some(event) = host.poll_event() {
                    metrics.desyncs += u64::from(matches!(event, HostEvent::Desync { .. }));
                    unstarted.take_if(|_| matches!(event, HostEvent::Started));
                }
                // Whoever came first has left the lobby. The invite holds for the rest.
                let settings = unstarted.as_ref().filter(|_| host.is_finished() && self.ending.is_none());
                settings.and_then(|it| Host::relay(it.clone()).ok()).into_iter().for_each(|fresh| **host = fresh);
                host.is_finished().then_some(Ending::Finished)
            }
            Hosted::Worker(worker) => worker.exchange(now, id, endpoint),
        };
        ended.map(|ended| self.ending.filter(|_| ended == Ending::Finished).map_or(ended, |(why, _)| why))
    }

    /// Ends its session. It needs a frame afterwards.
    pub fn finish(&mut self, now: Duration, why: Ending) {
        self.ending.get_or_insert((why, now + PARTING_TIME));
        match &mut self.host {
            Hosted::Relay(host, _) => host.finish(),
            Hosted::Worker(worker) => worker.finish(),
        }
    }

    /// Its players and its tick.
    pub fn progress(&self) -> (usize, u64) {
        match &self.host {
            Hosted::Relay(host, _) => (host.players().count(), host.tick()),
            Hosted::Worker(worker) => worker.progress,
        }
    }

    /// What its host holds for the session as a whole, and for each client.
    pub fn held_bytes(&self) -> (usize, Vec<(PeerId, usize)>) {
        match &self.host {
            Hosted::Relay(host, _) => host.held_bytes(),
            Hosted::Worker(worker) => worker.held_bytes(),
        }
    }
}
