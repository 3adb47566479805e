//! Non-blocking UDP on `quinn-udp`, which tells the address that a packet was sent to, and can answer from it.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};
use socket2::{Domain, Protocol, SockRef, Type};

use super::limits::SOCKET_BUFFER_BYTES;

/// The system may join a sender's packets into one buffer, of up to this size.
const BUFFER_BYTES: usize = 1 << 16;
/// Buffers filled by one system call.
const BATCH: usize = if quinn_udp::BATCH_SIZE < 8 { quinn_udp::BATCH_SIZE } else { 8 };
/// How many free ports are tried for one that is free in both families.
const PORT_TRIES: usize = 16;

/// One port. On a wildcard address it has a socket for each family, since systems differ in whether and how one socket
/// serves both.
pub(super) struct Udp {
    /// The first is of the family that was asked for.
    sockets: Vec<Bound>,
}

struct Bound {
    socket: UdpSocket,
    state: UdpSocketState,
    address: SocketAddr,
}

/// Where packets are read to.
pub(super) struct Buffers(Box<[u8]>);

impl Buffers {
    pub fn new() -> Self {
        Self(vec![0; BATCH * BUFFER_BYTES].into())
    }
}

impl Bound {
    fn new(address: SocketAddr) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
        if address.is_ipv6() {
            socket.set_only_v6(true)?;
        }
        socket.bind(&address.into())?;
        let socket = UdpSocket::from(socket);
        let state = UdpSocketState::new((&socket).into())?;
        // Linux cuts a size down to its limit, and the BSDs refuse it.
        let sizes = || (0..5).map(|halvings| SOCKET_BUFFER_BYTES >> halvings);
        sizes().find(|&bytes| state.set_recv_buffer_size((&socket).into(), bytes).is_ok());
        sizes().find(|&bytes| state.set_send_buffer_size((&socket).into(), bytes).is_ok());
        Ok(Self { address: socket.local_addr()?, socket, state })
    }
}

impl Udp {
    /// One socket, for one family.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        Ok(Self { sockets: vec![Bound::new(canonical(address))?] })
    }

    /// As `bind`, but a wildcard serves every family that the machine has.
    pub fn listen(address: SocketAddr) -> io::Result<Self> {
        let address = canonical(address);
        if !address.ip().is_unspecified() {
            return Self::bind(address);
        }
        let other = if address.is_ipv4() { IpAddr::from(Ipv6Addr::UNSPECIFIED) } else { Ipv4Addr::UNSPECIFIED.into() };
        let is_taken = |error: &io::Error| matches!(error.kind(), ErrorKind::AddrInUse | ErrorKind::PermissionDenied);
        for _ in 0..if address.port() == 0 { PORT_TRIES } else { 1 } {
            let first = match Bound::new(address) {
                Ok(first) => first,
                Err(error) if is_taken(&error) => return Err(error),
                Err(error) => return Self::bind((other, address.port()).into()).or(Err(error)),
            };
            match Bound::new((other, first.address.port()).into()) {
                Ok(second) => return Ok(Self { sockets: vec![first, second] }),
                Err(error) if is_taken(&error) => {}
                Err(_) => return Ok(Self { sockets: vec![first] }),
            }
        }
        Err(ErrorKind::AddrInUse.into())
    }

    pub fn address(&self) -> SocketAddr {
        self.sockets[0].address
    }

    pub fn sockets(&self) -> impl Iterator<Item = &UdpSocket> {
        self.sockets.iter().map(|bound| &bound.socket)
    }

    /// The address for an invite.
    pub fn advertised(&self) -> SocketAddr {
        let interfaces = if_addrs::get_if_addrs().into_iter().flatten();
        let own = Vec::from_iter(interfaces.map(|interface| (interface.ip(), interface.is_oper_up())));
        let bound = Vec::from_iter(self.sockets.iter().map(|bound| bound.address.ip()));
        SocketAddr::new(advertised(&bound, &own), self.address().port())
    }

    /// Gives `handle` each packet that has arrived. Says whether it stopped at its limit, with more perhaps waiting.
    pub fn receive(&self, buffers: &mut Buffers, limit: usize, mut handle: impl FnMut(&RecvMeta, &[u8])) -> bool {
        let mut buffers = buffers.0.chunks_mut(BUFFER_BYTES);
        let mut buffers: [_; BATCH] = std::array::from_fn(|_| IoSliceMut::new(buffers.next().unwrap_or_default()));
        let (mut metas, mut has_more) = ([RecvMeta::default(); BATCH], false);
        for Bound { socket, state, .. } in &self.sockets {
            let mut packets = 0;
            while packets < limit {
                let filled = match state.recv(socket.into(), &mut buffers, &mut metas) {
                    Ok(filled) => filled,
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    // Windows reports here an earlier packet that could not be delivered.
                    Err(_) => 0,
                };
                let before = packets;
                for (meta, buffer) in metas.iter().zip(&buffers).take(filled) {
                    for packet in buffer[..meta.len].chunks(meta.stride.max(1)) {
                        handle(meta, packet);
                        packets += 1;
                    }
                }
                // Errors and empty packets count toward the limit too.
                packets = packets.max(before + filled.max(1));
            }
            has_more |= packets >= limit;
        }
        has_more
    }

    /// A packet that the system refuses, as it does while the network is down, is one more lost packet.
    pub fn send(&self, destination: SocketAddr, src_ip: Option<IpAddr>, contents: &[u8]) {
        if let Some(bound) = self.facing(destination) {
            // The BSDs refuse a source on a socket that is bound to one.
            let src_ip = src_ip.filter(|_| bound.address.ip().is_unspecified());
            let transmit = Transmit { destination, ecn: None, contents, segment_size: None, src_ip };
            let _ = bound.state.try_send((&bound.socket).into(), &transmit);
        }
    }

    /// Sends a packet that the router so many hops away drops. If the system will not have that, nothing is sent.
    pub fn send_with_hops(&self, destination: SocketAddr, hops: u32, contents: &[u8]) {
        let Some(socket) = self.facing(destination).map(|bound| SockRef::from(&bound.socket)) else { return };
        let is_v4 = destination.is_ipv4();
        let set = |hops| if is_v4 { socket.set_ttl_v4(hops) } else { socket.set_unicast_hops_v6(hops) };
        let usual = if is_v4 { socket.ttl_v4() } else { socket.unicast_hops_v6() };
        let _ = usual.and_then(|usual| {
            set(hops)?;
            self.send(destination, None, contents);
            set(usual)
        });
    }

    fn facing(&self, destination: SocketAddr) -> Option<&Bound> {
        self.sockets.iter().find(|bound| bound.address.is_ipv4() == destination.is_ipv4())
    }
}

