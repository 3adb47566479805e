//! When a link sends, and how much.

use std::time::Instant;

use bytes::Buf;

use super::Link;
use crate::limits::{HANDSHAKE_PROBE_TIME, PROBE_TIME};
use crate::port::Port;

impl Link {
    /// Whether anything has happened, or fallen due, since the last `transmit`.
    pub fn needs_transmit(&self, now: Instant) -> bool {
        self.is_dirty || self.poll_timeout().is_some_and(|time| time <= now)
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        if self.is_closed() {
            return self.timer.into_iter().chain(self.parting_by).min();
        }
        let paced_at = self.is_limited.then(|| self.flow.lock().congestion.next_packet_at()).flatten();
        [self.timer, self.finish_by, self.probe_at(), paced_at].into_iter().flatten().min()
    }

    /// When to ask again for an answer that is overdue. QUIC's own probes come at gaps that double.
    fn probe_at(&self) -> Option<Instant> {
        if !self.is_trusted || self.is_closed() {
            return None;
        }
        if self.quic.is_handshaking() {
            return Some(self.elicited_at + HANDSHAKE_PROBE_TIME);
        }
        let flow = self.flow.lock();
        Some((flow.waiting_since? + flow.congestion.base_round_trip()).max(self.elicited_at) + PROBE_TIME)
    }

    /// Datagrams, probes, the handshake and the close go at once. The stream goes as congestion control allows.
    pub fn transmit(&mut self, now: Instant, port: &mut Port) {
        let mut exempt = std::mem::take(&mut self.datagram_bytes);
        if exempt == 0 && self.probe_at().is_some_and(|time| time <= now) {
            self.quic.ping();
            exempt = 1;
        }
        let is_controlled = !self.is_closed() && !self.quic.is_handshaking();
        let allowance = if is_controlled { self.flow.lock().congestion.allowance(now) } else { u64::MAX / 2 };
        let before = self.quic.stats().frame_tx.stream;

        // Datagrams and what was lost go first. New bytes are held back until now, or they would fill those packets.
        let mut sent = self.send_packets(now, port, exempt + allowance);
        let unspent = allowance.saturating_sub(sent.saturating_sub(exempt));
        let written = self.fill_stream(unspent);
        if self.end_stream() || written > 0 {
            sent += self.send_packets(now, port, u64::MAX);
        }
        self.is_limited = written == unspent;

        let has_streamed = self.quic.stats().frame_tx.stream > before;
        if has_streamed || exempt > 0 {
            let mut flow = self.flow.lock();
            if has_streamed {
                flow.congestion.on_sent(now, sent.saturating_sub(exempt), self.is_limited);
            }
            flow.waiting_since.get_or_insert(now);
            self.elicited_at = now;
        }
        self.is_dirty = false;
        while let Some(event) = self.quic.poll_endpoint_events() {
            if let Some(answer) = port.endpoint.handle_event(self.handle, event) {
                self.quic.handle_event(answer);
            }
        }
        self.timer = self.quic.poll_timeout();
    }

    /// Sends until `limit` bytes have gone, and gives how many did. Bare acknowledgements have no limit.
    fn send_packets(&mut self, now: Instant, port: &mut Port, limit: u64) -> u64 {
        let mut sent = 0;
        loop {
            self.flow.lock().is_open = sent < limit;
            let Some(transmit) = self.quic.poll_transmit(now, 1, &mut port.outgoing) else { return sent };
            port.send(&transmit, 1);
            sent += transmit.size as u64;
        }
    }

    /// Gives QUIC up to `allowance` bytes of the stream, and says how many it took.
    fn fill_stream(&mut self, allowance: u64) -> u64 {
        let Some(id) = self.stream.filter(|_| !self.is_closed()) else { return 0 };
        let (mut stream, mut left) = (self.quic.send_stream(id), allowance);
        while let Some(bytes) = self.unsent.front_mut() {
            if bytes.is_empty() {
                self.unsent.pop_front();
                continue;
            }
            let Ok(written @ 1..) = stream.write(&bytes[..left.min(bytes.len() as u64) as usize]) else { break };
            bytes.advance(written);
            (self.unsent_bytes, left) = (self.unsent_bytes - written, left - written as u64);
        }
        allowance - left
    }

    /// Says whether it has just ended the stream. QUIC refuses that on every frame but the first.
    fn end_stream(&mut self) -> bool {
        let is_due = self.finish_by.is_some() && self.unsent.is_empty() && !self.is_closed();
        self.stream.is_some_and(|id| is_due && self.quic.send_stream(id).finish().is_ok())
    }
}
