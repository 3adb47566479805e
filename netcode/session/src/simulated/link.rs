//! One direction of a network path.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Duration;

use lockjoint_sim::Rng;

use crate::wire::{Channel, Packet};

/// Chances are held in parts per million.
const CERTAIN: u64 = 1_000_000;
/// A reordered datagram is held back by up to this: three ticks at 60 a second.
const REORDER_HOLD: Duration = Duration::from_millis(50);
/// A reliable channel waits this much longer than a round trip before it sends again, as QUIC allows for delayed acks.
const RESEND_SLACK: Duration = Duration::from_millis(25);
/// Delays are cut to this, which keeps sums of times in range.
const LONGEST: Duration = Duration::from_secs(3600);

/// How bad a link is. By default it is perfect. Percentages are clamped to 0 to 100, and times to an hour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Conditions {
    delay: Duration,
    jitter: Duration,
    loss: u64,
    duplication: u64,
    reordering: u64,
    corruption: u64,
}

fn chance(percent: f64) -> u64 {
    (percent.clamp(0.0, 100.0) * (CERTAIN / 100) as f64).round() as u64
}

impl Conditions {
    /// A perfect link.
    pub fn new() -> Self {
        Self::default()
    }

    /// Each direction takes half of this.
    pub fn round_trip(self, round_trip: Duration) -> Self {
        Self { delay: round_trip.min(LONGEST) / 2, ..self }
    }

    /// Each packet, in each direction, is up to this much earlier or later, evenly. Datagrams may overtake each other.
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter: jitter.min(LONGEST), ..self }
    }

    /// The share of packets lost in each direction. A reliable message is sent again after a round trip, and holds up
    /// those behind it.
    pub fn loss_percent(self, percent: f64) -> Self {
        Self { loss: chance(percent), ..self }
    }

    /// The share of datagrams that arrive twice.
    pub fn duplicate_percent(self, percent: f64) -> Self {
        Self { duplication: chance(percent), ..self }
    }

    /// The share of datagrams that are held back by up to 50 ms more.
    pub fn reorder_percent(self, percent: f64) -> Self {
        Self { reordering: chance(percent), ..self }
    }

    /// The share of datagrams that arrive with a bit flipped, or cut short.
    pub fn corrupt_percent(self, percent: f64) -> Self {
        Self { corruption: chance(percent), ..self }
    }

    pub(super) fn words(&self) -> [u64; 6] {
        let Self { delay, jitter, loss, duplication, reordering, corruption } = *self;
        [delay.as_micros() as u64, jitter.as_micros() as u64, loss, duplication, reordering, corruption]
    }
}

/// A reliable message, with the time at which it arrives, or is next tried.
struct Message {
    packet: Packet,
    time: Duration,
    got_through: bool,
}

/// Carries packets one way, on both channels.
pub struct Link {
    conditions: Conditions,
    rng: Rng,
    /// By arrival time, then by order of sending.
    datagrams: BTreeMap<(Duration, u64), Packet>,
    datagrams_sent: u64,
    messages: VecDeque<Message>,
}

impl Link {
    /// A link whose every chance follows from `seed`.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        Self {
            conditions,
            rng: Rng::new(seed),
            datagrams: BTreeMap::new(),
            datagrams_sent: 0,
            messages: VecDeque::new(),
        }
    }

    /// Applies to what is sent from now on. A loss of 100% is a partition, which reliable messages outlast.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.conditions = conditions;
    }

    /// Puts a packet on the link.
    pub fn send(&mut self, now: Duration, packet: Packet) {
        if packet.channel == Channel::Reliable {
            self.messages.push_back(Message { packet, time: now, got_through: false });
            return self.try_messages(now);
        }
        if self.happens(self.conditions.loss) {
            return;
        }
        let copies = 1 + usize::from(self.happens(self.conditions.duplication));
        for mut packet in std::iter::repeat_n(packet, copies) {
            self.corrupt(&mut packet.bytes);
            let hold = if self.happens(self.conditions.reordering) { self.up_to(REORDER_HOLD) } else { Duration::ZERO };
            let arrival = now.saturating_add(self.delay() + hold);
            self.datagrams_sent += 1;
            self.datagrams.insert((arrival, self.datagrams_sent), packet);
        }
    }

    /// The next packet that has arrived by `now`.
    pub fn poll(&mut self, now: Duration) -> Option<Packet> {
        self.try_messages(now);
        let message = self.messages.pop_front_if(|message| message.got_through && message.time <= now);
        let datagram = || self.datagrams.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove());
        message.map(|message| message.packet).or_else(datagram)
    }

    /// Gives each message that is due one more try.
    fn try_messages(&mut self, now: Duration) {
        let mut messages = std::mem::take(&mut self.messages);
        for message in messages.iter_mut().filter(|message| !message.got_through && message.time <= now) {
            let Conditions { delay, jitter, loss, .. } = self.conditions;
            message.got_through = !self.happens(loss);
            let wait = if message.got_through { self.delay() } else { 2 * (delay + jitter) + RESEND_SLACK };
            message.time = now.saturating_add(wait);
        }
        self.messages = messages;
    }

    fn corrupt(&mut self, bytes: &mut Vec<u8>) {
        if self.conditions.corruption > 0 && !bytes.is_empty() && self.happens(self.conditions.corruption) {
            let at = self.rng.below(bytes.len() as u64) as usize;
            match self.rng.below(16) {
                bit @ 0..8 => bytes[at] ^= 1 << bit,
                _ => bytes.truncate(at),
            }
        }
    }

    fn happens(&mut self, chance: u64) -> bool {
        self.rng.below(CERTAIN) < chance
    }

    fn up_to(&mut self, most: Duration) -> Duration {
        Duration::from_micros(self.rng.below(most.as_micros() as u64 + 1))
    }

    fn delay(&mut self) -> Duration {
        let Conditions { delay, jitter, .. } = self.conditions;
        (delay + self.up_to(2 * jitter)).saturating_sub(jitter)
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Link").field("conditions", &self.conditions).finish_non_exhaustive()
    }
}
