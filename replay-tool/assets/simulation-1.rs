//! Plays a replay under simulation 1 for `lockjoint upgrade`, which builds this against that release's crates.
//!
//! After each tick it writes the world's hash and a length, in 8 little-endian bytes each, and then the world as a delta
//! from the last one that it wrote. It exits with 1 if a tick does not give its recorded hash, and 2 for any other error.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use lockjoint_netcode::replay::{Replay, ReplayError};
use lockjoint_sim::World;

fn main() -> ExitCode {
    match play() {
        Ok(()) | Err(ReplayError::Cut { .. }) => ExitCode::SUCCESS,
        Err(error) => {
            eprint!("{error}");
            ExitCode::from(if matches!(error, ReplayError::NotReproduced { .. }) { 1 } else { 2 })
        }
    }
}

fn play() -> Result<(), ReplayError> {
    let mut replay = Replay::open(std::env::args_os().nth(1).unwrap_or_default())?;
    let (mut out, mut last) = (BufWriter::new(io::stdout().lock()), World::new().save());
    while replay.step()?.is_some() {
        let state = replay.world().save();
        let delta = state.delta_from(&last);
        out.write_all([state.hash(), delta.len() as u64].map(u64::to_le_bytes).as_flattened())?;
        out.write_all(&delta)?;
        last = state;
    }
    Ok(out.flush()?)
}
