//! The HTTP port.

use std::io::{Read, Write};
use std::net::TcpStream;

use lockjoint_netcode::server::{Admin, ServerError, ServerSettings};
use minreq::Method::{self, Delete, Get, Post};
use serde_json::{Value, json};

use crate::rig::*;

const TOKEN: &str = "sixteen-letters-or-more";

fn ask(admin: &Admin, method: Method, path: &str, token: &str, body: &str) -> (u16, Value) {
    let request =
        minreq::Request::new(method, admin.url() + path).with_header("authorization", format!("bearer {token}"));
    let response = request.with_body(body).with_timeout(PATIENCE.as_secs()).send().unwrap();
    let text = response.as_str().unwrap();
    (response.status_code, serde_json::from_str(text).unwrap_or_else(|_| text.into()))
}

#[test]
fn rooms_are_made_listed_and_ended_by_whoever_has_the_token_and_nobody_else() {
    let server = server(ServerSettings::new().rooms(2));
    let admin = Admin::bind("127.0.0.1:0", TOKEN, &server).unwrap();
    let (_, room) = ask(&admin, Post, "/rooms", TOKEN, r#"{"players": 1, "ticks": 20}"#);
    let (_, other) = ask(&admin, Post, "/rooms/", TOKEN, "");
    assert_eq!(ask(&admin, Post, "/rooms", TOKEN, "{}"), (503, json!({ "error": "the server is full" })));
    let path = format!("/rooms/{}", other["room"].as_str().unwrap());
    for token in ["", "wrong", &TOKEN[1..], &format!("{TOKEN}x")] {
        for (method, path) in [(Get, "/rooms"), (Post, "/rooms"), (Delete, &path), (Delete, "/rooms/0")] {
            assert_eq!(ask(&admin, method, path, token, "").0, 401);
        }
    }
    assert!(ask(&admin, Get, "/metrics?x", "", "").1.as_str().unwrap().contains("\nlockjoint_rooms 2\n"));
    assert_eq!([(); 2].map(|()| ask(&admin, Delete, &path, TOKEN, "").0), [200, 404]);
    assert_eq!(ask(&admin, Get, "/rooms", TOKEN, ""), (200, json!([room])));

    let mut members = [Member::join(&room["invite"].as_str().unwrap().parse().unwrap(), 0)];
    play_out(&mut members);
    assert_eq!((members[0].has_finished(), members[0].tick()), (true, 20));
}

#[test]
fn a_bad_order_is_refused_with_its_cause_and_opens_nothing() {
    let server = server(ServerSettings::new());
    let admin = Admin::bind("127.0.0.1:0", TOKEN, &server).unwrap();
    for (body, cause) in [
        (r#"{"player": 2}"#, "unknown field `player`"),
        (r#"{"players": 65}"#, "more players than"),
        (r#"{"players": -1}"#, "invalid value"),
        (r#"{"ticks": 0}"#, "at least 1"),
        (r#"{"seats": 0}"#, "from 1 to 64"),
        ("players=2", "expected"),
    ] {
        let (status, answer) = ask(&admin, Post, "/rooms", TOKEN, body);
        assert!(status == 400 && answer["error"].as_str().unwrap().contains(cause), "{body}: {answer}");
    }
    assert!(server.rooms().is_empty());
    assert_eq!(
        [(Post, "/metrics"), (Get, "/")].map(|(method, path)| ask(&admin, method, path, TOKEN, "").0),
        [405, 404]
    );
    assert!(matches!(Admin::bind("127.0.0.1:0", "short", &server), Err(ServerError::BadToken)));
}

#[test]
fn odd_requests_are_answered_while_others_say_nothing() {
    let server = server(ServerSettings::new());
    let admin = Admin::bind("127.0.0.1:0", TOKEN, &server).unwrap();
    let _silent = [(); 8].map(|()| TcpStream::connect(admin.local_address()).unwrap());
    let chunked =
        format!("POST /rooms HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nTransfer-Encoding: chunked\r\n\r\n");
    for (pieces, status) in [
        (&["GET /heal", "thz HTTP/1.0\r\n", "\r\n"][..], "200"),
        (&["\x16\x03\x01 not HTTP"], "400"),
        (&["POST /rooms HTTP/1.1\r\nContent-Length: 99999999999999\r\n\r\n"], "413"),
        (&["GET /", &"a".repeat(20_000)], "413"),
        (&[&chunked, "5\r\n{\"sea\r\n", "6\r\nts\":3}\r\n0\r\n\r\n"], "200"),
        (&[&chunked, "5\r\n{\"sea\r\n", "6\r\nts\":0}\r\n0\r\n\r\n"], "400"),
    ] {
        let (mut stream, mut answer) = (TcpStream::connect(admin.local_address()).unwrap(), String::new());
        pieces.iter().for_each(|piece| stream.write_all(piece.as_bytes()).unwrap());
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{answer}");
    }
}

#[test]
fn a_games_own_server_makes_rooms_that_simulate_and_is_unhealthy_once_it_drains() {
    let server = server(ServerSettings::new());
    let admin =
        Admin::bind_with("127.0.0.1:0", TOKEN, &server, |server, settings| server.open(simulating(settings), |_| {}))
            .unwrap();
    let invite = ask(&admin, Post, "/rooms", TOKEN, "{}").1["invite"].as_str().unwrap().parse().unwrap();
    let mut members = [Member::join(&invite, 1 << 40)];
    until(&mut members, |members| members[0].tick() > 0);
    assert!(members[0].sum() < 1 << 40 && ask(&admin, Get, "/healthz", "", "") == (200, json!("ok\n")));
    server.drain(PATIENCE);
    assert_eq!(
        [(Get, "/healthz"), (Post, "/rooms")].map(|(method, path)| ask(&admin, method, path, TOKEN, "").0),
        [503; 2]
    );
}
