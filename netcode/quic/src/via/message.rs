//! What a tunnel and a server say to each other after the secret. A message goes by the stream. A datagram is a [`Token`] and
//! a packet to pass on; with no packet, it says that its sender is ready to be punched.

use std::net::SocketAddr;

use lockjoint_session::{Channel, Packet};
use lockjoint_transport::Secret;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::config::sha256;
use crate::port::Token;

/// Where a machine may be reached: on its own network, and as the server sees it.
pub(super) type Addresses = [Option<SocketAddr>; 2];

/// A tunnel's one message.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Request {
    pub is_host: bool,
    /// A host's pass, or a caller's token, is a hash of this. So knowing one is not enough to take it over.
    pub claim: Secret,
    pub local: Option<SocketAddr>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Notice {
    Admitted,
    /// Where the other end of this token is. It comes again if that changes.
    Peer(Token, Addresses),
    /// To a host: the caller has gone from the server.
    Left(Token),
}

/// The secret with which callers ask the server for the host that has this claim.
pub(crate) fn pass_of(claim: &[u8]) -> Secret {
    let hash = sha256(claim);
    std::array::from_fn(|at| hash[at])
}

pub(super) fn token_of(claim: &Secret) -> Token {
    let hash = sha256(claim);
    Token(std::array::from_fn(|at| hash[at]))
}

pub(super) fn write(message: &impl Serialize) -> Packet {
    Packet::new(Channel::Reliable, postcard::to_allocvec(message).expect("a message has only plain fields"))
}

/// A later release may add fields at the end.
pub(super) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

pub(super) fn datagram(token: Token, inner: &[u8]) -> Packet {
    Packet::new(Channel::Unreliable, [&token.0, inner].concat())
}

pub(super) fn open_datagram(bytes: &[u8]) -> Option<(Token, &[u8])> {
    bytes.split_first_chunk().map(|(token, inner)| (Token(*token), inner))
}

#[cfg(fuzzing)]
pub(super) fn fuzz(bytes: &[u8]) {
    read::<Request>(bytes).inspect(|request| assert_eq!(read(&write(request).bytes).as_ref(), Some(request)));
    read::<Notice>(bytes).inspect(|notice| assert_eq!(read(&write(notice).bytes).as_ref(), Some(notice)));
    open_datagram(bytes).inspect(|&(token, inner)| assert_eq!(datagram(token, inner).bytes, bytes));
}
