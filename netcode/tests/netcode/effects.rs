//! Effects play once, wherever a correction moves them.

use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{ClientEvent, EventStatus, Game, GameEvent, Tick};
use lockjoint_sim::World;
use serde::{Deserialize, Serialize};

use crate::games::{PLAYERS, link};

/// Player 0 throws a punch each second, which lands after 20 ticks in which player 1 does not back away.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Boxing {
    distance: u32,
}

impl Game for Boxing {
    const ID: &'static str = "boxing";
    type Input = bool;
    type Command = ();
    type Config = ();
    type Event = &'static str;

    fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, Self>) {
        if tick.number() % 60 == 10 {
            self.distance = 20;
        } else if self.distance > 0 && !tick.inputs()[1].input {
            self.distance -= 1;
            if self.distance == 0 {
                tick.emit("hit");
            }
        }
    }
}

/// What player 0 is told in 72 punches, when player 1 backs away from just before each lands for `dodge(punch)` ticks.
fn news(round_trip: u64, dodge: fn(u64) -> u64) -> Vec<GameEvent<&'static str>> {
    let plan = Plan::new(2, 72 * 60).link(link(round_trip, 5, 0));
    let (mut session, mut news) = (Session::new(World::new(), Boxing::default(), (), plan).unwrap(), Vec::new());
    while session
        .advance(|view| view.player == PLAYERS[1] && (29..29 + dodge(view.tick / 60)).contains(&(view.tick % 60)))
    {
        news.extend(session.client_events(PLAYERS[0]).iter().filter_map(|event| match event {
            ClientEvent::Game(event) => Some(event.clone()),
            _ => None,
        }));
    }
    news
}

#[test]
fn a_hit_that_a_late_input_puts_off_is_new_once() {
    for round_trip in [50, 100, 200] {
        let news = news(round_trip, |punch| 1 + punch % 12);
        let count = |status| news.iter().filter(|event| event.status == status).count();
        assert_eq!(news.iter().filter(|event| event.is_new).count(), 72, "at {round_trip} ms");
        assert_eq!([EventStatus::Predicted, EventStatus::Confirmed, EventStatus::Cancelled].map(count), [72, 72, 0]);
        // Each was first heard at the tick that was guessed, and settled at a later one.
        assert!(news.chunks(2).all(|two| two[0].id == two[1].id && two[0].tick < two[1].tick));
    }
}

#[test]
fn a_hit_that_never_lands_is_cancelled_and_the_next_is_new() {
    // Backing away lasts to the end of the second, and the punch lands at the start of the next.
    let news = news(100, |_| 31);
    let statuses = Vec::from_iter(news[..4].iter().map(|event| (event.id, event.is_new, event.status)));
    use EventStatus::{Cancelled, Confirmed, Predicted};
    assert_eq!(statuses[..2], [(0, true, Predicted), (0, false, Cancelled)]);
    assert!(matches!(statuses[2], (1, true, Predicted | Confirmed)));
}
