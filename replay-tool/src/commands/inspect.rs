//! `lockjoint inspect`: what a replay or a snapshot holds.

use std::path::{Path, PathBuf};

use lockjoint_netcode::Part;
use lockjoint_netcode::replay::{Ending, Header, Level, Replay, ResyncKind, Track};
use lockjoint_sim::{BodyKind, Fx, SIMULATION_VERSION, World};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::choice::Choice;
use crate::code::Code;
use crate::console::{Console, printable, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Kind};
use crate::report::timeline::Timeline;
use crate::report::{Exact, Table, count, divergence, hex, seconds, state};
use crate::viewer::needs_another_simulation;
use crate::{output, saving};

#[derive(clap::Args)]
pub struct Args {
    /// A replay or a snapshot
    file: PathBuf,
    /// Print the state after this many steps, with every object
    #[arg(long, value_name = "T")]
    tick: Option<u64>,
    /// Write that whole state: FILE.ljs as an exact snapshot, FILE.json as a scene
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
}

/// Keys and values, in the order in which they are shown.
type Facts = Vec<(&'static str, Value)>;

pub fn execute(args @ Args { file: path, choice, .. }: &Args, code: &Code, console: &mut Console) -> Result<Exit> {
    let kind = files::kind(path)?;
    args.save.iter().try_for_each(|save| output::refuse_replacing(path, save))?;
    let output = args.save.as_deref().map(saving::open).transpose()?;
    let (world, version) = match (kind, args.tick) {
        (Kind::Other, _) => return Err(files::neither(path)),
        (Kind::Replay, None) if output.is_some() => {
            return Err(Failure::new("a replay has many states to save").help("choose one with --tick"));
        }
        (Kind::Replay, None) => return describe_replay(path, choice, code, console).map(|()| Exit::Agreed),
        (Kind::Replay, Some(tick)) => {
            let mut replay = files::replay(path, code)?;
            let failed = |error| Failure::of_replay(path.display(), &error);
            let is_inexact = needs_another_simulation(&replay) && replay.keyframes().all(|kept| kept != tick);
            if is_inexact && replay.has_track() && output.is_none() {
                let mut track = replay.track().map_err(failed)?;
                track.seek(tick).map_err(failed)?;
                choice.require(track.objects().map(|(id, it)| (id, it.name.as_deref())), &format!("at tick {tick}"))?;
                console.result(|| poses_json(&track, choice), || poses_text(&track, replay.header(), choice));
                return Ok(Exit::Agreed);
            }
            replay.seek(tick).map_err(|error| match replay.keyframes().take_while(|&kept| kept < tick).last() {
                Some(kept) if is_inexact => {
                    failed(error).help(format_args!("the last state before that which it stores whole is {kept}"))
                }
                _ => failed(error),
            })?;
            choice.require_in(&[replay.world()])?;
            state::print(console, replay.world(), usize::MAX, choice);
            game_state(&replay).filter(|_| choice.is_all()).iter().for_each(|line| console.say(line));
            (replay.world().clone(), Some(replay.header().simulation_version))
        }
        (Kind::Snapshot, tick) => {
            let saved = files::snapshot(path)?;
            let world = World::from(&saved.state);
            choice.require_in(&[&world])?;
            match tick {
                None => {
                    print(console, snapshot_facts(&saved, &world), || vec![state::text(&world, usize::MAX, choice)])
                }
                Some(tick) if tick == world.tick() => state::print(console, &world, usize::MAX, choice),
                Some(_) => {
                    return Err(Failure::about(path, format_args!("this snapshot holds only tick {}", world.tick())));
                }
            }
            (world, saved.simulation_version)
        }
    };
    if let Some((output, save)) = output.zip(args.save.as_ref()) {
        saving::save(&world, output)?;
        if let Some(version) = version.filter(|&version| version != SIMULATION_VERSION) {
            warn(format_args!("that state is from simulation version {version}, so it may go on differently"));
        }
        console.say(format_args!("wrote {}", printable(save.display())));
    }
    Ok(Exit::Agreed)
}

/// The keys of an exact state that a track can fill.
#[derive(Serialize)]
struct Poses<'a> {
    tick: u64,
    from_track: bool,
    objects: Vec<Posed<'a>>,
}

#[derive(Serialize)]
struct Posed<'a> {
    id: u64,
    name: Option<&'a str>,
    position: [Exact; 3],
    rotation: [Exact; 4],
}

fn poses_json<'a>(track: &'a Track, choice: &Choice) -> Poses<'a> {
    let objects =
        track.objects().filter(|(id, object)| choice.has(*id, object.name.as_deref())).map(|(id, object)| Posed {
            id: id.get(),
            name: object.name.as_deref(),
            position: object.position.to_array().map(Exact),
            rotation: object.rotation.to_array().map(Exact),
        });
    Poses { tick: track.tick(), from_track: true, objects: objects.collect() }
}

