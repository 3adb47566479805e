//! The fault simulator: the real host and clients in a storm of every mishap at once, drawn from one seed.

mod checks;
mod hosts;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lockjoint_netcode::replay::{Buffer, Level, Recording};
use lockjoint_netcode::simulated::Conditions;
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, CommandId, Host, HostSettings, Role};
use lockjoint_sim::{Rng, World};

use crate::games::{link, ms, noise};
use crate::rig::{FRAME, Rig};
use crate::shaky::{Glitch, Shaky, plant};

/// Times here count sixtieths of a second, whatever the tick rate.
const STORM_LENGTH: u64 = 480;
/// Slow ones are the cheapest way to cover seconds of play.
const TICK_RATES: [u32; 8] = [20, 20, 20, 30, 20, 20, 20, 60];
/// Short, so that a storm holds interruptions.
const TIMEOUT_MS: u64 = 2000;
const MAX_STATIONS: usize = 7;
/// The machine that opens the session. It is spared, so that there is a whole log to hold the rest to, and a relay
/// always has a sound witness.
const SCRIBE: usize = 0;

#[derive(Default)]
struct Machine {
    file: Buffer,
    /// When its present mishap ends.
    troubled_until: Option<u64>,
    is_gone: bool,
    glitch: Option<u64>,
    /// Since its glitch. More than one could add up to a snapshot, which would wipe the glitch out unseen.
    mishaps: u32,
    commands: BTreeMap<CommandId, u32>,
}

struct Storm<R: Role> {
    rig: Rig<R, Shaky>,
    rng: Rng,
    tick_rate: u64,
    machines: Vec<Machine>,
    glitches: Vec<(usize, u64, Glitch)>,
    commands: u32,
    /// What sound machines have confirmed for each tick.
    confirmed: BTreeMap<u64, (u64, Shaky)>,
}

/// How much of each thing happened, to show that the checks had something to bite on.
#[derive(Debug, Default)]
struct Totals {
    machines: usize,
    desyncs: usize,
    reconnections: usize,
    gaps: usize,
    /// Matches that ended under another host than the first, and storms that left several.
    takeovers: usize,
    splits: usize,
    commands: usize,
}

