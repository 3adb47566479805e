//! Simulation 1, built from Lockjoint's history as a program of its own, so that this tree holds only one solver.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use twox_hash::XxHash3_64;

use crate::console::{complain, printable};
use crate::failure::{Failure, Result};
use crate::output;

pub const SIMULATION_VERSION: u32 = 1;
/// Release 0.1.0. Git checks what it fetches against this, so any copy of the repository can be trusted to give it.
const COMMIT: &str = "5468f9afa8954f1cc5c25a402a7a052fb606eabf";
const PLAYER: &str = include_str!("../../../assets/simulation-1.rs");
/// Only the physics is worth optimising, and only a little: the program runs once for each replay.
const PROFILE: [&str; 4] =
    ["opt-level=0", "debug-assertions=false", "incremental=false", "package.lockjoint-sim.opt-level=1"];
/// How much of a failed tool's output is shown.
const SHOWN_LINES: usize = 8;

#[derive(clap::Args)]
pub struct Source {
    /// Lockjoint's Git repository, as a folder or a URL [default: the one that this command was built from]
    #[arg(long, value_name = "REPO")]
    repository: Option<OsString>,
    /// Where the earlier engine is kept once it is built [default: lockjoint in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

impl Source {
    /// The program's path. It is built unless the cache has it.
    pub fn engine(&self) -> Result<PathBuf> {
        let cache = self.cache.clone().or_else(|| Some(users_cache()?.join("lockjoint")));
        let cache =
            cache.ok_or_else(|| Failure::new("there is no home folder to build in").help("give --cache DIR"))?;
        let cache = path::absolute(&cache).map_err(|error| Failure::about(&cache, error))?;
        let name =
            format!("simulation-{SIMULATION_VERSION}-{:016x}{EXE_SUFFIX}", XxHash3_64::oneshot(PLAYER.as_bytes()));
        let program = cache.join(name);
        if !program.is_file() {
            output::create_folder(&cache)?;
            let folder = tempfile::tempdir_in(&cache).map_err(|error| Failure::about(&cache, error))?;
            self.fetch(folder.path())?;
            complain(&format!("building simulation {SIMULATION_VERSION}, once, into {}", printable(cache.display())));
            fs::rename(build(folder.path())?, &program).map_err(|error| Failure::about(&program, error))?;
        }
        Ok(program)
    }

    fn fetch(&self, folder: &Path) -> Result<()> {
        let built_from = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("."));
        let repository = self.repository.as_deref().map_or(built_from, Path::new);
        // Git runs in the new folder. What is not a path is left for it to read as a URL.
        let repository = path::absolute(repository).ok().filter(|path| path.exists()).unwrap_or(repository.into());
        let git = |words: &str, more: &[&OsStr]| {
            let mut git = Command::new("git");
            // Under a hook these would lead to the user's own repository.
            for name in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"] {
                git.env_remove(name);
            }
            run(git.current_dir(folder).args(words.split(' ')).args(more))
        };
        git("init --quiet", &[])?;
        git("fetch --quiet --depth 1 --", &[repository.as_os_str(), COMMIT.as_ref()]).map_err(|failure| {
            failure
                .help(format_args!("the earlier engine is built from commit {COMMIT} of {}", repository.display()))
                .help("a shallow clone lacks it until `git fetch --unshallow`, and a package or an archive has no history")
                .help("give --repository a full clone of Lockjoint, or its URL")
        })?;
        git("read-tree --reset -u", &[COMMIT.as_ref()])
    }
}

fn users_cache() -> Option<PathBuf> {
    let named = env::var_os(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" }).map(PathBuf::from);
    named.filter(|folder| folder.is_absolute()).or_else(|| Some(env::home_dir()?.join(".cache")))
}

/// Adds the player to that release's netcode crate, and builds it with that release's own lock file.
fn build(folder: &Path) -> Result<PathBuf> {
    let programs = folder.join("netcode/src/bin");
    output::create_folder(&programs)?;
    let manifest = folder.join("Cargo.toml");
    // The player reads no scenes.
    let lean =
        |text: String| text.replace(r#"path = "sim""#, r#"path = "sim", default-features = false, features = ["std"]"#);
    fs::read_to_string(&manifest)
        .and_then(|text| fs::write(&manifest, lean(text)))
        .and_then(|()| fs::write(programs.join("player.rs"), PLAYER))
        .map_err(|error| Failure::about(folder, error))?;
    let mut cargo = Command::new("cargo");
    cargo
        .current_dir(folder)
        .args("install --quiet --locked --debug --no-track --path netcode --bin player".split(' '));
    cargo.arg("--root").arg(folder).arg("--target-dir").arg(folder.join("target"));
    cargo.args(PROFILE.map(|setting| format!("--config=profile.dev.{setting}")));
    // A later compiler may warn about old code, and the user's flags may make that an error.
    run(cargo.env("CARGO_ENCODED_RUSTFLAGS", "--cap-lints=allow"))?;
    Ok(folder.join(format!("bin/player{EXE_SUFFIX}")))
}

fn run(command: &mut Command) -> Result<()> {
    let tool = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().map_err(|error| {
        Failure::new(format_args!("cannot run `{tool}`: {error}"))
            .help("building the earlier engine needs Git and Rust")
    })?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let lines = Vec::from_iter(said.lines().filter(|line| !line.trim().is_empty()));
    let failure = Failure::new(format_args!("cannot build simulation {SIMULATION_VERSION}: `{tool}` failed"));
    Err(lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().fold(failure, Failure::note))
}
