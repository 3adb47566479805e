//! Where two histories part, and why: the facts, gathered from the replays, and their two forms.

use std::collections::BTreeSet;
use std::path::Path;

use lockjoint_netcode::replay::{
    Cause, Comparison, Divergence, Evidence, FieldChange, Header, Record, RecordedBy, Replay,
};
use lockjoint_sim::{Difference, ObjectId, World};
use serde::Serialize;

use super::around::{self, Row, TICKS_BEFORE, Teller};
use super::changes::{self, Change, GameChange};
use super::diagnostic::Diagnostic;
use super::spread::{self, Sample};
use super::{advice, count, seconds};
use crate::code::Code;

pub struct Finding {
    pub divergence: Divergence,
    /// What the two are called.
    sides: [&'static str; 2],
    places: Vec<String>,
    header: Header,
    /// Why the two were bound to differ, if they were recorded under different versions.
    pub versions: Option<String>,
    has_logic: bool,
    around: Vec<Row>,
    spread: Vec<Sample>,
    apart: Vec<[u64; 2]>,
    ending: Option<String>,
    /// With `--object`: the later state in which those first differ, and whether that is sure.
    later: Option<(u64, bool)>,
}

#[derive(Serialize)]
pub struct Json<'a> {
    tick: u64,
    cause: &'static str,
    /// What parted first. It is null if that is not known.
    first: Option<First<'a>>,
    changes: Vec<Change<'a>>,
    game_changes: Vec<GameChange<'a>>,
    evidence: &'static str,
    /// The state that `changes` describes, when that is a later one.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes_at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    versions: Option<&'a str>,
    around: &'a [Row],
    spread: &'a [Sample],
    apart: &'a [[u64; 2]],
}

/// A value that differs at the very tick of a divergence.
#[derive(Serialize)]
#[serde(untagged)]
enum First<'a> {
    Property { id: Option<u64>, name: Option<&'a str>, property: &'a str },
    Field { field: &'a str },
}

impl Finding {
    /// Between a replay and its simulation here.
    pub fn here(replay: &mut Replay, path: &Path, divergence: Divergence, code: &Code) -> Self {
        let records = [records_around(replay, divergence.tick, 0), Vec::from_iter(divergence.b.clone())];
        let places = vec![place(path, replay.header())];
        Self::new((replay, None), divergence, records, ["recorded", "here"], places, code)
    }

