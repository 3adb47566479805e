//! `lockjoint completions`: a script that completes this command in a shell.

use clap_complete::Shell;

use crate::console::Console;
use crate::failure::{Exit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn execute(args: &Args, name: &str, mut grammar: clap::Command, console: &mut Console) -> Result<Exit> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut grammar, name, &mut script);
    let script = String::from_utf8_lossy(&script);
    console.result(|| serde_json::json!({ "script": script }), || script.trim_end().into());
    Ok(Exit::Agreed)
}
