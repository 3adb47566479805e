//! What a server does once a second while anyone is connected: it holds rooms to their limits of memory and time, and renews its
//! certificate.

use std::time::{Duration, SystemTime};

use lockjoint_quic::RoomId;

use crate::reactor::Reactor;
use crate::{Ending, ServerEvent};

const SWEEP_GAP: Duration = Duration::from_secs(1);
/// With nothing else to do it still looks this often, since certificates go by the calendar.
const LONGEST_SLEEP: Duration = Duration::from_secs(600);

impl Reactor {
    pub fn next_sweep(&self) -> Duration {
        let soonest = self.swept_at + SWEEP_GAP;
        if self.endpoint.counts().connections > 0 { soonest } else { self.sweep_at.max(soonest) }
    }

    pub fn sweep(&mut self) {
        let now = self.started.elapsed();
        let is_over = self.metrics.held_bytes > self.settings.memory_bytes;
        let share = if is_over { self.settings.memory_bytes / self.rooms.len().max(1) } else { usize::MAX };
        (self.metrics.held_bytes, self.metrics.players, self.swept_at) = (0, 0, now);
        self.sweep_at = self.drain_by.unwrap_or(Duration::MAX).min(now + LONGEST_SLEEP);
        for id in Vec::from_iter(self.rooms.keys().copied()) {
            self.hold_to_memory(id, share.min(self.settings.room_bytes));
            self.hold_to_time(id, now);
        }
        match self.certificates.renew(SystemTime::now()) {
            Ok(browsers) => browsers.into_iter().for_each(|browsers| self.endpoint.accept_browsers(browsers)),
            Err(error) => self.tell(ServerEvent::CertificateKept(error.to_string())),
        }
    }

    fn hold_to_memory(&mut self, id: RoomId, limit: usize) {
        let Some((shared, each)) = self.rooms.get(&id).map(|room| room.held_bytes()) else { return };
        let in_host = |wanted| each.iter().find(|(peer, _)| *peer == wanted).map_or(0, |(_, bytes)| *bytes);
        let mut clients = Vec::from_iter(self.endpoint.backlogs(id).map(|(peer, bytes)| (bytes + in_host(peer), peer)));
        let backlogs: usize = self.endpoint.backlogs(id).map(|(_, bytes)| bytes).sum();
        let mut held = shared + backlogs + each.iter().map(|(_, bytes)| bytes).sum::<usize>();
        self.metrics.held_bytes += held;
        // If the clients hold little of it, losing them would not help for long.
        if held > limit && held - clients.iter().map(|(bytes, _)| bytes).sum::<usize>() > limit - limit / 4 {
            clients
                .iter()
                .for_each(|&(_, peer)| self.endpoint.disconnect(peer, "the room holds more than the server allows"));
            return self.remove_room(id, Ending::TooLarge);
        }
        clients.sort_unstable();
        while let Some((bytes, peer)) = clients.pop().filter(|_| held > limit) {
            self.endpoint.disconnect(peer, "it makes the server hold more than a room may");
            (held, self.metrics.slow_clients) = (held - bytes, self.metrics.slow_clients + 1);
        }
    }

    fn hold_to_time(&mut self, id: RoomId, now: Duration) {
        let Some(room) = self.rooms.get_mut(&id) else { return };
        let (players, is_empty) = (room.progress().0, self.endpoint.backlogs(id).next().is_none());
        self.metrics.players += players;
        room.empty_since = is_empty.then(|| room.empty_since.unwrap_or(now));
        let expires_at = room.empty_since.map(|since| since.saturating_add(self.settings.idle_time));
        // A seat that is held may still be returned to.
        let is_drained = self.drain_by.is_some_and(|time| now >= time || is_empty && players == 0);
        match room.ending {
            Some((why, time)) if now >= time => self.remove_room(id, why),
            Some((_, time)) => self.sweep_at = self.sweep_at.min(time),
            None if is_drained => _ = self.finish_room(id, Ending::Closed),
            None if expires_at.is_some_and(|time| now >= time) => _ = self.finish_room(id, Ending::Expired),
            None => self.sweep_at = self.sweep_at.min(expires_at.filter(|_| players == 0).unwrap_or(now)),
        }
    }
}
