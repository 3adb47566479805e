//! The server's thread. It owns the port and the rooms, and sleeps whenever none of them has anything to do.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use lockjoint_quic::{Endpoint, RoomId};

use crate::browser::Certificates;
use crate::metrics::Metrics;
use crate::room::{Hosted, Room};
use crate::wake::Waker;
use crate::{Ending, RoomInfo, ServerError, ServerEvent, ServerSettings};

/// The least time between the starts of two turns. Waking costs as much as a packet does, so a busy server takes several at once.
const TURN_GAP: Duration = Duration::from_micros(750);

/// Work that another thread leaves for this one.
pub(crate) type Task = Box<dyn FnOnce(&mut Reactor) + Send>;

pub(crate) struct Reactor {
    pub settings: ServerSettings,
    pub endpoint: Endpoint,
    pub certificates: Certificates,
    pub rooms: BTreeMap<RoomId, Room>,
    pub metrics: Metrics,
    pub events: SyncSender<ServerEvent>,
    pub started: Instant,
    /// When the rooms were last held to their limits, and when they next need to be if nobody connects.
    pub swept_at: Duration,
    pub sweep_at: Duration,
    /// While it drains: when the sessions that are left are ended.
    pub drain_by: Option<Duration>,
}

impl Reactor {
    /// It returns when it has drained.
    pub fn run(mut self, tasks: &Receiver<Task>, waker: &Waker) {
        let mut next_turn = Instant::now();
        while !self.is_drained() {
            if !self.endpoint.has_unread() {
                thread::sleep(next_turn.saturating_duration_since(Instant::now()));
            }
            let due_at = self.endpoint.poll_timeout().map_or(self.next_sweep(), |time| time.min(self.next_sweep()));
            waker.sleep(self.endpoint.sockets(), due_at.saturating_sub(self.started.elapsed()));
            next_turn = Instant::now() + TURN_GAP;
            self.endpoint.receive(self.started.elapsed());
            self.endpoint.ready_rooms().into_iter().for_each(|id| self.run_room(id));
            tasks.try_iter().for_each(|task| task(&mut self));
            if self.started.elapsed() >= self.next_sweep() {
                self.sweep();
            }
            self.endpoint.send(self.started.elapsed());
        }
        self.tell(ServerEvent::Drained);
        self.endpoint.close();
    }

    fn is_drained(&self) -> bool {
        let is_over = |time| !self.endpoint.is_forwarding() || self.started.elapsed() >= time;
        self.rooms.is_empty() && self.drain_by.is_some_and(is_over)
    }

    pub fn run_room(&mut self, id: RoomId) {
        self.with_room(id, |_| {});
    }

    /// Ends a room's session, and says whether it was open.
    pub fn finish_room(&mut self, id: RoomId, why: Ending) -> bool {
        let (now, is_open) = (self.started.elapsed(), self.rooms.get(&id).is_some_and(|room| room.ending.is_none()));
        self.with_room(id, |room| room.finish(now, why));
        self.sweep_at = self.swept_at;
        is_open
    }

    /// Changes a room and runs its frame. A panic closes that room alone.
    fn with_room(&mut self, id: RoomId, change: impl FnOnce(&mut Room)) {
        let Some(room) = self.rooms.get_mut(&id) else { return };
        let ran = catch_unwind(AssertUnwindSafe(|| {
            change(room);
            room.run(id, self.started, &mut self.endpoint, &mut self.metrics)
        }));
        ran.unwrap_or(Some(Ending::Panicked)).into_iter().for_each(|why| self.remove_room(id, why));
    }

    pub fn remove_room(&mut self, id: RoomId, why: Ending) {
        self.rooms.remove(&id);
        self.endpoint.close_room(id);
        self.sweep_at = self.swept_at;
        self.metrics.rooms_closed[why as usize] += 1;
        self.tell(ServerEvent::RoomClosed(id, why));
    }

    /// It never waits for a reader.
    pub fn tell(&self, event: ServerEvent) {
        let _ = self.events.try_send(event);
    }

    pub fn open_room(&mut self, id: RoomId, host: Hosted) -> Result<RoomInfo, ServerError> {
        if self.drain_by.is_some() {
            return Err(ServerError::Stopping);
        } else if self.open_rooms().count() >= self.settings.rooms
            || self.metrics.held_bytes > self.settings.memory_bytes
        {
            return Err(ServerError::Full);
        }
        let invite = self.endpoint.open_room(id);
        let invite =
            self.settings.advertised.iter().try_fold(invite, |invite, address| invite.with_address(address))?;
        let room = Room { host, invite, empty_since: Some(self.started.elapsed()), ending: None };
        let info = self.info(id, &room);
        self.rooms.insert(id, room);
        (self.metrics.rooms_opened, self.sweep_at) = (self.metrics.rooms_opened + 1, self.swept_at);
        Ok(info)
    }

    pub fn open_rooms(&self) -> impl Iterator<Item = (RoomId, &Room)> {
        self.rooms.iter().filter(|(_, room)| room.ending.is_none()).map(|(&id, room)| (id, room))
    }

    pub fn info(&self, id: RoomId, room: &Room) -> RoomInfo {
        let ((players, tick), invite) = (room.progress(), room.invite.clone());
        RoomInfo {
            id,
            browser_invite: Endpoint::browser_invite(&invite, self.certificates.pins()),
            invite,
            players,
            tick,
        }
    }

    pub fn drain(&mut self, patience: Duration) {
        let time = self.started.elapsed().saturating_add(patience);
        self.drain_by = Some(self.drain_by.map_or(time, |earlier| earlier.min(time)));
        self.endpoint.forward(0);
        self.sweep();
    }

    pub fn metrics(&self) -> Metrics {
        let mut metrics = self.metrics.clone();
        (metrics.rooms, metrics.max_rooms) = (self.open_rooms().count(), self.settings.rooms);
        (metrics.endpoint, metrics.is_draining) = (self.endpoint.counts(), self.drain_by.is_some());
        metrics
    }
}
