//! All that a player needs to join, as one word of text.

use std::fmt;
use std::io::{BufRead, ErrorKind};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use lockjoint_transport::word::{self, DAMAGED, Kind, MAX_ADDRESS_BYTES, MAX_TEXT_BYTES, is_destination};
use lockjoint_transport::{Fingerprint, Secret};

use super::{QuicError, udp};

/// A host's address, the fingerprint of its certificate, and the secret that it lets players in by. For a host
/// behind a server, the address is the server's.
///
/// `to_string` gives one word of letters, digits and an underscore, and `parse` reads it back in either case, with any
/// spaces, line breaks or quotes that it gathered on the way. Whoever has the text can join. `Debug` shows only the
/// address.
#[derive(Clone, PartialEq, Eq)]
pub struct Invite {
    pub(super) fingerprint: Fingerprint,
    pub(super) secret: Secret,
    /// If the address is a server's: that server's fingerprint, and the pass for which it finds the host.
    pub(super) via: Option<(Fingerprint, Secret)>,
    address: String,
}

impl Invite {
    pub(super) fn new(address: SocketAddr, fingerprint: Fingerprint, secret: Secret) -> Self {
        // An IPv6 scope means nothing on another machine.
        Self { fingerprint, secret, via: None, address: SocketAddr::new(address.ip(), address.port()).to_string() }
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

    /// The same, at an IP address.
    pub(super) fn at(&self, address: SocketAddr) -> Self {
        Self { via: self.via, ..Self::new(address, self.fingerprint, self.secret) }
    }

    /// For a host that has this fingerprint and secret, and is behind this server under this pass.
    pub(super) fn behind(&self, fingerprint: Fingerprint, secret: Secret, pass: Secret) -> Self {
        Self { fingerprint, secret, via: Some((self.fingerprint, pass)), address: self.address.clone() }
    }

    /// If it leads through a server: the way into that, as the host's callers have it.
    pub(super) fn server(&self) -> Option<Self> {
        self.via.map(|(fingerprint, secret)| Self { fingerprint, secret, via: None, address: self.address.clone() })
    }

    pub(super) fn from_bytes(bytes: &[u8], is_forwarded: bool) -> Option<Self> {
        let (fingerprint, rest) = bytes.split_first_chunk()?;
        let (secret, rest) = rest.split_first_chunk()?;
        if is_forwarded {
            return Self::from_bytes(rest, false).map(|server| server.behind(*fingerprint, *secret, server.secret));
        }
        Some(Self { fingerprint: *fingerprint, secret: *secret, via: None, address: word::address(rest)? })
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fingerprint, secret, via, address } = self;
        f.write_str(&match via {
            None => word::write(Kind::Direct, &[fingerprint, secret], address),
            Some((server, pass)) => word::write(Kind::Forwarded, &[fingerprint, secret, server, pass], address),
        })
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
        match word::read(text).map_err(QuicError::BadInvite)? {
            (kind @ (Kind::Direct | Kind::Forwarded), bytes) => {
                Self::from_bytes(&bytes, kind == Kind::Forwarded).ok_or(QuicError::BadInvite(DAMAGED))
            }
            (other, _) => Err(QuicError::BadInvite(other.mistaken())),
        }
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
    fn an_invite_through_a_server_reads_back_and_is_not_taken_for_that_servers_key() {
        let (forwarded, key) = (invite().behind([1; 32], [2; 16], [3; 16]), crate::ServerKey(invite()));
        assert_eq!(forwarded.to_string().parse::<Invite>().unwrap(), forwarded);
        assert_eq!(key.to_string().parse::<crate::ServerKey>().unwrap(), key);
        assert!(key.to_string().parse::<Invite>().unwrap_err().to_string().contains("a server's key"));
        assert!(forwarded.to_string().parse::<crate::ServerKey>().unwrap_err().to_string().contains("it is an invite"));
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
        let error = invite().to_string().replace("1_", "3_").parse::<Invite>().unwrap_err();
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
