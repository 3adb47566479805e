//! A replay's course in a few rows, from what it stores. Nothing is simulated, so any build gives the same rows.

use lockjoint_netcode::replay::{Record, Replay, ReplayError};
use twox_hash::XxHash3_64;

use super::{Table, hex, seconds};

/// Rows come at these seconds into the replay, then every minute, then at the end.
const EARLY_SECONDS: [u64; 6] = [1, 2, 5, 10, 20, 30];

/// The count and the hashes take in every tick so far, so a difference shows even if it has died out.
pub struct Row {
    tick: u64,
    edits: u64,
    /// Commands, joins and leaves too.
    inputs: String,
    world: String,
    game: String,
}

#[derive(Default)]
pub struct Timeline {
    pub rows: Vec<Row>,
    pub edits: u64,
    pub most_players: usize,
    /// Why the records stopped before the end mark.
    pub flaw: Option<ReplayError>,
}

impl Timeline {
    pub fn of(replay: &Replay) -> Self {
        let (rate, first) = (u64::from(replay.header().tick_rate), replay.summary().first_tick);
        let (mut timeline, [mut inputs, mut world, mut game], mut records) =
            (Self::default(), [0; 3], replay.records().peekable());
        while let Some(record) = records.next() {
            let Ok(record) = record.map_err(|error| timeline.flaw = Some(error)) else { break };
            timeline.edits += record.edits().map_or(0, |edits| edits.len() as u64);
            timeline.most_players = timeline.most_players.max(record.inputs().count());
            inputs = digest(inputs, &record);
            (world, game) = (chained(world, record.world_hash()), chained(game, record.game_hash()));
            let (tick, since) = (record.tick() + 1, record.tick() + 1 - first);
            let is_due = since.is_multiple_of(60 * rate) || EARLY_SECONDS.iter().any(|second| second * rate == since);
            if is_due || !records.peek().is_some_and(Result::is_ok) {
                let [inputs, world, game] = [inputs, world, game].map(hex);
                timeline.rows.push(Row { tick, edits: timeline.edits, inputs, world, game });
            }
        }
        timeline
    }

    pub fn text(&self, tick_rate: u32, has_game: bool) -> String {
        let shown = |text: &str| if has_game { text.to_owned() } else { String::new() };
        let mut table = Table::new([">state", ">time", ">edits", "world", &shown("game"), &shown("inputs")]);
        for Row { tick, edits, inputs, world, game } in &self.rows {
            let time = seconds(*tick, tick_rate);
            table.row([tick.to_string(), time, edits.to_string(), world.clone(), shown(game), shown(inputs)]);
        }
        table.to_string()
    }
}

fn chained(earlier: u64, hash: u64) -> u64 {
    XxHash3_64::oneshot([earlier, hash].map(u64::to_le_bytes).as_flattened())
}

fn digest(earlier: u64, record: &Record) -> u64 {
    let mut all = [earlier, record.tick()].map(u64::to_le_bytes).concat();
    let mut add = |kind: u8, player: u8, bytes: &[u8]| {
        all.extend([kind, player].iter().chain(&(bytes.len() as u64).to_le_bytes()).chain(bytes));
    };
    record.joined().for_each(|player| add(1, player.index(), &[]));
    record.left().for_each(|player| add(2, player.index(), &[]));
    record.commands().for_each(|sent| add(3, sent.player.index(), sent.command));
    record.inputs().for_each(|held| add(4 + u8::from(held.filled_in), held.player.index(), held.input));
    XxHash3_64::oneshot(&all)
}
