//! A whole session in memory, in which the input tampers with one client's packets, both ways. Each changed packet is
//! sealed again, so it arrives as if the other side had meant it. The other client is honest, and must stay in step.

#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use lockjoint_fuzz::{Sandbox, bot, in_repository, reseal_snapshot, some_edit, sow};
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Host, HostSettings, Packet, PeerId, Role};
use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Rng, World};
use twox_hash::XxHash3_64;

const SESSION: u64 = 7;
const FRAMES: u64 = 90;
const HONEST: PeerId = PeerId(0);

static GATE: LazyLock<Scene> = LazyLock::new(|| Scene::load(in_repository("fixtures/scenes/gate.json")).unwrap());

/// The input, as a list of: how many packets to let by, what to do to the next, and that operation's own bytes.
struct Meddler<'a> {
    script: std::slice::Iter<'a, u8>,
    untouched: u8,
    held: Option<Packet>,
    cuts_the_line: bool,
}

impl Meddler<'_> {
    fn byte(&mut self) -> u8 {
        self.script.next().copied().unwrap_or(0)
    }

    fn pass(&mut self, mut packet: Packet) -> Vec<Packet> {
        if self.untouched > 0 || self.script.len() == 0 {
            self.untouched = self.untouched.saturating_sub(1);
            return vec![packet];
        }
        let (operation, salt) = (self.byte() % 10, salt_of(&packet.bytes));
        let body = &mut packet.bytes;
        body.truncate(body.len() - 4);
        let at = usize::from(u16::from_le_bytes([self.byte(), self.byte()])) % (body.len() + 1);
        let new: Vec<u8> = (0..if operation < 4 { self.byte() % 32 } else { 0 }).map(|_| self.byte()).collect();
        match operation {
            0 | 1 => body[at..].iter_mut().zip(new).for_each(|(byte, mask)| *byte ^= mask),
            2 => drop(body.splice(at..at, new)),
            3 => drop(body.splice(at.., new)),
            4 => body.get_mut(at).into_iter().for_each(|byte| *byte = byte.wrapping_add(1)),
            _ => (),
        }
        reseal_state(body);
        body.extend(checksum(salt, body));
        self.untouched = self.byte();
        self.cuts_the_line |= operation == 5;
        match operation {
            6 => Vec::new(),
            7 => vec![packet.clone(), packet],
            8 => self.held.replace(packet).into_iter().collect(),
            _ => [packet].into_iter().chain(self.held.take()).collect(),
        }
    }
}

fn checksum(salt: u64, body: &[u8]) -> [u8; 4] {
    (XxHash3_64::oneshot_with_seed(salt, body) as u32).to_le_bytes()
}

/// A reliable message has none. A datagram's comes from its session, connection and direction, unless a changed welcome
/// has given the client others.
fn salt_of(packet: &[u8]) -> u64 {
    let (body, sum) = packet.split_last_chunk().unwrap();
    let keys = (1..=u64::from(u8::MAX)).flat_map(|epoch| [(SESSION, epoch, false), (SESSION, epoch, true)]);
    let mut salts = [0].into_iter().chain(keys.map(|key| XxHash3_64::oneshot(&postcard::to_allocvec(&key).unwrap())));
    salts.find(|&salt| checksum(salt, body) == *sum).unwrap_or(0)
}

/// A snapshot in a message has a checksum of its own, and comes after its length.
fn reseal_state(body: &mut [u8]) {
    let Some(at) = body.windows(4).position(|magic| magic == b"LJSN").filter(|&at| at >= 2) else { return };
    let (low, high) = (usize::from(body[at - 2] & 0x7f), usize::from(body[at - 1]));
    body.get_mut(at..at + if high < 16 { high << 7 | low } else { high }).map(reseal_snapshot);
}

/// Gives whether the honest client was told of a desync.
fn play<R: Role>(mut host: Host<R>, world: &World, mode: u8, script: &[u8]) -> bool {
    let settings = if mode & 2 == 0 { ClientSettings::new() } else { ClientSettings::new().spectator() };
    let mut honest = Client::with_world(world, &Sandbox::default(), &0, ClientSettings::new()).unwrap();
    let (mut other, mut peer) = (Client::<Sandbox>::new(settings).unwrap(), PeerId(1));
    let mut meddler = Meddler { script: script.iter(), untouched: 0, held: None, cuts_the_line: false };
    meddler.untouched = meddler.byte();
    let (arrival, mut desynced) = (if mode & 4 == 0 { 0 } else { 20 }, false);
    for frame in 0..FRAMES {
        let now = Duration::from_micros(frame * 16_667);
        if frame % 25 == 24 {
            let _ = (honest.send_command(&some_edit(frame / 25 + 1)), other.send_command(&some_edit(frame / 25)));
        }
        honest.handle_time(now, bot);
        while let Some(packet) = honest.poll_packet() {
            let _ = host.handle_packet(now, HONEST, packet.channel, &packet.bytes);
        }
        if std::mem::take(&mut meddler.cuts_the_line) {
            host.handle_disconnect(peer);
            other.reconnect();
            peer.0 += 1;
        }
        if frame >= arrival {
            other.handle_time(now, bot);
            for packet in std::iter::from_fn(|| other.poll_packet()).flat_map(|packet| meddler.pass(packet)) {
                let _ = host.handle_packet(now, peer, packet.channel, &packet.bytes);
            }
        }
        host.handle_time(now);
        while let Some((to, packet)) = host.poll_packet() {
            if to == HONEST {
                let _ = honest.handle_packet(now, packet.channel, &packet.bytes);
            } else if to == peer {
                meddler
                    .pass(packet)
                    .iter()
                    .for_each(|packet| _ = other.handle_packet(now, packet.channel, &packet.bytes));
            }
        }
        while host.poll_event().is_some() || other.poll_event().is_some() {}
        other.poll_changes();
        while let Some(event) = honest.poll_event() {
            desynced |= matches!(event, ClientEvent::Desync(_) | ClientEvent::Disconnected(_));
        }
    }
    let played = [&honest, &other].map(|client| client.confirmed_world().is_some_and(|state| state.tick() > 60));
    assert!(played == [true; 2] || !script.is_empty(), "left alone, the session must run");
    desynced
}

fn seed() {
    let mut rng = Rng::new(1);
    let scripts =
        (0..64).map(|mode| [mode].into_iter().chain((0..mode / 8 * 6).map(|_| rng.below(40) as u8)).collect());
    sow("packets", scripts.collect::<Vec<_>>());
}

libfuzzer_sys::fuzz_target!(init: seed(), |bytes: &[u8]| {
    let Some((&mode, script)) = bytes.split_first() else { return };
    let settings = HostSettings::new(1).seats(3).session(SESSION).countdown(Duration::ZERO);
    let world = GATE.world();
    if mode & 1 == 0 {
        let host = Host::new(world.clone(), Sandbox::default(), 0, settings).unwrap();
        assert!(!play(host, &world, mode, script), "another client's packets harmed the honest one");
    } else {
        // A relay cannot tell which of two clients is right.
        play(Host::relay(settings).unwrap(), &world, mode, script);
    }
});
