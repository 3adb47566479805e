//! Invites and keys as one word of text: `lockjoint`, the kind, an underscore, and bytes with a checksum in base 32.

use std::net::SocketAddr;

use data_encoding::BASE32_NOPAD;
use twox_hash::XxHash3_64;

const NAME: &str = "lockjoint";
/// The longest DNS name, a colon and a port.
pub const MAX_ADDRESS_BYTES: usize = 253 + 6;
/// Well over the longest word, so that one wrapped over several lines still reads.
pub const MAX_TEXT_BYTES: usize = 2048;
/// Why most bad words are refused.
pub const DAMAGED: &str = "it is cut short or mistyped; copy it again";

/// What a word is for. A later layout takes another number, and these stay readable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An invite to a host that can be dialled.
    Direct,
    /// An invite to a host behind a server.
    Forwarded,
    /// An invite for a browser.
    Browser,
    /// What lets a host use a server.
    ServerKey,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Direct, Self::Forwarded, Self::Browser, Self::ServerKey];

    fn label(self) -> &'static str {
        match self {
            Self::Direct => "1",
            Self::Forwarded => "2",
            Self::Browser => "web1",
            Self::ServerKey => "via1",
        }
    }

    /// Why it is refused where another kind belongs.
    pub fn mistaken(self) -> &'static str {
        match self {
            Self::Direct | Self::Forwarded => "it is an invite for a native program",
            Self::Browser => "it is an invite for a browser",
            Self::ServerKey => "it is a server's key, which is for hosting through that server",
        }
    }

    fn checksum(self, bytes: &[u8]) -> [u8; 4] {
        (XxHash3_64::oneshot_with_seed(self as u64, bytes) as u32).to_le_bytes()
    }
}

/// The word for these parts, and then an address.
pub fn write(kind: Kind, parts: &[&[u8]], address: &str) -> String {
    let mut bytes = [&parts.concat(), address.as_bytes()].concat();
    bytes.extend(kind.checksum(&bytes));
    format!("{NAME}{}_{}", kind.label(), BASE32_NOPAD.encode(&bytes).to_ascii_lowercase())
}

/// Reads a word in either case, with any spaces, line breaks or quotes that it gathered on the way.
pub fn read(text: &str) -> Result<(Kind, Vec<u8>), &'static str> {
    if text.len() > MAX_TEXT_BYTES {
        return Err("it is too long");
    }
    let word = text.split_whitespace().collect::<String>().to_ascii_lowercase();
    let word = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let rest = word.strip_prefix(NAME).ok_or("it should begin with `lockjoint`")?;
    let (label, digits) = rest.split_once('_').ok_or(DAMAGED)?;
    let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.label() == label) else {
        let number = label.strip_prefix("web").or(label.strip_prefix("via")).unwrap_or(label);
        return Err(if number.parse::<u32>().is_ok_and(|n| n > 1) { "it needs a later release" } else { DAMAGED });
    };
    let bytes = BASE32_NOPAD.decode(digits.to_ascii_uppercase().as_bytes()).or(Err(DAMAGED))?;
    let (body, _) = bytes.split_last_chunk().filter(|(body, sum)| **sum == kind.checksum(body)).ok_or(DAMAGED)?;
    Ok((kind, body.into()))
}

/// The address at the end of a word.
pub fn address(bytes: &[u8]) -> Option<String> {
    str::from_utf8(bytes).ok().filter(|address| is_destination(address)).map(String::from)
}

/// Whether this names one machine and a port on it.
pub fn is_destination(address: &str) -> bool {
    if let Ok(address) = address.parse::<SocketAddr>() {
        return address.port() != 0 && !address.ip().is_unspecified() && !address.ip().is_multicast();
    }
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-');
    address.len() <= MAX_ADDRESS_BYTES
        && address.split_once(':').is_some_and(|(name, port)| {
            port.parse::<u16>().is_ok_and(|port| port != 0)
                && name.split('.').all(is_label)
                && name.bytes().any(|c| c.is_ascii_alphabetic())
        })
}
