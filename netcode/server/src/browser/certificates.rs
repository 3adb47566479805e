//! The certificate that browsers are shown.
//!
//! A browser accepts one that a page pins by hash only if it is for a P-256 key and lasts at most 14 days. So the server makes each
//! a turn ahead, and an invite pins both the present one and the next.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use lockjoint_quic::internal::Browsers;
use lockjoint_transport::Fingerprint;
use quinn_proto::crypto::rustls::QuicServerConfig;
use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256};
use ring::digest::{SHA256, digest};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::origins::Origins;
use super::session::Session;
use crate::{ServerError, ServerSettings};

const HOUR: Duration = Duration::from_hours(1);
/// How long each is shown.
const TURN: Duration = Duration::from_hours(6 * 24);
/// How far before and after its turn it is valid, for browsers whose clocks are wrong. That makes 13 days.
const MARGIN: Duration = Duration::from_hours(3 * 24 + 12);

pub(crate) struct Certificates {
    source: Source,
    origins: Arc<Origins>,
    /// When the one that is shown was due to be, or was read.
    shown_since: SystemTime,
    pins: Vec<Fingerprint>,
}

enum Source {
    /// With the next one.
    Own(Option<Certified>),
    Files([PathBuf; 2]),
}

struct Certified {
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
}

fn unusable(error: impl Display) -> ServerError {
    ServerError::Certificate(error.to_string())
}

impl Certified {
    fn for_turn(start: SystemTime) -> Result<Self, ServerError> {
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(unusable)?;
        let mut parameters = CertificateParams::new(["lockjoint".into()]).map_err(unusable)?;
        (parameters.not_before, parameters.not_after) = ((start - MARGIN).into(), (start + TURN + MARGIN).into());
        let certificate = parameters.self_signed(&key).map_err(unusable)?;
        Ok(Self { chain: vec![certificate.into()], key: key.into() })
    }

    fn read([chain, key]: &[PathBuf; 2]) -> Result<Self, ServerError> {
        let unread = |path: &PathBuf, error: pem::Error| ServerError::CertificateFile(path.clone(), error.to_string());
        let certificates = CertificateDer::pem_file_iter(chain).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let certificates =
            certificates.and_then(|all| if all.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(all) });
        Ok(Self {
            chain: certificates.map_err(|error| unread(chain, error))?,
            key: PrivateKeyDer::from_pem_file(key).map_err(|error| unread(key, error))?,
        })
    }

    fn pin(&self) -> Fingerprint {
        let sum = digest(&SHA256, &self.chain[0]);
        std::array::from_fn(|at| sum.as_ref()[at])
    }

    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, but the provider that has it builds all of AWS-LC"
    )]
    fn serve(self, origins: Arc<Origins>) -> Result<Browsers, ServerError> {
        let mut tls = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(self.chain, self.key))
            .map_err(unusable)?;
        (tls.alpn_protocols, tls.send_tls13_tickets) = (vec![b"h3".into()], 0);
        let crypto = Arc::new(QuicServerConfig::try_from(tls).map_err(unusable)?);
        Ok(Browsers { crypto, layer: Box::new(move || Box::new(Session::new(origins.clone()))) })
    }
}

impl Certificates {
    pub fn new(settings: &ServerSettings, now: SystemTime) -> Result<(Self, Browsers), ServerError> {
        let source = settings.certificate_files.clone().map_or(Source::Own(None), Source::Files);
        let mut certificates =
            Self { source, origins: Origins::new(&settings.origins)?.into(), shown_since: now, pins: Vec::new() };
        let browsers = certificates.replace(now)?;
        Ok((certificates, browsers))
    }

    /// What an invite is to pin. For a certificate from files it is nothing.
    pub fn pins(&self) -> &[Fingerprint] {
        &self.pins
    }

