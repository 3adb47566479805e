//! Recording, playing and seeking, and what is left of a replay that is cut or damaged.

use std::io::{self, Write};

use lockjoint_netcode::replay::{Buffer, Ending, Level, RecordedBy, Recorder, Recording, Replay, ReplayError};
use lockjoint_netcode::simulated::Plan;
use lockjoint_netcode::{ClientEvent, ClientSettings, Error, HostSettings};
use lockjoint_sim::{Edit, World, vec3};

use crate::games::{CRATE, Noise, PLAYERS, Tally, Yard, bot, link, open, recorded, session, stick, yard};
use crate::joining::yard_rig;

/// Records a plain run in which `edit` may edit each tick, and gives the hash of every state too.
pub fn run(mut world: World, ticks: u64, level: Level, mut edit: impl FnMut(&mut World)) -> (Vec<u8>, Vec<u64>) {
    let (file, mut hashes) = (Buffer::new(), vec![world.hash()]);
    let mut recorder =
        Recorder::start(Recording::new(file.clone()).level(level).metadata("scene", "yard"), &world).unwrap();
    world.record_edits(true);
    for _ in 0..ticks {
        edit(&mut world);
        let edits = world.take_edits();
        world.step();
        recorder.record_tick(&edits, &world).unwrap();
        hashes.push(world.hash());
    }
    recorder.finish().unwrap();
    (file.bytes(), hashes)
}

fn kick(world: &mut World) {
    if world.tick() % 50 == 7 {
        world.apply(&Edit::Impulse(CRATE, vec3!(3, 20, 0), None)).unwrap();
    }
}

#[test]
fn a_replay_seeks_to_any_tick_and_plays_on_from_there() {
    for level in [Level::Edits, Level::Full] {
        let (file, hashes) = run(yard(), 1900, level, kick);
        let mut replay = open(&file);
        let (summary, header) = (*replay.summary(), replay.header());
        assert_eq!(
            (summary.first_tick, summary.last_tick, replay.keyframes().count(), summary.ending),
            (0, 1900, 3, Ending::Finished)
        );
        assert_eq!((header.level, &*header.metadata["scene"], header.session), (level, "yard", None));
        for tick in [1899, 0, 1800, 119, 120, 1799] {
            replay.seek(tick).unwrap();
            assert_eq!(replay.world().hash(), hashes[tick as usize]);
            assert_eq!(replay.step().unwrap().unwrap().tick(), tick);
            assert_eq!(replay.world().hash(), hashes[tick as usize + 1]);
        }
        assert!(matches!(replay.seek(1901), Err(ReplayError::NoSuchTick { last: 1900, .. })));
        replay.seek(1900).unwrap();
        assert!(replay.verify(|_| {}).unwrap().agrees() && replay.step().unwrap().is_none());
    }
}

#[test]
fn records_give_back_the_joins_and_inputs() {
    let (_, files) = recorded(session(Plan::new(3, 130).link(link(100, 0, 0))), Level::Edits);
    let records: Vec<_> = open(&files[1]).records().collect::<Result<_, _>>().unwrap();
    assert!(records.len() == 130 && records[0].joined().eq(PLAYERS));
    for record in &records[1..] {
        let inputs = record.inputs().map(|held| (postcard::from_bytes(held.input).unwrap(), held.filled_in));
        assert!(inputs.eq(PLAYERS.map(|player| (stick(player, record.tick()), false))));
    }
}

#[test]
fn a_replay_of_inputs_is_the_smallest_and_needs_its_game() {
    let [(report, inputs), (_, edits), (_, full)] =
        [Level::Inputs, Level::Edits, Level::Full].map(|level| recorded(session(Plan::new(3, 200)), level));
    assert!(inputs[0].len() < edits[0].len() && edits[0].len() < full[0].len());
    let mut replay = open(&inputs[0]);
    assert!(replay.compare(&open(&full[1])).unwrap().divergence.is_none());
    assert!(matches!(replay.verify(|_| {}), Err(ReplayError::NeedsGame { .. })));
    assert!(matches!(replay.attach_game::<Tally>(), Err(ReplayError::OtherGame { .. })));
    assert!(matches!(replay.attach_game::<Yard<0, 2>>(), Err(ReplayError::OtherRules { recorded: 1, current: 2, .. })));
    replay.attach_game::<Yard>().unwrap();
    replay.seek(150).unwrap();
    while replay.step().unwrap().is_some() {}
    assert_eq!(replay.world().hash(), report.hash);
}