    /// Between two replays, if they differ.
    pub fn between(
        [a, b]: [&mut Replay; 2],
        paths: [&Path; 2],
        sides: [&'static str; 2],
        comparison: &Comparison,
        code: &Code,
    ) -> Option<Self> {
        let divergence = comparison.divergence.clone()?;
        let records = [&*a, &*b].map(|replay| records_around(replay, divergence.tick, 1));
        let named = [&*a, &*b].into_iter().zip(paths).zip(sides);
        let places = named.map(|((replay, path), side)| format!("{side}: {}", place(path, replay.header()))).collect();
        let places = if paths[0] == paths[1] { vec![place(paths[0], a.header())] } else { places };
        let [a_end, b_end] = [&*a, &*b].map(|replay| replay.summary().last_tick);
        let ending = match divergence.cause {
            Cause::Length => format!("{} ends at state {a_end}, and {} at {b_end}", sides[0], sides[1]),
            _ if comparison.states == 0 => "they are of different sessions and start at different ticks".into(),
            _ => spread::ending([a, b], sides, comparison),
        };
        let finding = Self::new((a, Some(b)), divergence, records, sides, places, code);
        Some(Self {
            versions: advice::versions([a.header(), b.header()], sides),
            spread: comparison.apart.first().map(|run| spread::sample([a, b], run)).unwrap_or_default(),
            apart: comparison.apart.iter().map(|run| [*run.start(), *run.end()]).collect(),
            ending: Some(ending),
            ..finding
        })
    }

    fn new(
        (replay, other): (&mut Replay, Option<&Replay>),
        divergence: Divergence,
        [a, b]: [Vec<Record>; 2],
        sides: [&'static str; 2],
        places: Vec<String>,
        code: &Code,
    ) -> Self {
        let tick = divergence.tick;
        let around = if matches!(divergence.cause, Cause::Start | Cause::Length) {
            Vec::new()
        } else {
            // If that state cannot be reached, the one where the seek stopped still has most names.
            let _ = replay.seek(tick);
            let names = |id| name_of(id, replay.world(), &divergence);
            let objects = divergence.changes.iter().filter_map(|change| change.id).collect();
            let json = |side: usize, part, bytes: &[u8]| {
                let replay = other.filter(|_| side == 1).unwrap_or(replay);
                replay.to_json(part, bytes).or_else(|| code.knows(replay).then(|| code.rules.to_json(part, bytes))?)
            };
            Teller { json: &json, names: &names, tick, objects }.rows([&a, &b])
        };
        let (header, has_logic) = (replay.header().clone(), replay.has_game());
        let (spread, apart) = (Vec::new(), Vec::new());
        Self {
            divergence,
            sides,
            places,
            header,
            versions: None,
            has_logic,
            around,
            spread,
            apart,
            ending: None,
            later: None,
        }
    }

    /// Shows only some objects: these changes, of a later state if one is given.
    pub fn narrow(&mut self, changes: Vec<Difference>, later: Option<(u64, bool)>) {
        (self.divergence.changes, self.later) = (changes, later);
        self.divergence.game_changes.clear();
        self.spread.clear();
    }

    pub fn json(&self) -> Json<'_> {
        let Divergence { tick, cause, evidence, ref changes, ref game_changes, .. } = self.divergence;
        Json {
            tick,
            cause: cause.name(),
            first: match self.first() {
                (Some(Difference { id, name, property, .. }), _) => {
                    Some(First::Property { id: id.map(|id| id.get()), name: name.as_deref(), property })
                }
                (None, field) => field.map(|change| First::Field { field: &change.field }),
            },
            changes: changes::json(changes),
            game_changes: changes::game_json(game_changes),
            evidence: match evidence {
                Evidence::Exact => "exact",
                Evidence::Full => "full",
                Evidence::Keyframe(_) => "keyframe",
                _ => "missing",
            },
            changes_at: match (self.later, evidence) {
                (Some((tick, _)), _) | (None, Evidence::Keyframe(tick)) => Some(tick),
                _ => None,
            },
            versions: self.versions.as_deref(),
            around: &self.around,
            spread: &self.spread,
            apart: &self.apart,
        }
    }

    fn when(&self) -> String {
        format!("at tick {} ({})", self.divergence.tick, seconds(self.divergence.tick, self.header.tick_rate))
    }

    /// Whether the changes were read before the difference could reach anything else.
    fn is_exact(&self) -> bool {
        let Divergence { tick, cause, evidence, .. } = self.divergence;
        match evidence {
            Evidence::Exact | Evidence::Full => true,
            Evidence::Keyframe(state) => {
                state == tick || state == tick + 1 && matches!(cause, Cause::Physics | Cause::Game)
            }
            _ => false,
        }
    }

    fn first(&self) -> (Option<&Difference>, Option<&FieldChange>) {
        let Divergence { cause, changes, game_changes, .. } = &self.divergence;
        // An object says more than the world's own lists, which follow from it. The game's state parts before the step.
        let property = changes.iter().find(|change| change.id.is_some()).or(changes.first());
        let property = property.filter(|_| self.is_exact() && self.later.is_none() && *cause != Cause::Game);
        (property, game_changes.first().filter(|_| self.is_exact()))
    }

    /// Says so, if a reader might take a bystander for what parted first.
    fn doubt(&self) -> Option<&'static str> {
        match self.divergence.cause {
            _ if self.is_exact() => None,
            Cause::Length | Cause::Input => None,
            Cause::Game => Some("which field parted first is not known"),
            _ => Some("which object parted first is not known"),
        }
    }

    /// One line, with the first thing that differs.
    pub fn summary(&self) -> String {
        let Divergence { cause, changes, .. } = &self.divergence;
        let first = match self.first() {
            (Some(change), _) => {
                let ids = changes.iter().filter_map(|other| other.id).filter(|&id| Some(id) != change.id);
                let others = match BTreeSet::from_iter(ids).len() as u64 {
                    0 => String::new(),
                    number => format!(", with {}", count(number, "other object")),
                };
                format!(": {} {}{others}", changes::object(change), change.property)
            }
            (None, Some(change)) => format!(": {}", changes::field(change)),
            (None, None) => self.doubt().map(|doubt| format!("; {doubt}")).unwrap_or_default(),
        };
        let verb = if self.versions.is_some() { "changed" } else { "diverged" };
        format!("{verb} {}, cause `{cause}`{first}", self.when())
    }

