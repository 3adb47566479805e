//! A game's own binary and tests, finding a bug that the stock `lockjoint` cannot see in one replay.
//!
//! ```sh
//! cargo run --example tidy -- record goldens
//! cargo run --example tidy -- verify goldens
//! ```

mod game;

use std::env;
use std::process::ExitCode;

use game::Tidy;
use lockjoint_netcode::replay::Level;

fn main() -> ExitCode {
    match &Vec::from_iter(env::args_os())[..] {
        [_, verb, folder] if verb == "record" => match <Tidy>::record(folder.as_ref(), Level::Edits) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                eprintln!("error: {error}");
                ExitCode::from(2)
            }
        },
        args => lockjoint_replay::run_game::<Tidy>(args),
    }
}

/// A real game commits its replays, and its test is the one line `assert_replays::<MyGame>("tests/replays")`.
#[cfg(test)]
mod tests {
    use lockjoint_replay::assert_replays;
    use tempfile::{TempDir, tempdir};

    use super::*;

    fn goldens<const FIXED: bool>() -> TempDir {
        let folder = tempdir().unwrap();
        Tidy::<FIXED>::record(folder.path(), Level::Edits).unwrap();
        folder
    }

    #[test]
    #[should_panic(expected = "error[edit]: diverged at tick 120 (2.00 s)")]
    fn the_bug_is_found_at_the_tick_that_first_iterates_the_map() {
        assert_replays::<Tidy>(goldens::<false>());
    }

    #[test]
    fn with_the_order_fixed_the_replays_verify() {
        assert_replays::<Tidy<true>>(goldens::<true>());
    }

    #[test]
    #[should_panic(expected = "recorded under version 1 of the game's rules, and this is version 2")]
    fn a_new_version_of_the_rules_is_reported_as_that() {
        assert_replays::<Tidy<true, 2>>(goldens::<true>());
    }

    #[test]
    #[should_panic(expected = "found no replay")]
    fn an_empty_folder_is_not_a_pass() {
        assert_replays::<Tidy>(tempdir().unwrap());
    }
}