    /// Gives another certificate to show, if it is time for one.
    pub fn renew(&mut self, now: SystemTime) -> Result<Option<Browsers>, ServerError> {
        let turn = if let Source::Own(_) = self.source { TURN } else { HOUR };
        let is_due = now >= self.shown_since + turn || now + MARGIN / 2 < self.shown_since;
        is_due.then(|| self.replace(now)).transpose()
    }

    fn replace(&mut self, now: SystemTime) -> Result<Browsers, ServerError> {
        let planned = self.shown_since + TURN;
        self.shown_since = now;
        let shown = match &mut self.source {
            Source::Files(paths) => Certified::read(paths)?,
            Source::Own(next) => {
                // The clock may have been set, or the machine have slept through the next one's turn.
                let ready = next.take().filter(|_| (planned..planned + TURN).contains(&now));
                self.shown_since = if ready.is_some() { planned } else { now };
                let shown = ready.map_or_else(|| Certified::for_turn(now), Ok)?;
                self.pins = vec![shown.pin(), next.insert(Certified::for_turn(self.shown_since + TURN)?).pin()];
                shown
            }
        };
        shown.serve(self.origins.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invite_pins_whatever_is_shown_in_the_next_six_days() {
        let start = SystemTime::now();
        let (mut certificates, _) = Certificates::new(&ServerSettings::new(), start).unwrap();
        let (mut invites, mut renewals) = (Vec::new(), 0);
        for hour in (0..31 * 24).step_by(5) {
            renewals += u32::from(certificates.renew(start + HOUR * hour).unwrap().is_some());
            invites.retain(|(made, _)| hour - made <= 6 * 24);
            invites.push((hour, certificates.pins().to_vec()));
            assert!(invites.iter().all(|(_, pins)| pins.contains(&certificates.pins()[0])), "after {hour} hours");
        }
        assert_eq!(renewals, 5);
        assert!(MARGIN + TURN + MARGIN < HOUR * 14 * 24);
    }

    #[test]
    fn a_clock_that_jumps_either_way_gets_a_certificate_of_its_own_time() {
        for jumped in [SystemTime::now() + TURN * 9, SystemTime::now() - TURN] {
            let (mut certificates, _) = Certificates::new(&ServerSettings::new(), SystemTime::now()).unwrap();
            let before = certificates.pins().to_vec();
            assert!(certificates.renew(jumped).unwrap().is_some() && !before.contains(&certificates.pins()[0]));
            assert!(certificates.renew(jumped + HOUR).unwrap().is_none());
        }
    }

    #[test]
    fn files_are_read_again_each_hour_and_a_fault_names_its_file() {
        let (folder, now) = (tempfile::tempdir().unwrap(), SystemTime::now());
        let [chain, key] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
        let save = |path: &PathBuf, label: &str, der: &[u8]| {
            let text = format!(
                "-----BEGIN {label}-----\r\n{}\r\n-----END {label}-----\r\n",
                data_encoding::BASE64.encode(der)
            );
            std::fs::write(path, text).unwrap();
        };
        let [first, second] = [(); 2].map(|()| Certified::for_turn(now).unwrap());
        let settings = ServerSettings::new().certificate_files(&chain, &key);
        save(&chain, "CERTIFICATE", &first.chain[0]);
        assert!(matches!(Certificates::new(&settings, now), Err(ServerError::CertificateFile(path, _)) if path == key));
        save(&key, "PRIVATE KEY", first.key.secret_der());
        let (mut certificates, _) = Certificates::new(&settings, now).unwrap();
        assert!(certificates.pins().is_empty());

        save(&chain, "CERTIFICATE", &second.chain[0]);
        assert!(certificates.renew(now + HOUR / 2).unwrap().is_none());
        assert!(matches!(certificates.renew(now + HOUR), Err(ServerError::Certificate(_))));
        save(&key, "PRIVATE KEY", second.key.secret_der());
        assert!(certificates.renew(now + HOUR * 2).unwrap().is_some());
    }
}
