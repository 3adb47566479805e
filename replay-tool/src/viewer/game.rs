//! What a replay holds of its game over time: the players' inputs and commands, and the game's own state.

use std::collections::BTreeMap;

use lockjoint_netcode::replay::{Record, Replay};
use lockjoint_netcode::{Part, PlayerId};
use serde::Serialize;

use super::catalogue::Catalogue;
use super::fields::{Fields, Rows, flatten};
use super::track::Track;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GameLog {
    /// Those of the tick that starts from each state. There are none if no tick does.
    inputs: Fields,
    state: Fields,
    /// The tick that `state` is of, plus 1 so that 0 can mean unknown.
    state_tick: Track<1>,
    #[serde(skip)]
    last_state: Option<Vec<u8>>,
}

impl GameLog {
    /// Gives what the state adds to the page, beyond the catalogue.
    pub fn add(&mut self, tick: u64, replay: &Replay, record: Option<&Record>, catalogue: &mut Catalogue) -> usize {
        let rows = record.map(|record| inputs(replay, record)).unwrap_or_default();
        let mut bytes = self.inputs.set(tick, rows, catalogue);

        let (of, state) = replay.game_state().filter(|&(of, _)| of <= tick).unzip();
        bytes += self.state_tick.set(tick, [of.map_or(0, |of| (of as i64).saturating_add(1))]);
        if state != self.last_state {
            let mut rows = Rows::new();
            state.iter().for_each(|state| spell(replay, Part::State, state, "game".into(), &mut rows));
            bytes += self.state.set(tick, rows, catalogue);
            self.last_state = state;
        }
        bytes
    }
}

fn inputs(replay: &Replay, record: &Record) -> Rows {
    let path = |player: PlayerId, rest: &str| format!("player {}{rest}", player.index());
    let mut rows = Rows::from([("players".into(), record.inputs().count().to_string())]);
    for held in record.inputs() {
        // `page/game.js` knows these words.
        rows.insert(path(held.player, ""), if held.filled_in { "filled in" } else { "arrived" }.into());
        spell(replay, Part::Input, held.input, path(held.player, ".input"), &mut rows);
    }
    let mut counts = BTreeMap::new();
    for sent in record.commands() {
        let at = *counts.entry(sent.player).and_modify(|at| *at += 1).or_insert(0);
        spell(replay, Part::Command, sent.command, path(sent.player, &format!(".commands[{at}]")), &mut rows);
    }
    rows.extend(record.joined().map(|player| (path(player, ".joined"), "true".into())));
    rows.extend(record.left().map(|player| (path(player, ".left"), "true".into())));
    rows
}

/// By its fields, or else as its bytes.
fn spell(replay: &Replay, part: Part, bytes: &[u8], path: String, rows: &mut Rows) {
    match replay.to_json(part, bytes) {
        Some(json) => flatten(&json, path, rows),
        None if bytes.is_empty() => drop(rows.insert(path, "no bytes".into())),
        None => {
            let hex = Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
            rows.insert(path, format!("bytes {}", hex.join(" ")));
        }
    }
}