impl<R: Role> Storm<R> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.below(choices.len() as u64) as usize]
    }

    fn add(&mut self, mut client: Client<Shaky>) {
        let machine = Machine::default();
        client.record(Recording::new(machine.file.clone()).level(Level::Inputs)).unwrap();
        let station = self.rig.add(client);
        self.rig.stations[station].speed = 997 + self.rng.below(7) as u32;
        self.machines.push(machine);
    }

    fn settings(&mut self) -> ClientSettings {
        let settings = ClientSettings::new().timeout(ms(TIMEOUT_MS)).packet_bytes(self.pick(&[100, 1100]));
        settings.input_delay(self.rng.below(4) as u32).players(self.pick(&[0, 1, 1, 1, 2]))
    }

    fn weather(&mut self) -> Conditions {
        let weather = link(self.rng.below(400), self.rng.below(80), self.pick(&[0, 10, 40, 100]));
        weather.duplicate_percent(10.0).reorder_percent(10.0).corrupt_percent(5.0)
    }

    fn strike(&mut self, now: u64) {
        let (number, kind) = (self.rng.below(self.machines.len() as u64) as usize, self.rng.below(100));
        let (weather, settings) = (self.weather(), self.settings());
        let [brief, long] = [50, 450].map(|most| now + 1 + self.rng.below(most));
        let glitch = self.pick(&[Glitch::Push, Glitch::Count]);
        let (has_room, tick) = (self.machines.len() < MAX_STATIONS, self.rig.host.tick());
        // Two machines that go wrong in the same way at the same tick can be a relay's majority.
        let has_twin = self.glitches.iter().any(|&(_, at, _)| at == tick + 31);
        let (machine, station) = (&mut self.machines[number], &mut self.rig.stations[number]);
        let is_open = number != SCRIBE && !machine.is_gone && machine.troubled_until.is_none() && machine.mishaps == 0;
        let is_sound = is_open && machine.glitch.is_none();
        let is_current = station.client.confirmed_world().is_some_and(|world| world.tick() + self.tick_rate / 3 > tick);
        let mut trouble = |until| {
            machine.troubled_until = Some(until);
            machine.mishaps += u32::from(machine.glitch.is_some());
        };
        match kind {
            0..3 if is_open => {
                trouble(brief);
                [&mut station.up, &mut station.down][kind as usize % 2].set_conditions(weather);
            }
            3 if is_open => {
                trouble(brief);
                station.paused = true;
            }
            // Without a ticket it would be a stranger, and its first seat a ghost.
            4 if is_open && station.client.ticket().is_some() => {
                trouble(brief.max(now + 30));
                self.rig.redial(number);
            }
            5 | 6 if is_sound => {
                trouble(long);
                match long % 4 {
                    0 => station.up.set_conditions(link(50, 0, 100)),
                    1 => station.down.set_conditions(link(50, 0, 100)),
                    2 => station.set_link(link(50, 0, 100)),
                    _ => station.paused = true,
                }
            }
            7 if is_sound && long % 2 == 0 => {
                machine.is_gone = true;
                match (brief % 3, station.client.ticket()) {
                    (0, _) => station.client.leave(),
                    (1, Some(ticket)) if has_room => {
                        station.paused = true;
                        self.add(Client::new(settings.ticket(ticket)).unwrap());
                    }
                    _ => station.paused = true,
                }
            }
            8 if is_sound && is_current && !station.client.is_interrupted() && !has_twin => {
                // Beyond anything that has been predicted.
                machine.glitch = Some(tick + 31);
                self.glitches.push((number, tick + 31, glitch));
                plant(self.glitches.clone());
            }
            9 if has_room => self.add(Client::new(settings).unwrap()),
            10 => station.client.set_input_delay((long % 7) as u32).unwrap(),
            11..21 if !machine.is_gone => {
                self.commands += 1;
                machine.commands.extend(station.client.send_command(&self.commands).map(|id| (id, self.commands)));
            }
            _ => {}
        }
    }

    fn heal(&mut self, now: u64) {
        for (machine, station) in self.machines.iter_mut().zip(&mut self.rig.stations) {
            if machine.troubled_until.take_if(|until| *until <= now).is_some() {
                station.paused = false;
                station.set_link(self.rig.link);
            }
        }
    }

    /// Runs a frame, and checks that no confirmed state differs from what anyone has confirmed for its tick.
    fn frame(&mut self) {
        self.rig.frames(1);
        for (machine, station) in self.machines.iter().zip(&self.rig.stations) {
            let (Some(world), Some(game)) = (station.client.confirmed_world(), station.client.confirmed_game()) else {
                continue;
            };
            let is_repaired = || station.events.iter().any(|event| matches!(event, ClientEvent::Repaired(_)));
            if machine.glitch.is_none_or(|glitch| world.tick() <= glitch || is_repaired()) {
                let known = self.confirmed.entry(world.tick()).or_insert_with(|| (world.hash(), game.clone()));
                assert_eq!((known.0, &known.1), (world.hash(), game), "at tick {}", world.tick());
            }
        }
    }

    fn blow(&mut self) {
        let mut host_paused_until = 0;
        for now in 0..STORM_LENGTH {
            // The scribe must not time out, so the host's pauses keep apart.
            if now % 120 == 60 && self.rng.below(4) == 0 {
                host_paused_until = now + self.rng.below(50);
            }
            self.rig.host_paused = now < host_paused_until;
            self.heal(now);
            self.strike(now);
            if now % (60 / self.tick_rate) == 0 {
                self.frame();
            }
        }
        self.rig.link = link(60, 0, 0);
        self.heal(u64::MAX);
        self.rig.stations.iter_mut().for_each(|station| station.set_link(link(60, 0, 0)));
    }
}

