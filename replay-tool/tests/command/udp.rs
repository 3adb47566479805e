//! `host` and `join`, as separate processes on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::UdpSocket;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};

use serde_json::Value;

use crate::desk::{Desk, Said, named, number};

/// A command that is running. It is killed if the test fails first.
pub struct Process {
    child: Child,
    out: BufReader<ChildStdout>,
    err: BufReader<ChildStderr>,
}

impl Process {
    pub fn start(desk: &Desk, words: &str) -> Self {
        Self::spawn(desk.command(words).stdin(Stdio::null()))
    }

    /// Starts the command under `env` with this option, which sets how it inherits a signal.
    #[cfg(target_os = "linux")]
    fn under_env(desk: &Desk, option: &str, words: &str) -> Self {
        let mut env = desk.prepared(Command::new("env"));
        Self::spawn(env.args([option, env!("CARGO_BIN_EXE_lockjoint")]).args(words.split(' ')).stdin(Stdio::null()))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (out, err) = (BufReader::new(child.stdout.take().unwrap()), BufReader::new(child.stderr.take().unwrap()));
        Self { child, out, err }
    }

    /// A host, and its invite.
    pub fn host(desk: &Desk, words: &str) -> (Self, String) {
        let mut host = Self::start(desk, &format!("host {words} --json"));
        let first: Value = serde_json::from_str(&host.line()).unwrap();
        (host, first["invite"].as_str().unwrap().into())
    }

    pub fn join(desk: &Desk, invite: &str, words: &str) -> Self {
        Self::start(desk, &format!("join {invite} {words} --json"))
    }

    pub fn line(&mut self) -> String {
        self.out.by_ref().lines().next().expect("it printed nothing").unwrap()
    }

    #[track_caller]
    pub fn wait_for(&mut self, note: &str) {
        assert!(self.err.by_ref().lines().any(|line| line.unwrap().contains(note)), "it never said `{note}`");
    }

