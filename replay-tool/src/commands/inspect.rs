//! `lockjoint inspect`: what a replay or a snapshot holds.

use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Ending, Level, Replay};
use lockjoint_sim::{BodyKind, World};
use serde_json::{Map, Value, json};

use crate::console::{Console, printable};
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Kind};
use crate::report::{Table, hex, state};

#[derive(clap::Args)]
pub struct Args {
    /// A replay or a snapshot
    file: PathBuf,
    /// Print the state after this many steps, with every object
    #[arg(long, value_name = "T")]
    tick: Option<u64>,
}

/// Keys and values, in the order in which they are shown.
type Facts = Vec<(&'static str, Value)>;

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let path = &args.file;
    match (files::kind(path)?, args.tick) {
        (Kind::Other, _) => return Err(files::neither(path)),
        (Kind::Replay, None) => print(console, replay_facts(&files::replay(path)?, path)?),
        (Kind::Replay, Some(tick)) => {
            let mut replay = files::replay(path)?;
            replay.seek(tick).map_err(|error| Failure::of_replay(path.display(), &error))?;
            state::print(console, replay.world(), usize::MAX);
        }
        (Kind::Snapshot, tick) => {
            let saved = files::snapshot(path)?;
            let world = World::from(&saved.state);
            match tick {
                None => print(console, snapshot_facts(&saved, &world)),
                Some(tick) if tick == world.tick() => state::print(console, &world, usize::MAX),
                Some(_) => {
                    return Err(Failure::about(path, format_args!("this snapshot holds only tick {}", world.tick())));
                }
            }
        }
    }
    Ok(Exit::Agreed)
}

fn replay_facts(replay: &Replay, path: &Path) -> Result<Facts> {
    let (mut edits, mut most_players) = (0, 0);
    let whole = matches!(replay.summary().ending, Ending::Finished);
    for record in replay.records() {
        match record {
            Ok(record) => {
                edits += record.edits().map_or(0, <[_]>::len);
                most_players = most_players.max(record.inputs().count());
            }
            Err(error) if whole => return Err(Failure::of_replay(path.display(), &error)),
            // `ending` tells of this.
            Err(_) => break,
        }
    }
    let (header, summary) = (replay.header(), replay.summary());
    let level = match header.level {
        Level::Inputs => "inputs",
        Level::Full => "full",
        _ => "edits",
    };
    let ending = match summary.ending {
        Ending::Finished => "finished",
        Ending::Cut => "cut",
        _ => "damaged",
    };
    Ok(vec![
        ("kind", json!("replay")),
        ("format_version", json!(header.format_version)),
        ("simulation_version", json!(header.simulation_version)),
        ("game", json!(header.game.as_ref().map(|game| &game.id))),
        ("rules_version", json!(header.game.as_ref().map(|game| game.rules_version))),
        ("session", json!(header.session.map(hex))),
        ("player", json!(header.players.first().map(|player| player.index()))),
        ("players", json!(most_players)),
        ("level", json!(level)),
        ("tick_rate", json!(header.tick_rate)),
        ("first_tick", json!(summary.first_tick)),
        ("last_tick", json!(summary.last_tick)),
        ("ending", json!(ending)),
        ("edits", json!(edits)),
        ("keyframes", json!(replay.keyframes().count())),
        ("bytes", json!(summary.bytes)),
        ("metadata", json!(header.metadata)),
    ])
}

fn snapshot_facts(saved: &files::Saved, world: &World) -> Facts {
    let dynamic = || world.objects().filter(|object| object.kind() == BodyKind::Dynamic);
    let joints =
        dynamic().map(|object| object.to_object()).map(|object| object.joint.iter().len() + object.joints.len());
    vec![
        ("kind", json!("snapshot")),
        ("simulation_version", json!(saved.simulation_version)),
        ("tick", json!(world.tick())),
        ("tick_rate", json!(world.settings().tick_rate)),
        ("hash", json!(hex(world.hash()))),
        ("objects", json!(world.len())),
        ("dynamic", json!(dynamic().count())),
        ("asleep", json!(dynamic().filter(|object| object.is_asleep()).count())),
        ("joints", json!(joints.sum::<usize>())),
        ("bytes", json!(saved.bytes)),
    ]
}

fn print(console: &mut Console, facts: Facts) {
    let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let json = || facts.iter().map(|(key, value)| (key.to_string(), value.clone())).collect::<Map<_, _>>();
    console.result(json, || {
        let mut table = Table::headless();
        for (key, value) in &facts[1..] {
            match value {
                Value::Null => {}
                Value::Object(map) => {
                    map.iter().for_each(|(key, value)| table.row([format!("metadata {key}"), shown(value)]))
                }
                _ => table.row([key.replace('_', " "), shown(value)]),
            }
        }
        format!("{}\n{table}", printable(shown(&facts[0].1)))
    });
}
