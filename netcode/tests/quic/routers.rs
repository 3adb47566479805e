//! Homes behind real routers: network namespaces, with nftables. They need root, so `.ci/routers` runs them.

use std::fs::File;
use std::os::fd::AsFd;
use std::process::{self, Command};
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use lockjoint_netcode::quic::{Endpoint, Key};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use crate::games::yard;
use crate::rig::large_world;
use crate::via::Party;

/// A player would see a longer wait for the log. It is a seventh of a second, of which prediction hides all.
const UNSEEN_FRAMES: u32 = 8;

#[derive(Clone, Copy, Debug)]
enum Router {
    /// It keeps ports, and drops what nobody inside asked for.
    Filtering,
    /// It keeps ports, and takes such a packet as its own. That makes it give the port up.
    Open,
    /// It takes a new port for each destination.
    Random,
}

/// The outside, which has the server, and for each home a router and the network behind it.
struct Internet {
    prefix: String,
    homes: usize,
}

impl Internet {
    fn new(routers: &[Router]) -> Rc<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let prefix = format!("lockjoint-{}-{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let internet = Rc::new(Self { prefix: prefix.clone(), homes: routers.len() });
        internet.names().for_each(|name| shell(&format!("ip netns add {name}; ip -n {name} link set lo up")));
        internet.run("out", "ip address add 203.0.113.1/32 dev lo; echo 1 > /proc/sys/net/ipv4/ip_forward");
        for (at, router) in routers.iter().enumerate() {
            let (random, policy) = match router {
                Router::Filtering => ("", "drop"),
                Router::Open => ("", "accept"),
                Router::Random => ("fully-random", "drop"),
            };
            let script = format!(
                "ip link add wan type veth peer to{at} netns {prefix}-out
                ip link add lan type veth peer lan netns {prefix}-home{at}
                ip -n {prefix}-out address add 198.18.{at}.1/24 dev to{at}; ip -n {prefix}-out link set to{at} up
                ip address add 198.18.{at}.2/24 dev wan; ip link set wan up; ip route add default via 198.18.{at}.1
                ip address add 192.168.{at}.1/24 dev lan; ip link set lan up; echo 1 > /proc/sys/net/ipv4/ip_forward
                nft 'add table ip home
                    add chain ip home out {{ type nat hook postrouting priority 100; }}
                    add rule ip home out oifname wan masquerade {random}
                    add chain ip home own {{ type filter hook input priority 0; policy {policy}; }}'"
            );
            internet.run(&format!("router{at}"), &script);
            let home = format!(
                "ip address add 192.168.{at}.2/24 dev lan; ip link set lan up; ip route add default via 192.168.{at}.1"
            );
            internet.run(&format!("home{at}"), &home);
        }
        internet
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let homes = (0..self.homes).flat_map(|at| [format!("home{at}"), format!("router{at}")]);
        homes.chain(["out".into()]).map(|name| format!("{}-{name}", self.prefix))
    }

    fn run(&self, name: &str, script: &str) {
        let mut command = Command::new("ip");
        assert!(
            command
                .args(["netns", "exec", &format!("{}-{name}", self.prefix), "sh", "-ec", script])
                .status()
                .unwrap()
                .success()
        );
    }

    fn enter(&self, name: &str) {
        let namespace = File::open(format!("/run/netns/{}-{name}", self.prefix)).unwrap();
        move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network)).unwrap();
    }

    fn party(self: &Rc<Self>) -> Party {
        self.enter("out");
        let (server, own) = (Endpoint::bind("203.0.113.1:4000", &Key::generate().unwrap()).unwrap(), self.clone());
        Party::new(server, move |home| own.enter(&format!("home{home}")))
    }

    /// Drops what the outside would pass between homes, if it fits this rule.
    fn cut(&self, rule: &str) {
        let chain = "add table ip cut; add chain ip cut between { type filter hook forward priority 0; }";
        self.run("out", &format!("nft '{chain}; add rule ip cut between {rule} drop'"));
    }

    fn mend(&self) {
        self.run("out", "nft delete table ip cut");
    }
}

impl Drop for Internet {
    fn drop(&mut self) {
        self.names().for_each(|name| drop(Command::new("ip").args(["netns", "delete", &name]).status()));
    }
}

fn shell(script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).status().unwrap().success(), "{script}");
}

#[test]
#[ignore = "needs root"]
fn routers_that_keep_ports_are_punched_and_the_rest_are_played_through() {
    use Router::{Filtering, Open, Random};
    for (routers, is_punched) in [
        ([Filtering, Filtering], true),
        ([Open, Open], true),
        ([Open, Filtering], true),
        ([Filtering, Open], true),
        ([Random, Filtering], false),
        ([Open, Random], false),
        ([Random, Random], false),
    ] {
        let mut party = Internet::new(&routers).party();
        party.host(if is_punched { yard() } else { large_world() });
        party.join(1);
        party.frames(240);
        let (forwarded, wait) = party.watch();
        assert_eq!((party.last().player.is_forwarded(), forwarded > 0), (!is_punched, !is_punched), "{routers:?}");
        assert!(wait <= 1, "{routers:?}: {wait}");
        party.finish();
    }
}

#[test]
#[ignore = "needs root"]
fn play_moves_back_to_the_server_when_the_direct_path_dies_either_way_and_returns_with_it() {
    let internet = Internet::new(&[Router::Filtering; 2]);
    let mut party = internet.party();
    party.host(yard());
    party.join(1);
    party.frames(120);
    for rule in ["", "iifname to0", "iifname to1"] {
        assert_eq!(party.watch().0, 0);
        let before = party.last().player.client().statistics();
        internet.cut(rule);
        let waits = [party.watch().1, party.watch().1];
        assert!(party.last().player.is_forwarded());
        internet.mend();
        let (back, after) = (party.watch().1, party.last().player.client().statistics());
        println!(
            "`{rule}`: waits of {waits:?} and {back} frames, {} late inputs",
            after.late_inputs - before.late_inputs
        );
        assert!(waits.into_iter().chain([back]).all(|wait| wait <= UNSEEN_FRAMES) && after.stalls == before.stalls);
    }
    party.finish();
}

#[test]
#[ignore = "needs root"]
fn a_host_migrates_between_homes_that_cannot_reach_each_other() {
    let mut party = Internet::new(&[Router::Random; 4]).party();
    party.host(yard());
    (1..3).for_each(|home| party.join(home));
    party.frames(120);
    party.lose_host();
    party.join(3);
    assert!(party.last().player.is_forwarded());
    party.finish();
}

#[test]
#[ignore = "needs root"]
fn two_machines_behind_one_router_meet_on_their_own_network() {
    let mut party = Internet::new(&[Router::Random]).party();
    party.host(yard());
    party.join(0);
    party.frames(120);
    assert_eq!(party.watch().0, 0);
}
