//! A game's state, inputs and commands by name, in a command that has never seen the game.

use std::fs::File;

use lockjoint_netcode::replay::{Level, Recording, Replay, ReplayError};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Game, Part, PlayerId, Tick};
use lockjoint_sim::{Fx, World, fx};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::desk::Desk;

/// What differs between builds of the game.
trait Build: Clone + Default + Serialize + DeserializeOwned + Send + 'static {
    const VERSION: u32 = 1;
    /// The tick in which player 2 gains a point that it should not.
    const SLIP: u64 = u64::MAX;
    /// Whether the state has many bytes that change in every tick.
    const IS_RESTLESS: bool = false;
}

macro_rules! builds {
    ($($name:ident { $($fields:tt)* } { $($items:item)* })*) => {$(
        #[derive(Clone, Default, Serialize, Deserialize)]
        struct $name { $($fields)* }
        impl Build for $name { $($items)* }
    )*};
}

builds! {
    Sound {} {}
    Slips {} { const SLIP: u64 = 700; }
    Restless {} { const IS_RESTLESS: bool = true; }
    RestlessSlips {} { const IS_RESTLESS: bool = true; const SLIP: u64 = 700; }
    Grown { #[serde(default)] bonus: u16 } { const VERSION: u32 = 2; }
    GrownBare { bonus: u16 } { const VERSION: u32 = 2; }
}

/// Each of its types begins with the build's own fields.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Darts<B> {
    own: B,
    players: [Player; 3],
    wind: Vec<u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Player {
    score: u32,
    aim: Fx,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Pad<B> {
    own: B,
    throw: Option<Fx>,
}

#[derive(Serialize, Deserialize)]
enum Call<B> {
    Double { own: B, player: u8 },
}

impl<B: Build> Game for Darts<B> {
    const ID: &'static str = "darts";
    const RULES_VERSION: u32 = B::VERSION;
    type Input = Pad<B>;
    type Command = Call<B>;
    type Config = (B, u32);
    type Event = ();

    fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, Self>) {
        for (held, aim) in tick.inputs().iter().filter_map(|held| Some((held, held.input.throw?))) {
            let player = &mut self.players[usize::from(held.player.index())];
            (player.score, player.aim) = (player.score + tick.config().1, aim);
        }
        tick.deferred().iter().for_each(|&Call::Double { player, .. }| self.players[usize::from(player)].score *= 2);
        if tick.number() == 1000 {
            tick.defer(900, Call::Double { own: B::default(), player: 1 });
        }
        self.players[2].score += u32::from(tick.number() == B::SLIP);
        if B::IS_RESTLESS {
            self.wind = (1..9).map(|at: u64| (tick.number() * at).wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
        }
    }

    fn guess(_: &Pad<B>) -> Pad<B> {
        Pad::default()
    }
}

/// Everyone throws every 200 ticks, at `aim` from tick 900 on.
fn record<B: Build>(desk: &Desk, name: &str, level: Level, aim: Fx) -> Replay {
    let mut session = Session::new(World::new(), Darts::<B>::default(), (B::default(), 1), Plan::new(3, 3600)).unwrap();
    session.record(PlayerId::new(0), Recording::new(File::create(desk.path(name)).unwrap()).level(level)).unwrap();
    let throw = |tick: u64| (tick % 200 == 199).then_some(if tick < 900 { fx!(0.5) } else { aim });
    session.run(|view| Pad { own: B::default(), throw: throw(view.tick) }).unwrap();
    Replay::open(desk.path(name)).unwrap()
}

fn last_state(replay: &mut Replay) -> serde_json::Value {
    replay.seek(replay.summary().last_tick).unwrap();
    serde_json::from_str(&replay.to_json(Part::State, &replay.game_state().unwrap().1).unwrap()).unwrap()
}

#[test]
fn a_field_is_named_at_the_tick_where_it_parts() {
    let desk = Desk::new();
    for level in [Level::Inputs, Level::Edits, Level::Full] {
        record::<Sound>(&desk, "a.ljr", level, fx!(1));
        record::<Slips>(&desk, "b.ljr", level, fx!(1));
        let said = desk.exits(1, "diff a.ljr b.ljr").out;
        assert!(
            said.contains("error[game]: diverged at tick 700") && said.contains("game.players[2].score: 3 ≠ 4\n"),
            "{said}"
        );
        assert_eq!(desk.exits(1, "diff a.ljr b.ljr --json").last()["first"]["field"], "game.players[2].score");
    }
}

#[test]
fn an_input_and_a_config_show_their_fields() {
    let desk = Desk::new();
    record::<Sound>(&desk, "a.ljr", Level::Edits, fx!(1));
    record::<Sound>(&desk, "b.ljr", Level::Edits, fx!(-0.25));
    let said = desk.exits(1, "diff a.ljr b.ljr").out;
    for words in [r#"only b: player 1 input {"own":{},"throw":-0.25}"#, "game.players[0].aim: 1 ≠ -0.25"] {
        assert!(said.contains(words), "no `{words}` in\n{said}");
    }
    assert!(desk.ok("inspect a.ljr").out.contains("game config: [{},1]"));
}

#[test]
fn a_state_that_changes_too_much_is_named_before_the_next_keyframe() {
    let desk = Desk::new();
    record::<Restless>(&desk, "a.ljr", Level::Inputs, fx!(1));
    record::<RestlessSlips>(&desk, "b.ljr", Level::Inputs, fx!(1));
    let found = desk.exits(1, "diff a.ljr b.ljr --json").last();
    assert_eq!(
        json!([found["tick"], found["first"], found["game_changes"][0]["field"]]),
        json!([700, null, "game.players[2].score"])
    );
    assert!((702..1800).contains(&found["changes_at"].as_u64().unwrap()), "{found}");
}

#[test]
fn a_trimmed_replay_keeps_its_names() {
    let desk = Desk::new();
    record::<Sound>(&desk, "a.ljr", Level::Edits, fx!(1));
    record::<Slips>(&desk, "b.ljr", Level::Edits, fx!(1));
    assert_eq!(desk.json("trim b.ljr --from 650 --to 720 --out c.ljr")["first_tick"], 650);
    assert!(desk.exits(1, "diff a.ljr c.ljr").out.contains("game.players[2].score: 3 ≠ 4\n"));
    let mut part = Replay::open(desk.path("c.ljr")).unwrap();
    part.attach_game::<Darts<Sound>>().unwrap();
    let found = part.verify(|_| {}).unwrap().divergence.unwrap();
    assert_eq!((found.tick, found.game_changes[0].a.as_deref()), (700, Some("4")));
}

#[test]
fn a_replay_is_recorded_again_after_every_type_has_gained_a_field() {
    let desk = Desk::new();
    record::<Sound>(&desk, "a.ljr", Level::Edits, fx!(1));
    // Its start holds a deferred command.
    desk.ok("trim a.ljr --from 1500 --out b.ljr");
    let old = Replay::open(desk.path("b.ljr")).unwrap();
    old.rerecord_game::<Darts<Grown>>(Recording::new(File::create(desk.path("c.ljr")).unwrap())).unwrap();
    let mut new = Replay::open(desk.path("c.ljr")).unwrap();
    new.attach_game::<Darts<Grown>>().unwrap();
    assert!(new.verify(|_| {}).unwrap().agrees());
    // 18 throws each, and player 1's first nine count double.
    let players = [18, 27, 18].map(|score| json!({ "score": score, "aim": 1 }));
    assert_eq!(last_state(&mut new), json!({ "own": { "bonus": 0 }, "players": players, "wind": [] }));
    assert!(desk.exits(3, "diff b.ljr c.ljr").out.contains("game.own.bonus: none ≠ 0"));

    let refusal = old.rerecord_game::<Darts<GrownBare>>(Recording::new(Vec::new())).unwrap_err();
    assert!(
        matches!(refusal, ReplayError::Unconvertible { .. }) && refusal.to_string().contains("missing field `bonus`")
    );
}
