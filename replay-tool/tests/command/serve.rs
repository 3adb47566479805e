//! `serve` and `host --via`, as separate processes on loopback.

#[path = "../../../netcode/server/tests/server/agones_mock.rs"]
mod agones_mock;

use std::process::Stdio;

use serde_json::Value;

use crate::desk::Desk;
use crate::udp::{Process, agree};

const SERVE: &str = "serve --listen 127.0.0.1:0 --admin 127.0.0.1:0 --key-file keys/server.key --json";

/// A server, and its first line.
fn serve(desk: &Desk, words: &str) -> (Process, Value) {
    let mut server = Process::start(desk, format!("{SERVE} {words}").trim_end());
    let first = serde_json::from_str(&server.line()).unwrap();
    (server, first)
}

fn open_room(first: &Value, token: &str, order: &str) -> Value {
    let request = minreq::post(format!("{}/rooms", first["admin"].as_str().unwrap())).with_body(order);
    serde_json::from_slice(request.with_header("Authorization", format!("Bearer {token}")).send().unwrap().as_bytes())
        .unwrap()
}

#[test]
#[cfg(unix)]
fn sigterm_lets_a_room_play_to_its_end() {
    let desk = Desk::new();
    let (server, first) = serve(&desk, "--drain 600");
    let room = open_room(&first, first["token"].as_str().unwrap(), r#"{"players": 2, "ticks": 200}"#);
    let join = |name| {
        Process::join(
            &desk,
            room["invite"].as_str().unwrap(),
            &format!("--bot --scene playground.json --record {name}.ljr"),
        )
    };
    let mut players = ["a", "b"].map(join);
    players[0].wait_for("started");
    server.signal("TERM");
    assert_eq!(agree(players), 200);
    assert!(server.exits(0).err.contains(&format!("room {}: finished", room["room"].as_str().unwrap())));
    assert_eq!(desk.json("verify .")["agreed"], 2);
}

#[test]
fn players_reach_a_host_through_a_server() {
    let desk = Desk::new();
    let (_server, first) = serve(&desk, "");
    desk.write("via.txt", format!("\u{feff}{}\r\n", first["key"].as_str().unwrap()));
    let (host, invite) = Process::host(&desk, "playground.json --via @via.txt --players 2 --ticks 120");
    let [mut a, b] = [(); 2].map(|()| Process::join(&desk, &invite, "--bot"));
    a.wait_for("reaching the host directly");
    assert_eq!(agree([host, a, b]), 120);
    assert!(Process::join(&desk, &invite, "--bot").exits(2).err.contains("not at the server"));
    assert!(
        Process::start(&desk, &format!("host playground.json --via {invite}")).exits(2).err.contains("it is an invite")
    );
}

#[test]
#[cfg(unix)]
fn a_host_that_is_alone_does_not_hold_up_a_drain_and_says_that_its_server_has_gone() {
    let desk = Desk::new();
    let (server, first) = serve(&desk, "--drain 100000");
    let (mut host, _) = Process::host(&desk, &format!("playground.json --via {}", first["key"].as_str().unwrap()));
    server.signal("TERM");
    server.exits(0);
    host.wait_for("the server is lost");
}

#[test]
fn the_key_and_token_outlive_a_restart_and_only_their_owner_can_read_them() {
    let desk = Desk::new();
    let [first, second] = [(); 2].map(|()| serve(&desk, "--advertise example.com:4000").1);
    assert!(first["key"].is_string() && (&first["key"], &first["token"]) == (&second["key"], &second["token"]));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&desk.path("keys/server.key").metadata().unwrap()) & 0o077, 0);

    desk.write("keys/server.key", "a shopping list");
    assert!(Process::start(&desk, SERVE).exits(2).err.contains("not a server's private key"));
    assert_eq!(desk.read("keys/server.key"), b"a shopping list");
}

#[test]
fn a_token_from_a_file_is_used_however_it_was_saved_and_is_not_printed() {
    let (desk, token) = (Desk::new(), "a-token-that-is-long-enough");
    desk.write("token", Vec::from_iter(format!("\u{feff}{token}\r\n").encode_utf16().flat_map(u16::to_le_bytes)));
    let (_server, first) = serve(&desk, "--token-file token");
    assert!(first["token"].is_null() && open_room(&first, token, "")["invite"].is_string());
}

#[test]
#[cfg(unix)]
fn in_a_fleet_it_advertises_the_public_address_and_says_when_it_has_stopped() {
    let (desk, game_server) =
        (Desk::new(), agones_mock::GameServer { rooms: Some([0, 1]), asleep_for: 2, ..Default::default() });
    let (port, fleet) = agones_mock::start(game_server);
    let mut server =
        Process::spawn(desk.command(SERVE).env("AGONES_SDK_HTTP_PORT", port.to_string()).stdin(Stdio::null()));
    assert!(server.line().contains(r#""address":"203.0.113.7:7654""#));
    let is_ready = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        fleet.lock().unwrap().state == "Ready"
    };
    assert!((0..1200).any(is_ready));
    server.signal("TERM");
    server.exits(0);
    assert_eq!(fleet.lock().unwrap().state, "Shutdown");
}

#[test]
#[ignore = "needs promtool"]
fn prometheus_finds_no_fault_in_the_metrics() {
    let desk = Desk::new();
    let (_server, first) = serve(&desk, "");
    desk.write(
        "metrics",
        minreq::get(format!("{}/metrics", first["admin"].as_str().unwrap())).send().unwrap().as_bytes(),
    );
    let mut promtool = std::process::Command::new("promtool");
    let checked =
        promtool.args(["check", "metrics"]).stdin(std::fs::File::open(desk.path("metrics")).unwrap()).output().unwrap();
    assert!(checked.status.success() && desk.read("metrics").starts_with(b"# HELP"), "{checked:?}");
}
