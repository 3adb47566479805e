//! Sessions over QUIC, through the public API. The sockets are real and on loopback, and the clock is virtual.

#[path = "../netcode/games.rs"]
#[allow(dead_code)]
mod games;
mod rig;
mod router;
mod sessions;