    /// As a fault, with what to do about it.
    pub fn error(&self) -> Diagnostic {
        let cause = self.divergence.cause;
        if let Some(versions) = &self.versions {
            let mut report = self.report(&format!("error[version]: {versions}"));
            report.note(format!("this is a deliberate change and not a desync; it first shows {}", self.when()));
            return report;
        }
        let mut report = self.report(&format!("error[{cause}]: diverged {}: {}", self.when(), advice::why(cause)));
        advice::help(&self.divergence, &self.header, self.has_logic).iter().for_each(|help| report.help(help));
        report
    }

    /// As a change that was meant.
    pub fn change(&self) -> Diagnostic {
        let cause = self.divergence.cause;
        self.report(&format!("changed[{cause}] {}: {}", self.when(), advice::why(cause)))
    }

    fn report(&self, headline: &str) -> Diagnostic {
        let (Divergence { tick, .. }, sides) = (&self.divergence, self.sides);
        let mut report = Diagnostic::new(headline);
        self.places.iter().for_each(|place| report.place(place));
        let tables = changes::with_game(&self.divergence.changes, &self.divergence.game_changes, sides);
        let moment = match self.later {
            Some((tick, true)) => format!("in state {tick}, the first in which those objects do"),
            Some((tick, false)) => {
                format!("in state {tick}, the first that shows it of those that can be rebuilt here")
            }
            None => moment(&self.divergence),
        };
        report.section(format_args!("what differs {moment}"), &tables);
        report.section("inputs and edits around it", &around::text(&self.around, *tick, sides));
        report.section("how it spread", &spread::text(&self.spread, *tick, self.header.tick_rate));
        advice::source(&self.divergence).iter().for_each(|note| report.note(note));
        self.doubt().iter().for_each(|doubt| report.note(doubt));
        self.ending.iter().for_each(|note| report.note(note));
        report
    }
}

/// When the changes were read: "after the edits of tick 217".
pub fn moment(Divergence { tick, cause, evidence, .. }: &Divergence) -> String {
    match (evidence, cause) {
        (Evidence::Keyframe(state), Cause::Game) => {
            format!("in state {state}, the next at which the game's own is stored")
        }
        (Evidence::Keyframe(keyframe), _) => format!("at the next keyframe, state {keyframe}"),
        (_, Cause::Start) => format!("in state {tick}"),
        (_, Cause::Physics) => format!("after the step of tick {tick}"),
        _ => format!("after the edits of tick {tick}"),
    }
}

/// From the tick before those that are shown, to `after` ticks past `tick`.
fn records_around(replay: &Replay, tick: u64, after: u64) -> Vec<Record> {
    let records = replay.records_from(tick.saturating_sub(TICKS_BEFORE + 1)).map_while(Result::ok);
    records.take_while(|record| record.tick() <= tick + after).collect()
}

fn name_of(id: ObjectId, world: &World, divergence: &Divergence) -> Option<String> {
    let changed = || divergence.changes.iter().find(|change| change.id == Some(id))?.name.clone();
    world.object(id).map_or_else(changed, |object| object.name().map(String::from))
}

/// "player 2", "the host". `None` for a plain run.
pub fn machine(header: &Header) -> Option<String> {
    let players = Vec::from_iter(header.players.iter().map(ToString::to_string));
    match header.recorded_by {
        RecordedBy::Run => None,
        RecordedBy::Host => Some("the host".into()),
        _ if players.is_empty() => Some("a spectator".into()),
        _ => Some(format!("player{} {}", if players.len() > 1 { "s" } else { "" }, players.join(", "))),
    }
}

pub fn place(path: &Path, header: &Header) -> String {
    format!("{}{}", path.display(), machine(header).map(|machine| format!(" ({machine})")).unwrap_or_default())
}
