//! Rules that are a value over bytes, as another language would supply them.

use std::sync::Arc;

use lockjoint_netcode::replay::{Buffer, Recording, ReplayError};
use lockjoint_netcode::{
    AnyEvent, Client, ClientEvent, ClientSettings, GameId, GameState, Host, HostSettings, Malformed, Reason, Rules,
    Tick,
};
use lockjoint_sim::World;

use crate::games::open;
use crate::rig::FRAME;

/// Its state is the sum of every input's byte times the config's.
struct Summing(String);

struct Sum {
    total: u64,
    factor: u64,
}

impl Rules for Summing {
    fn id(&self) -> GameId {
        GameId::new(&self.0, 3)
    }

    fn open(&self, state: &[u8], config: &[u8]) -> Result<Box<dyn GameState>, Malformed> {
        let mut sum = Sum { total: 0, factor: config.first().copied().ok_or(Malformed("no factor"))?.into() };
        sum.load(state).map(|()| Box::new(sum) as _)
    }

    fn idle_input(&self) -> Vec<u8> {
        Vec::new()
    }
}

impl GameState for Sum {
    fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, dyn GameState>) -> Result<(), Malformed> {
        self.total += tick
            .inputs()
            .iter()
            .flat_map(|held| held.input.iter())
            .map(|&byte| u64::from(byte) * self.factor)
            .sum::<u64>();
        if tick.number() == 50 {
            tick.emit(AnyEvent::new("halfway"));
        }
        Ok(())
    }

    fn save(&self) -> Vec<u8> {
        self.total.to_le_bytes().into()
    }

    fn load(&mut self, state: &[u8]) -> Result<(), Malformed> {
        self.total = u64::from_le_bytes(state.try_into().map_err(|_| Malformed("not a total"))?);
        Ok(())
    }
}

fn named(name: &str) -> Arc<dyn Rules> {
    Arc::new(Summing(name.into()))
}

/// The client's events, when it holds 2 in each tick.
fn play(host: &mut Host<dyn GameState>, client: &mut Client<dyn GameState>) -> Vec<ClientEvent<AnyEvent>> {
    for now in (0..300).map(|frame| FRAME * frame) {
        client.handle_time(now, |_| [2].into());
        host.exchange(now, client);
        host.handle_time(now);
    }
    std::iter::from_fn(|| client.poll_event()).collect()
}

fn host() -> Host<dyn GameState> {
    Host::with_rules(named("sums"), (World::new(), &[0; 8], &[7]), HostSettings::new(1).ticks(101)).unwrap()
}

#[test]
fn rules_that_are_named_at_run_time_play_record_and_verify() {
    let (mut client, file) = (Client::with_rules(named("sums"), None, ClientSettings::new()).unwrap(), Buffer::new());
    client.record(Recording::new(file.clone())).unwrap();
    let events = play(&mut host(), &mut client);
    // The first tick has no input.
    assert_eq!(client.confirmed_state().unwrap(), (100_u64 * 2 * 7).to_le_bytes());
    let heard = events.into_iter().filter_map(|event| match event {
        ClientEvent::Game(news) if news.is_new => news.event.downcast::<&str>(),
        _ => None,
    });
    assert_eq!(Vec::from_iter(heard), ["halfway"]);

    let mut replay = open(&file.bytes());
    assert!(matches!(replay.attach_rules(named("others")), Err(ReplayError::OtherGame { .. })));
    replay.attach_rules(named("sums")).unwrap();
    let verified = replay.verify(|_| {}).unwrap();
    assert!(verified.agrees() && verified.logic_checked);
}

#[test]
fn other_rules_and_an_unreadable_start_are_refused() {
    let mut client = Client::with_rules(named("others"), None, ClientSettings::new()).unwrap();
    assert_eq!(play(&mut host(), &mut client), [ClientEvent::Disconnected(Reason::OtherGame)]);
    let refused = Host::with_rules(named("sums"), (World::new(), &[0; 3], &[7]), HostSettings::new(1));
    assert_eq!(refused.unwrap_err().to_string(), "not a total");
}
