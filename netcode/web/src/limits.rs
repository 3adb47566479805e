//! When a connection is dialled again.

use std::time::Duration;

/// A browser resends a handshake at ever longer gaps, so a connection that is silent for this long makes way for a new one.
pub(crate) const ATTEMPT_TIME: Duration = Duration::from_secs(4);
/// The least time between two dials. It doubles, up to [`ATTEMPT_TIME`], with each dial that brings no packet, because Chromium
/// holds back the handshakes of a page that has had many fail.
pub(crate) const REDIAL_PAUSE: Duration = Duration::from_millis(250);