#[test]
fn a_recording_begun_in_play_is_compared_where_it_overlaps() {
    let (mut session, whole, late) = (session(Plan::new(2, 200).link(link(60, 10, 5))), Buffer::new(), Buffer::new());
    session.host_mut().record(Recording::new(whole.clone())).unwrap();
    while session.host().tick() < 77 {
        session.advance(bot);
    }
    session.record(PLAYERS[1], Recording::new(late.clone())).unwrap();
    session.run(bot).unwrap();
    let late = open(&late.bytes());
    let compared = open(&whole.bytes()).compare(&late).unwrap();
    assert!(compared.divergence.is_none() && compared.first_tick > 60 && compared.last_tick == 200);
    assert!(late.verify(|_| {}).unwrap().agrees());
}

#[test]
fn a_host_a_shared_machine_and_a_late_spectator_say_who_they_are_and_record_the_same() {
    let (mut rig, files) = (yard_rig(HostSettings::new(2).ticks(200)), [(); 3].map(|()| Buffer::new()));
    rig.host.record(Recording::new(files[0].clone())).unwrap();
    for (settings, file) in
        [ClientSettings::new().players(2), ClientSettings::new().spectator()].into_iter().zip(&files[1..])
    {
        let station = rig.join(settings);
        rig.stations[station].client.record(Recording::new(file.clone())).unwrap();
        rig.until_tick(100);
    }
    rig.finish_together();
    let machines = [(RecordedBy::Host, 0), (RecordedBy::Client, 2), (RecordedBy::Spectator, 0)];
    for (file, (recorded_by, players)) in files.iter().zip(machines) {
        let mut replay = open(&file.bytes());
        assert_eq!((replay.header().recorded_by, &*replay.header().players), (recorded_by, &PLAYERS[..players]));
        replay.attach_game::<Yard>().unwrap();
        assert!(replay.verify(|_| {}).unwrap().agrees());
        let compared = replay.compare(&open(&files[0].bytes())).unwrap();
        assert!(compared.divergence.is_none() && compared.last_tick == 200);
        assert_eq!(compared.first_tick > 0, recorded_by == RecordedBy::Spectator);
    }
}

#[test]
fn every_cut_keeps_the_ticks_before_it_and_never_passes() {
    let (file, hashes) = run(yard(), 250, Level::Edits, kick);
    let mut reached = Vec::new();
    for length in 0..file.len() {
        let Ok(mut replay) = Replay::from_bytes(file[..length].to_vec()) else {
            assert!(reached.is_empty());
            continue;
        };
        let last = replay.summary().last_tick;
        assert_eq!(replay.summary().ending, Ending::Cut);
        if reached.last() != Some(&last) || length + 1 == file.len() {
            reached.push(last);
            replay.seek(last).unwrap();
            assert_eq!(replay.world().hash(), hashes[last as usize]);
            let said = replay.verify(|_| {}).unwrap_err().to_string();
            assert_eq!(said, format!("the replay is cut short: it is whole up to tick {last}"));
        }
    }
    assert_eq!(reached, [0, 120, 240, 250, 250]);
}

