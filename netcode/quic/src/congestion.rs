//! Congestion control for the stream, which must leave the line's queue empty for the inputs that share it.
//!
//! Cubic finds a line's speed by filling its queue, and takes every loss for congestion. This controller instead
//! watches the round trip, as LEDBAT does, and backs off to below the rate that was delivered, as WebRTC's does. Loss
//! counts only so far as backing off cures it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use quinn_proto::Side;

use super::round_trip::{self, Delay, RoundTrips};

const PACKET_BYTES: f64 = 1200.0;
const MIN_WINDOW_BYTES: f64 = 3.0 * PACKET_BYTES;
/// The share of the delivered rate that is kept on congestion. The rest drains the queue.
const BACK_OFF: f64 = 0.8;
/// Gentle growth lasts until its gains add up to this, which is well past the old limit. Then it speeds up.
const GENTLE_GROWTH: f64 = 0.4;
/// The most sending time that is saved up: a frame's, at 50 a second.
const LONGEST_BURST: Duration = Duration::from_millis(20);
/// Below this rate a queue of two packets shows as delay, so loss without delay is not congestion.
const LOSS_FLOOR_BYTES_PER_SECOND: f64 = 100_000.0;
/// Loss is congestion when it is this much over twice the background's.
const SPARE_LOSS: f64 = 0.03;
/// More than this is never put down to the background.
const MAX_BACKGROUND_LOSS: f64 = 0.2;

/// How hard one side looks for more speed.
struct Profile {
    initial_window_bytes: f64,
    /// The most that the window grows in a round trip, as a share of itself.
    max_gain: f64,
    /// The same after congestion, so that it meets the line's limit gently.
    gentle_gain: f64,
    /// What a round trip may be over the base before it counts as delayed.
    target_delay: Duration,
}

/// A queue on the way down only deepens rollbacks. The target is over a frame, by which round trips vary anyway.
const SERVER: Profile = Profile {
    initial_window_bytes: 12.0 * PACKET_BYTES,
    max_gain: 1.0,
    gentle_gain: 1.0 / 32.0,
    target_delay: Duration::from_millis(20),
};
/// A queue on the way up makes inputs late, and they have about a tick to spare.
const CLIENT: Profile = Profile {
    initial_window_bytes: 5.0 * PACKET_BYTES,
    max_gain: 0.2,
    gentle_gain: 1.0 / 64.0,
    target_delay: Duration::from_millis(10),
};

/// The stream bytes that were sent at one time, and are not yet acknowledged.
struct Flight {
    sent_at: Instant,
    bytes: u64,
    /// [`Congestion::delivered_bytes`] at that time.
    delivered_bytes: u64,
    /// Whether more was waiting. Otherwise their fate says nothing about the window.
    is_limited: bool,
}

/// The share of recent bytes that were lost.
#[derive(Default)]
struct LossRate {
    lost_bytes: f64,
    all_bytes: f64,
}

impl LossRate {
    fn add(&mut self, bytes: u64, is_lost: bool, horizon_bytes: f64) {
        let kept = (horizon_bytes / self.all_bytes).min(1.0);
        self.lost_bytes = self.lost_bytes * kept + if is_lost { bytes as f64 } else { 0.0 };
        self.all_bytes = self.all_bytes * kept + bytes as f64;
    }

    /// A few packets prove little, so they are counted as if others had arrived.
    fn share(&self) -> f64 {
        self.lost_bytes / self.all_bytes.max(8.0 * PACKET_BYTES)
    }
}

pub(super) struct Congestion {
    profile: &'static Profile,
    window_bytes: f64,
    flights: VecDeque<Flight>,
    in_flight_bytes: u64,
    delivered_bytes: u64,
    /// What the line delivers in a base round trip, by the last flight that was limited.
    delivery_bytes: f64,
    /// What the pacer lets out, as of `paced_at`. It is negative after a packet that overran it.
    tokens_bytes: f64,
    paced_at: Instant,
    round_trips: RoundTrips,
    /// Of the acknowledgements not yet acted on: the least round trip, and the bytes of limited flights.
    acked: Option<(Duration, u64)>,
    /// What was sent before this has had its effect on the window.
    recovery_began: Instant,
    has_backed_off: bool,
    loss: LossRate,
    /// Loss while the line has room: at a low rate, and just after backing off.
    background_loss: LossRate,
}

impl Congestion {
    pub fn new(now: Instant, side: Side) -> Self {
        let profile = if side.is_server() { &SERVER } else { &CLIENT };
        Self {
            profile,
            window_bytes: profile.initial_window_bytes,
            flights: VecDeque::new(),
            in_flight_bytes: 0,
            delivered_bytes: 0,
            delivery_bytes: 0.0,
            tokens_bytes: 2.0 * PACKET_BYTES,
            paced_at: now,
            round_trips: RoundTrips::new(now),
            acked: None,
            recovery_began: now,
            has_backed_off: false,
            loss: LossRate::default(),
            background_loss: LossRate::default(),
        }
    }

    /// Starts afresh after an outage, whose losses and delays say nothing about the line.
    pub fn restart(&mut self, now: Instant) {
        (self.window_bytes, self.has_backed_off) = (self.profile.initial_window_bytes, false);
        self.begin_recovery(now);
    }

    /// The round trip with no queue.
    pub fn base_round_trip(&self) -> Duration {
        self.round_trips.base()
    }

    fn bytes_per_second(&self) -> f64 {
        self.window_bytes / self.base_round_trip().as_secs_f64()
    }

