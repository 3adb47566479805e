//! What a repaired machine had wrong.

use std::fmt;

use lockjoint_recording::FieldChange;
use lockjoint_rules::PlayerId;
use lockjoint_sim::{Difference, ObjectId, Value};
use serde::{Deserialize, Serialize};

use crate::error::shortened;

/// A report crosses the network, so it names only the first few.
const MAX_CHANGES: usize = 32;

/// A desync that has been put right. On a host it is the client's own account, so its text is not to be trusted;
/// `Display` escapes control characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// The machine's first player. `None` for a spectator.
    pub player: Option<PlayerId>,
    /// The first tick whose edits, game state or step differed. `None` if nobody could still tell.
    pub tick: Option<u64>,
    /// The confirmed state that was replaced. From it on, the machine is right again.
    pub repaired_at: u64,
    /// Up to 32 values that differed: once that tick's edits were applied, or if those were the same, after its step.
    pub changes: Vec<WrongValue>,
    /// How many more did.
    pub omitted: u64,
    /// Whether the desync was [`tied`](lockjoint_rules::Desync::tied). Then "right" means only the state that was kept.
    // Each side knows this for itself.
    #[serde(skip)]
    pub tied: bool,
}

/// One value that a desynced machine had wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WrongValue {
    /// The object. `None` for a value of the world's own, or of the game's state.
    pub id: Option<ObjectId>,
    /// The object's name.
    pub name: Option<String>,
    /// A path such as `velocity.x`, or `game.scores[2]` for the game's state, whose values are JSON text.
    pub property: String,
    /// What it should have been, if it should have been there.
    pub right: Option<Value>,
    /// What the machine had.
    pub wrong: Option<Value>,
}

impl WrongValue {
    pub(crate) fn of_world(Difference { id, name, property, a, b, .. }: Difference) -> Self {
        Self { id, name, property, right: a, wrong: b }
    }

    pub(crate) fn of_game(FieldChange { field, a, b, .. }: FieldChange) -> Self {
        Self { id: None, name: None, property: field, right: a.map(Value::Text), wrong: b.map(Value::Text) }
    }
}

impl Repair {
    /// Cut to the size that a report may have.
    pub(crate) fn bounded(mut self) -> Self {
        self.omitted = self.omitted.saturating_add(self.changes.len().saturating_sub(MAX_CHANGES) as u64);
        self.changes.truncate(MAX_CHANGES);
        for WrongValue { name, property, right, wrong, .. } in &mut self.changes {
            let values = right.iter_mut().chain(wrong);
            let texts = values.filter_map(|value| if let Value::Text(text) = value { Some(text) } else { None });
            texts.chain(name).chain([property]).for_each(|text| *text = shortened(text));
        }
        self
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.player {
            Some(player) => write!(f, "player {player}")?,
            None => f.write_str("a spectator")?,
        }
        let (parted, mended) = match self.tied {
            true => ("differed", "took the other side's state, right or wrong,"),
            false => ("went wrong", "was repaired"),
        };
        if let Some(tick) = self.tick {
            write!(f, " {parted} at tick {tick} and")?;
        }
        write!(f, " {mended} at tick {}", self.repaired_at)?;
        let Some(first) = self.changes.first() else { return Ok(()) };
        match self.omitted.saturating_add(self.changes.len() as u64 - 1) {
            0 => write!(f, ": {first}"),
            more => write!(f, ": {first}, and {more} more"),
        }
    }
}

impl fmt::Display for WrongValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |value: &Option<Value>| match value {
            Some(Value::Bool(value)) => value.to_string(),
            Some(Value::Number(value)) => value.to_string(),
            Some(Value::Vector(value)) => value.to_string(),
            Some(Value::Text(text)) => text.escape_debug().to_string(),
            Some(other) => format!("{other:?}"),
            None => "absent".into(),
        };
        match (&self.name, self.id) {
            (Some(name), _) => write!(f, "{}'s ", name.escape_debug())?,
            (None, Some(id)) => write!(f, "object {id}'s ")?,
            (None, None) => {}
        }
        write!(f, "{} was {}, not {}", self.property.escape_debug(), shown(&self.wrong), shown(&self.right))
    }
}
