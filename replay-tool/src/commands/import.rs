//! `lockjoint import`: a glTF level, as a scene.

use std::path::PathBuf;

use lockjoint_import::{Importer, Level, Node};
use lockjoint_sim::{BodyKind, scene};
use serde_json::json;

use crate::console::{Console, printable, warn};
use crate::contents::Contents;
use crate::failure::{Exit, Failure, Result};
use crate::output::{self, Output};
use crate::report::count;

/// The text names this many of the nodes that are only drawn. JSON has them all.
const NAMED_VISUALS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A .gltf or .glb file
    level: PathBuf,
    /// The scene to write
    #[arg(long, value_name = "SCENE")]
    out: PathBuf,
    /// Make a mesh solid only where a physics extension or a name's suffix says so
    #[arg(long)]
    marked_only: bool,
}

pub fn execute(Args { level: path, out, marked_only }: &Args, console: &mut Console) -> Result<Exit> {
    output::refuse_replacing(path, out)?;
    let output = Output::create_for(Contents::Scene, out)?;
    let level =
        Importer::default().marked_only(*marked_only).load(path).map_err(|error| Failure::about(path, error))?;
    let Level { world, visuals, warnings, files, .. } = &level;
    files.iter().try_for_each(|read| output::refuse_replacing(read, out))?;
    warnings.iter().for_each(warn);
    if world.is_empty() {
        let failure = Failure::about(path, "it has no solid mesh, collider or trigger to import");
        return Err(only_drawn(visuals).into_iter().fold(failure, Failure::note));
    }
    output.fill(scene::try_to_json(world).map_err(|error| Failure::about(path, error.reason()))?.as_bytes())?;

    let dynamic = world.objects().filter(|object| object.kind() == BodyKind::Dynamic).count();
    let objects = world.objects().map(|object| object.to_object());
    let joints: usize = objects.map(|object| object.joint.iter().len() + object.joints.len()).sum();
    let file = out.to_string_lossy();
    console.result(
        || {
            let node = |node: Option<&Node>| json!({ "node": node.map(|it| it.index), "name": node.map(|it| &it.name) });
            let warnings = Vec::from_iter(warnings.iter().map(|warning| {
                let mut entry = node(warning.node.as_ref());
                entry["reason"] = json!(warning.reason);
                entry
            }));
            let visuals = Vec::from_iter(visuals.iter().map(Some).map(node));
            json!({ "file": file, "objects": world.len(), "dynamic": dynamic, "joints": joints, "visuals": visuals, "warnings": warnings })
        },
        || {
            let (objects, joints) = (count(world.len() as u64, "object"), count(joints as u64, "joint"));
            let drawn = only_drawn(visuals).map(|line| format!("\n{}", printable(line))).unwrap_or_default();
            format!("wrote {}: {objects}, {dynamic} of them dynamic, and {joints}{drawn}", printable(&file))
        },
    );
    Ok(Exit::Agreed)
}

fn only_drawn(visuals: &[Node]) -> Option<String> {
    let (named, more) = visuals.split_at(visuals.len().min(NAMED_VISUALS));
    let names = Vec::from_iter(named.iter().map(|node| format!("node {node}"))).join(", ");
    let more = if more.is_empty() { String::new() } else { format!(", and {} more", more.len()) };
    (!visuals.is_empty()).then(|| format!("only drawn, and so left out: {names}{more}"))
}
