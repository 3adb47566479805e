//! A host on a thread of its own, so that however long it takes, or if it panics, no other room knows.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use lockjoint_quic::internal::RoomHost;
use lockjoint_quic::{Endpoint, RoomId};
use lockjoint_rules::time::{Micros, SECOND, micros};
use lockjoint_session::internal::Budget;
use lockjoint_session::{Channel, Host, Packet, PeerId, Role};

use crate::Ending;

/// Past this much waiting for a host, its datagrams are dropped. Later ones repeat them.
const MAX_WAITING_BYTES: usize = 1 << 20;
/// Packets that the host refuses may come at the session's own rate, and this long's worth of them at once.
const REFUSAL_BURST: Micros = 10 * SECOND;
/// The most that a host takes between two of its frames.
const INPUTS_PER_FRAME: usize = 1024;
const WEIGHING_GAP: Duration = Duration::from_millis(500);

type Held = (usize, Vec<(PeerId, usize)>);

enum Input {
    Packet(PeerId, Packet),
    Lost(PeerId),
    /// Nothing more will come from a peer that the host has released.
    Closed(PeerId),
    Finish,
}

/// What came of one of the host's frames.
#[derive(Default)]
struct Output {
    packets: Vec<(PeerId, Packet)>,
    released: Vec<PeerId>,
    progress: (usize, u64),
    held: Option<Held>,
    ending: Option<Ending>,
}

/// The server's side of it.
pub(crate) struct Worker {
    inputs: Sender<Input>,
    outputs: Receiver<Output>,
    waiting_bytes: Arc<AtomicUsize>,
    packets: VecDeque<(PeerId, Packet)>,
    released: Vec<PeerId>,
    pub progress: (usize, u64),
    held: Held,
}

fn bytes_of(packet: &Packet) -> usize {
    size_of::<Input>() + packet.bytes.len()
}

impl Worker {
    /// `frame` follows each of the host's frames, and `wake` is called when there is something to exchange. `running` is
    /// dropped last.
    pub fn spawn<R: Role + ?Sized + 'static>(
        started: Instant,
        host: Host<R>,
        frame: impl FnMut(&mut Host<R>) + Send + 'static,
        running: Arc<()>,
        wake: impl Fn() + Send + 'static,
    ) -> io::Result<Self> {
        let ((inputs, taken), (given, outputs)) = (mpsc::channel(), mpsc::channel());
        let waiting_bytes = Arc::new(AtomicUsize::new(0));
        let side = Side {
            host,
            inputs: taken,
            waiting_bytes: waiting_bytes.clone(),
            peers: BTreeMap::new(),
            released: BTreeSet::new(),
        };
        thread::Builder::new().name("lockjoint-room".into()).spawn(move || {
            let give = |output| given.send(output).into_iter().for_each(|()| wake());
            if catch_unwind(AssertUnwindSafe(|| side.run(started, frame, &give))).is_err() {
                give(Output { ending: Some(Ending::Panicked), ..Output::default() });
            }
            drop(running);
        })?;
        let (packets, released, progress, held) = Default::default();
        Ok(Self { inputs, outputs, waiting_bytes, packets, released, progress, held })
    }

    /// Passes packets both ways, and gives the reason if the host is over.
    pub fn exchange(&mut self, now: Duration, id: RoomId, endpoint: &mut Endpoint) -> Option<Ending> {
        endpoint.deliver(now, id, self);
        let mut ending = None;
        for output in self.outputs.try_iter() {
            self.packets.extend(output.packets);
            self.released.extend(output.released);
            output.held.into_iter().for_each(|held| self.held = held);
            (self.progress, ending) = (output.progress, output.ending);
        }
        endpoint.collect(now, id, self);
        std::mem::take(&mut self.released).into_iter().for_each(|peer| self.give(Input::Closed(peer)));
        ending
    }

    /// A host that has ended has said so, or is about to.
    fn give(&self, input: Input) {
        let _ = self.inputs.send(input);
    }

    pub fn finish(&self) {
        self.give(Input::Finish);
    }

    pub fn held_bytes(&self) -> Held {
        (self.held.0 + self.waiting_bytes.load(Ordering::Relaxed), self.held.1.clone())
    }
}

