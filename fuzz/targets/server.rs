//! What a stranger may send to a server or a host behind one, and the words that users paste.

#![no_main]

use lockjoint_fuzz::sow;
use lockjoint_netcode::quic::{Invite, ServerKey};
use lockjoint_netcode::server::BrowserInvite;
use lockjoint_transport::word::{self, Kind};

fn seeds() -> Vec<Vec<u8>> {
    let order = r#"{"players":2,"seats":4,"ticks":9}"#;
    let request =
        format!("POST /rooms/1f HTTP/1.1\r\nAuthorization: Bearer a\r\nContent-Length: {}\r\n\r\n{order}", order.len());
    // An HTTP/3 frame with a WebTransport CONNECT, in QPACK's static table and literals.
    let fields = b"\0\0\xcf\xd7\xc1\x50\x01a\x27\x02:protocol\x0cwebtransport\x26origin\x10http://localhost";
    let connect = [&[1, fields.len() as u8][..], fields].concat();
    let direct = [&[9, 2][..], &[0; 16]].concat().repeat(9);
    let words = [17, 48, 96].map(|length| [&vec![0; length][..], b"example.com:1"].concat());
    [request.into(), connect, direct].into_iter().chain(words).collect()
}

fn reads_back<T: std::str::FromStr + ToString + PartialEq>(text: &str) {
    text.parse::<T>().into_iter().for_each(|read| assert!(read.to_string().parse().ok() == Some(read)));
}

libfuzzer_sys::fuzz_target!(init: sow("server", seeds()), |bytes: &[u8]| {
    #[cfg(fuzzing)]
lockjoint_netcode::server::fuzz(bytes);
    let sealed = [Kind::Direct, Kind::Forwarded, Kind::Browser, Kind::ServerKey].map(|kind| word::write(kind, &[bytes], ""));
    for text in sealed.into_iter().chain([String::from_utf8_lossy(bytes).into()]) {
        reads_back::<Invite>(&text);
        reads_back::<ServerKey>(&text);
        reads_back::<BrowserInvite>(&text);
    }
});
