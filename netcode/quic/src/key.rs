//! The one secret that an endpoint's identity and all its invites follow from.

use std::fmt;

use ring::hmac;
use ring::rand::SystemRandom;

use super::QuicError;

/// An [`Endpoint`](super::Endpoint)'s private key. One that is bound with the same key at the same address gives the
/// same invites, so storing it lets them outlive a restart.
///
/// Whoever has the bytes can pose as the endpoint and enter any of its rooms. `Debug` does not show them.
#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    /// A new random key.
    ///
    /// # Errors
    ///
    /// The system has no source of random numbers.
    pub fn generate() -> Result<Self, QuicError> {
        let bytes = ring::rand::generate(&SystemRandom::new()).map_err(|error| QuicError::Crypto(error.to_string()))?;
        Ok(Self(bytes.expose()))
    }

    /// The key that [`to_bytes`](Self::to_bytes) gave these bytes for.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The bytes to store, where nobody else can read them.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0
    }

    /// Up to 32 bytes that tell nothing about those for another purpose or number. Stored keys depend on how.
    #[doc(hidden)]
    pub fn derive<const BYTES: usize>(&self, purpose: &str, number: u64) -> [u8; BYTES] {
        let message = [purpose.as_bytes(), &number.to_le_bytes()].concat();
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.0), &message);
        std::array::from_fn(|at| tag.as_ref()[at])
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").finish_non_exhaustive()
    }
}
