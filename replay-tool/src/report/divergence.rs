//! Where two histories part, and why.

use std::collections::BTreeMap;

use lockjoint_netcode::replay::{Cause, Divergence, Evidence, Record};
use serde::Serialize;

use super::changes::{self, Change};
use super::{Table, seconds};

#[derive(Serialize)]
pub struct Json<'a> {
    tick: u64,
    cause: &'static str,
    changes: Vec<Change<'a>>,
    game_changes: Vec<GameChange<'a>>,
    /// The state that `changes` describes, when that is a later keyframe.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes_at: Option<u64>,
}

#[derive(Serialize)]
struct GameChange<'a> {
    field: &'a str,
    a: Option<&'a str>,
    b: Option<&'a str>,
}

pub fn json(divergence: &Divergence) -> Json<'_> {
    let fields = divergence.game_changes.iter();
    Json {
        tick: divergence.tick,
        cause: divergence.cause.name(),
        changes: changes::json(&divergence.changes),
        game_changes: fields
            .map(|each| GameChange { field: &each.field, a: each.a.as_deref(), b: each.b.as_deref() })
            .collect(),
        changes_at: if let Evidence::Keyframe(tick) = divergence.evidence { Some(tick) } else { None },
    }
}

/// `sides` head the two columns of values.
pub fn text(divergence: &Divergence, tick_rate: u32, sides: [&str; 2]) -> String {
    let Divergence { tick, cause, .. } = divergence;
    let mut parts =
        vec![format!("diverged at tick {tick} ({}), cause `{cause}`: {}", seconds(*tick, tick_rate), why(cause))];
    if let (Cause::Input, Some(a), Some(b)) = (cause, &divergence.a, &divergence.b) {
        parts.push(log_entries([a, b], sides));
    }
    match divergence.evidence {
        _ if matches!(cause, Cause::Length) => {}
        Evidence::Keyframe(at) => {
            parts.push(format!("  That state cannot be rebuilt here. The keyframe at tick {at} shows:"))
        }
        Evidence::Missing => {
            parts.push("  That state cannot be rebuilt here; record with --full to name what differs.".into())
        }
        _ => {}
    }
    parts.push(changes::text(&divergence.changes, sides));
    let fields = divergence.game_changes.iter().map(|each| (each.field.clone(), [each.a.clone(), each.b.clone()]));
    parts.push(unequal("game state", sides, fields));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn why(cause: &Cause) -> &'static str {
    match cause {
        Cause::Start => "the starting states differ",
        Cause::Input => "the inputs or commands differ",
        Cause::Edit => "same inputs, but different edits to the world",
        Cause::Game => "same inputs and edits, but the game's own state differs",
        Cause::Physics => "same state and edits, but the step gave another result",
        Cause::Length => "they agree until one of them ends",
        _ => "the states differ",
    }
}

/// Who did what in the two ticks. Inputs are shown as bytes, because only their game can read them.
fn log_entries(records: [&Record; 2], sides: [&str; 2]) -> String {
    let bytes = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
    let mut rows = BTreeMap::<_, [Option<String>; 2]>::new();
    for (side, record) in records.into_iter().enumerate() {
        let filled_in = |filled_in| if filled_in { " (filled in)" } else { "" };
        let entries =
            (record.inputs().map(|each| (each.player, "input", bytes(each.input) + filled_in(each.filled_in))))
                .chain(record.commands().map(|each| (each.player, "commands", bytes(each.command) + ";")))
                .chain(record.joined().map(|player| (player, "joins", "yes".into())))
                .chain(record.left().map(|player| (player, "leaves", "yes".into())));
        for (player, what, text) in entries {
            rows.entry((player.index(), what)).or_default()[side].get_or_insert_default().push_str(&text);
        }
    }
    unequal("log", sides, rows.into_iter().map(|((player, what), values)| (format!("player {player} {what}"), values)))
}

/// A table of the rows whose two values differ. Empty if there are none.
fn unequal(heading: &str, sides: [&str; 2], rows: impl Iterator<Item = (String, [Option<String>; 2])>) -> String {
    let rows: Vec<_> = rows.filter(|(_, [a, b])| a != b).collect();
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::new([heading, sides[0], sides[1]]);
    for (label, values) in rows {
        let [a, b] = values.map(|value| value.unwrap_or_else(|| "none".into()));
        table.row([label, a, b]);
    }
    table.to_string()
}
