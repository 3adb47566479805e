//! The inputs and edits in the ticks around a divergence.

use std::collections::{BTreeMap, BTreeSet};

use console::truncate_str;
use lockjoint_netcode::Part;
use lockjoint_netcode::replay::Record;
use lockjoint_sim::{Edit, ObjectId};
use serde::Serialize;

use super::count;
use super::edits::{self, Names};
use crate::console::printable;

/// How many ticks before the divergence are shown.
pub const TICKS_BEFORE: u64 = 3;
/// The most rows for one tick: of those that both sides have, and of those that each has alone.
const ROWS: usize = 6;
const ROW_WIDTH: usize = 140;

#[derive(Serialize)]
pub struct Row {
    tick: u64,
    /// `a` or `b`, if the other side does not have it.
    side: Option<&'static str>,
    what: String,
}

/// One thing that happened in a tick.
struct Happening {
    /// Equal only for equal happenings, which `what` need not be.
    key: String,
    what: String,
    /// Whether it is worth a row when both sides have it.
    matters: bool,
    is_edit: bool,
}

/// Names the fields of one side's input or command.
type Json<'a> = &'a dyn Fn(usize, Part, &[u8]) -> Option<String>;

pub struct Teller<'a> {
    pub json: Json<'a>,
    pub names: Names<'a>,
    /// The tick of the divergence, and the objects that differ.
    pub tick: u64,
    pub objects: BTreeSet<ObjectId>,
}

impl Teller<'_> {
    /// Each side's records in order, from the tick before the first that is shown. A tick that only one side has is
    /// told as common to both.
    pub fn rows(&self, sides: [&[Record]; 2]) -> Vec<Row> {
        let ticks = BTreeSet::from_iter(sides.into_iter().flatten().map(Record::tick));
        let mut rows = Vec::new();
        for tick in ticks.into_iter().filter(|tick| tick + TICKS_BEFORE >= self.tick) {
            let at = |records: &[Record], tick: u64| records.iter().find(|record| record.tick() == tick).cloned();
            let [a, b] = sides.map(|records| at(records, tick));
            let (a, b) = (a.map(|record| (0, record)), b.map(|record| (1, record)));
            let Some((a, b)) = a.as_ref().or(b.as_ref()).zip(b.as_ref().or(a.as_ref())) else { continue };
            let before = sides.into_iter().find_map(|records| at(records, tick.checked_sub(1)?));
            let has_edits = a.1.edits().is_some() && b.1.edits().is_some();
            let [a, b] = [a, b].map(|(side, record)| self.happenings(*side, record, before.as_ref(), has_edits));
            rows.extend(sorted_out(a, b).into_iter().map(|(side, what)| Row { tick, side, what }));
        }
        rows
    }

    fn happenings(&self, side: usize, record: &Record, before: Option<&Record>, with_edits: bool) -> Vec<Happening> {
        let shown = |bytes: &[u8], part| {
            let hex = || bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
            (self.json)(side, part, bytes).unwrap_or_else(hex)
        };
        let logged = |what: String, matters| Happening { key: what.clone(), what, matters, is_edit: false };
        let edited = |prefix: &str, edit: &Edit| Happening {
            key: format!("{prefix}{edit:?}"),
            what: format!("{prefix}{}", edits::describe(edit, self.names)),
            matters: !prefix.is_empty() || edits::targets(edit).iter().any(|id| self.objects.contains(id)),
            is_edit: prefix.is_empty(),
        };
        let mut all = Vec::from_iter(record.joined().map(|player| logged(format!("player {player} joins"), true)));
        all.extend(record.left().map(|player| logged(format!("player {player} leaves"), true)));
        all.extend(record.inputs().map(|held| {
            let input = shown(held.input, Part::Input);
            let filled_in = if held.filled_in { " (filled in)" } else { "" };
            let is_new = before.is_some_and(|before| !before.inputs().any(|old| old == held));
            logged(format!("player {} input {input}{filled_in}", held.player), is_new || record.tick() == self.tick)
        }));
        all.extend(record.commands().map(|sent| {
            let command = shown(sent.command, Part::Command);
            logged(format!("player {} command {command}", sent.player), true)
        }));
        all.extend(record.host_edits().map(|edit| edited("the host orders: ", edit)));
        all.extend(record.edits().filter(|_| with_edits).unwrap_or_default().iter().map(|edit| edited("", edit)));
        all
    }
}

/// What both have, then what only `a` has, then what only `b` has, each cut to length.
fn sorted_out(a: Vec<Happening>, b: Vec<Happening>) -> Vec<(Option<&'static str>, String)> {
    let split = |ours: &[Happening], theirs: &[Happening]| {
        let mut unmatched = BTreeMap::<&str, u64>::new();
        theirs.iter().for_each(|each| *unmatched.entry(&each.key).or_default() += 1);
        let mut is_shared = |key: &str| unmatched.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1);
        (0..ours.len()).partition::<Vec<_>, _>(|&at| is_shared(&ours[at].key).is_some())
    };
    let ((both, only_a), (_, only_b)) = (split(&a, &b), split(&b, &a));
    let other_edits = both.iter().filter(|&&at| a[at].is_edit && !a[at].matters).count() as u64;
    let both = both.into_iter().filter(|&at| a[at].matters).collect();

    let mut rows = Vec::new();
    for (side, all, chosen) in [(None, &a, both), (Some("a"), &a, only_a), (Some("b"), &b, only_b)] {
        rows.extend(chosen.iter().take(ROWS).map(|&at| (side, all[at].what.clone())));
        rows.extend((chosen.len() > ROWS).then(|| (side, format!("and {} more", chosen.len() - ROWS))));
        if side.is_none() && other_edits > 0 {
            rows.push((side, format!("{} to other objects", count(other_edits, "edit"))));
        }
    }
    rows
}

/// Whether the two ticks made the same edits in another order.
pub fn is_reordered(a: &Record, b: &Record) -> bool {
    let sorted = |edits: &[Edit]| {
        let mut keys = Vec::from_iter(edits.iter().map(|edit| format!("{edit:?}")));
        keys.sort();
        keys
    };
    a.edits().zip(b.edits()).is_some_and(|(a, b)| a != b && sorted(a) == sorted(b))
}

/// The rows of `tick` are marked.
pub fn text(rows: &[Row], tick: u64, sides: [&str; 2]) -> String {
    let width = rows.last().map_or(0, |row| row.tick.to_string().len());
    let line = |(at, row): (usize, &Row)| {
        let is_first = at == 0 || rows[at - 1].tick != row.tick;
        let (mark, number) = (if row.tick == tick { '>' } else { ' ' }, is_first.then(|| row.tick.to_string()));
        let side = row.side.map(|side| format!("only {}: ", sides[usize::from(side == "b")])).unwrap_or_default();
        let what = printable(&row.what);
        format!("{mark} {:>width$}  {side}{}", number.unwrap_or_default(), truncate_str(&what, ROW_WIDTH, "..."))
    };
    rows.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
}
