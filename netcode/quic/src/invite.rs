//! All that a player needs to join, as one word of text.

use std::fmt;
use std::io::{BufRead, ErrorKind};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use data_encoding::BASE32_NOPAD;
use twox_hash::XxHash3_64;

use super::{QuicError, udp};

const NAME: &str = "lockjoint";
/// Follows the name. A later layout takes another number, and this one stays readable.
const LAYOUT: &str = "1_";
/// The longest DNS name, a colon and a port.
const MAX_ADDRESS_BYTES: usize = 253 + 6;
/// Well over the longest invite, so that one wrapped over several lines still reads.
const MAX_TEXT_BYTES: usize = 2048;

/// The SHA-256 of a host's public key.
pub(super) type Fingerprint = [u8; 32];
pub(super) type Secret = [u8; 16];

/// A host's address, the fingerprint of its certificate, and the secret that it lets players in by.
///
/// `to_string` gives one word of letters, digits and an underscore, and `parse` reads it back in either case, with any
/// spaces, line breaks or quotes that it gathered on the way. Whoever has the text can join. `Debug` shows only the
/// address.
#[derive(Clone, PartialEq, Eq)]
pub struct Invite {
    pub(super) fingerprint: Fingerprint,
    pub(super) secret: Secret,
    address: String,
}

impl Invite {
    pub(super) fn new(address: SocketAddr, fingerprint: Fingerprint, secret: Secret) -> Self {
        // An IPv6 scope means nothing on another machine.
        Self { fingerprint, secret, address: SocketAddr::new(address.ip(), address.port()).to_string() }
    }

    /// Where it sends players: an IP address or a name, and a port.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The same invite by another way to the host, such as its public address or its DNS name. Without a port, as in
    /// `play.example.com`, it keeps the present one. A name is looked up by each player, not here.
    ///
    /// # Errors
    ///
    /// The text does not name one machine.
    pub fn with_address(&self, address: &str) -> Result<Self, QuicError> {
        let port = self.address.rsplit_once(':').map_or("", |(_, port)| port);
        let completed = match address.trim_matches(['[', ']']).parse() {
            Ok(IpAddr::V6(ip)) => format!("[{ip}]:{port}"),
            _ if !address.contains(':') => format!("{address}:{port}"),
            _ => address.into(),
        };
        if !is_destination(&completed) {
            return Err(QuicError::BadAddress(address.chars().take(MAX_ADDRESS_BYTES).collect()));
        }
        Ok(Self { address: completed, ..*self })
    }

    /// Reads an invite from a file or standard input, where other users cannot see it as they can a command line. It
    /// stops at the line that completes one, so the source may be a running host's output. An empty line gives up.
    ///
    /// # Errors
    ///
    /// Reading fails, or the text does not start with an invite. None of it is in the error.
    pub fn read(source: impl BufRead) -> Result<Self, QuicError> {
        let (mut text, mut invite) = (String::new(), Err(QuicError::BadInvite("it is empty")));
        // Room for UTF-16, which is what PowerShell's `>` writes.
        for line in source.take(2 * MAX_TEXT_BYTES as u64).split(b'\n') {
            let before = text.len();
            let line = line.map_err(QuicError::UnreadInvite)?;
            text.extend(line.into_iter().filter(u8::is_ascii_graphic).map(char::from));
            if !text.is_empty() {
                invite = text.parse();
                if invite.is_ok() || text.len() == before {
                    break;
                }
            }
        }
        invite
    }

    /// What the address stands for: at least one, and IPv4 first. It blocks if the address is a name.
    pub(super) fn look_up(&self) -> Result<Vec<SocketAddr>, QuicError> {
        let unknown = |error| QuicError::Lookup(self.address.clone(), error);
        let mut addresses = Vec::from_iter(self.address.to_socket_addrs().map_err(unknown)?.map(udp::canonical));
        addresses.sort_by_key(SocketAddr::is_ipv6);
        if addresses.is_empty() { Err(unknown(ErrorKind::NotFound.into())) } else { Ok(addresses) }
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (body, sum) = bytes.split_last_chunk()?;
        let (fingerprint, rest) = body.split_first_chunk()?;
        let (secret, address) = rest.split_first_chunk()?;
        let address = str::from_utf8(address).ok().filter(|address| is_destination(address))?;
        (*sum == checksum(body)).then(|| Self { fingerprint: *fingerprint, secret: *secret, address: address.into() })
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (XxHash3_64::oneshot(bytes) as u32).to_le_bytes()
}

/// Whether this names one machine and a port on it.
fn is_destination(address: &str) -> bool {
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

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = [&self.fingerprint[..], &self.secret, self.address.as_bytes()].concat();
        bytes.extend(checksum(&bytes));
        write!(f, "{NAME}{LAYOUT}{}", BASE32_NOPAD.encode(&bytes).to_ascii_lowercase())
    }
}

impl fmt::Debug for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invite").field("address", &self.address).finish_non_exhaustive()
    }
}

