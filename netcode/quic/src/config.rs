//! How QUIC and TLS are set up. A host's certificate is a bare Ed25519 key (RFC 7250), and a client trusts the one key
//! that its invite names, so there is no authority, name or expiry date to get wrong.

use std::fmt::Display;
use std::sync::Arc;

use quinn_proto::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn_proto::{ClientConfig, ServerConfig, TransportConfig, TransportErrorCode};
use ring::digest::{SHA256, digest};
use ring::rand::SystemRandom;
use ring::signature::Ed25519KeyPair;
use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::ring::sign::any_eddsa_type;
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::AlwaysResolvesServerRawPublicKeys;
use rustls::sign::CertifiedKey;
use rustls::version::TLS13;
use rustls::{self, AlertDescription, CertificateError, DigitallySignedStruct, SignatureScheme};

use super::QuicError;
use super::congestion::FlooredCubic;
use super::invite::{Fingerprint, Secret};
use super::limits::{
    FIRST_ROUND_TRIP, STRANGER_WINDOW_BYTES, UNREAD_DATAGRAM_BYTES, UNSENT_DATAGRAM_BYTES, WINDOW_BYTES,
};

/// Names the framing. The session's own protocol has its own version.
const PROTOCOL: &[u8] = b"lockjoint/1";

fn failed(error: impl Display) -> QuicError {
    QuicError::Crypto(error.to_string())
}

#[allow(deprecated, reason = "it lacks post-quantum key exchange, but the provider that has it builds all of AWS-LC")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn fingerprint(key: &[u8]) -> Fingerprint {
    let sum = digest(&SHA256, key);
    std::array::from_fn(|at| sum.as_ref()[at])
}

pub(super) fn new_secret() -> Result<Secret, QuicError> {
    Ok(ring::rand::generate(&SystemRandom::new()).map_err(failed)?.expose())
}

/// Makes a certificate, and gives its fingerprint too.
pub(super) fn server() -> Result<(ServerConfig, Fingerprint), QuicError> {
    let pair = Ed25519KeyPair::generate_pkcs8(&SystemRandom::new()).map_err(failed)?;
    let key = any_eddsa_type(&pair.as_ref().into()).map_err(failed)?;
    let public = key.public_key().ok_or_else(|| failed("the key has no public half"))?.to_vec();
    let fingerprint = fingerprint(&public);
    let certificate = Arc::new(CertifiedKey::new(vec![public.into()], key));

    let mut tls = rustls::ServerConfig::builder_with_provider(provider().into())
        .with_protocol_versions(&[&TLS13])
        .map_err(failed)?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(AlwaysResolvesServerRawPublicKeys::new(certificate)));
    tls.alpn_protocols = vec![PROTOCOL.into()];
    tls.send_tls13_tickets = 0;

    let mut transport = transport();
    transport.max_concurrent_bidi_streams(1u8.into()).receive_window(STRANGER_WINDOW_BYTES.into());
    let mut config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).map_err(failed)?));
    config.transport_config(transport.into());
    Ok((config, fingerprint))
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

    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(failed)?));
    config.transport_config(transport().into());
    Ok(config)
}

fn transport() -> TransportConfig {
    let mut config = TransportConfig::default();
    config
        // The session decides how long a silence may last.
        .max_idle_timeout(None)
        .max_concurrent_bidi_streams(0u8.into())
        .max_concurrent_uni_streams(0u8.into())
        .stream_receive_window(WINDOW_BYTES.into())
        .receive_window(WINDOW_BYTES.into())
        .datagram_send_buffer_size(UNSENT_DATAGRAM_BYTES)
        .datagram_receive_buffer_size(Some(UNREAD_DATAGRAM_BYTES))
        .initial_rtt(FIRST_ROUND_TRIP)
        .mtu_discovery_config(None)
        .congestion_controller_factory(Arc::new(FlooredCubic));
    config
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
        if fingerprint(key) != self.fingerprint {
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
