//! Builds the party against the crates of another commit in this repository's history, and runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use lockjoint_measure::Samples;

use super::Run;
use crate::{Result, output_of};

const BENCH: &str = env!("CARGO_MANIFEST_DIR");

/// With the features and the profile that this crate has.
const MANIFEST: &str = r#"[package]
name = "party"
edition = "2024"

[workspace]
exclude = ["source"]

[[bin]]
name = "party"
path = "../../src/party/alone.rs"

[dependencies]
lockjoint-netcode = { path = "source/netcode" }
lockjoint-sim = { path = "source/sim", default-features = false, features = ["parallel"] }
serde = { version = "1", features = ["derive"] }

[profile.release]
codegen-units = 1
"#;

/// Returns the program. It is kept in `target/`, so only the first use of a commit takes long.
pub fn build(commit: &str) -> Result<PathBuf> {
    let git = |words: &[&str]| output_of(Command::new("git").args(words).current_dir(Path::new(BENCH).join("..")));
    let hash = git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{commit}^{{commit}}")]);
    let hash = hash.map_err(|_| format!("this checkout has no commit {commit:?}"))?;
    let folder = Path::new(BENCH).join(format!("target/party-{}", hash.trim()));
    if !folder.join("Cargo.toml").exists() {
        fs::create_dir_all(&folder)?;
        let archive = folder.join("source.tar");
        git(&["archive", "--prefix=source/", "--output", &archive.to_string_lossy(), hash.trim()])?;
        output_of(Command::new("tar").args(["-xf", "source.tar"]).current_dir(&folder))?;
        fs::remove_file(archive)?;
        // The versions of its dependencies that the commit was made with.
        fs::copy(folder.join("source/Cargo.lock"), folder.join("Cargo.lock"))?;
        fs::write(folder.join("Cargo.toml"), MANIFEST)?;
    }
    output_of(Command::new(env!("CARGO")).args(["build", "--release", "--target-dir", "target"]).current_dir(&folder))?;
    Ok(folder.join("target/release/party"))
}

pub fn run(program: &Path) -> Result<Run> {
    let numbers: Vec<u64> = output_of(&mut Command::new(program))?
        .split_whitespace()
        .map(str::parse)
        .collect::<std::result::Result<_, _>>()?;
    let [rollbacks, deepest, frames @ ..] = &numbers[..] else {
        return Err(format!("{} printed no figures", program.display()).into());
    };
    let frames = Samples(frames.iter().copied().map(Duration::from_nanos).collect());
    Ok(Run { frames, rollbacks: *rollbacks, deepest: *deepest })
}
