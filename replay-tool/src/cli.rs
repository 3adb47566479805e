//! The command line: its grammar, and the way from a command's result to the exit code.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::code::Code;
use crate::commands::{
    accept, bench, completions, demo, diff, import, inspect, netsim, run, schema, synctest, trim, upgrade, verify, view,
};
use crate::console::{self, Console};
use crate::failure::{Exit, Failure, Result};
use crate::stage;

const EXIT_CODES: &str = "\
Exit codes: 0 agreed; 1 diverged; 2 bad usage or unreadable input; 3 recorded under another
simulation or rules version; 4 nothing found to verify. LOCKJOINT_SIMD=scalar takes the scalar path.";

/// Deterministic 3D physics with rollback: run scenes, verify replays and find where two part.
#[derive(Parser)]
#[command(name = "lockjoint", bin_name = "lockjoint", version, after_help = format!("Start with `lockjoint demo`.\n\n{EXIT_CODES}"))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON, one value a line
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Four bots play over a bad link; their replays are verified; a one-bit fault is planted and found
    Demo(demo::Args),
    /// Step a scene and print its state
    Run(run::Args),
    /// Roll back, re-simulate and reload from bytes on every tick, and compare
    Synctest(synctest::Args),
    /// Play a rollback session with bots on a simulated link, and record each player
    Netsim(netsim::Args),
    /// Serve a real session over UDP, and print the invite to it
    #[cfg(feature = "quic")]
    Host(crate::commands::host::Args),
    /// Play in or watch a session that `host` or `serve` holds
    #[cfg(feature = "quic")]
    Join(crate::commands::join::Args),
    /// Hold many rooms on one port, and forward for hosts behind routers
    #[cfg(feature = "quic")]
    Serve(crate::commands::serve::Args),
    /// Measure what a scene costs on this machine
    Bench(bench::Args),
    /// Bake a glTF level into a scene
    Import(import::Args),
    /// Print the JSON Schema of scene files, for an editor
    Schema,
    #[command(flatten)]
    Replays(ReplayCommand),
}

/// Verify this game's replays with its logic re-run from the inputs, and find where two part.
#[derive(Parser)]
#[command(after_help = EXIT_CODES)]
struct GameCli {
    #[command(subcommand)]
    command: ReplayCommand,
    /// Print JSON, one value a line
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

// The commands that a game's own binary has too.
#[derive(Subcommand)]
enum ReplayCommand {
    /// Re-simulate replays against their hashes, the host's and each other
    Verify(verify::Args),
    /// Find the first tick where two replays part, and why; or compare two snapshots
    Diff(diff::Args),
    /// Show what a replay or snapshot holds, or save one tick of it
    Inspect(inspect::Args),
    /// Cut a replay down to some ticks or to what affects some objects, or mend one that was cut short
    Trim(trim::Args),
    /// Record again the golden replays that no longer verify, and show what moved
    Accept(accept::Args),
    /// Make replays of an earlier simulation watchable at every tick, keeping their bytes
    Upgrade(upgrade::Args),
    /// Write one HTML page that plays a replay, or two overlaid
    View(view::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// Runs the `lockjoint` command and returns its exit code. The first argument is the program's name.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    parse_and(args.into_iter().map(Into::into).collect(), |Cli { command, json }| {
        with_console(json, |console| match command {
            Command::Demo(args) => demo::execute(&args, console),
            Command::Run(args) => run::execute(&args, console),
            Command::Synctest(args) => synctest::execute(&args, console),
            Command::Netsim(args) => netsim::execute(&args, console),
            #[cfg(feature = "quic")]
            Command::Host(args) => crate::commands::host::execute(&args, console),
            #[cfg(feature = "quic")]
            Command::Join(args) => crate::commands::join::execute(&args, console),
            #[cfg(feature = "quic")]
            Command::Serve(args) => crate::commands::serve::execute(&args, console),
            Command::Bench(args) => bench::execute(&args, console),
            Command::Import(args) => import::execute(&args, console),
            Command::Schema => schema::execute(console),
            Command::Replays(command) => command.execute(&Code::stock(), ("lockjoint", Cli::command), console),
        })
    })
}

/// Runs a game's own binary.
pub fn run_with(args: Vec<OsString>, mut code: Code) -> ExitCode {
    args.first().inspect(|path| code.program = path.to_string_lossy().into_owned());
    let program = args.first().and_then(|path| Path::new(path).file_stem());
    let name = program.map_or_else(|| code.rules.id().id, |name| name.to_string_lossy().into_owned());
    parse_and(args, |GameCli { command, json }| {
        with_console(json, |console| command.execute(&code, (&name, GameCli::command), console))
    })
}

impl ReplayCommand {
    fn execute(
        self,
        code: &Code,
        (name, grammar): (&str, fn() -> clap::Command),
        console: &mut Console,
    ) -> Result<Exit> {
        match self {
            Self::Verify(args) => verify::execute(&args, code, console),
            Self::Diff(args) => diff::execute(&args, code, console),
            Self::Inspect(args) => inspect::execute(&args, code, console),
            Self::Trim(args) => trim::execute(&args, code, console),
            Self::Accept(args) => accept::execute(&args, code, console),
            Self::Upgrade(args) => upgrade::execute(&args, code, console),
            Self::View(args) => view::execute(&args, code, console),
            Self::Completions(args) => completions::execute(&args, name, grammar(), console),
        }
    }
}

fn parse_and<P: Parser>(args: Vec<OsString>, execute: impl FnOnce(P) -> Result<Exit>) -> ExitCode {
    let exit = match P::try_parse_from(args) {
        Ok(parsed) => execute(parsed).unwrap_or_else(|failure| {
            console::complain(&failure.message);
            failure.exit
        }),
        // It quotes the arguments, which may be the names of files.
        Err(usage) if usage.use_stderr() => {
            console::complain(usage.to_string().trim_end());
            Exit::BadInput
        }
        Err(help) => {
            // Help that cannot be printed has no reader to tell.
            let _ = help.print();
            Exit::Agreed
        }
    };
    ExitCode::from(exit as u8)
}

fn with_console(json: bool, execute: impl FnOnce(&mut Console) -> Result<Exit>) -> Result<Exit> {
    stage::check_simd_setting()?;
    let mut console = Console::new(json);
    let caught = catch_unwind(AssertUnwindSafe(|| execute(&mut console)));
    let exit = caught.map_err(|payload| Failure::of_panic(&*payload))??;
    let lost = |error| Failure::new(format!("cannot write the output: {error}")).exit(exit.and(Exit::BadInput));
    console.finish().map_err(lost)?;
    Ok(exit)
}