#[test]
fn no_bit_of_a_replay_can_flip_unnoticed_and_nothing_can_follow_it() {
    let (_, [file, ..]) = recorded(session(Plan::new(3, 6)), Level::Edits);
    let verify = |bytes| Replay::from_bytes(bytes).and_then(|replay| replay.verify(|_| {}));
    assert_eq!(verify(file.clone()).unwrap().host_hashes, 1);
    for bit in 0..file.len() * 8 {
        let mut damaged = file.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(verify(damaged), Err(ReplayError::Damaged { .. } | ReplayError::NotAReplay)), "bit {bit}");
    }
    assert!(verify([&file[..], &[0]].concat()).is_err() && verify(file.repeat(2)).is_err());
}

#[test]
fn recording_and_verifying_take_no_more_memory_for_five_times_as_long() {
    // Both are longer than the 4096 ticks of hashes that are kept for the host's checks.
    let [short, long] = [5400, 27_000].map(|ticks| {
        let recording = allocation_counter::measure(|| {
            let mut world = yard();
            let mut recorder = Recorder::start(Recording::new(io::sink()).level(Level::Full), &world).unwrap();
            for _ in 0..ticks {
                world.step();
                recorder.record_tick(&[], &world).unwrap();
            }
        });
        let file = run(yard(), ticks, Level::Edits, |_| {}).0;
        let mut source = Some(io::Cursor::new(file));
        let verifying = allocation_counter::measure(|| {
            assert!(Replay::new(source.take().unwrap()).unwrap().verify(|_| {}).unwrap().agrees());
        });
        [recording.bytes_max, verifying.bytes_max]
    });
    assert!(long[0] <= short[0] + 2000 && long[1] <= short[1] + 2000, "{short:?} grew to {long:?}");
}

/// A disk with this much room.
struct Disk(Buffer, usize);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let fits = bytes.len().min(self.1);
        self.1 -= fits;
        if fits == 0 { Err(io::ErrorKind::StorageFull.into()) } else { self.0.write(&bytes[..fits]) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_stops_the_recording_and_not_the_game() {
    let (mut session, file) = (session(Plan::new(1, 600)), Buffer::new());
    session.record(PLAYERS[0], Recording::new(Disk(file.clone(), 6000))).unwrap();
    let mut complaints = 0;
    while session.advance(bot) {
        complaints +=
            session.client_events(PLAYERS[0]).iter().filter(|&event| *event == ClientEvent::RecordingFailed).count();
    }
    assert_eq!((complaints, session.client(PLAYERS[0]).world().unwrap().tick()), (1, 600));
    assert!(matches!(session.finish(), Err(Error::Recording(ReplayError::Io(_)))));
    assert!(matches!(open(&file.bytes()).verify(|_| {}), Err(ReplayError::Cut { whole_until: Some(120..), .. })));
}

#[test]
fn a_recorder_refuses_a_skipped_tick_and_keeps_its_ticks_when_dropped() {
    let (mut world, file) = (yard(), Buffer::new());
    let mut recorder = Recorder::start(Recording::new(file.clone()), &world).unwrap();
    assert!(matches!(recorder.record_tick(&[], &world), Err(ReplayError::OutOfOrder { expected: 1, given: 0, .. })));
    world.step();
    recorder.record_tick(&[], &world).unwrap();
    drop(recorder);
    assert!(matches!(open(&file.bytes()).verify(|_| {}), Err(ReplayError::Cut { whole_until: Some(1), .. })));
}

#[test]
fn a_replay_that_runs_its_game_gives_its_state_and_events() {
    let (_, files) = recorded(session(Plan::new(3, 200).link(link(60, 0, 0))), Level::Edits);
    let mut replay = open(&files[0]);
    assert!(matches!(replay.run_game(), Err(ReplayError::NeedsGame { .. })));
    replay.attach_game::<Yard>().unwrap();
    assert!(replay.game().is_none());
    replay.run_game().unwrap();
    let mut thrown = 0;
    while replay.step().unwrap().is_some() {
        thrown +=
            replay.events().iter().filter(|event| matches!((*event).clone().downcast(), Some(Noise::Threw(_)))).count();
    }
    let state: Yard = postcard::from_bytes(&replay.game().unwrap().save()).unwrap();
    assert!(thrown > 5 && state.throws as usize == thrown);
}
