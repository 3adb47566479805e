//! The commands that cut a failure out of its replays, and show it.

use std::path::Path;

use lockjoint_netcode::replay::{Divergence, Evidence, Replay};

use super::diagnostic::Diagnostic;
use crate::code::Code;

/// What is kept on either side of the failure. A replay's chunks are this long, and `trim` is quickest between them.
const MARGIN_SECONDS: u64 = 2;

/// The ticks that a divergence's report was read from.
pub fn ticks_of(divergence: &Divergence) -> [u64; 2] {
    [divergence.tick, if let Evidence::Keyframe(tick) = divergence.evidence { tick } else { divergence.tick + 1 }]
}

/// Lines for a shell, for a failure between two ticks. They write into the present folder, which keeps what they make out of a
/// folder of golden replays.
pub fn commands(paths: &[&Path], [first, last]: [u64; 2], replay: &Replay, code: &Code) -> Vec<String> {
    let margin = MARGIN_SECONDS * u64::from(replay.header().tick_rate);
    let [from, to] =
        [first.saturating_sub(margin / 2) / margin, (last + margin / 2).div_ceil(margin)].map(|at| at * margin);
    // What a game does not serialise is lost where a state is loaded, so an earlier start would move the failure.
    let cut = replay.keyframes().filter(|&keyframe| keyframe <= first).fold(from, u64::max);
    let line = |command: &str, paths: &[&Path], from: u64, ending: &str| {
        let stem = paths[0].file_stem().unwrap_or_default().to_string_lossy();
        let out = quoted(&format!("{stem}-at-{first}{ending}"));
        let paths = Vec::from_iter(paths.iter().map(|path| quoted(&path.to_string_lossy()))).join(" ");
        format!("{} {command} {paths} --from {from} --to {to} --out {out}", quoted(&code.program))
    };
    let sides = if paths.len() > 1 { ["-a.ljr", "-b.ljr"] } else { [".ljr"; 2] };
    let trims = paths.iter().zip(sides).map(|(&path, side)| line("trim", &[path], cut, side));
    trims.chain([line("view", paths, from, ".html")]).collect()
}

pub fn advise(report: &mut Diagnostic, commands: &[String]) {
    let Some((view, trims)) = commands.split_last() else { return };
    trims.iter().for_each(|trim| report.help(format_args!("to cut it out: {trim}")));
    report.help(format_args!("to watch it: {view}"));
}

fn quoted(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    shlex::try_quote(&path).map_or_else(|_| path.clone(), String::from)
}
