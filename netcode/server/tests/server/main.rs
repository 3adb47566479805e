//! A server on loopback, through the public API. Its clock is the real one, so these wait for what must happen and time nothing.

mod admin;
mod agones;
mod agones_mock;
mod limits;
mod rig;
mod rooms;
