//! The fault simulator: the real host and clients in a storm of every mishap at once, drawn from one seed.

use std::collections::BTreeMap;

use lockjoint_netcode::replay::{Buffer, Ending, Level, Recording, Replay};
use lockjoint_netcode::simulated::Conditions;
use lockjoint_netcode::{
    Client, ClientEvent, ClientSettings, CommandId, CommandOutcome, Host, HostEvent, HostSettings, Reason, Role,
};
use lockjoint_sim::Rng;

use crate::games::{link, ms, noise, open};
use crate::rig::Rig;
use crate::shaky::{Glitch, Shaky, plant};

const STORM_FRAMES: u64 = 480;
/// Short, so that a storm holds interruptions.
const TIMEOUT_MS: u64 = 2000;
const MAX_STATIONS: usize = 7;
/// The machine that opens the session. It is spared, so that there is a whole log to hold the rest to, and a relay
/// always has a sound witness.
const SCRIBE: usize = 0;

#[derive(Default)]
struct Machine {
    file: Buffer,
    /// The frame in which its present mishap ends.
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

    fn strike(&mut self, frame: u64) {
        let (number, kind) = (self.rng.below(self.machines.len() as u64) as usize, self.rng.below(100));
        let (weather, settings) = (self.weather(), self.settings());
        let [brief, long] = [50, 450].map(|most| frame + 1 + self.rng.below(most));
        let glitch = self.pick(&[Glitch::Push, Glitch::Count]);
        let (has_room, tick) = (self.machines.len() < MAX_STATIONS, self.rig.host.tick());
        let (machine, station) = (&mut self.machines[number], &mut self.rig.stations[number]);
        let is_open = number != SCRIBE && !machine.is_gone && machine.troubled_until.is_none() && machine.mishaps == 0;
        let is_sound = is_open && machine.glitch.is_none();
        let is_current = station.client.confirmed_world().is_some_and(|world| world.tick() + 20 > tick);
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
                trouble(brief.max(frame + 30));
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
            8 if is_sound && is_current && !station.client.is_interrupted() => {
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

    fn heal(&mut self, frame: u64) {
        for (machine, station) in self.machines.iter_mut().zip(&mut self.rig.stations) {
            if machine.troubled_until.take_if(|until| *until <= frame).is_some() {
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
        for frame in 0..STORM_FRAMES {
            // The scribe must not time out, so the host's pauses keep apart.
            if frame % 120 == 60 && self.rng.below(4) == 0 {
                host_paused_until = frame + self.rng.below(50);
            }
            self.rig.host_paused = frame < host_paused_until;
            self.heal(frame);
            self.strike(frame);
            self.frame();
        }
        self.rig.link = link(60, 0, 0);
        self.heal(u64::MAX);
        self.rig.stations.iter_mut().for_each(|station| station.set_link(link(60, 0, 0)));
    }

    fn check_that_play_resumes(&mut self) {
        let standing = |rig: &Rig<R, Shaky>| {
            let present = rig.stations.iter().filter(|station| !station.paused && !station.client.is_finished());
            Vec::from_iter(present.map(|station| (station.client.statistics(), station.client.world().unwrap().tick())))
        };
        (0..360).for_each(|_| self.frame());
        let before = standing(&self.rig);
        (0..60).for_each(|_| self.frame());
        for ((then, then_tick), (now, tick)) in before.into_iter().zip(standing(&self.rig)) {
            assert_eq!((now.stalls, now.late_inputs), (then.stalls, then.late_inputs));
            assert!((54..=66).contains(&(tick - then_tick)), "{then_tick} to {tick}");
        }
    }

    /// Gives the log, once an offline run of it has given every state that was confirmed.
    fn check_the_log(&self) -> Replay {
        let mut log = open(&self.machines[SCRIBE].file.bytes());
        log.attach_game::<Shaky>().unwrap();
        while log.step().unwrap().is_some() {
            let (tick, hash) = (log.world().tick(), log.world().hash());
            assert!(self.confirmed.get(&tick).is_none_or(|known| known.0 == hash), "at tick {tick}");
        }
        assert_eq!(log.world().tick(), self.rig.host.tick());
        log
    }

    fn check_desyncs(&self) {
        let reported = Vec::from_iter(self.rig.events.iter().filter_map(|event| match event {
            HostEvent::Desync { desync, .. } => Some(*desync),
            _ => None,
        }));
        assert_eq!(reported.len(), self.glitches.len(), "{reported:?} for {:?}", self.glitches);
        for (machine, station) in self.machines.iter().zip(&self.rig.stations) {
            let repairs = station.events.iter().filter_map(|event| match event {
                ClientEvent::Repaired(repair) => Some((repair.tick, repair.changes.len())),
                _ => None,
            });
            assert_eq!(Vec::from_iter(repairs), Vec::from_iter(machine.glitch.map(|tick| (Some(tick), 1))));
            let blames = |tick| reported.iter().any(|it| it.player == station.client.player() && it.by > tick);
            assert!(machine.glitch.is_none_or(blames));
        }
    }

    /// Each ran once or was vetoed, and its sender was told which.
    fn check_commands(&self, log: &Replay, totals: &mut Totals) {
        let mut ran = BTreeMap::new();
        for record in log.records().map(Result::unwrap) {
            for serial in record.commands().map(|sent| postcard::from_bytes::<u32>(sent.command).unwrap()) {
                assert!(!Shaky::is_forbidden(serial) && ran.insert(serial, record.tick()).is_none());
            }
        }
        for (machine, station) in self.machines.iter().zip(&self.rig.stations) {
            let mut waiting = machine.commands.clone();
            for event in &station.events {
                let ClientEvent::Command { id, outcome, .. } = event else { continue };
                let serial = waiting.remove(id).unwrap();
                match outcome {
                    CommandOutcome::Vetoed(_) => assert!(Shaky::is_forbidden(serial)),
                    CommandOutcome::Unseen(_) if Shaky::is_forbidden(serial) => {}
                    CommandOutcome::Confirmed(tick) | CommandOutcome::Unseen(tick) => assert_eq!(ran[&serial], *tick),
                    other => panic!("{other:?}"),
                }
                totals.commands += 1;
            }
            assert!(machine.is_gone || waiting.is_empty(), "{waiting:?}");
        }
    }

    /// Everyone who stayed reached the end, with a whole replay that parts from the log only at a glitch.
    fn check_endings(&self, log: &Replay, totals: &mut Totals) {
        for (machine, station) in self.machines.iter().zip(&self.rig.stations).filter(|(machine, _)| !machine.is_gone) {
            if station.client.ticket().is_none() {
                assert_eq!(station.events, [ClientEvent::Disconnected(Reason::TimedOut)]);
                continue;
            }
            assert!(station.has_finished(), "{:?}", station.story());
            let replay = open(&machine.file.bytes());
            assert_eq!(replay.summary().ending, Ending::Finished);
            assert_eq!(log.compare(&replay).unwrap().divergence.map(|found| found.tick), machine.glitch);
            totals.gaps += replay.resyncs().filter(|resync| resync.to > resync.from).count();
            totals.reconnections += station.events.iter().filter(|&event| *event == ClientEvent::Reconnected).count();
        }
    }
}

fn weather_the_storm<R: Role>(host: Host<R>, seed: u64, totals: &mut Totals) {
    let mut rng = Rng::new(seed);
    let usual = link(rng.below(160), rng.below(20), 2).corrupt_percent(1.0);
    let rig = Rig::around(host, noise, usual, seed);
    let mut storm =
        Storm { rig, rng, machines: Vec::new(), glitches: Vec::new(), commands: 0, confirmed: BTreeMap::new() };
    plant(Vec::new());
    let scribe = ClientSettings::new().timeout(ms(TIMEOUT_MS));
    storm.add(Client::with_world(&Shaky::world(), &Shaky::default(), &(), scribe).unwrap());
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
fn run(seeds: std::ops::Range<u64>) {
    let mut totals = Totals::default();
    for seed in seeds.clone() {
        let settings = HostSettings::new(1).seats(64).session(seed).countdown(ms(300)).timeout(ms(TIMEOUT_MS));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| match seed % 2 {
            0 => {
                weather_the_storm(Host::new(Shaky::world(), Shaky::default(), (), settings).unwrap(), seed, &mut totals)
            }
            _ => weather_the_storm(Host::relay(settings).unwrap(), seed, &mut totals),
        }));
        assert!(outcome.is_ok(), "seed {seed} failed");
    }
    println!("{totals:?}");
    let least = seeds.count() / 10;
    assert!(totals.desyncs > least && totals.reconnections > least && totals.gaps > least, "{totals:?}");
}

#[test]
fn sessions_come_through_two_hundred_storms() {
    run(0..200);
}

#[test]
#[ignore = "takes minutes"]
fn sessions_come_through_ten_thousand_storms() {
    run(0..10_000);
}
