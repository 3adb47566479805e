//! Follows the game's events through rollbacks, so that each is announced once and settled once.

use std::collections::VecDeque;

use lockjoint_rules::AnyEvent;
use lockjoint_sim::{Touch, World};

use super::event::{ClientEvent, EventStatus, GameEvent};
use super::touches::Touches;

pub(super) struct Ledger {
    issued: u64,
    /// Events of the ticks now predicted, in order.
    predicted: VecDeque<GameEvent<AnyEvent>>,
    /// Events of ticks that were rolled back, until they happen again or are cancelled.
    undone: Vec<GameEvent<AnyEvent>>,
    pub news: VecDeque<ClientEvent<AnyEvent>>,
    /// `None` unless they were asked for.
    pub touches: Option<Touches>,
}

impl Ledger {
    pub fn new(follows_touches: bool) -> Self {
        let touches = follows_touches.then(Touches::default);
        Self { issued: 0, predicted: VecDeque::new(), undone: Vec::new(), news: VecDeque::new(), touches }
    }

    /// Takes the events and touches of a tick that has just run, as predicted or as confirmed.
    pub fn emit(&mut self, tick: u64, events: Vec<AnyEvent>, touches: &[Touch], status: EventStatus) {
        if let Some(followed) = &mut self.touches {
            followed.predict(tick, touches);
            if status == EventStatus::Confirmed {
                followed.confirm(tick);
            }
        }
        for event in events {
            let equal = self.undone.iter().enumerate().filter(|(_, old)| old.event == event);
            let known = equal.min_by_key(|(_, old)| old.tick.abs_diff(tick)).map(|(at, _)| at);
            let id = known.map_or(self.issued, |at| self.undone.remove(at).id);
            let news = GameEvent { id, tick, status, is_new: known.is_none(), event };
            self.issued += u64::from(news.is_new);
            if status == EventStatus::Predicted {
                self.predicted.push_back(GameEvent { is_new: false, ..news.clone() });
            }
            if news.is_new || status == EventStatus::Confirmed {
                self.news.push_back(ClientEvent::Game(news));
            }
        }
    }

    /// The oldest predicted tick turned out as predicted.
    pub fn confirm(&mut self, tick: u64) {
        self.touches.iter_mut().for_each(|touches| touches.confirm(tick));
        while let Some(event) = self.predicted.pop_front_if(|event| event.tick == tick) {
            self.news.push_back(ClientEvent::Game(GameEvent { status: EventStatus::Confirmed, ..event }));
        }
    }

    /// The confirmed state is now this, which no tick here led to.
    pub fn jump_to(&mut self, world: &World) {
        self.touches.iter_mut().for_each(|touches| touches.jump(&world.open_touches()));
    }

    /// The ticks from `tick` on are rolled back.
    pub fn undo(&mut self, tick: u64) {
        self.touches.iter_mut().for_each(|touches| touches.undo(tick));
        let kept = self.predicted.partition_point(|event| event.tick < tick);
        self.undone.extend(self.predicted.drain(kept..));
    }

    /// Cancels what was predicted for a tick before this one, and has not happened again.
    pub fn cancel_undone(&mut self, before: u64) {
        self.touches.iter_mut().for_each(|touches| touches.cancel_undone(before));
        let cancelled = |event| ClientEvent::Game(GameEvent { status: EventStatus::Cancelled, ..event });
        self.news.extend(self.undone.extract_if(.., |event| event.tick < before).map(cancelled));
    }
}
