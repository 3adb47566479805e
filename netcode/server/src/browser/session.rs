//! One browser's WebTransport session, as a layer on its QUIC connection.
//!
//! The browser's first stream carries an HTTP/3 `CONNECT`, and the session lasts as long as that stream. Its second begins with a
//! mark and the session's id, and is from there on what a native client's stream is.

use std::sync::Arc;

use lockjoint_quic::internal::Layer;
use lockjoint_transport::CloseCode;
use quinn_proto::{Connection, Dir, ReadError, StreamId};
use web_transport_proto::http::header::ORIGIN;
use web_transport_proto::{Capsule, ConnectError, ConnectRequest, ConnectResponse, Frame, Setting, Settings, VarInt};

use super::origins::Origins;

/// A request is a few hundred bytes.
const MAX_REQUEST_BYTES: usize = 4 << 10;
/// All that a browser may send on HTTP/3's own streams, none of which matters here.
const MAX_IGNORED_BYTES: usize = 64 << 10;
/// The limit on sessions under the name that later drafts give it.
const MAX_SESSIONS: Setting = Setting(VarInt::from_u32(0x14e9_cd29));

type Refusal = (CloseCode, &'static str);

pub(super) struct Session {
    origins: Arc<Origins>,
    phase: Phase,
    /// What has come of the request, and then of the second stream's head.
    unread: Vec<u8>,
    /// The request's and the session's, as they open.
    streams: Vec<StreamId>,
    ignored: Vec<StreamId>,
    ignored_bytes: usize,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    New,
    AwaitingRequest,
    AwaitingStream,
    Open,
}

/// Adds to `bytes` until it has `most`, and says whether the stream goes on.
fn read(quic: &mut Connection, id: StreamId, bytes: &mut Vec<u8>, most: usize) -> bool {
    let mut stream = quic.recv_stream(id);
    let Ok(mut chunks) = stream.read(true) else { return false };
    let mut goes_on = true;
    while bytes.len() < most {
        match chunks.next(most - bytes.len()) {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk.bytes),
            end => {
                goes_on = matches!(end, Err(ReadError::Blocked));
                break;
            }
        }
    }
    // Every frame ends in a transmission anyway.
    let _ = chunks.finalize();
    goes_on
}

/// A browser's windows take these few bytes whole.
fn write(quic: &mut Connection, id: Option<StreamId>, bytes: &[u8]) -> Result<(), Refusal> {
    let is_whole = id.is_some_and(|id| quic.send_stream(id).write(bytes) == Ok(bytes.len()));
    is_whole.then_some(()).ok_or((CloseCode::Violation, "HTTP/3 needs a stream that takes a few bytes"))
}

/// Once the request is whole: whether its page may use the server.
fn judge(request: &[u8], origins: &Origins) -> Result<Option<bool>, Refusal> {
    match ConnectRequest::decode(&mut &*request) {
        // A program that is no browser could name any origin, so it need name none.
        Ok(request) => {
            Ok(Some(request.headers.get(ORIGIN).is_none_or(|it| it.to_str().is_ok_and(|it| origins.allow(it)))))
        }
        Err(ConnectError::UnexpectedEnd) if request.len() < MAX_REQUEST_BYTES => Ok(None),
        Err(_) => Err((CloseCode::Violation, "this port serves only WebTransport")),
    }
}

/// Whether the head of the session's stream is whole.
fn is_headed(mut head: &[u8]) -> Result<bool, Refusal> {
    match (Frame::decode(&mut head), VarInt::decode(&mut head)) {
        (Ok(Frame::WEBTRANSPORT), Ok(session)) if session.into_inner() == 0 => Ok(true),
        (Ok(_), Ok(_)) => Err((CloseCode::Violation, "a connection carries one session")),
        _ => Ok(false),
    }
}

impl Session {
    pub fn new(origins: Arc<Origins>) -> Self {
        Self {
            origins,
            phase: Phase::New,
            unread: Vec::new(),
            streams: Vec::new(),
            ignored: Vec::new(),
            ignored_bytes: 0,
        }
    }

    fn greet(&mut self, quic: &mut Connection) -> Result<(), Refusal> {
        let (mut settings, mut bytes) = (Settings::default(), Vec::new());
        settings.enable_webtransport(1);
        settings.insert(MAX_SESSIONS, VarInt::from_u32(1));
        settings.encode(&mut bytes);
        self.phase = Phase::AwaitingRequest;
        let control = quic.streams().open(Dir::Uni);
        write(quic, control, &bytes)
    }

