//! Storms in which the hosts are players, who quit, are killed and are cut off.

use lockjoint_netcode::{ClientEvent, ClientSettings, HostSettings, Reason};
use lockjoint_sim::Rng;

use super::{TICK_RATES, TIMEOUT_MS, Totals};
use crate::games::{link, ms};
use crate::mesh::{Mesh, Node};

const MAX_MACHINES: usize = 8;
const RECONNECT_SECONDS: u32 = 12;

fn settings(rng: &mut Rng) -> ClientSettings {
    let settings = ClientSettings::new().timeout(ms(TIMEOUT_MS)).reconnect_window(ms(1000) * RECONNECT_SECONDS);
    settings.input_delay(rng.below(6) as u32).players([0, 1, 1, 1, 2][rng.below(5) as usize])
}

fn lose_host(mesh: &mut Mesh, host: usize, says_farewell: bool) {
    if !(says_farewell && mesh.nodes[host].host.as_mut().unwrap().hand_over()) {
        mesh.nodes[host].is_dead = true;
    }
}

fn hosts(mesh: &Mesh) -> Vec<usize> {
    (0..mesh.nodes.len()).filter(|&at| mesh.nodes[at].claim().is_some()).collect()
}

/// Anything can happen at any time, so a match may split or end. Whatever is left must be sound.
fn rage(mesh: &mut Mesh, rng: &mut Rng) {
    let usual = mesh.nodes[0].link;
    for _ in 0..10 * mesh.tick_rate {
        let (number, hosts) = (rng.below(mesh.nodes.len() as u64) as usize, hosts(mesh));
        let host = hosts.get(rng.below(2) as usize).or(hosts.first()).copied();
        match (rng.below(5 * u64::from(mesh.tick_rate)), host) {
            (0, Some(host)) => lose_host(mesh, host, rng.below(2) == 0),
            (1, _) if rng.below(2) == 0 => mesh.nodes.iter_mut().for_each(|node| node.side = rng.below(2) as u8),
            (2, _) => mesh.nodes[number].side = 2,
            (3 | 4, _) => mesh.nodes.iter_mut().for_each(|node| (node.side, node.link) = (0, usual)),
            (5 | 6, _) => mesh.nodes[number].link = link(rng.below(400), rng.below(80), 30).reorder_percent(10.0),
            (7, _) if mesh.nodes[number].host.is_none() => match rng.below(3) {
                0 => mesh.nodes[number].is_dead = true,
                1 => mesh.nodes[number].client.leave(),
                _ => {}
            },
            (8 | 9, Some(host)) if mesh.nodes.len() < MAX_MACHINES => {
                _ = mesh.join(settings(rng), rng.below(4) > 0, host)
            }
            (10..40, _) if mesh.nodes[number].is_playing() => mesh.send_command(number),
            _ => {}
        }
        mesh.frames(1);
    }
    mesh.nodes.iter_mut().for_each(|node| (node.side, node.link) = (0, usual));
}

/// Only hosts are lost, one at a time, so nobody else may be.
fn wear_down(mesh: &mut Mesh, rng: &mut Rng) {
    let mut lost = Vec::new();
    for _ in 0..2 {
        for _ in 0..rng.below(2 * u64::from(mesh.tick_rate)) {
            mesh.send_command(rng.below(mesh.nodes.len() as u64) as usize);
            mesh.frames(1);
        }
        let [host] = hosts(mesh)[..] else { panic!("the match has split or ended") };
        lose_host(mesh, host, rng.below(2) == 0);
        lost.push(host);
        mesh.seconds(TIMEOUT_MS as u32 / 1000 + 3);
        let session = mesh.nodes[hosts(mesh)[0]].client.session();
        for (_, node) in mesh.nodes.iter().enumerate().filter(|(at, _)| !lost.contains(at)) {
            assert!(node.is_playing() && !node.client.is_interrupted() && node.client.session() == session);
        }
    }
}

pub fn storm(seed: u64, totals: &mut Totals) {
    let mut rng = Rng::new(seed);
    let (usual, is_wild) = (link(rng.below(160), rng.below(20), 2).corrupt_percent(1.0), rng.below(4) > 0);
    let host =
        HostSettings::new(1).seats(64).countdown(ms(600)).timeout(ms(TIMEOUT_MS)).wait_for_inputs(rng.below(6) == 0);
    let kind = (rng.below(2) == 0, TICK_RATES[rng.below(TICK_RATES.len() as u64) as usize]);
    let mut mesh = Mesh::new(
        host.reconnect_window(ms(1000) * RECONNECT_SECONDS),
        settings(&mut rng).players(1),
        kind,
        usual,
        seed,
    );
    for at in 0..2 + rng.below(3) {
        mesh.join(settings(&mut rng), at < 2 || rng.below(2) == 0, 0);
    }
    mesh.seconds(3);
    if is_wild {
        rage(&mut mesh, &mut rng)
    } else {
        wear_down(&mut mesh, &mut rng)
    }

    // Everyone finds a match or gives up, and then plays on.
    let ticks =
        |mesh: &Mesh| Vec::from_iter(mesh.nodes.iter().map(|node| node.client.confirmed_world().map(|it| it.tick())));
    let is_settled = |node: &Node| !node.is_playing() || node.client.world().is_some() && !node.client.is_interrupted();
    mesh.seconds(3);
    mesh.until(|mesh| mesh.nodes.iter().all(is_settled));
    mesh.seconds(3);
    let before = ticks(&mesh);
    mesh.seconds(1);
    for ((node, before), after) in mesh.nodes.iter().zip(before).zip(ticks(&mesh)) {
        assert!(!node.is_playing() || after > before, "it stands still at {after:?}");
        let is_fault = |event: &ClientEvent<()>| {
            matches!(event, ClientEvent::Desync(_) | ClientEvent::Disconnected(Reason::Violation(_)))
        };
        assert!(!node.events.iter().any(is_fault));
    }
    totals.takeovers += hosts(&mesh).iter().filter(|&&host| host > 0).count();
    totals.splits += usize::from(hosts(&mesh).len() > 1);
    totals.machines += mesh.nodes.len();
    totals.commands += mesh.finish();
}