/// A failure shows what each machine went through.
impl<R: Role> Drop for Storm<R> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for (number, (machine, station)) in self.machines.iter().zip(&self.rig.stations).enumerate() {
                println!("machine {number}, glitch {:?}: {:?}", machine.glitch, station.story());
            }
        }
    }
}

fn weather<R: Role>(host: Host<R>, world: &World, seed: u64, totals: &mut Totals) {
    let mut rng = Rng::new(seed);
    let usual = link(rng.below(160), rng.below(20), 2).corrupt_percent(1.0);
    let (mut rig, tick_rate) = (Rig::around(host, noise, usual, seed), world.settings().tick_rate);
    rig.frame = FRAME * (60 / tick_rate);
    let mut storm = Storm {
        rig,
        rng,
        tick_rate: tick_rate.into(),
        machines: Vec::new(),
        glitches: Vec::new(),
        commands: 0,
        confirmed: BTreeMap::new(),
    };
    plant(Vec::new());
    let scribe = ClientSettings::new().timeout(ms(TIMEOUT_MS));
    storm.add(Client::with_world(world, &Shaky::default(), &(), scribe).unwrap());
    storm.rig.until_tick(1);
    for _ in 0..storm.rng.below(4) {
        let client = Client::new(storm.settings()).unwrap();
        storm.add(client);
    }
    storm.blow();
    storm.check_that_play_resumes();
    storm.rig.host.finish();
    storm.rig.play_out();

    let log = storm.check_the_log();
    storm.check_desyncs();
    storm.check_commands(&log, totals);
    storm.check_endings(&log, totals);
    totals.machines += storm.machines.len();
    totals.desyncs += storm.glitches.len();
}

/// Odd seeds have a relay, and even ones a simulating host.
fn server_storm(seed: u64, totals: &mut Totals) {
    let settings = HostSettings::new(1).seats(64).session(seed).countdown(ms(300)).timeout(ms(TIMEOUT_MS));
    let world = Shaky::world(TICK_RATES[(seed / 2) as usize % TICK_RATES.len()]);
    match seed % 2 {
        0 => weather(Host::new(world.clone(), Shaky::default(), (), settings).unwrap(), &world, seed, totals),
        _ => weather(Host::relay(settings).unwrap(), &world, seed, totals),
    }
}

fn run(seeds: Range<u64>, storm: fn(u64, &mut Totals)) -> Totals {
    let mut totals = Totals::default();
    let fails = |&seed: &u64| {
        let failed = catch_unwind(AssertUnwindSafe(|| storm(seed, &mut totals))).is_err();
        failed.then(|| println!("that was seed {seed}")).is_some()
    };
    let failed = Vec::from_iter(seeds.clone().filter(fails));
    println!("{totals:?}");
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    totals
}

fn run_servers(seeds: Range<u64>) {
    let totals = run(seeds.clone(), server_storm);
    assert!(totals.desyncs.min(totals.reconnections).min(totals.gaps) >= seeds.count() / 20, "{totals:?}");
}

fn run_hosts(seeds: Range<u64>) {
    let totals = run(seeds.clone(), hosts::storm);
    assert!(totals.takeovers.min(totals.splits * 20) >= seeds.count() / 2, "{totals:?}");
}

#[test]
fn sessions_come_through_three_hundred_storms() {
    run_servers(0..300);
}

#[test]
fn sessions_come_through_a_hundred_storms_that_strike_their_hosts() {
    run_hosts(0..100);
}

#[test]
fn a_relay_among_failing_connections_asks_a_steady_one_to_explain_a_desync() {
    server_storm(4569, &mut Totals::default());
}

/// `STORMS=55..56` picks other seeds.
fn many_seeds() -> Range<u64> {
    let seeds = std::env::var("STORMS").unwrap_or("0..10000".into());
    let (first, end) = seeds.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
#[ignore = "takes minutes"]
fn sessions_come_through_ten_thousand_storms() {
    run_servers(many_seeds());
}

#[test]
#[ignore = "takes minutes"]
fn hosts_are_replaced_in_ten_thousand_storms() {
    run_hosts(many_seeds());
}