impl RoomHost for Worker {
    fn take_packet(&mut self, _: Duration, peer: PeerId, packet: Packet) -> bool {
        let is_taken =
            packet.channel == Channel::Reliable || self.waiting_bytes.load(Ordering::Relaxed) < MAX_WAITING_BYTES;
        if is_taken {
            self.waiting_bytes.fetch_add(bytes_of(&packet), Ordering::Relaxed);
            self.give(Input::Packet(peer, packet));
        }
        is_taken
    }

    fn lose_peer(&mut self, peer: PeerId) {
        self.give(Input::Lost(peer));
    }

    fn next_packet(&mut self) -> Option<(PeerId, Packet)> {
        self.packets.pop_front()
    }

    fn keeps_peer(&self, peer: PeerId) -> bool {
        !self.released.contains(&peer)
    }

    fn due_at(&self) -> Option<Duration> {
        None
    }
}

/// The host's side.
struct Side<R: Role + ?Sized> {
    host: Host<R>,
    inputs: Receiver<Input>,
    waiting_bytes: Arc<AtomicUsize>,
    /// Those that it has heard from, each with its budget for packets that are refused.
    peers: BTreeMap<PeerId, Budget>,
    /// Those that it is done with, whose packets may still be on their way.
    released: BTreeSet<PeerId>,
}

impl<R: Role + ?Sized> Side<R> {
    fn run(mut self, started: Instant, mut frame: impl FnMut(&mut Host<R>), give: &impl Fn(Output)) {
        let mut weigh_at = Duration::ZERO;
        while !self.host.is_finished() {
            let time = self.host.poll_timeout().map_or(Duration::MAX, |due| due.saturating_sub(started.elapsed()));
            let first = self.inputs.recv_timeout(time);
            let (now, is_dropped) = (started.elapsed(), matches!(first, Err(RecvTimeoutError::Disconnected)));
            for input in Vec::from_iter(first.into_iter().chain(self.inputs.try_iter().take(INPUTS_PER_FRAME))) {
                self.take(now, input);
            }
            if is_dropped {
                // Its recording is still made whole.
                self.host.finish();
                return frame(&mut self.host);
            }
            self.host.handle_time(now);
            frame(&mut self.host);
            while self.host.poll_event().is_some() {}

            let released =
                Vec::from_iter(self.peers.extract_if(.., |&peer, _| !self.host.has_peer(peer)).map(|(peer, _)| peer));
            self.released.extend(&released);
            let held = (now >= weigh_at).then(|| self.host.held_bytes());
            weigh_at = if held.is_some() { now + WEIGHING_GAP } else { weigh_at };
            let packets = Vec::from_iter(std::iter::from_fn(|| self.host.poll_packet()));
            let ending = self.host.is_finished().then_some(Ending::Finished);
            if !packets.is_empty() || !released.is_empty() || held.is_some() || ending.is_some() {
                give(Output {
                    packets,
                    released,
                    progress: (self.host.players().count(), self.host.tick()),
                    held,
                    ending,
                });
            }
        }
    }

    fn take(&mut self, now: Duration, input: Input) {
        match input {
            Input::Packet(peer, packet) => {
                self.waiting_bytes.fetch_sub(bytes_of(&packet), Ordering::Relaxed);
                if self.released.contains(&peer) {
                    return;
                }
                let (refusals, bytes) = (self.peers.entry(peer).or_default(), packet.bytes.len());
                if !self.host.take_packet(now, peer, packet)
                    && !refusals.spend_on_packet(micros(now), bytes, REFUSAL_BURST)
                {
                    self.host.handle_disconnect(peer);
                }
            }
            Input::Lost(peer) => self.host.handle_disconnect(peer),
            Input::Closed(peer) => _ = self.released.remove(&peer),
            Input::Finish => self.host.finish(),
        }
    }
}