    fn hear_request(&mut self, quic: &mut Connection, id: StreamId) -> Result<(), Refusal> {
        read(quic, id, &mut self.unread, MAX_REQUEST_BYTES);
        let Some(is_allowed) = judge(&self.unread, &self.origins)? else { return Ok(()) };
        let mut answer = Vec::new();
        ConnectResponse::default()
            .encode(&mut answer)
            .or(Err((CloseCode::Violation, "the request cannot be answered")))?;
        write(quic, Some(id), &answer)?;
        (self.phase, self.unread) = (Phase::AwaitingStream, Vec::new());
        // A page cannot see an HTTP status, so the session is accepted and then closed with the reason.
        is_allowed.then_some(()).ok_or((CloseCode::WrongOrigin, "the server does not serve this page's origin"))
    }

    /// Says whether the stream goes on.
    fn ignore(&mut self, quic: &mut Connection, id: StreamId) -> bool {
        let mut bytes = Vec::new();
        let goes_on = read(quic, id, &mut bytes, MAX_IGNORED_BYTES);
        // Streams count too, so that opening empty ones is not free.
        self.ignored_bytes += bytes.len() + usize::from(!goes_on) * 1024;
        goes_on
    }
}

impl Layer for Session {
    fn advance(&mut self, quic: &mut Connection) -> Result<Option<StreamId>, Refusal> {
        if self.phase == Phase::New {
            self.greet(quic)?;
        }
        self.streams.extend(std::iter::from_fn(|| quic.streams().accept(Dir::Bi)));
        let mut ignored = std::mem::take(&mut self.ignored);
        ignored.extend(std::iter::from_fn(|| quic.streams().accept(Dir::Uni)));
        ignored.retain(|&id| self.ignore(quic, id));
        self.ignored = ignored;
        if self.ignored_bytes >= MAX_IGNORED_BYTES || self.streams.len() > 2 {
            return Err((CloseCode::Violation, "too much was sent outside the session"));
        }
        let Some(&request) = self.streams.first() else { return Ok(None) };
        if self.phase == Phase::AwaitingRequest {
            self.hear_request(quic, request)?;
        }
        if self.phase >= Phase::AwaitingStream && !self.ignore(quic, request) {
            return Err((CloseCode::Done, ""));
        }
        let Some(&stream) = self.streams.get(1).filter(|_| self.phase == Phase::AwaitingStream) else {
            return Ok(None);
        };
        // What follows the head is not this layer's to take, so it is read a byte at a time.
        while !is_headed(&self.unread)? {
            let had = self.unread.len();
            read(quic, stream, &mut self.unread, had + 1);
            if self.unread.len() == had {
                return Ok(None);
            }
        }
        self.phase = Phase::Open;
        Ok(Some(stream))
    }

    fn close(&mut self, quic: &mut Connection, code: CloseCode, why: &str) -> bool {
        let Some(&request) = self.streams.first().filter(|_| self.phase >= Phase::AwaitingStream) else { return false };
        let (mut capsule, mut frame) = (Vec::new(), Vec::new());
        Capsule::CloseWebTransportSession { code: code as u32, reason: why.into() }.encode(&mut capsule);
        Frame::DATA.encode(&mut frame);
        VarInt::from_u32(capsule.len() as u32).encode(&mut frame);
        write(quic, Some(request), &[frame, capsule].concat()).is_ok() && quic.send_stream(request).finish().is_ok()
    }
}

#[cfg(fuzzing)]
pub(crate) fn fuzz(bytes: &[u8]) {
    assert!(judge(bytes, &Origins::Loopback) != Ok(None) || bytes.len() < MAX_REQUEST_BYTES);
    assert!(is_headed(bytes) != Ok(false) || bytes.len() < 16);
}

#[test]
fn a_request_is_judged_only_once_it_is_whole_and_by_its_origin() {
    let page = |origin: &str| {
        let request = ConnectRequest::new(url::Url::parse("https://127.0.0.1:1/").unwrap());
        let mut bytes = Vec::new();
        request.with_header(ORIGIN, origin.parse().unwrap()).encode(&mut bytes).unwrap();
        bytes
    };
    let near = page("http://localhost:8000");
    assert!((0..near.len()).all(|end| judge(&near[..end], &Origins::Loopback) == Ok(None)));
    assert_eq!(judge(&near, &Origins::Loopback), Ok(Some(true)));
    assert_eq!(judge(&page("https://example.com"), &Origins::Loopback), Ok(Some(false)));
    assert!(judge(&page(&"\u{7e}".repeat(9000))[..MAX_REQUEST_BYTES], &Origins::Any).is_err());
    assert_eq!([&[0x40][..], &[0x40, 0x41], &[0x40, 0x41, 0]].map(is_headed), [Ok(false), Ok(false), Ok(true)]);
    assert!(is_headed(&[0x40, 0x41, 4]).is_err() && is_headed(&[1, 0]).is_err());
}
