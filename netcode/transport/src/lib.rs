//! What the native and the browser transport share: the text of invites, the framing of a stream, and the codes for closing.
//! Games use it through `lockjoint-netcode`.

#![warn(missing_debug_implementations, unnameable_types)]

mod browser_invite;
mod close_code;
#[doc(hidden)]
pub mod frame;
#[doc(hidden)]
pub mod word;

pub use browser_invite::{BadInvite, BrowserInvite};
#[doc(hidden)]
pub use close_code::CloseCode;

/// The SHA-256 of a certificate.
#[doc(hidden)]
pub type Fingerprint = [u8; 32];
/// What a connection shows first, to be let in.
#[doc(hidden)]
pub type Secret = [u8; 16];