/// An IPv4 address that is written as an IPv6 one is IPv4.
pub(super) fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

pub(super) fn loopback_like(ip: IpAddr) -> IpAddr {
    if ip.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

/// Where to bind so as to reach `peer`: loopback for a peer on it, which no firewall asks about, and else a wildcard.
pub(super) fn facing(peer: SocketAddr) -> SocketAddr {
    let ip = match peer.ip() {
        ip if ip.is_loopback() => loopback_like(ip),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    SocketAddr::new(ip, 0)
}

/// This machine's address on the way to `peer`, if an invite can hold it. Connecting a UDP socket sends nothing.
pub(super) fn source_toward(peer: SocketAddr) -> Option<IpAddr> {
    let socket = UdpSocket::bind(facing(peer)).ok()?;
    socket.connect(peer).ok()?;
    let own = socket.local_addr().ok()?.ip();
    let needs_scope = matches!(own, IpAddr::V6(ip) if ip.is_unicast_link_local());
    (!own.is_unspecified() && !needs_scope).then_some(own)
}

/// `own` holds the machine's addresses, each with whether its interface is up.
fn advertised(bound: &[IpAddr], own: &[(IpAddr, bool)]) -> IpAddr {
    if !bound[0].is_unspecified() {
        return bound[0];
    }
    let is_usable = |ip: &IpAddr| match ip {
        IpAddr::V4(ip) => !ip.is_loopback() && !ip.is_link_local(),
        IpAddr::V6(ip) => !ip.is_loopback() && !ip.is_unicast_link_local(),
    };
    let usable = || own.iter().filter_map(|&(ip, is_up)| is_up.then_some(ip)).filter(is_usable);
    let found = bound.iter().find_map(|bound| usable().find(|ip| ip.is_ipv4() == bound.is_ipv4()));
    found.unwrap_or(loopback_like(bound[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_advertises_an_address_that_is_up_and_that_others_can_reach() {
        let ip = |text: &str| text.parse::<IpAddr>().unwrap();
        let down = ["198.51.100.1", "2001:db8::1"].map(|text| (ip(text), false));
        let up = ["127.0.0.1", "::1", "169.254.0.9", "fe80::1", "192.0.2.5", "2001:db8::5"];
        let own = [&down[..], &up.map(|text| (ip(text), true))].concat();
        for (bound, known, wanted) in [
            (&["0.0.0.0", "::"][..], 8, "192.0.2.5"),
            (&["::", "0.0.0.0"], 8, "2001:db8::5"),
            (&["::", "0.0.0.0"], 7, "192.0.2.5"),
            (&["127.0.0.1"], 8, "127.0.0.1"),
            (&["0.0.0.0", "::"], 6, "127.0.0.1"),
            (&["::"], 7, "::1"),
        ] {
            assert_eq!(advertised(&Vec::from_iter(bound.iter().map(|text| ip(text))), &own[..known]), ip(wanted));
        }
    }

    /// Linux's default buffer holds 92 of them, and its default limit allows twice that.
    #[test]
    fn two_full_packets_from_each_of_64_players_wait_for_one_frame() {
        let udp = Udp::bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
        (0..128).for_each(|_| assert_eq!(sender.send_to(&[0; 1200], udp.address()).unwrap(), 1200));
        let mut packets = 0;
        udp.receive(&mut Buffers::new(), 4096, |_, packet| packets += usize::from(packet.len() == 1200));
        assert_eq!(packets, 128);
    }
}
