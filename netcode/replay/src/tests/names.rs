//! What naming a game's state costs a replay.

use std::sync::Arc;

use lockjoint_rules::log::{Entry, Slot};
use lockjoint_rules::runner::State;
use lockjoint_rules::{Game, PlayerId, Rules, Tick, rules_of};
use lockjoint_sim::{Rng, World};
use serde::{Deserialize, Serialize};

use crate::chunk::{END, KEYFRAME};
use crate::cursor::{Cursor, Piece};
use crate::header::Origin;
use crate::writer::Writer;
use crate::{Buffer, Level, Recorder, Recording, Replay};

#[derive(Clone, Serialize, Deserialize)]
struct Weather {
    gusts: Vec<u64>,
}

impl Game for Weather {
    const ID: &'static str = "weather";
    type Input = Option<u8>;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
}

/// A minute of an empty world at the smallest level, whose game draws so many numbers afresh every so many ticks.
fn record(gusts: usize, every: u64) -> Replay {
    let (mut world, mut rng, file) = (World::new(), Rng::new(1), Buffer::new());
    let rules: Arc<dyn Rules> = rules_of::<Weather>();
    let mut draw = || postcard::to_allocvec(&Weather { gusts: (0..gusts).map(|_| rng.next_u64()).collect() }).unwrap();
    let mut state = State { world: world.save(), game: draw() };
    let origin = Origin { tick_rate: 60, game: Some(rules.id()), rules: Some(rules), ..Origin::default() };
    let mut recorder = Recorder::start_at(Recording::new(file.clone()).level(Level::Inputs), origin, &state).unwrap();
    for tick in 1..=3600 {
        world.step();
        state = State { world: world.save(), game: if tick % every == 0 { draw() } else { state.game } };
        let slot = Slot { player: PlayerId::new(0), filled_in: false, input: [1, (tick / 30) as u8].into() };
        recorder.record(&Entry { slots: vec![slot], items: Vec::new() }, &[], &state).unwrap();
    }
    recorder.finish().unwrap();
    Replay::from_bytes(file.bytes()).unwrap()
}

/// Its size with no description and no state between keyframes, and how many of its ticks have a state.
fn without_names(replay: &Replay) -> (u64, u64) {
    let (file, mut cursor) = (Buffer::new(), Cursor::new(&replay.setup.file, replay.setup.file.beginning()));
    let start = cursor.next_state().unwrap();
    let mut writer = Writer::start(Box::new(file.clone()), replay.header(), Default::default(), &start).unwrap();
    let mut known = 0;
    while let Some(piece) = cursor.next().unwrap() {
        match piece {
            Piece::Keyframe(keyframe) => writer.write_state(KEYFRAME, &keyframe).unwrap(),
            Piece::Tick(record) => {
                known += u64::from(cursor.known_game().is_some());
                writer.push(record, (&[], &[])).unwrap();
            }
            _ => unreachable!(),
        }
        if cursor.tick() == cursor.place.tick {
            writer.write_ticks().unwrap();
        }
    }
    writer.sink.write(END, 0, &[]).unwrap();
    (file.bytes().len() as u64, known)
}

#[test]
fn names_cost_under_a_twentieth_however_the_state_changes() {
    for (gusts, every, least_known) in [(1, 300, 3600), (1, 1, 100), (8, 1, 15), (1000, 1, 0)] {
        let replay = record(gusts, every);
        let (bytes, (bare, known)) = (replay.summary().bytes, without_names(&replay));
        assert!(
            bare < bytes && bytes * 100 < bare * 105 && known >= least_known,
            "{gusts}: {bytes} and {bare} bytes, {known} known"
        );
    }
}
