//! Measuring a link from the datagrams that cross it.

use std::time::Duration;

use lockjoint_rules::time::Micros;

use super::packet::Datagram;

/// How a link has fared in the last few seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkStatistics {
    /// From sending something to reading its acknowledgement, smoothed. It includes the wait for a frame at each end.
    pub round_trip: Duration,
    /// How far a round trip typically is from that.
    pub jitter: Duration,
    /// The share of the other side's last 128 datagrams that did not arrive.
    pub loss_percent: u32,
}

#[derive(Default)]
pub(super) struct Meter {
    next_number: u16,
    newest: Option<u16>,
    /// A bit for each datagram, back from the newest, and how many of the bits are in use.
    arrived: u128,
    counted: u32,
    /// The end of the stream at the last send, and an end whose acknowledgement is being timed.
    sent: u64,
    probe: Option<(u64, Micros)>,
    round_trip: Option<Micros>,
    jitter: Micros,
}

impl Meter {
    /// Gives the number for a datagram that carries the stream up to `written`.
    pub fn send(&mut self, now: Micros, written: u64) -> u16 {
        if std::mem::replace(&mut self.sent, written) < written {
            self.probe.get_or_insert((written, now));
        }
        self.next_number = self.next_number.wrapping_add(Datagram::STEP);
        self.next_number
    }

    pub fn receive(&mut self, now: Micros, datagram: &Datagram<'_>) {
        let newest = self.newest.unwrap_or(datagram.number.wrapping_sub(Datagram::STEP));
        let ahead = datagram.number.wrapping_sub(newest) as i16 / Datagram::STEP as i16;
        let distance = u32::from(ahead.unsigned_abs());
        if ahead > 0 || distance >= u128::BITS {
            self.newest = Some(datagram.number);
            self.arrived = self.arrived.unbounded_shl(distance) | 1;
            self.counted = (self.counted + distance).min(u128::BITS);
        } else if distance < self.counted {
            self.arrived |= 1 << distance;
        }
        if let Some((_, sent_at)) = self.probe.take_if(|(end, _)| datagram.received >= *end) {
            // TCP's weights.
            let sample = (now - sent_at).max(0);
            let smoothed = self.round_trip.get_or_insert(sample);
            self.jitter += ((sample - *smoothed).abs() - self.jitter) / 4;
            *smoothed += (sample - *smoothed) / 8;
        }
    }

    /// `None` until a round trip has been timed.
    pub fn statistics(&self) -> Option<LinkStatistics> {
        let duration = |time: Micros| Duration::from_micros(time as u64);
        Some(LinkStatistics {
            round_trip: duration(self.round_trip?),
            jitter: duration(self.jitter),
            loss_percent: (100 * (self.counted - self.arrived.count_ones()) + self.counted / 2) / self.counted,
        })
    }
}
