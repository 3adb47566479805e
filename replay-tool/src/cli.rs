//! The command line: its grammar, and the way from a command's result to the exit code.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::commands::{bench, demo, diff, inspect, netsim, run, synctest, verify};
use crate::console::{self, Console};
use crate::failure::{Exit, Failure, Result};
use crate::stage;

const AFTER_HELP: &str = "\
Start with `lockjoint demo`.

Exit codes: 0 agreed; 1 diverged; 2 bad usage or unreadable input; 3 recorded under another
simulation version; 4 nothing found to verify. LOCKJOINT_SIMD=scalar takes the scalar path.";

/// Deterministic 3D physics with rollback: run scenes, verify replays and find where two part.
#[derive(Parser)]
#[command(name = "lockjoint", bin_name = "lockjoint", version, after_help = AFTER_HELP)]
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
    /// Re-simulate replays against their hashes, the host's and each other
    Verify(verify::Args),
    /// Find the first tick where two replays part, and why; or compare two snapshots
    Diff(diff::Args),
    /// Show what a replay or snapshot holds
    Inspect(inspect::Args),
    /// Measure what a scene costs on this machine
    Bench(bench::Args),
}

/// Runs the `lockjoint` command and returns its exit code. The first argument is the program's name.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let exit = match Cli::try_parse_from(args.into_iter().map(Into::<OsString>::into)) {
        Ok(cli) => execute(cli).unwrap_or_else(|failure| {
            console::complain(&failure.message);
            failure.exit
        }),
        Err(usage) => {
            // Help that cannot be printed has no reader to tell.
            let _ = usage.print();
            if usage.use_stderr() { Exit::BadInput } else { Exit::Agreed }
        }
    };
    ExitCode::from(exit as u8)
}

fn execute(cli: Cli) -> Result<Exit> {
    stage::check_simd_setting()?;
    let mut console = Console::new(cli.json);
    let exit = match cli.command {
        Command::Demo(args) => demo::execute(&args, &mut console),
        Command::Run(args) => run::execute(&args, &mut console),
        Command::Synctest(args) => synctest::execute(&args, &mut console),
        Command::Netsim(args) => netsim::execute(&args, &mut console),
        Command::Verify(args) => verify::execute(&args, &mut console),
        Command::Diff(args) => diff::execute(&args, &mut console),
        Command::Inspect(args) => inspect::execute(&args, &mut console),
        Command::Bench(args) => bench::execute(&args, &mut console),
    }?;
    let lost = |error| Failure::new(format!("cannot write the output: {error}")).exit(exit.and(Exit::BadInput));
    console.finish().map_err(lost)?;
    Ok(exit)
}
