//! Sessions over QUIC, through the public API. The sockets are real and on loopback, and the clock is virtual.

mod endpoint;
#[path = "../netcode/games.rs"]
#[allow(dead_code)]
mod games;
mod migration;
mod outages;
mod rig;
mod router;
#[cfg(target_os = "linux")]
mod routers;
mod sessions;
mod slow_lines;
mod via;
