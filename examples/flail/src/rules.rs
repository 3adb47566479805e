//! The game itself: all that is rolled back. It knows nothing of windows or sockets.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_sim::{Error, ObjectId, TouchKind, World, fx};
use serde::{Deserialize, Serialize};

use crate::fighter::{Fighter, Keys};
use crate::levels;

pub const ROUNDS: u8 = 3;
pub const POINTS_TO_WIN: i32 = 3;
pub const COLOURS: u8 = 6;
/// After 45 seconds, whoever leads wins the round.
const ROUND_TICKS: u64 = 2700;
/// Three seconds between rounds.
const INTERVAL_TICKS: u32 = 180;
/// A player who hosts takes everyone back to the lobby five seconds after a match.
const RESULT_TICKS: u64 = 300;
/// A relay cannot, so after ten seconds the rules begin another match by themselves.
const REMATCH_TICKS: u32 = 600;
/// A fall within this long of a blow is that blow's doing.
const CREDIT_TICKS: u64 = 240;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Command {
    /// A player's choice in the lobby.
    Wear(u8),
    /// The rules defer this one to themselves. From a player it does nothing.
    BeginRound(u8),
}

#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Fell { player: PlayerId, by: Option<PlayerId> },
    RoundBegan(u8),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Contestant {
    pub fighter: Fighter,
    pub colour: u8,
    /// In this round.
    pub points: i32,
    pub rounds_won: i32,
}

/// A `winner` of `None` is a draw.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Phase {
    Fighting { until: u64 },
    RoundOver { winner: Option<PlayerId> },
    MatchOver { winner: Option<PlayerId>, at: u64 },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Flail {
    pub contestants: BTreeMap<PlayerId, Contestant>,
    /// From 0.
    pub round: u8,
    pub phase: Phase,
    scenery: Vec<ObjectId>,
}

/// What a player wears who has not chosen.
pub fn usual_colour(player: PlayerId) -> u8 {
    player.index() % COLOURS
}

impl Flail {
    /// A match that nobody has joined yet.
    pub fn start() -> Result<(World, Self), Error> {
        let mut world = World::new();
        let (scenery, phase) = (levels::deck(&mut world)?, Phase::Fighting { until: ROUND_TICKS });
        Ok((world, Self { contestants: BTreeMap::new(), round: 0, phase, scenery }))
    }

    /// Whether the match is over, and its result has been shown for long enough.
    pub fn is_done(&self, tick: u64) -> bool {
        matches!(self.phase, Phase::MatchOver { at, .. } if tick >= at + RESULT_TICKS)
    }

    pub fn owner(&self, object: ObjectId) -> Option<PlayerId> {
        let owns = |fighter: &Fighter| [fighter.body, fighter.weight].contains(&object);
        self.contestants.iter().find(|(_, each)| owns(&each.fighter)).map(|(&player, _)| player)
    }

    fn play(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) -> Result<(), Error> {
        self.note_blows(tick);
        for &command in tick.deferred() {
            if let Command::BeginRound(round) = command {
                self.begin_round(world, round, tick.number())?;
                tick.emit(News::RoundBegan(round));
            }
        }
        for gone in tick.left().iter().filter_map(|player| self.contestants.remove(player)) {
            gone.fighter.leave(world)?;
        }
        for &player in tick.joined() {
            let (fighter, colour) = (Fighter::enter(world, player)?, usual_colour(player));
            self.contestants.insert(player, Contestant { fighter, colour, points: 0, rounds_won: 0 });
        }
        for sent in tick.commands() {
            if let (Command::Wear(colour), Some(contestant)) = (sent.command, self.contestants.get_mut(&sent.player)) {
                contestant.colour = colour % COLOURS;
            }
        }
        self.fight(world, tick)?;
        self.judge(tick);
        Ok(())
    }

    /// No machine runs this on a guess, so a level is built once however large it is.
    fn begin_round(&mut self, world: &mut World, round: u8, now: u64) -> Result<(), Error> {
        self.scenery.drain(..).try_for_each(|object| world.remove(object))?;
        self.scenery = if round.is_multiple_of(2) { levels::deck(world)? } else { levels::rafts(world)? };
        (self.round, self.phase) = (round, Phase::Fighting { until: now + ROUND_TICKS });
        for (&player, contestant) in &mut self.contestants {
            contestant.fighter.leave(world)?;
            (contestant.fighter, contestant.points) = (Fighter::enter(world, player)?, 0);
            if round == 0 {
                contestant.rounds_won = 0;
            }
        }
        Ok(())
    }

    fn note_blows(&mut self, tick: &Tick<'_, Self>) {
        for touch in tick.touches().iter().filter(|touch| touch.kind == TouchKind::Began) {
            let Some((a, b)) = self.owner(touch.a).zip(self.owner(touch.b)).filter(|(a, b)| a != b) else { continue };
            for (player, by) in [(a, b), (b, a)] {
                self.contestants.entry(player).and_modify(|each| each.fighter.struck = Some((by, tick.number())));
            }
        }
    }

    fn fight(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) -> Result<(), Error> {
        for held in tick.inputs() {
            let Some(Contestant { fighter, .. }) = self.contestants.get_mut(&held.player) else { continue };
            fighter.steer(world, held.input)?;
            if world.object(fighter.body).is_some_and(|body| body.position().y < fx!(-8)) {
                let by = fighter.struck.filter(|(_, at)| tick.number() - at <= CREDIT_TICKS).map(|(by, _)| by);
                fighter.leave(world)?;
                *fighter = Fighter::enter(world, held.player)?;
                let scorer = self.contestants.get_mut(&by.unwrap_or(held.player));
                if let (Phase::Fighting { .. }, Some(scorer)) = (self.phase, scorer) {
                    scorer.points += if by.is_some() { 1 } else { -1 };
                }
                tick.emit(News::Fell { player: held.player, by });
            }
        }
        Ok(())
    }

    fn judge(&mut self, tick: &mut Tick<'_, Self>) {
        let Phase::Fighting { until } = self.phase else { return };
        if tick.number() < until && self.contestants.values().all(|each| each.points < POINTS_TO_WIN) {
            return;
        }
        let winner = self.leader(|each| each.points);
        if let Some(winner) = winner.and_then(|player| self.contestants.get_mut(&player)) {
            winner.rounds_won += 1;
        }
        if self.round + 1 < ROUNDS {
            self.phase = Phase::RoundOver { winner };
            tick.defer(INTERVAL_TICKS, Command::BeginRound(self.round + 1));
        } else {
            self.phase = Phase::MatchOver { winner: self.leader(|each| each.rounds_won), at: tick.number() };
            tick.defer(REMATCH_TICKS, Command::BeginRound(0));
        }
    }

    /// `None` if the lead is shared.
    fn leader(&self, score: impl Fn(&Contestant) -> i32) -> Option<PlayerId> {
        let mut ranks = Vec::from_iter(self.contestants.iter().map(|(&player, each)| (Reverse(score(each)), player)));
        ranks.sort();
        let &(best, player) = ranks.first()?;
        ranks.get(1).is_none_or(|&(second, _)| second != best).then_some(player)
    }
}

impl Game for Flail {
    const ID: &'static str = "flail";
    const RULES_VERSION: u32 = 2;
    type Input = Keys;
    type Command = Command;
    type Config = ();
    type Event = News;

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        let played = self.play(world, tick);
        // The world refuses an edit alike on every machine, so a release build can play on.
        debug_assert_eq!(played, Ok(()));
    }
}
