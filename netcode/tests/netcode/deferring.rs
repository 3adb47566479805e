//! Things that a game does only once their cause is confirmed.

use std::cell::RefCell;

use lockjoint_netcode::replay::{Buffer, Recording};
use lockjoint_netcode::{Client, ClientSettings, Game, Host, HostSettings, Role, Tick, View};
use lockjoint_sim::{Object, Shape, World, fx};
use serde::{Deserialize, Serialize};

use crate::games::{PLAYERS, link, open};
use crate::rig::{RUNNING, Rig};

thread_local! {
    /// Each load's station, or `None` for the host, with its tick and level.
    static LOADS: RefCell<Vec<(Option<usize>, u64, u8)>> = RefCell::default();
}

/// Whoever holds their button for 40 ticks finishes the level.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Race {
    level: u8,
    held: u32,
}

impl Game for Race {
    const ID: &'static str = "race";
    type Input = bool;
    type Command = u8;
    type Config = u32;
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        for &level in tick.deferred() {
            LOADS.with_borrow_mut(|loads| loads.push((RUNNING.get(), tick.number(), level)));
            world.spawn(Object::new(Shape::sphere(fx!(1)))).unwrap();
            self.level = level;
        }
        self.held = if tick.inputs().iter().any(|held| held.input) { self.held + 1 } else { 0 };
        if self.held == 40 {
            tick.defer(*tick.config(), self.level + 1);
        }
    }
}

/// Twice it lets go one tick short, which everyone else guesses wrongly. It finishes at ticks 339 and 539.
fn racer(view: &View<'_, Race>) -> bool {
    view.player == PLAYERS[1] && [100..139, 200..239, 300..345, 500..545].iter().any(|ticks| ticks.contains(&view.tick))
}

fn check_loads<R: Role>(host: Host<R>, delay: u32, simulates: bool) {
    LOADS.take();
    let mut rig = Rig::around(host, racer, link(200, 10, 0), 1);
    let (mut opener, file) =
        (Client::with_world(&World::new(), &Race::default(), &delay, ClientSettings::new()).unwrap(), Buffer::new());
    opener.record(Recording::new(file.clone())).unwrap();
    rig.add(opener);
    rig.frames(30);
    rig.join(ClientSettings::new().seat(PLAYERS[1]));
    // With the long delay, this one starts from a state in which the change is still to come.
    rig.until_tick(545);
    let late = rig.join(ClientSettings::new());
    rig.finish_together();

    let (loads, due) = (LOADS.take(), [(339 + u64::from(delay), 1), (539 + u64::from(delay), 2)]);
    let of = |machine| Vec::from_iter(loads.iter().filter(|load| load.0 == machine).map(|load| (load.1, load.2)));
    assert_eq!([of(Some(0)), of(Some(1))], [due, due]);
    assert_eq!(of(None), if simulates { &due[..] } else { &[] });
    assert_eq!(rig.stations[late].client.game().unwrap().level, 2);
    let statistics = rig.stations[0].client.statistics();
    assert!(statistics.rollbacks >= 8 && statistics.late_inputs == 0, "{statistics:?}");
    let mut replay = open(&file.bytes());
    replay.attach_game::<Race>().unwrap();
    assert!(replay.verify(|_| {}).unwrap().agrees());
}

#[test]
fn each_machine_loads_each_level_once_and_never_on_a_wrong_guess() {
    let settings = HostSettings::new(2).seats(3).ticks(800);
    for delay in [1, 90] {
        check_loads(Host::new(World::new(), Race::default(), delay, settings.clone()).unwrap(), delay, true);
        check_loads(Host::relay(settings.clone()).unwrap(), delay, false);
    }
}
