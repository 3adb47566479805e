//! Rules that call out, with keyed state.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use lockjoint_driver::keyed::{self, Callbacks, Effect, KeyedGame, KeyedTick, Value, Values};
use lockjoint_driver::{Driver, Error, Event, Mode, Options, Record};
use lockjoint_netcode::{CommandOutcome, GameId, PlayerId};
use lockjoint_sim::World;

/// A command lights a fuse of as many ticks as the config says. It counts the times that it runs the bang.
#[derive(Default)]
struct Fuse(AtomicU32);

impl Callbacks for Fuse {
    fn tick(&self, _: &mut World, state: &mut Values, call: &mut KeyedTick<'_, '_>) {
        let (Some(&Value::Int(ticks)), now) = (call.config.get("ticks"), call.tick.number().cast_signed()) else {
            return;
        };
        for sent in call.tick.commands() {
            state.set("lit", Value::Int(now));
            call.defer(ticks as u32, sent.command.clone());
        }
        for due in call.deferred {
            self.0.fetch_add(1, Ordering::Relaxed);
            let Some(&Value::Int(lit)) = state.get("lit") else { return };
            state.remove("lit");
            state.set("burnt", Value::Int(now - lit));
            call.emit("bang", Some(Value::Bytes(due.clone())));
        }
    }

    fn veto(&self, _: &World, game: KeyedGame<'_>, _: PlayerId, _: &[u8]) -> Option<String> {
        game.state.get("lit").map(|_| "it is lit".into())
    }
}

#[test]
fn alone_and_in_a_sync_test_a_deferred_command_runs_once_and_a_veto_sees_the_state() {
    assert_eq!(bangs_run(Mode::Alone), 1);
    assert_eq!(bangs_run(Mode::SyncTest), 2, "once for the host and once for the client");
}

fn bangs_run(mode: Mode) -> u32 {
    let (fuse, mut config) = (Arc::new(Fuse::default()), Values::default());
    config.set("ticks", Value::Int(50));
    let start = keyed::start(World::new(), &Values::default(), &config);
    let options = Options { record: Record::Never, ..Options::default() };
    let mut driver =
        Driver::start(keyed::rules(GameId::new("fuse", 1), fuse.clone()), mode, Some(start), options).unwrap();
    for frame in 0..200 {
        driver.update(Duration::from_millis(16), |_| [].into());
        if frame == 60 || frame == 80 {
            driver.send_command(None, vec![frame]).unwrap();
        }
    }

    let events = Vec::from_iter(std::iter::from_fn(|| driver.poll_event()));
    let [Event::Command(_, CommandOutcome::Confirmed(_)), Event::Command(_, vetoed), Event::Effect(bang)] = &events[..]
    else {
        panic!("{events:?}")
    };
    assert_eq!(*vetoed, CommandOutcome::Vetoed("it is lit".into()));
    assert_eq!(bang.clone().downcast(), Some(Effect { name: "bang".into(), value: Some(Value::Bytes(vec![60])) }));
    let state = KeyedGame::of(driver.game().unwrap().0).unwrap().state;
    assert_eq!(Vec::from_iter(state.iter()), [("burnt", &Value::Int(50))]);
    fuse.0.load(Ordering::Relaxed)
}

#[test]
fn a_state_has_one_form_in_bytes() {
    let rules = keyed::rules(GameId::new("fuse", 1), Arc::new(Fuse::default()));
    let opens = |state: &[u8]| rules.open(state, &[0]).is_ok();
    assert!(opens(&[2, 1, b'a', 0, 1, 1, b'b', 0, 0]));
    for state in
        [&[2, 1, b'b', 0, 0, 1, b'a', 0, 1][..], &[2, 1, b'a', 0, 1, 1, b'a', 0, 0], &[0, 0], &[1, 1, b'a', 99], &[]]
    {
        assert!(!opens(state), "{state:?}");
    }
}

#[test]
fn a_command_line_names_a_mode_or_is_refused() {
    assert!(matches!(Mode::from_args([""; 0]), Ok(Mode::Alone)));
    assert!(matches!(Mode::from_args(["replay", "a b.ljr"]), Ok(Mode::Replay(path)) if path.as_os_str() == "a b.ljr"));
    for words in [&["join"][..], &["alone", "together"], &["--host"]] {
        assert!(matches!(Mode::from_args(words.iter().copied()), Err(Error::UnknownMode)));
    }
}