impl FromStr for Invite {
    type Err = QuicError;

    fn from_str(text: &str) -> Result<Self, QuicError> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(QuicError::BadInvite("it is too long"));
        }
        let word = text.split_whitespace().collect::<String>().to_ascii_lowercase();
        let word = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        let rest = word.strip_prefix(NAME).ok_or(QuicError::BadInvite("it should begin with `lockjoint1_`"))?;
        let damaged = QuicError::BadInvite("it is cut short or mistyped; copy it again");
        let Some(digits) = rest.strip_prefix(LAYOUT) else {
            let is_later = rest.split_once('_').is_some_and(|(layout, _)| layout.parse::<u32>().is_ok_and(|n| n > 1));
            return Err(if is_later { QuicError::BadInvite("it needs a later release") } else { damaged });
        };
        let bytes = BASE32_NOPAD.decode(digits.to_ascii_uppercase().as_bytes());
        bytes.ok().and_then(|bytes| Self::from_bytes(&bytes)).ok_or(damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invite() -> Invite {
        Invite::new("127.0.0.1:4000".parse().unwrap(), [7; 32], [9; 16])
    }

    #[test]
    fn the_text_of_the_first_layout_always_reads() {
        let text = "lockjoint1_a4dqobyha4dqobyha4dqobyha4dqobyha4dqobyha4dqobyha4dqscijbeeqscijbeeqscijbeeqsmjsg4xdal\
                    rqfyytunbqgaye3pi2ci";
        assert_eq!(invite().to_string(), text);
        assert_eq!(text.parse::<Invite>().unwrap(), invite());
    }

    #[test]
    fn an_invite_survives_chat_and_mail() {
        let text = invite().to_string();
        let (head, tail) = text.split_at(60);
        for pasted in [text.to_uppercase(), format!(" \"{text}\".\r\n"), format!("`{head}\n  {tail}`")] {
            assert_eq!(pasted.parse::<Invite>().unwrap(), invite());
        }
    }

    #[test]
    fn an_invite_is_read_from_a_file_however_it_was_saved_and_no_further_than_its_end() {
        let text = invite().to_string();
        let (head, tail) = text.split_at(60);
        for saved in [text.clone(), format!("\u{feff}{text}\r\n"), format!("\n{head}\r\n{tail}\r\ntick 9, hash 1\n")] {
            let wide = |order: fn(u16) -> [u8; 2]| Vec::from_iter(saved.encode_utf16().flat_map(order));
            for bytes in [saved.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
                assert_eq!(Invite::read(&bytes[..]).unwrap(), invite());
            }
        }
        for (typed, is_whole) in [(format!("{text}\nmore"), true), (format!("{head}\n\nmore"), false)] {
            let mut rest = typed.as_bytes();
            assert_eq!((Invite::read(&mut rest).is_ok(), rest), (is_whole, &b"more"[..]));
        }
        assert!(Invite::read(std::io::BufReader::new(std::io::repeat(b'a'))).is_err());
    }

    #[test]
    fn every_cut_and_every_mistyped_letter_is_refused() {
        let text = invite().to_string();
        for at in 0..text.len() {
            assert!(text[..at].parse::<Invite>().is_err());
            for letter in ('a'..='z').chain('0'..='9').chain(['é']).filter(|&letter| !text[at..].starts_with(letter)) {
                assert!(format!("{}{letter}{}", &text[..at], &text[at + 1..]).parse::<Invite>().is_err());
            }
        }
    }

    #[test]
    fn a_later_layout_is_told_from_damage() {
        let error = invite().to_string().replace("1_", "2_").parse::<Invite>().unwrap_err();
        assert!(error.to_string().contains("later release"));
    }

    #[test]
    fn another_address_keeps_the_port_unless_it_has_one() {
        for (given, held) in [
            ("play.example.com", "play.example.com:4000"),
            ("play.example.com:9", "play.example.com:9"),
            ("203.0.113.7", "203.0.113.7:4000"),
            ("2001:db8::1", "[2001:db8::1]:4000"),
            ("[2001:db8::1]", "[2001:db8::1]:4000"),
            ("[2001:db8::1]:9", "[2001:db8::1]:9"),
        ] {
            let text = invite().with_address(given).unwrap().to_string();
            assert_eq!(text.parse::<Invite>().unwrap().address(), held);
        }
    }

    #[test]
    fn an_address_that_leads_nowhere_is_refused() {
        let long = "a".repeat(300);
        for given in ["", ":9", "0.0.0.0", "::", "224.0.0.1", "a:0", "a:65536", "a b", "http://a", "1.2.3.256", &long] {
            assert!(matches!(invite().with_address(given), Err(QuicError::BadAddress(_))), "{given}");
        }
    }

    #[test]
    fn debug_output_leaves_out_the_secret() {
        assert_eq!(format!("{:?}", invite()), r#"Invite { address: "127.0.0.1:4000", .. }"#);
    }
}
