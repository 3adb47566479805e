//! The commands for a game's own binary and tests, with its logic re-run from the inputs.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use lockjoint_netcode::Game;

use crate::cli;
use crate::code::Code;
use crate::commands::verify::{Tally, check_all};
use crate::failure::Exit;

/// Runs the replay commands of `lockjoint`, such as `verify`, `diff`, `inspect` and `accept`, with `G`'s logic, and
/// returns the exit code. The first argument is the program's name.
///
/// ```no_run
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct MyGame;
/// # impl lockjoint_netcode::Game for MyGame {
/// #     const ID: &'static str = "my-game";
/// #     type Input = ();
/// #     type Command = ();
/// #     type Config = ();
/// #     type Event = ();
/// #     fn tick(&mut self, _: &mut lockjoint_sim::World, _: &mut lockjoint_netcode::Tick<'_, Self>) {}
/// # }
/// fn main() -> std::process::ExitCode {
///     lockjoint_replay::run_game::<MyGame>(std::env::args_os())
/// }
/// ```
pub fn run_game<G: Game>(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    cli::run_with(args.into_iter().map(Into::into).collect(), Code::of::<G>())
}

/// Verifies a replay, or every `.ljr` file under a folder, with `G`'s logic re-run from the inputs. Replays of one
/// session are also checked against each other. Under `cargo test`, a relative path is from the package's root.
///
/// # Panics
///
/// With the report that `verify` prints, if any replay diverges, cannot be read, is of another game, or was recorded
/// under another simulation or rules version. Also if there is no replay.
#[track_caller]
pub fn assert_replays<G: Game>(path: impl AsRef<Path>) {
    let cases = check_all(&[path.as_ref().into()], None, &Code::of::<G>(), |_| {});
    let failures = Vec::from_iter(cases.iter().filter(|case| case.exit != Exit::Agreed).map(|case| &*case.text));
    assert!(failures.is_empty(), "{}\n{}", failures.join("\n"), Tally::of(&cases));
}
