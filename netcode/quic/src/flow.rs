//! Takes the decision of what may be sent away from `quinn-proto`, and notices a peer that has gone silent.
//!
//! Under its own control a full window holds back everything: inputs, acknowledgements, and even the packet that
//! closes the connection. After an outage only a probe can open the window, and probes come at ever longer gaps. So
//! the controller that it is given here only reports, and its window is a gate that the link opens and shuts.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use quinn_proto::congestion::{Controller, ControllerFactory};
use quinn_proto::{RttEstimator, Side};

use super::congestion::Congestion;
use super::limits::SILENCE_TIME;

/// `quinn-proto` does not pace a window of over 4 GiB.
const OPEN_WINDOW_BYTES: u64 = 1 << 40;
/// It does not allow 0.
const SHUT_WINDOW_BYTES: u64 = 1;

pub(super) struct FlowState {
    pub congestion: Congestion,
    pub is_open: bool,
    /// Since when an acknowledgement has been awaited and none has come.
    pub waiting_since: Option<Instant>,
}

impl FlowState {
    /// Whether the way to the peer or back seems to be cut.
    pub fn is_silent(&self, now: Instant) -> bool {
        self.waiting_since.is_some_and(|since| now >= since + self.congestion.base_round_trip() + SILENCE_TIME)
    }
}

/// One connection's state, shared by its link and its `quinn-proto` connection.
#[derive(Clone)]
pub(super) struct Flow(Arc<Mutex<FlowState>>);

impl Flow {
    pub fn new(now: Instant, side: Side) -> Self {
        let state = FlowState { congestion: Congestion::new(now, side), is_open: true, waiting_since: None };
        Self(Arc::new(Mutex::new(state)))
    }

    /// Release it before calling `quinn-proto`.
    pub fn lock(&self) -> MutexGuard<'_, FlowState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ControllerFactory for Flow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        self.clone_box()
    }
}

impl Controller for Flow {
    fn window(&self) -> u64 {
        if self.lock().is_open { OPEN_WINDOW_BYTES } else { SHUT_WINDOW_BYTES }
    }

    fn initial_window(&self) -> u64 {
        OPEN_WINDOW_BYTES
    }

    fn on_ack(&mut self, now: Instant, sent: Instant, bytes: u64, _: bool, _: &RttEstimator) {
        let mut state = self.lock();
        if state.is_silent(now) {
            state.congestion.restart(now);
        }
        state.waiting_since = None;
        state.congestion.on_ack(now, sent, bytes);
    }

    fn on_end_acks(&mut self, now: Instant, in_flight: u64, _: bool, _: Option<u64>) {
        let mut state = self.lock();
        if in_flight == 0 {
            state.congestion.on_idle();
        }
        state.waiting_since = (in_flight > 0).then_some(now);
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, _: bool, lost_bytes: u64) {
        self.lock().congestion.on_loss(now, sent, lost_bytes);
    }

    fn on_mtu_update(&mut self, _: u16) {}

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
