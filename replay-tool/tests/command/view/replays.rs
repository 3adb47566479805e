//! Replays that the command cannot make. The browser's tests open them too.

use std::ops::Range;

use lockjoint_netcode::replay::internal::{Origin, SessionRecorder};
use lockjoint_netcode::replay::{Buffer, Level, RecordedBy, Recorder, Recording};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_rules::log::Entry;
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, Object, Property, Settings, Shape, Vehicle, Wheel, World, fx, vec3};
use serde::{Deserialize, Serialize};

/// Each by its file's name.
pub fn all() -> [(&'static str, Vec<u8>); 11] {
    [
        ("quiz.ljr", Quiz::<0>::record(Level::Full, 7)),
        ("quiz-bonus.ljr", Quiz::<1>::record(Level::Full, 7)),
        ("quiz-answer.ljr", Quiz::<0>::record(Level::Full, 8)),
        ("quiz-edits.ljr", Quiz::<0>::record(Level::Edits, 7)),
        ("crate.ljr", Crate::RESTING.record()),
        ("crate-pressed.ljr", Crate { pressed_at: Some(20), ..Crate::RESTING }.record()),
        ("crate-early.ljr", Crate { ticks: 0..15, ..Crate::RESTING }.record()),
        ("crate-middle.ljr", Crate { ticks: 15..25, ..Crate::RESTING }.record()),
        ("crate-late.ljr", Crate { ticks: 30..40, ..Crate::RESTING }.record()),
        ("crate-forked.ljr", Crate { pressed_at: Some(20), handover_at: Some(20), ..Crate::RESTING }.record()),
        ("cart-pushed.ljr", pushed_cart()),
    ]
}

/// A game that the command does not know. Player 1 is given `BONUS` in tick 30.
#[derive(Clone, Serialize, Deserialize)]
struct Quiz<const BONUS: u32> {
    scores: [u32; 2],
    /// Too large for a double.
    seed: u64,
    said: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Buzzer {
    answer: u8,
}

#[derive(Clone, Serialize, Deserialize)]
struct Shout {
    text: String,
}

impl<const BONUS: u32> Game for Quiz<BONUS> {
    const ID: &'static str = "quiz";
    const RULES_VERSION: u32 = 1;
    type Input = Buzzer;
    type Command = Shout;
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, Self>) {
        self.scores = self.scores.map(|score| score + 1);
        self.scores[1] += if tick.number() == 30 { BONUS } else { 0 };
        tick.commands().iter().for_each(|sent| self.said.clone_from(&sent.command.text));
    }
}

impl<const BONUS: u32> Quiz<BONUS> {
    /// Player 0 gives `answer` in tick 25, and shouts once. Player 1's link is down from tick 50 to 70.
    fn record(level: Level, answer: u8) -> Vec<u8> {
        let ([first, second], file) = ([0, 1].map(PlayerId::new), Buffer::new());
        let game = Self { scores: [0; 2], seed: u64::MAX, said: String::new() };
        let mut session = Session::new(World::new(), game, (), Plan::new(2, 100).outage(second, 50..70)).unwrap();
        session.record(first, Recording::new(file.clone()).level(level)).unwrap();
        let mut shout = Some(Shout { text: "<img src=x>".into() });
        while session
            .advance(|view| Buzzer { answer: if (view.player, view.tick) == (first, 25) { answer } else { 1 } })
        {
            if let Some(shout) = shout.take_if(|_| session.host().world().tick() >= 10) {
                session.client_mut(first).send_command(&shout).unwrap();
            }
        }
        session.finish().unwrap();
        file.bytes()
    }
}

/// One machine's replay of a match in which a crate of 10 kg lies on the floor.
struct Crate {
    ticks: Range<u64>,
    /// The tick in which it is struck downward with 1 N·s by an edit that is not recorded, as other physics might.
    pressed_at: Option<u64>,
    /// The tick from which the machine follows another host.
    handover_at: Option<u64>,
}

impl Crate {
    const RESTING: Self = Self { ticks: 0..40, pressed_at: None, handover_at: None };

    fn record(self) -> Vec<u8> {
        let mut world = World::with_settings(Settings::default().sleep(false)).unwrap();
        world.spawn(Object::new(Shape::cuboid(vec3!(9, 1, 9))).named("floor").at(vec3!(0, -0.5, 0))).unwrap();
        let object = Object::new(Shape::cuboid(vec3!(1, 1, 1))).named("crate").at(vec3!(0, 0.5, 0));
        let id = world.spawn(object.dynamic().mass(fx!(10))).unwrap();
        (0..self.ticks.start).for_each(|_| world.step());

        let (file, mut recorder) = (Buffer::new(), SessionRecorder::default());
        let state = |world: &World| State { world: world.save(), game: Vec::new() };
        let recorded_by = if self.handover_at.is_some() { RecordedBy::Spectator } else { RecordedBy::Host };
        let origin = Origin { tick_rate: 60, session: Some(7), recorded_by, ..Origin::default() };
        recorder.start(Recording::new(file.clone()).level(Level::Full), origin, &state(&world)).unwrap();
        self.handover_at.into_iter().for_each(|tick| recorder.record_handover(tick, 8).unwrap());
        for tick in self.ticks {
            if self.pressed_at == Some(tick) {
                world.apply(&Edit::Impulse(id, vec3!(0, -1, 0), None)).unwrap();
            }
            world.step();
            recorder.record(&Entry::default(), &[], &state(&world)).unwrap();
        }
        recorder.finish().unwrap();
        file.bytes()
    }
}

/// A weightless cart that loses its wheels in tick 30. A slight push in tick 10 is not recorded, so it does not play as recorded.
fn pushed_cart() -> Vec<u8> {
    let mut world = World::with_settings(Settings::default().gravity(vec3!(0, 0, 0))).unwrap();
    let wheels = [vec3!(-0.7, -0.2, 0.5), vec3!(0.7, -0.2, 0.5)].map(|at| Wheel::default().at(at).radius(fx!(0.5)));
    let cart =
        world.spawn(Object::new(Shape::cuboid(vec3!(1, 0.2, 2))).dynamic().vehicle(Vehicle::new(wheels))).unwrap();
    let file = Buffer::new();
    let mut recorder = Recorder::start(Recording::new(file.clone()), &world).unwrap();
    for tick in 0..40 {
        let edits = Vec::from_iter((tick == 30).then_some(Edit::Set(cart, Property::Vehicle(None))));
        let push = (tick == 10).then_some(Edit::Impulse(cart, vec3!(0.001, 0, 0), None));
        for edit in edits.iter().chain(&push) {
            world.apply(edit).unwrap();
        }
        world.step();
        recorder.record_tick(&edits, &world).unwrap();
    }
    recorder.finish().unwrap();
    file.bytes()
}
