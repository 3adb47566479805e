//! Which web pages may use a server. A browser says truly which page is calling, so this keeps other sites from spending the
//! server through their visitors. It is the invite that keeps a room private.

use url::{Host, Origin, Url};

use crate::ServerError;

#[derive(Debug)]
pub(super) enum Origins {
    /// Pages on the browser's own machine.
    Loopback,
    Listed(Vec<Origin>),
    Any,
}

fn parse(text: &str) -> Option<Origin> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(|url| url.origin())
}

impl Origins {
    pub fn new(texts: &[String]) -> Result<Self, ServerError> {
        let named = texts.iter().filter(|text| *text != "*");
        let listed = named.map(|text| parse(text).ok_or_else(|| ServerError::BadOrigin(text.clone())));
        Ok(match listed.collect::<Result<Vec<_>, _>>()? {
            listed if listed.len() < texts.len() => Self::Any,
            listed if listed.is_empty() => Self::Loopback,
            listed => Self::Listed(listed),
        })
    }

    pub fn allow(&self, header: &str) -> bool {
        match (self, parse(header)) {
            (Self::Any, _) => true,
            (Self::Listed(listed), Some(origin)) => listed.contains(&origin),
            (Self::Loopback, Some(Origin::Tuple(_, host, _))) => match host {
                Host::Domain(name) => name == "localhost",
                Host::Ipv4(ip) => ip.is_loopback(),
                Host::Ipv6(ip) => ip.is_loopback(),
            },
            _ => false,
        }
    }
}

#[test]
fn an_origin_is_matched_whole_however_it_was_written() {
    let allows = |listed: &[&str], header| {
        Origins::new(&Vec::from_iter(listed.iter().map(|&it| it.into()))).unwrap().allow(header)
    };
    assert!(["http://localhost:8000", "http://127.0.0.1:1", "https://[::1]"].iter().all(|header| allows(&[], header)));
    assert!(
        !["http://localhost.example.com", "https://example.com", "null", ""].iter().any(|header| allows(&[], header))
    );
    let listed = ["HTTPS://Example.com:443/play/"];
    assert!(allows(&listed, "https://example.com") && allows(&["*"], "null"));
    let others = ["http://example.com", "https://example.com:8", "https://a.example.com", "http://localhost"];
    assert!(!others.iter().any(|header| allows(&listed, header)));
    assert!(["example.com", "example.com:80"].iter().all(|&text| Origins::new(&[text.into()]).is_err()));
}