    /// How many stream bytes may be sent now.
    pub fn allowance(&mut self, now: Instant) -> u64 {
        self.adjust_window(now);
        let passed = now.saturating_duration_since(self.paced_at);
        self.paced_at = now;
        let most = (self.bytes_per_second() * LONGEST_BURST.as_secs_f64()).max(2.0 * PACKET_BYTES);
        self.tokens_bytes = (self.tokens_bytes + self.bytes_per_second() * passed.as_secs_f64()).min(most);
        (self.tokens_bytes as u64).min(self.room_bytes())
    }

    fn room_bytes(&self) -> u64 {
        (self.window_bytes as u64).saturating_sub(self.in_flight_bytes)
    }

    /// When the pacer will let out another packet. `None` if that waits for an acknowledgement.
    pub fn next_packet_at(&self) -> Option<Instant> {
        let wait = Duration::from_secs_f64((PACKET_BYTES - self.tokens_bytes).max(0.0) / self.bytes_per_second());
        (self.room_bytes() > 0).then(|| self.paced_at + wait.max(Duration::from_millis(1)))
    }

    pub fn on_sent(&mut self, now: Instant, bytes: u64, is_limited: bool) {
        self.tokens_bytes -= bytes as f64;
        self.in_flight_bytes += bytes;
        match self.flights.back_mut().filter(|flight| flight.sent_at == now) {
            Some(flight) => (flight.bytes, flight.is_limited) = (flight.bytes + bytes, is_limited),
            None => {
                self.flights.push_back(Flight {
                    sent_at: now,
                    bytes,
                    delivered_bytes: self.delivered_bytes,
                    is_limited,
                });
            }
        }
    }

    /// Takes the acknowledgement of any packet, whether or not it held stream bytes.
    pub fn on_ack(&mut self, now: Instant, sent_at: Instant, bytes: u64) {
        // What was sent earlier has left the line, one way or the other.
        while let Some(flight) = self.flights.pop_front_if(|flight| flight.sent_at < sent_at) {
            self.in_flight_bytes -= flight.bytes;
        }
        self.delivered_bytes += bytes;
        let round_trip = now.saturating_duration_since(sent_at).max(round_trip::SHORTEST);
        let (base, mut limited_bytes) = (self.base_round_trip(), 0);
        if let Some(flight) = self.flights.front_mut().filter(|flight| flight.sent_at == sent_at) {
            let landed = bytes.min(flight.bytes);
            flight.bytes -= landed;
            self.in_flight_bytes -= landed;
            if flight.is_limited {
                let delivered = self.delivered_bytes - flight.delivered_bytes;
                (self.delivery_bytes, limited_bytes) = (delivered as f64 * base.div_duration_f64(round_trip), landed);
            }
        }
        if sent_at >= self.recovery_began {
            let (least, bytes_so_far) = self.acked.unwrap_or((round_trip, 0));
            self.acked = Some((least.min(round_trip), bytes_so_far + limited_bytes));
            self.count(sent_at, bytes, false);
        }
    }

    fn adjust_window(&mut self, now: Instant) {
        let Some((round_trip, limited_bytes)) = self.acked.take() else { return };
        match self.round_trips.add(now, round_trip, self.profile.target_delay) {
            Delay::None => self.window_bytes += limited_bytes as f64 * self.gain(now),
            Delay::Lasting if limited_bytes > 0 => self.back_off(now, MIN_WINDOW_BYTES),
            Delay::Passing | Delay::Lasting => {}
        }
    }

    /// Takes QUIC's word that nothing is in flight.
    pub fn on_idle(&mut self) {
        self.flights.clear();
        self.in_flight_bytes = 0;
    }

    /// `sent_at` is the time of the last of the lost packets.
    pub fn on_loss(&mut self, now: Instant, sent_at: Instant, bytes: u64) {
        if sent_at < self.recovery_began {
            return;
        }
        self.count(sent_at, bytes, true);
        let tolerated = 2.0 * self.background_loss.share().min(MAX_BACKGROUND_LOSS) + SPARE_LOSS;
        let is_sending = self.flights.iter().any(|flight| flight.is_limited);
        if self.loss.share() > tolerated && is_sending && self.window_bytes > self.loss_floor_bytes() {
            self.back_off(now, self.loss_floor_bytes());
        }
    }

    fn loss_floor_bytes(&self) -> f64 {
        (LOSS_FLOOR_BYTES_PER_SECOND * self.base_round_trip().as_secs_f64()).max(MIN_WINDOW_BYTES)
    }

    fn count(&mut self, sent_at: Instant, bytes: u64, is_lost: bool) {
        self.loss.add(bytes, is_lost, self.window_bytes.max(24.0 * PACKET_BYTES));
        let is_draining = self.has_backed_off && sent_at < self.recovery_began + 2 * self.base_round_trip();
        if is_draining || self.window_bytes <= self.loss_floor_bytes() {
            self.background_loss.add(bytes, is_lost, 64.0 * PACKET_BYTES);
        }
    }

    fn gain(&self, now: Instant) -> f64 {
        let round_trips = now.saturating_duration_since(self.recovery_began).div_duration_f64(self.base_round_trip());
        let gentle = self.profile.gentle_gain;
        let gain = gentle.max(gentle * round_trips - GENTLE_GROWTH);
        if self.has_backed_off { gain.min(self.profile.max_gain) } else { self.profile.max_gain }
    }

    fn back_off(&mut self, now: Instant, floor_bytes: f64) {
        // One sample of the rate can be far too low.
        let delivered = self.delivery_bytes.clamp(self.window_bytes / 2.0, self.window_bytes);
        self.window_bytes = (delivered * BACK_OFF).max(floor_bytes);
        self.has_backed_off = true;
        self.begin_recovery(now);
    }

    fn begin_recovery(&mut self, now: Instant) {
        (self.recovery_began, self.acked, self.loss) = (now, None, LossRate::default());
        self.round_trips.on_slowed();
    }
}
