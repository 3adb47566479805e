//! The server's part: it knows hosts by their passes, introduces their callers, and passes packets between them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use lockjoint_rules::time::{Micros, SECOND, micros};
use lockjoint_session::internal::Budget;
use lockjoint_session::{Channel, Packet, PeerId};
use lockjoint_transport::{CloseCode, Secret};

use super::message::{self, Addresses, Notice, Request, pass_of};
use crate::config::sha256;
use crate::limits::{
    FORWARDED_BYTES_PER_SECOND, MAX_CALLERS, MAX_FORWARDED_BYTES, MAX_SUCCESSORS_OF_HOST, MAX_TUNNEL_BACKLOG_BYTES,
    PASS_GRACE_TIME,
};
use crate::peer::State;
use crate::peers::Peers;
use crate::port::Token;

/// The hash of a host's pass, so that the time of a search tells nothing about one.
type HostId = [u8; 32];
type Refusal = (CloseCode, &'static str);

const GONE: Refusal = (CloseCode::WrongSecret, "the host has gone");

pub(crate) struct Forwarder {
    key: [u8; 32],
    /// The most families. At 0 it takes no new ones, and serves those that it has.
    pub max_sessions: usize,
    hosts: BTreeMap<HostId, Host>,
    /// By family: how many hosts it has.
    families: BTreeMap<PeerId, usize>,
    members: BTreeMap<PeerId, Member>,
    /// When to forget each host that has lost its connection.
    expiries: BTreeSet<(Instant, HostId)>,
    pub forwarded_bytes: u64,
}

struct Host {
    presence: Presence,
    /// The connection that showed the server's key. Those who stand by to take over from a host are of its family.
    family: PeerId,
    callers: BTreeMap<Token, PeerId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Here(PeerId),
    AwayUntil(Instant),
}

struct Member {
    standing: Standing,
    addresses: Addresses,
    rate: Budget,
}

#[derive(Clone, Copy)]
enum Standing {
    /// It has shown the server's key, or this host's pass or claim, and has yet to ask for anything.
    Admitted(Option<HostId>),
    Host(HostId),
    Caller(HostId, Token),
}

impl Forwarder {
    pub fn new(key: &Secret, max_sessions: usize) -> Self {
        let (hosts, families, members, expiries) = Default::default();
        Self { key: sha256(key), max_sessions, hosts, families, members, expiries, forwarded_bytes: 0 }
    }

    /// Hosts that came with the server's key, each with its successors.
    pub fn sessions(&self) -> usize {
        self.families.len()
    }

    pub fn is_in_use(&self) -> bool {
        self.hosts.values().any(|host| matches!(host.presence, Presence::Here(_)) && !host.callers.is_empty())
    }

    /// Says whether this secret lets the peer in.
    pub fn admit(&mut self, id: PeerId, secret: &[u8]) -> bool {
        let host = [sha256(secret), sha256(&pass_of(secret))].into_iter().find(|host| self.hosts.contains_key(host));
        let is_admitted = host.is_some() || sha256(secret) == self.key;
        let member = Member { standing: Standing::Admitted(host), addresses: [None; 2], rate: Budget::default() };
        self.members.extend(is_admitted.then_some((id, member)));
        is_admitted
    }

    /// Takes what has come from a peer that it has let in, and word of that connection's end.
    pub fn serve(&mut self, (now, instant): (Duration, Instant), peers: &mut Peers, id: PeerId) {
        while let Some(packet) =
            peers.get_mut(id).filter(|_| self.members.contains_key(&id)).and_then(|it| it.link.read(instant))
        {
            let bytes = packet.bytes.len();
            let is_taken = match packet.channel {
                Channel::Reliable => self.hear(instant, peers, id, &packet.bytes),
                Channel::Unreliable => self.forward((now, instant), peers, id, packet).is_some(),
            };
            if !is_taken && !peers.get_mut(id).is_some_and(|peer| peer.refuse(now, instant, bytes)) {
                break;
            }
        }
        let (Some(peer), Some(member)) = (peers.get_mut(id), self.members.get_mut(&id)) else { return };
        let seen = Some(peer.link.peer_address());
        if peer.link.is_closed() {
            peer.state = State::Closing;
            let has_gone = peer.link.peer_has_gone;
            self.part(instant, peers, id, has_gone);
        } else if std::mem::replace(&mut member.addresses[1], seen) != seen {
            self.introduce(instant, peers, id);
        }
    }

    fn hear(&mut self, now: Instant, peers: &mut Peers, id: PeerId, bytes: &[u8]) -> bool {
        let Some(&Member { standing: Standing::Admitted(shown), .. }) = self.members.get(&id) else { return false };
        let request = message::read::<Request>(bytes).ok_or((CloseCode::Violation, "the request is unreadable"));
        let granted = request.and_then(|request| {
            let (standing, replaced) = match request.is_host {
                true => self.add_host(id, shown, sha256(&pass_of(&request.claim)))?,
                false => self.add_caller(id, shown.ok_or(GONE)?, message::token_of(&request.claim))?,
            };
            Ok((standing, replaced, request.local))
        });
        let Some(peer) = peers.get_mut(id) else { return false };
        match granted {
            Ok((standing, replaced, local)) => {
                peer.state = State::Active;
                let addresses = [local, Some(peer.link.peer_address())];
                self.members.insert(id, Member { standing, addresses, rate: Budget::default() });
                replaced.inspect(|&old| self.dismiss(now, peers, old));
                tell(now, peers, id, &Notice::Admitted);
                self.introduce(now, peers, id);
            }
            Err((code, why)) => peer.link.close(now, code, why),
        }
        true
    }

    /// Like [`add_caller`](Self::add_caller), it also gives the connection that this one takes over from.
    fn add_host(
        &mut self,
        id: PeerId,
        shown: Option<HostId>,
        own: HostId,
    ) -> Result<(Standing, Option<PeerId>), Refusal> {
        if let Some(host) = self.hosts.get_mut(&own) {
            return Ok(match std::mem::replace(&mut host.presence, Presence::Here(id)) {
                Presence::Here(old) => (Standing::Host(own), Some(old)),
                Presence::AwayUntil(time) => {
                    self.expiries.remove(&(time, own));
                    (Standing::Host(own), None)
                }
            });
        }
        let family = shown.map_or(Ok(id), |shown| self.hosts.get(&shown).map(|host| host.family).ok_or(GONE))?;
        if self
            .families
            .get(&family)
            .map_or(self.sessions() >= self.max_sessions, |&hosts| hosts > MAX_SUCCESSORS_OF_HOST)
        {
            return Err((CloseCode::Full, "the server takes no more hosts"));
        }
        *self.families.entry(family).or_default() += 1;
        self.hosts.insert(own, Host { presence: Presence::Here(id), family, callers: BTreeMap::new() });
        Ok((Standing::Host(own), None))
    }

    fn add_caller(&mut self, id: PeerId, host: HostId, token: Token) -> Result<(Standing, Option<PeerId>), Refusal> {
        let callers = &mut self.hosts.get_mut(&host).ok_or(GONE)?.callers;
        if callers.len() >= MAX_CALLERS && !callers.contains_key(&token) {
            return Err((CloseCode::Full, "the host has all the callers that it may"));
        }
        Ok((Standing::Caller(host, token), callers.insert(token, id)))
    }

    /// Tells a member and each of its opposites where the other is.
    fn introduce(&self, now: Instant, peers: &mut Peers, id: PeerId) {
        let (host, only) = match self.members.get(&id).map(|member| member.standing) {
            Some(Standing::Host(host)) => (host, None),
            Some(Standing::Caller(host, token)) => (host, Some(token)),
            _ => return,
        };
        let Some(Host { presence: Presence::Here(host), callers, .. }) = self.hosts.get(&host) else { return };
        for (&token, caller) in callers.iter().filter(|(token, _)| only.is_none_or(|only| only == **token)) {
            for (to, about) in [(host, caller), (caller, host)] {
                self.members.get(about).inspect(|about| tell(now, peers, *to, &Notice::Peer(token, about.addresses)));
            }
        }
    }

    fn forward(
        &mut self,
        (now, instant): (Duration, Instant),
        peers: &mut Peers,
        id: PeerId,
        packet: Packet,
    ) -> Option<()> {
        let (token, _) =
            message::open_datagram(&packet.bytes).filter(|(_, inner)| inner.len() <= MAX_FORWARDED_BYTES)?;
        let member = self.members.get_mut(&id)?;
        let to = match member.standing {
            Standing::Host(host) => *self.hosts.get(&host)?.callers.get(&token)?,
            Standing::Caller(host, own) if own == token => match self.hosts.get(&host)?.presence {
                Presence::Here(host) => host,
                Presence::AwayUntil(_) => return None,
            },
            _ => return None,
        };
        // A small packet costs the server nearly what a full one does.
        let cost = packet.bytes.len().max(MAX_FORWARDED_BYTES / 4) as Micros * SECOND / FORWARDED_BYTES_PER_SECOND;
        member.rate.spend(micros(now), cost, SECOND / 4).then_some(())?;
        self.forwarded_bytes += packet.bytes.len() as u64;
        peers.get_mut(to).map(|peer| peer.link.write(instant, packet))
    }

    /// Closes a connection that has no further part.
    fn dismiss(&mut self, now: Instant, peers: &mut Peers, id: PeerId) {
        self.members.remove(&id);
        if let Some(peer) = peers.get_mut(id) {
            peer.state = State::Closing;
            // What was passed on to it goes first.
            peer.link.finish(now);
        }
    }

    fn part(&mut self, now: Instant, peers: &mut Peers, id: PeerId, has_gone: bool) {
        match self.members.remove(&id).map(|member| member.standing) {
            Some(Standing::Host(host)) => {
                let until = if has_gone { now } else { now + PASS_GRACE_TIME };
                self.hosts.entry(host).and_modify(|host| host.presence = Presence::AwayUntil(until));
                self.expiries.insert((until, host));
            }
            Some(Standing::Caller(host, token)) => {
                let Some(host) = self.hosts.get_mut(&host) else { return };
                host.callers.remove(&token);
                if let Presence::Here(host) = host.presence {
                    tell(now, peers, host, &Notice::Left(token));
                }
            }
            _ => {}
        }
    }

    pub fn handle_time(&mut self, now: Instant, peers: &mut Peers) {
        while let Some(&(_, host)) = self.expiries.first().filter(|(time, _)| *time <= now) {
            self.expiries.pop_first();
            let Some(Host { family, callers, .. }) = self.hosts.remove(&host) else { continue };
            callers.into_values().for_each(|caller| self.dismiss(now, peers, caller));
            let others = self.families.remove(&family).map(|hosts| hosts - 1).filter(|&hosts| hosts > 0);
            self.families.extend(others.map(|hosts| (family, hosts)));
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.expiries.first().map(|&(time, _)| time)
    }
}

fn tell(now: Instant, peers: &mut Peers, id: PeerId, notice: &Notice) {
    let Some(peer) = peers.get_mut(id) else { return };
    peer.link.write(now, message::write(notice));
    if peer.link.unsent_bytes() > MAX_TUNNEL_BACKLOG_BYTES {
        peer.link.fail(now, "messages are not taken as fast as they are sent");
    }
}