    #[cfg(unix)]
    fn interrupt(&self) {
        self.signal("INT");
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    pub fn exits(mut self, code: i32) -> Said {
        let [out, err] =
            [std::io::read_to_string(&mut self.out), std::io::read_to_string(&mut self.err)].map(Result::unwrap);
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{out}{err}");
        Said { code, out, err }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Waits for all to succeed in the same state, and gives its tick.
#[track_caller]
pub fn agree<const N: usize>(processes: [Process; N]) -> u64 {
    let ends = processes.map(|process| process.exits(0).last());
    assert!(ends.iter().all(|end| (&end["tick"], &end["hash"]) == (&ends[0]["tick"], &ends[0]["hash"])), "{ends:?}");
    assert!(ends[0]["hash"].is_string());
    ends[0]["tick"].as_u64().unwrap()
}

#[test]
fn real_processes_play_over_udp() {
    let desk = Desk::new();
    let (host, invite) =
        Process::host(&desk, "playground.json --listen 127.0.0.1:0 --players 2 --ticks 300 --record host.ljr");
    let [a, b] = ["a", "b"].map(|name| Process::join(&desk, &invite, &format!("--bot --record {name}.ljr")));
    assert_eq!(agree([host, a, b]), 300);
    assert_eq!(desk.json("verify .")["agreed"], 3);
    let state = desk.json("inspect a.ljr --tick 300");
    assert_ne!(
        named(&state, "player 1")["position"],
        named(&desk.json("inspect a.ljr --tick 60"), "player 1")["position"]
    );
}

#[test]
#[cfg(unix)]
fn a_host_plays_while_others_come_and_go_and_ctrl_c_leaves_whole_replays() {
    let desk = Desk::new();
    let (mut host, invite) = Process::host(&desk, "playground.json --bot --record host.ljr");
    host.wait_for("started");
    let [mut stays, mut leaves, mut watches] =
        ["--bot --record stays.ljr", "--bot --record leaves.ljr", "--spectate --record watches.ljr"]
            .map(|words| Process::join(&desk, &invite, words));
    [&mut stays, &mut leaves, &mut watches].into_iter().for_each(|process| process.wait_for("started"));
    leaves.interrupt();
    host.wait_for("left");
    leaves.exits(0);
    host.interrupt();
    agree([host, stays, watches]);
    assert_eq!(desk.json("verify .")["agreed"], 4);
}

#[test]
#[cfg(target_os = "linux")]
fn hangups_leave_whole_replays_though_a_logout_sends_several_signals() {
    let desk = Desk::new();
    let start = |words: &str| Process::under_env(&desk, "--default-signal=HUP", words);
    let mut host = start("host gate.json --bot --record host.ljr");
    let invite = host.line();
    let mut players = ["a", "b"].map(|name| start(&format!("join {invite} --bot --record {name}.ljr")));
    players.iter_mut().for_each(|player| player.wait_for("started"));
    let [leaves, stays] = players;
    leaves.signal("HUP");
    leaves.exits(0);
    ["HUP", "HUP", "TERM"].into_iter().for_each(|name| host.signal(name));
    host.exits(0);
    stays.exits(0);
    assert_eq!(desk.json("verify .")["agreed"], 3);
}

#[test]
#[cfg(target_os = "linux")]
fn a_host_under_nohup_outlives_its_terminal() {
    let desk = Desk::new();
    let mut host = Process::under_env(&desk, "--ignore-signal=HUP", "host gate.json --ticks 5");
    let invite = host.line();
    host.signal("HUP");
    assert_eq!(Process::join(&desk, &invite, "--bot").exits(0).last()["tick"], 5);
    host.exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_that_closes_under_a_player_leaves_a_whole_replay() {
    let desk = Desk::new();
    // `script` holds the terminal. The pipe on descriptor 3 closes when the host has ended.
    let play = r#"exec script -qc "stty rows 30 cols 100; exec env --default-signal=HUP TERM=xterm \
        '$0' host gate.json --play --ticks 3600 --record a.ljr" /dev/null 3>&2"#;
    let mut shell = desk.prepared(Command::new("sh"));
    shell.args(["-c", play, env!("CARGO_BIN_EXE_lockjoint")]).env_remove("NO_COLOR").env("SHELL", "/bin/sh");
    let mut terminal = Process::spawn(shell.stdin(Stdio::piped()));
    while !terminal.line().contains("at tick 1") {}
    terminal.child.kill().unwrap();
    std::io::read_to_string(&mut terminal.err).unwrap();
    desk.ok("verify a.ljr");
    assert!(number(&desk.json("inspect a.ljr")["last_tick"]) < 3600.0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_simulated_session_that_is_stopped_says_so_and_leaves_whole_replays() {
    let desk = Desk::new();
    let words = "netsim playground.json --players 2 --ticks 10000000 --out out";
    let netsim = Process::under_env(&desk, "--default-signal=HUP", words);
    let has_begun = |name: &String| !desk.read(&format!("out/{name}")).is_empty();
    while !desk.path("out").exists() || desk.list("out").into_iter().filter(has_begun).count() < 2 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    netsim.signal("HUP");
    assert!(netsim.exits(2).err.contains("stopped at tick"));
    assert_eq!(desk.list("out"), ["player-0.ljr", "player-1.ljr"]);
    assert_eq!(desk.json("verify out")["agreed"], 2);
}

#[test]
fn an_invite_can_come_from_a_file_or_from_a_pipe_that_stays_open() {
    let desk = Desk::new();
    let (host, invite) = Process::host(&desk, "gate.json --players 2 --ticks 5");
    desk.write("invite.txt", format!("\u{feff}{invite}\r\n"));
    let by_file = Process::start(&desk, "join --invite-file invite.txt --bot --json");
    let mut by_pipe = Process::spawn(desk.command("join - --bot --json").stdin(Stdio::piped()));
    let mut pipe = by_pipe.child.stdin.take().unwrap();
    writeln!(pipe, "{invite}").unwrap();
    assert_eq!(agree([host, by_file, by_pipe]), 5);
}

#[test]
#[cfg(feature = "lua")]
fn a_dedicated_host_runs_the_events_and_the_scripts_of_its_scene() {
    let desk = Desk::new();
    desk.write("live.json", r#"{ "world": { "gravity": [0, 0, 0] },
      "objects": [
        { "name": "gate", "shape": { "type": "box", "size": [2, 1, 0.1] }, "position": [0, 50, 0],
          "script": "require('self'):set_joint{ type = 'hinge', motor = { speed = 60 } }" },
        { "name": "ball", "shape": { "type": "sphere", "radius": 1 }, "position": [0, -50, 0], "dynamic": true, "mass": 2 }],
      "events": [{ "tick": 5, "object": "ball", "impulse": [6, 0, 0] }] }"#);
    let (host, invite) = Process::host(&desk, "live.json --ticks 30");
    agree([Process::join(&desk, &invite, "--record a.ljr"), host]);
    let state = desk.json("inspect a.ljr --tick 30");
    assert!((number(&named(&state, "gate")["joint_position"]) - 30.0).abs() < 1.5);
    assert!((number(&named(&state, "ball")["velocity"][0]) - 3.0).abs() < 1e-6);
}

#[test]
#[cfg(unix)]
fn a_relay_serves_one_session_after_another_under_one_invite() {
    let desk = Desk::new();
    let (mut relay, invite) = Process::host(&desk, "--relay --players 2 --ticks 30");
    assert!(Process::join(&desk, &invite, "--bot").exits(2).err.contains("--scene"));
    for scene in ["playground", "gate"] {
        let mut first = Process::join(&desk, &invite, &format!("--bot --scene {scene}.json --record {scene}-a.ljr"));
        first.wait_for("joined");
        assert_eq!(agree([Process::join(&desk, &invite, &format!("--bot --record {scene}-b.ljr")), first]), 30);
        assert_eq!(serde_json::from_str::<Value>(&relay.line()).unwrap()["tick"], 30);
    }
    relay.interrupt();
    relay.exits(0);
    assert_eq!(desk.json("verify .")["agreed"], 4);
}

#[test]
fn a_host_that_is_killed_leaves_its_clients_an_error_and_a_whole_replay() {
    let desk = Desk::new();
    let (mut host, invite) = Process::host(&desk, "playground.json");
    let mut player = Process::join(&desk, &invite, "--bot --timeout 5 --record a.ljr");
    player.wait_for("started");
    host.child.kill().unwrap();
    assert!(player.exits(2).err.contains("lost the session"));
    desk.ok("verify a.ljr");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_what_a_session_had_recorded_and_the_older_file() {
    let desk = Desk::new();
    desk.write("out/match.ljr", "older");
    // A limit on the size of files fails a write as a full disk does. This one has room for 2 s of play, and not for 6.
    let script = r#"trap '' XFSZ; ulimit -f 10; exec "$0" host gate.json --bot --ticks 360 --record out/match.ljr"#;
    let mut shell = desk.prepared(Command::new("sh"));
    let said = Said::by(shell.args(["-c", script, env!("CARGO_BIN_EXE_lockjoint")]));
    let kept = desk.list("out").remove(0);
    assert!(said.code == 2 && kept.ends_with(".partial") && said.err.contains(&kept), "{}", said.err);
    assert_eq!(desk.read("out/match.ljr"), b"older");
    let facts = desk.json(&format!("inspect out/{kept}"));
    assert!(facts["ending"] == "cut" && number(&facts["last_tick"]) >= 120.0, "{facts}");
}

#[test]
fn the_first_line_is_the_invite_and_a_full_session_says_so() {
    let desk = Desk::new();
    let mut host = Process::start(&desk, "host gate.json --bot --seats 1");
    let invite = host.line();
    host.wait_for("listening on 127.0.0.1:");
    host.wait_for("started");
    let said = desk.exits(2, &format!("join {invite} --bot --record a.ljr"));
    assert!(said.out.is_empty() && said.err.contains("the session is full"), "{}", said.err);
    assert!(!desk.path("a.ljr").exists());
}

#[test]
fn the_invite_can_hold_another_address_than_the_socket() {
    let desk = Desk::new();
    let mut host = Process::start(&desk, "host gate.json --advertise play.example.com:4000 --json");
    let first: Value = serde_json::from_str(&host.line()).unwrap();
    let invite: lockjoint_netcode::quic::Invite = first["invite"].as_str().unwrap().parse().unwrap();
    assert_eq!(invite.address(), "play.example.com:4000");
    assert!(first["listen"].as_str().unwrap().starts_with("127.0.0.1:"));
}

#[test]
fn a_mistake_is_told_before_anything_is_served_or_written() {
    let (desk, taken) = (Desk::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let before = desk.list(".");
    for (words, told) in [
        ("join hello", "should begin with"),
        ("join lockjoint1_abcd", "cut short"),
        ("join -", "standard input: this is not a usable invite: it is empty"),
        ("join --invite-file nowhere.txt", "nowhere.txt: cannot read the invite"),
        ("join --invite-file gate.json", "gate.json: this is not a usable invite"),
        ("join lockjoint1_abcd --invite-file gate.json", "cannot be used with"),
        ("host gate.json --listen 4000", "such as 0.0.0.0:4000"),
        (&format!("host gate.json --record a.ljr --listen {}", taken.local_addr().unwrap()), "a free port"),
        ("host gate.json --advertise 0.0.0.0", "not an address that players can reach"),
        ("host gate.json --players 3 --seats 2", "more players than it has seats"),
        ("host gate.json --record gate.json", "would replace the scene"),
        ("host gate.json --record nowhere/a.ljr", "cannot write it"),
        ("host --relay --record a.ljr", "cannot be used with"),
        ("host gate.json --play", "needs a terminal"),
    ] {
        let said = desk.exits(2, words);
        assert!(said.err.contains(told), "{words}: {}", said.err);
    }
    assert_eq!(desk.list("."), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_session_that_never_starts_leaves_the_last_match_alone() {
    let desk = Desk::new();
    desk.ok("run gate.json --ticks 9 --record match.ljr");
    let last = desk.read("match.ljr");
    let mut host = Process::under_env(&desk, "--default-signal=HUP", "host gate.json --players 2 --record match.ljr");
    desk.write("invite.ljr", host.line());
    assert!(
        desk.exits(2, "join --invite-file invite.ljr --bot --record invite.ljr").err.contains("replace the invite")
    );
    host.signal("TERM");
    assert!(host.exits(0).err.contains("no tick was played"));
    assert_eq!(desk.read("match.ljr"), last);
}
