//! A transport of the game's own. It posts and collects packets between updates, so it needs no callbacks.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lockjoint_driver::Transport;
use lockjoint_netcode::{Channel, Packet, PeerId};

use crate::pointer::{In, Out};
use crate::session::SessionId;
use crate::status::{Result, Status, give, run};

#[derive(Default)]
struct Queues {
    incoming: VecDeque<(PeerId, Packet)>,
    outgoing: VecDeque<(PeerId, Packet)>,
}

#[derive(Clone, Default)]
pub struct Mailbox(Arc<Mutex<Queues>>);

impl Mailbox {
    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for Mailbox {
    fn send(&mut self, _: Duration, to: PeerId, packet: Packet) {
        self.queues().outgoing.push_back((to, packet));
    }

    fn receive(&mut self, _: Duration) -> Option<(PeerId, Packet)> {
        self.queues().incoming.pop_front()
    }
}

/// Where a packet goes.
#[repr(C)]
#[derive(Default)]
pub struct Envelope {
    /// The host's number for a connection. A client's one peer is 0.
    pub peer: u64,
    /// Whether it must arrive, once and in order. Others may be lost.
    pub is_reliable: bool,
    /// Its count of bytes, or 0 if there is no packet.
    pub size: u32,
}

/// The most bytes in a packet.
pub const MAX_PACKET: usize = 16384;
const _: () = assert!(MAX_PACKET >= lockjoint_netcode::MAX_PACKET_BYTES);

fn queues<R>(session: SessionId, body: impl FnOnce(&mut Queues) -> Result<R>) -> Result<R> {
    let none = || Status::WrongState.because("the session is not over a transport of the game's own");
    session.enter(|session| body(&mut session.mailbox.as_ref().ok_or_else(none)?.queues()))
}

/// Hands over a packet that has arrived, for the next update. A host gives each connection a number of its own.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_deliver(
    session: SessionId,
    peer: u64,
    is_reliable: bool,
    bytes: In<u8>,
    bytes_count: usize,
) -> Status {
    run(|| {
        let channel = if is_reliable { Channel::Reliable } else { Channel::Unreliable };
        let packet = Packet::new(channel, bytes.list(bytes_count, "bytes")?.into());
        queues(session, |queues| {
            queues.incoming.push_back((PeerId(peer), packet));
            Ok(())
        })
    })
}

/// Takes the next packet to send. Call it until there is none after each update, and after closing. One that does not fit stays.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_collect(
    session: SessionId,
    bytes: Out<u8>,
    capacity: usize,
    out: Out<Envelope>,
) -> Status {
    give(out, || {
        queues(session, |queues| {
            let Some((peer, packet)) = queues.outgoing.front() else { return Ok(Envelope::default()) };
            let size = packet.bytes.len();
            if size > capacity {
                return Err(Status::Invalid.because(format_args!("the packet needs room for {size} bytes")));
            }
            bytes.fill(capacity, packet.bytes.clone())?;
            let envelope =
                Envelope { peer: peer.0, is_reliable: packet.channel == Channel::Reliable, size: size as u32 };
            queues.outgoing.pop_front();
            Ok(envelope)
        })
    })
}
