//! All that a page needs to join a room.

use std::fmt;
use std::str::FromStr;

use crate::word::{self, DAMAGED, Kind};
use crate::{Fingerprint, Secret};

/// The text is not a [`BrowserInvite`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not a usable invite for a browser: {0}")]
pub struct BadInvite(&'static str);

/// A server's address, a room's secret, and the hashes of the certificates that the browser is to accept.
///
/// `to_string` gives one word that fits in a URL's fragment, and `parse` reads it back. Whoever has the text can join. `Debug`
/// shows only the address.
#[derive(Clone, PartialEq, Eq)]
pub struct BrowserInvite {
    address: String,
    secret: Secret,
    pins: Vec<Fingerprint>,
}

impl BrowserInvite {
    #[doc(hidden)]
    pub fn new(address: &str, secret: Secret, pins: &[Fingerprint]) -> Self {
        Self { address: address.into(), secret, pins: pins.into() }
    }

    /// Where it sends players: an IP address or a name, and a port.
    pub fn address(&self) -> &str {
        &self.address
    }

    #[doc(hidden)]
    pub fn secret(&self) -> &Secret {
        &self.secret
    }

    /// With none, the browser checks the certificate as it does a website's.
    #[doc(hidden)]
    pub fn pins(&self) -> &[Fingerprint] {
        &self.pins
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (secret, rest) = bytes.split_first_chunk()?;
        let (&count, rest) = rest.split_first()?;
        let (pins, address) = rest.split_at_checked(usize::from(count) * size_of::<Fingerprint>())?;
        Some(Self { address: word::address(address)?, secret: *secret, pins: pins.as_chunks().0.into() })
    }
}

impl fmt::Display for BrowserInvite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [&self.secret[..], &[self.pins.len() as u8], self.pins.as_flattened()];
        f.write_str(&word::write(Kind::Browser, &parts, &self.address))
    }
}

impl fmt::Debug for BrowserInvite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BrowserInvite").field("address", &self.address).finish_non_exhaustive()
    }
}

impl FromStr for BrowserInvite {
    type Err = BadInvite;

    fn from_str(text: &str) -> Result<Self, BadInvite> {
        match word::read(text).map_err(BadInvite)? {
            (Kind::Browser, bytes) => Self::from_bytes(&bytes).ok_or(BadInvite(DAMAGED)),
            (other, _) => Err(BadInvite(other.mistaken())),
        }
    }
}

#[test]
fn it_reads_back_with_any_number_of_pins_and_no_other_word_is_taken_for_it() {
    for pins in [&[][..], &[[1; 32], [2; 32]]] {
        let invite = BrowserInvite::new("play.example.com:443", [9; 16], pins);
        let text = invite.to_string();
        assert_eq!(format!("#{}\n", text.to_uppercase()).parse(), Ok(invite));
        assert!((0..text.len()).all(|end| text[..end].parse::<BrowserInvite>().is_err()));
        assert_eq!(text.replace("web1", "web2").parse::<BrowserInvite>(), Err(BadInvite("it needs a later release")));
    }
    let native = word::write(Kind::Direct, &[&[0; 48]], "127.0.0.1:1");
    assert!(native.parse::<BrowserInvite>().unwrap_err().to_string().contains("native program"));
}
