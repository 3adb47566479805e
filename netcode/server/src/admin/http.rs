//! One HTTP/1.1 request and its answer, within fixed limits of size and time.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use web_transport_proto::http::StatusCode;

/// Of a request, with its body.
const MAX_REQUEST_BYTES: usize = 16 << 10;
/// For the whole of a request, and for the answer to be taken.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, PartialEq)]
pub(super) struct Request {
    pub method: String,
    /// Without any query.
    pub path: String,
    pub token: Option<String>,
    pub body: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Response {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: String,
    /// A whole line more.
    pub header: &'static str,
}

impl Response {
    pub fn json(value: &Value) -> Self {
        Self { status: StatusCode::OK, content_type: "application/json", body: format!("{value}\n"), header: "" }
    }

    pub fn refusal(status: StatusCode, why: impl ToString) -> Self {
        Self { status, ..Self::json(&json!({ "error": why.to_string() })) }
    }
}

/// `None` until it is whole.
pub(super) fn parse(bytes: &[u8]) -> Result<Option<Request>, Response> {
    let too_large = || Response::refusal(StatusCode::PAYLOAD_TOO_LARGE, "a request is at most 16 KiB");
    let bad = |why: &dyn ToString| Response::refusal(StatusCode::BAD_REQUEST, why.to_string());
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut head = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(start) = head.parse(bytes).map_err(|error| bad(&error))? else {
        return if bytes.len() < MAX_REQUEST_BYTES { Ok(None) } else { Err(too_large()) };
    };
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value))
    };
    let body = if header("transfer-encoding").is_some() {
        unchunked(&bytes[start..]).map_err(|error| bad(&error))?
    } else {
        let length = header("content-length").map_or(Ok(0), |text| text.parse());
        let end = start.checked_add(length.map_err(|_| bad(&"invalid Content-Length"))?);
        bytes.get(start..end.filter(|&end| end <= MAX_REQUEST_BYTES).ok_or_else(too_large)?).map(Vec::from)
    };
    if body.is_none() && bytes.len() >= MAX_REQUEST_BYTES {
        return Err(too_large());
    }
    let token = header("authorization").and_then(|text| {
        text.split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim().into())
    });
    Ok(body.map(|body| Request {
        method: head.method.unwrap_or_default().into(),
        path: head.path.and_then(|path| path.split('?').next()).unwrap_or_default().into(),
        token,
        body,
    }))
}

/// `None` until the last chunk has come.
fn unchunked(mut rest: &[u8]) -> Result<Option<Vec<u8>>, httparse::InvalidChunkSize> {
    let mut body = Vec::new();
    while let httparse::Status::Complete((start, size)) = httparse::parse_chunk_size(rest)? {
        let size = size.min(MAX_REQUEST_BYTES as u64) as usize;
        if size == 0 {
            return Ok(Some(body));
        }
        let Some((chunk, after)) = rest[start..].split_at_checked(size + "\r\n".len()) else { break };
        body.extend_from_slice(&chunk[..size]);
        rest = after;
    }
    Ok(None)
}

/// Answers one request, and closes.
pub(super) fn serve(mut stream: TcpStream, answer: impl FnOnce(&Request) -> Response) -> io::Result<()> {
    let (deadline, mut bytes, mut piece) = (Instant::now() + PATIENCE, Vec::new(), [0; 2048]);
    // A timeout of zero is an error, which is what ends a caller that is too slow.
    let left = || Some(deadline.saturating_duration_since(Instant::now()));
    let request = loop {
        stream.set_read_timeout(left())?;
        let count = stream.read(&mut piece)?;
        bytes.extend_from_slice(&piece[..count]);
        match parse(&bytes).transpose() {
            Some(request) => break request,
            None if count == 0 => return Ok(()),
            None => {}
        }
    };
    let is_head = request.as_ref().is_ok_and(|request| request.method == "HEAD");
    let Response { status, content_type, body, header } =
        request.map_or_else(|refusal| refusal, |request| answer(&request));
    let (length, body) = (body.len(), if is_head { "" } else { &body });
    let fields =
        format!("Content-Type: {content_type}\r\nContent-Length: {length}\r\nCache-Control: no-store\r\n{header}");
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.write_all(format!("HTTP/1.1 {status}\r\n{fields}Connection: close\r\n\r\n{body}").as_bytes())?;
    // Closing on what is unread would reset the connection, and the caller might lose the answer.
    stream.shutdown(Shutdown::Write)?;
    while stream.set_read_timeout(left()).is_ok() && stream.read(&mut piece)? > 0 {}
    Ok(())
}
