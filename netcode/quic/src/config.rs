//! How QUIC and TLS are set up. A host's certificate is a bare Ed25519 key (RFC 7250), and a client trusts the one key
//! that its invite names, so there is no authority, name or expiry date to get wrong.

use std::fmt::Display;
use std::sync::Arc;

use lockjoint_transport::Fingerprint;
use quinn_proto::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn_proto::{
    ClientConfig, ConnectionId, ConnectionIdGenerator, EndpointConfig, HashedConnectionIdGenerator,
    RandomConnectionIdGenerator, ServerConfig, Side, TransportConfig, TransportErrorCode,
};
use ring::digest::{SHA256, digest};
use ring::hmac;
use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::ring::sign::any_eddsa_type;
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::AlwaysResolvesServerRawPublicKeys;
use rustls::sign::CertifiedKey;
use rustls::version::TLS13;
use rustls::{self, AlertDescription, CertificateError, DigitallySignedStruct, SignatureScheme};

use super::flow::Flow;
use super::limits::{
    FIRST_ROUND_TRIP, TUNNEL_DATAGRAM_BYTES, TUNNEL_PACKET_BYTES, UNAUTHENTICATED_WINDOW_BYTES, UNREAD_DATAGRAM_BYTES,
    UNSENT_DATAGRAM_BYTES, WINDOW_BYTES,
};
use super::{Key, QuicError};

/// Names the framing. The session's own protocol has its own version.
const PROTOCOL: &[u8] = b"lockjoint/1";

/// What precedes an Ed25519 seed in PKCS #8 (RFC 8410).
const PKCS8_PREFIX: [u8; 16] = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

/// What a connection is for. An endpoint has to know before it reads the handshake, so a caller says it in the connection id
/// that it makes up.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// The id has 20 bytes, as `quinn-proto` makes it.
    Session,
    /// It has [`TUNNEL_MARK`] and 12 more.
    Tunnel,
    /// It is any other. Chromium's has 8 bytes. So has Firefox's as a rule, and when it has 20 the page dials again.
    Browser,
}

const TUNNEL_MARK: &[u8; 8] = b"lj-via-1";

impl Purpose {
    pub fn of(id: &ConnectionId) -> Self {
        match id.len() {
            20 if id.starts_with(TUNNEL_MARK) => Self::Tunnel,
            20 => Self::Session,
            _ => Self::Browser,
        }
    }

    pub fn first_id(self) -> ConnectionId {
        let mut id = RandomConnectionIdGenerator::new(20).generate_cid();
        if self == Self::Tunnel {
            id[..TUNNEL_MARK.len()].copy_from_slice(TUNNEL_MARK);
        }
        id
    }
}

fn failed(error: impl Display) -> QuicError {
    QuicError::Crypto(error.to_string())
}

#[allow(deprecated, reason = "it lacks post-quantum key exchange, but the provider that has it builds all of AWS-LC")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub(super) fn sha256(bytes: &[u8]) -> [u8; 32] {
    let sum = digest(&SHA256, bytes);
    std::array::from_fn(|at| sum.as_ref()[at])
}

/// An endpoint that is restarted with the same key knows its old connections' ids, and resets them at their first packet.
pub(super) fn endpoint(key: &Key) -> EndpointConfig {
    let reset_key = hmac::Key::new(hmac::HMAC_SHA256, &key.derive::<32>("stateless reset", 0));
    let id_key = u64::from_le_bytes(key.derive("connection ids", 0));
    let mut config = EndpointConfig::new(Arc::new(reset_key));
    config.cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(id_key)));
    config
}

/// Makes the key's certificate, and gives its fingerprint too.
pub(super) fn server(key: &Key) -> Result<(ServerConfig, Fingerprint), QuicError> {
    let pair = PrivatePkcs8KeyDer::from([&PKCS8_PREFIX[..], &key.derive::<32>("certificate", 0)].concat());
    let key = any_eddsa_type(&pair).map_err(failed)?;
    let public = key.public_key().ok_or_else(|| failed("the key has no public half"))?.to_vec();
    let fingerprint = sha256(&public);
    let certificate = Arc::new(CertifiedKey::new(vec![public.into()], key));

    let mut tls = rustls::ServerConfig::builder_with_provider(provider().into())
        .with_protocol_versions(&[&TLS13])
        .map_err(failed)?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(AlwaysResolvesServerRawPublicKeys::new(certificate)));
    tls.alpn_protocols = vec![PROTOCOL.into()];
    tls.send_tls13_tickets = 0;

    Ok((ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).map_err(failed)?)), fingerprint))
}

pub(super) fn client(fingerprint: Fingerprint) -> Result<ClientConfig, QuicError> {
    let provider = provider();
    let pinned = Pinned { fingerprint, algorithms: provider.signature_verification_algorithms };
    let mut tls = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_protocol_versions(&[&TLS13])
        .map_err(failed)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(pinned))
        .with_no_client_auth();
    tls.alpn_protocols = vec![PROTOCOL.into()];
    tls.resumption = Resumption::disabled();
    tls.enable_sni = false;

    Ok(ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(failed)?)))
}

/// Each connection has its own, which ties it to its `flow`.
pub(super) fn transport(side: Side, purpose: Purpose, flow: &Flow) -> Arc<TransportConfig> {
    let (streams, window) = if side.is_server() { (1u8, UNAUTHENTICATED_WINDOW_BYTES) } else { (0, WINDOW_BYTES) };
    let mut config = TransportConfig::default();
    config
        // The session decides how long a silence may last.
        .max_idle_timeout(None)
        .max_concurrent_bidi_streams(streams.into())
        .max_concurrent_uni_streams(0u8.into())
        .stream_receive_window(WINDOW_BYTES.into())
        .receive_window(window.into())
        .datagram_send_buffer_size(UNSENT_DATAGRAM_BYTES)
        .datagram_receive_buffer_size(Some(UNREAD_DATAGRAM_BYTES))
        .initial_rtt(FIRST_ROUND_TRIP)
        .mtu_discovery_config(None)
        // A frame's packets leave together, so a little jitter reorders many. Only time tells that one is lost.
        .packet_threshold(1 << 16)
        .time_threshold(1.25)
        .congestion_controller_factory(Arc::new(flow.clone()));
    match purpose {
        Purpose::Session => &mut config,
        Purpose::Tunnel => config
            .initial_mtu(TUNNEL_PACKET_BYTES)
            .min_mtu(TUNNEL_PACKET_BYTES)
            .datagram_send_buffer_size(TUNNEL_DATAGRAM_BYTES)
            .datagram_receive_buffer_size(Some(TUNNEL_DATAGRAM_BYTES)),
        // HTTP/3 has a request, three streams of its own, and may add some to keep servers tolerant.
        Purpose::Browser => config.max_concurrent_bidi_streams(2u8.into()).max_concurrent_uni_streams(8u8.into()),
    };
    Arc::new(config)
}

/// The code that a handshake ends with when [`Pinned`] refuses the certificate.
pub(super) fn wrong_host_code() -> TransportErrorCode {
    TransportErrorCode::crypto(AlertDescription::from(CertificateError::ApplicationVerificationFailure).into())
}

#[derive(Debug)]
struct Pinned {
    fingerprint: Fingerprint,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if sha256(key) != self.fingerprint {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        key: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature_with_raw_key(message, &key.as_ref().into(), signature, &self.algorithms)
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(rustls::PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }

    fn requires_raw_public_keys(&self) -> bool {
        true
    }
}
