//! What each request to the admin port does.

use lockjoint_quic::RoomId;
use lockjoint_rules::MAX_PLAYERS;
use lockjoint_session::HostSettings;
use ring::digest::{Digest, SHA256, digest};
use serde::Deserialize;
use serde_json::{Value, json};
use web_transport_proto::http::StatusCode;

use super::http::{Request, Response};
use crate::{RoomInfo, Server, ServerError};

type Opener = Box<dyn Fn(&Server, HostSettings) -> Result<RoomInfo, ServerError> + Send + Sync>;

pub(super) struct Routes {
    server: Server,
    /// Hashes are compared, so that the time of it tells nothing about the token.
    token: Digest,
    open: Opener,
}

/// The body of `POST /rooms`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"players": 2}"#)]
struct Order {
    players: Option<u8>,
    seats: Option<u8>,
    ticks: Option<u32>,
}

pub(super) fn settings(body: &[u8]) -> Result<HostSettings, Response> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
    let order = if body.is_empty() { Ok(Order::default()) } else { serde_json::from_slice(body) };
    let Order { players, seats, ticks } = order.map_err(|error| Response::refusal(StatusCode::BAD_REQUEST, error))?;
    if ticks == Some(0) {
        return Err(Response::refusal(StatusCode::BAD_REQUEST, "`ticks` must be at least 1"));
    }
    let settings = HostSettings::new(players.unwrap_or(1)).seats(seats.unwrap_or(MAX_PLAYERS));
    Ok(ticks.map(u64::from).into_iter().fold(settings, HostSettings::ticks))
}

/// A room's id is written as text, since JavaScript's numbers would round it.
pub(super) fn room_id(path: &str) -> Option<RoomId> {
    u64::from_str_radix(path.strip_prefix("/rooms/")?, 16).ok().map(RoomId)
}

fn describe(RoomInfo { id, invite, browser_invite, players, tick }: &RoomInfo) -> Value {
    let (room, invite, browser_invite) = (format!("{:016x}", id.0), invite.to_string(), browser_invite.to_string());
    json!({ "room": room, "invite": invite, "browser_invite": browser_invite, "players": players, "tick": tick })
}

impl From<ServerError> for Response {
    fn from(error: ServerError) -> Self {
        let status = match error {
            ServerError::Session(_) => StatusCode::BAD_REQUEST,
            ServerError::Full | ServerError::Stopping => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::refusal(status, error)
    }
}

fn only(header: &'static str) -> Response {
    Response { header, ..Response::refusal(StatusCode::METHOD_NOT_ALLOWED, "this path does not take that method") }
}

impl Routes {
    pub fn new(server: Server, token: &str, open: Opener) -> Self {
        Self { server, token: digest(&SHA256, token.as_bytes()), open }
    }

    pub fn answer(&self, request: &Request) -> Response {
        self.route(request).unwrap_or_else(|refusal| refusal)
    }

    fn route(&self, Request { method, path, token, body }: &Request) -> Result<Response, Response> {
        let text = |content_type, body| Response { status: StatusCode::OK, content_type, body, header: "" };
        let is_trusted =
            token.as_ref().is_some_and(|token| digest(&SHA256, token.as_bytes()).as_ref() == self.token.as_ref());
        let path = path.strip_suffix('/').unwrap_or(path);
        match (method.as_str(), path, room_id(path)) {
            ("GET" | "HEAD", "/healthz", _) if self.server.figures()?.is_draining => Err(ServerError::Stopping.into()),
            ("GET" | "HEAD", "/healthz", _) => Ok(text("text/plain", "ok\n".into())),
            ("GET" | "HEAD", "/metrics", _) => Ok(text("text/plain; version=0.0.4", self.server.metrics()?)),
            (_, "/healthz" | "/metrics", _) => Err(only("Allow: GET, HEAD\r\n")),
            _ if path != "/rooms" && !path.starts_with("/rooms/") => {
                Err(Response::refusal(StatusCode::NOT_FOUND, "the paths are /healthz, /metrics and /rooms"))
            }
            _ if !is_trusted => {
                let refusal = Response::refusal(
                    StatusCode::UNAUTHORIZED,
                    "this needs `Authorization: Bearer TOKEN`, with the server's token",
                );
                Err(Response { header: "WWW-Authenticate: Bearer\r\n", ..refusal })
            }
            ("GET" | "HEAD", "/rooms", _) => Ok(Response::json(&self.server.list()?.iter().map(describe).collect())),
            ("POST", "/rooms", _) => Ok(Response::json(&describe(&(self.open)(&self.server, settings(body)?)?))),
            (_, "/rooms", _) => Err(only("Allow: GET, HEAD, POST\r\n")),
            ("DELETE", _, Some(room)) if self.server.close_room(room) => Ok(Response::json(&json!({}))),
            ("DELETE", ..) => Err(Response::refusal(StatusCode::NOT_FOUND, "no such room is open")),
            _ => Err(only("Allow: DELETE\r\n")),
        }
    }
}