fn poses_text(track: &Track, header: &Header, choice: &Choice) -> String {
    let mut table = Table::new([">id", "name", ">x", ">y", ">z", "kind"]);
    for (id, object) in track.objects().filter(|(id, object)| choice.has(*id, object.name.as_deref())) {
        // Adding zero turns -0 into 0.
        let [x, y, z] =
            object.position.to_array().map(|at: Fx| format!("{:.3}", (at.to_f64() * 1e3).round() / 1e3 + 0.0));
        let kind = format!("{:?}", object.kind).to_lowercase();
        table.row([id.to_string(), object.name.clone().unwrap_or_default(), x, y, z, kind]);
    }
    let (tick, version) = (track.tick(), header.simulation_version);
    let (time, total) = (seconds(tick, header.tick_rate), count(track.objects().count() as u64, "object"));
    format!("tick {tick} ({time}), {total}, to 1 cm from the track that simulation {version} left\n{table}")
}

/// The text depends on the file's contents alone, and shows what changed when two are put through a text diff.
fn describe_replay(path: &Path, choice: &Choice, code: &Code, console: &mut Console) -> Result<()> {
    let mut replay = files::replay(path, code)?;
    let timeline = Timeline::of(&replay);
    let (tick_rate, has_game) = (replay.header().tick_rate, replay.header().game.is_some());
    let sought = replay.seek(replay.keyframes().last().unwrap_or_default());
    choice.require_in(&[replay.world()])?;
    let rest = || {
        let course =
            (!timeline.rows.is_empty()).then(|| format!("running hashes\n{}", timeline.text(tick_rate, has_game)));
        let last =
            sought.is_ok().then(|| format!("last keyframe: {}", state::text(replay.world(), usize::MAX, choice)));
        let state = game_state(&replay).filter(|_| sought.is_ok() && choice.is_all());
        game_value(&replay, Part::Config, replay.config(), "")
            .into_iter()
            .chain(course)
            .chain(last)
            .chain(state)
            .collect()
    };
    print(console, replay_facts(&replay, &timeline), rest);
    // Where the file ends badly, `ending` has said so.
    let flaw = timeline.flaw.filter(|_| replay.summary().ending == Ending::Finished);
    flaw.map_or(Ok(()), |flaw| Err(Failure::of_replay(path.display(), &flaw)))
}

fn game_state(replay: &Replay) -> Option<String> {
    let exact = replay.exact_game_state().map(|state| (replay.world().tick(), state));
    let (tick, state) = exact.or_else(|| replay.game_state())?;
    let when = (tick < replay.world().tick()).then(|| format!(", as last stored at tick {tick}"));
    game_value(replay, Part::State, &state, &when.unwrap_or_default())
}

fn game_value(replay: &Replay, part: Part, bytes: &[u8], when: &str) -> Option<String> {
    let json = replay.to_json(part, bytes).filter(|json| json != "null")?;
    Some(printable(format_args!("game {part}{when}: {json}")))
}

fn replay_facts(replay: &Replay, timeline: &Timeline) -> Facts {
    let resyncs = |kind| {
        let ticks = replay.resyncs().filter(|resync| resync.kind == kind).map(|resync| [resync.from, resync.to]);
        json!(Vec::from_iter(ticks))
    };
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
    let handovers =
        replay.handovers().map(|handover| json!({ "tick": handover.tick, "session": hex(handover.session) }));
    vec![
        ("kind", json!("replay")),
        ("format_version", json!(header.format_version)),
        ("simulation_version", json!(header.simulation_version)),
        ("game", json!(header.game.as_ref().map(|game| &game.id))),
        ("rules_version", json!(header.game.as_ref().map(|game| game.rules_version))),
        ("session", json!(header.session.map(hex))),
        ("recorded_by", json!(divergence::machine(header))),
        ("players", json!(timeline.most_players)),
        ("level", json!(level)),
        ("tick_rate", json!(header.tick_rate)),
        ("first_tick", json!(summary.first_tick)),
        ("last_tick", json!(summary.last_tick)),
        ("ending", json!(ending)),
        ("trimmed", json!(header.is_trimmed.then_some(true))),
        ("repairs", resyncs(ResyncKind::Repair)),
        ("reconnects", resyncs(ResyncKind::Reconnect)),
        ("handovers", handovers.collect()),
        ("edits", json!(timeline.edits)),
        ("keyframes", json!(replay.keyframes().count())),
        ("track", json!(replay.has_track())),
        ("bytes", json!(summary.bytes)),
        ("metadata", json!(header.metadata)),
    ]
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

/// `rest` is more sections for the text.
fn print(console: &mut Console, facts: Facts, rest: impl FnOnce() -> Vec<String>) {
    let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let json = || facts.iter().map(|(key, value)| (key.to_string(), value.clone())).collect::<Map<_, _>>();
    console.result(json, || {
        let mut table = Table::headless().with_last_column_whole();
        for (key, value) in &facts[1..] {
            match value {
                Value::Null => {}
                Value::Array(handovers) if *key == "handovers" => handovers.iter().for_each(|handover| {
                    table.row([
                        "handover".into(),
                        format!("at {} to session {}", handover["tick"], shown(&handover["session"])),
                    ])
                }),
                Value::Array(spans) => spans
                    .iter()
                    .for_each(|span| table.row([key.to_string(), format!("from {} to {}", span[0], span[1])])),
                Value::Object(map) => {
                    map.iter().for_each(|(key, value)| table.row([format!("metadata {key}"), shown(value)]))
                }
                _ => table.row([key.replace('_', " "), shown(value)]),
            }
        }
        [vec![format!("{}\n{table}", printable(shown(&facts[0].1)))], rest()].concat().join("\n\n")
    });
}
