//! An endpoint's connections, kept so that a frame costs only for those that have something to do.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Instant;

use lockjoint_session::PeerId;
use quinn_proto::{ConnectionEvent, ConnectionHandle};

use super::peer::Peer;

#[derive(Default)]
pub(super) struct Peers {
    entries: BTreeMap<PeerId, Box<Entry>>,
    /// `quinn-proto` uses a handle again, and a host needs an id that is never used again.
    ids: BTreeMap<ConnectionHandle, PeerId>,
    accepted: u64,
    /// Those for which a packet has come, and those that may have one to send.
    stirred: BTreeSet<PeerId>,
    unsent: BTreeSet<PeerId>,
    timers: BTreeSet<(Instant, PeerId)>,
    total: Tally,
    by_subscriber: BTreeMap<IpAddr, Tally>,
}

struct Entry {
    peer: Peer,
    /// As it is counted in the tallies and listed in the timers.
    subscriber: IpAddr,
    is_waiting: bool,
    timer: Option<Instant>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub all: usize,
    /// Those that have not shown a secret.
    pub waiting: usize,
}

impl Peers {
    pub fn insert(&mut self, peer: Peer) {
        self.accepted += 1;
        let (id, subscriber) = (PeerId(self.accepted), subscriber(peer.link.peer_address().ip()));
        self.count(subscriber, 1, 1);
        self.ids.insert(peer.link.handle(), id);
        self.entries.insert(id, Box::new(Entry { peer, subscriber, is_waiting: true, timer: None }));
        self.stirred.insert(id);
    }

    fn count(&mut self, subscriber: IpAddr, all: isize, waiting: isize) {
        let own = self.by_subscriber.entry(subscriber).or_default();
        for tally in [&mut self.total, own] {
            (tally.all, tally.waiting) =
                (tally.all.wrapping_add_signed(all), tally.waiting.wrapping_add_signed(waiting));
        }
        if self.by_subscriber[&subscriber].all == 0 {
            self.by_subscriber.remove(&subscriber);
        }
    }

    pub fn total(&self) -> Tally {
        self.total
    }

    /// Of the connections that began at this address, or beside it.
    pub fn near(&self, ip: IpAddr) -> Tally {
        self.by_subscriber.get(&subscriber(ip)).copied().unwrap_or_default()
    }

    pub fn get(&self, id: PeerId) -> Option<&Peer> {
        self.entries.get(&id).map(|entry| &entry.peer)
    }

    /// It is looked at again when the frame's packets are sent.
    pub fn get_mut(&mut self, id: PeerId) -> Option<&mut Peer> {
        let entry = self.entries.get_mut(&id)?;
        self.unsent.insert(id);
        Some(&mut entry.peer)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.entries.values().map(|entry| &entry.peer)
    }

    pub fn for_each_mut(&mut self, change: impl FnMut(&mut Peer)) {
        self.unsent.extend(self.entries.keys());
        self.entries.values_mut().map(|entry| &mut entry.peer).for_each(change);
    }

    pub fn handle_packet(&mut self, now: Instant, handle: ConnectionHandle, event: ConnectionEvent) {
        let Some(&id) = self.ids.get(&handle) else { return };
        if let Some(Entry { peer, .. }) = self.entries.get_mut(&id).map(Box::as_mut) {
            peer.heard_at = now;
            peer.link.handle_packet(event);
            self.stirred.insert(id);
        }
    }

    /// Those for which a packet or a timer has come.
    pub fn take_stirred(&mut self, now: Instant) -> BTreeSet<PeerId> {
        while let Some(&(_, id)) = self.timers.first().filter(|(time, _)| *time <= now) {
            self.timers.pop_first();
            self.entries.entry(id).and_modify(|entry| (entry.timer, entry.peer.is_due) = (None, true));
            self.stirred.insert(id);
        }
        std::mem::take(&mut self.stirred)
    }

    /// Gives `send` each that has changed since the last call. It answers whether it is done with that one for now, or will come
    /// back to it soon. One that is gone afterwards is forgotten.
    pub fn send(&mut self, mut send: impl FnMut(PeerId, &mut Peer) -> bool) {
        for id in std::mem::take(&mut self.unsent) {
            let Some(entry) = self.entries.get_mut(&id) else { continue };
            if !send(id, &mut entry.peer) {
                continue;
            }
            let (is_gone, subscriber, handle) = (entry.peer.is_gone(), entry.subscriber, entry.peer.link.handle());
            let timer = entry.peer.poll_timeout().filter(|_| !is_gone);
            if timer != entry.timer {
                entry.timer.inspect(|&old| _ = self.timers.remove(&(old, id)));
                self.timers.extend(timer.map(|time| (time, id)));
                entry.timer = timer;
            }
            let stops_waiting = entry.is_waiting && (is_gone || entry.peer.home.is_some());
            entry.is_waiting &= !stops_waiting;
            if is_gone || stops_waiting {
                self.count(subscriber, -isize::from(is_gone), -isize::from(stops_waiting));
            }
            if is_gone {
                self.entries.remove(&id);
                // The handle may be another connection's by now.
                if self.ids.get(&handle) == Some(&id) {
                    self.ids.remove(&handle);
                }
            }
        }
    }

    pub fn poll_timeout(&self, now: Instant) -> Option<Instant> {
        if self.unsent.is_empty() { self.timers.first().map(|&(time, _)| time) } else { Some(now) }
    }
}

/// One machine can send from a whole IPv6 /64.
fn subscriber(ip: IpAddr) -> IpAddr {
    match ip {
        IpAddr::V4(_) => ip,
        IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() >> 64 << 64).into()),
    }
}

#[test]
fn the_addresses_of_one_ipv6_network_count_as_one() {
    let of = |text: &str| subscriber(text.parse().unwrap());
    assert_eq!(of("2001:db8:0:1::1"), of("2001:db8:0:1:8000::2"));
    assert_ne!(of("2001:db8:0:1::1"), of("2001:db8::1"));
    assert_ne!(of("192.0.2.1"), of("192.0.2.2"));
}
