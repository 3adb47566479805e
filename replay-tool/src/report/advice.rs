//! What a divergence means, and where to look next.

use lockjoint_netcode::replay::{Cause, Divergence, Evidence, Header};

use super::around::is_reordered;

pub fn why(cause: Cause) -> &'static str {
    match cause {
        Cause::Start => "the starting states differ",
        Cause::Input => "the inputs or commands differ",
        Cause::Edit => "same inputs, but different edits to the world",
        Cause::Game => "same inputs and edits, but the game's own state differs",
        Cause::Physics => "same state and edits, but the step gave another result",
        Cause::Length => "they agree until one of them ends",
        _ => "the states differ",
    }
}

/// Which versions differ between two replays, if any do.
pub fn versions([a, b]: [&Header; 2], [ours, theirs]: [&str; 2]) -> Option<String> {
    let under = |what, x, y| format!("{ours} was recorded under version {x} of {what}, and {theirs} under version {y}");
    match (&a.game, &b.game) {
        _ if a.simulation_version != b.simulation_version => {
            Some(under("the simulation", a.simulation_version, b.simulation_version))
        }
        (Some(x), Some(y)) if x.id == y.id && x.rules_version != y.rules_version => {
            Some(under("the game's rules", x.rules_version, y.rules_version))
        }
        _ => None,
    }
}

/// Where the values were read, unless it was from simulating both sides.
pub fn source(divergence: &Divergence) -> Option<String> {
    let unreachable = format!("tick {} cannot be played here as it was recorded", divergence.tick);
    match divergence.evidence {
        _ if divergence.cause == Cause::Length => None,
        Evidence::Full => Some("the values are from the --full data".into()),
        Evidence::Keyframe(_) if divergence.cause == Cause::Game => {
            Some("the game's state changes too much to be stored at every tick; --full data has it".into())
        }
        Evidence::Keyframe(_) => {
            Some(format!("{unreachable} and has no --full data, so the values are from the next keyframe"))
        }
        Evidence::Missing if divergence.cause == Cause::Game => Some(
            "the game's state changes too much to be stored at every tick; --full data would name what differs".into(),
        ),
        Evidence::Missing => {
            Some(format!("{unreachable} and no keyframe follows; --full data would name what differs"))
        }
        _ => None,
    }
}

/// `has_logic` says whether the game's code is attached.
pub fn help(divergence: &Divergence, header: &Header, has_logic: bool) -> Vec<&'static str> {
    const SUSPECTS: &str = "look in the game's tick for the order of a HashMap or HashSet, floats, a clock, or state that is not serialised";
    const NEW_RULES: &str = "if the rules were meant to change, raise Game::RULES_VERSION and run `accept`";
    let Divergence { cause, changes, game_changes, evidence, a, b, .. } = divergence;
    let names_nothing = changes.is_empty() && game_changes.is_empty() && *evidence != Evidence::Missing;
    match cause {
        Cause::Start if names_nothing => {
            vec!["the worlds are alike, so it is the session's config or the game's state; `inspect` shows both"]
        }
        Cause::Edit if header.game.is_none() => vec!["compare the scenes' events and scripts"],
        Cause::Edit if a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| is_reordered(a, b)) => {
            vec!["the same edits were made in another order, as from iterating a HashMap or HashSet", NEW_RULES]
        }
        Cause::Game if !has_logic && game_changes.iter().any(|change| change.field == "game") => {
            vec!["the game's own binary can name the fields: see `run_game`", SUSPECTS]
        }
        Cause::Game if names_nothing && matches!(evidence, Evidence::Keyframe(_)) => {
            vec![
                "the states were alike again where they were next stored; record with --full to see the field",
                SUSPECTS,
            ]
        }
        Cause::Game if names_nothing => {
            vec!["no field differs where it was read; a HashMap or HashSet in the state is saved in a varying order"]
        }
        Cause::Edit | Cause::Game => vec![SUSPECTS, NEW_RULES],
        Cause::Physics => vec![
            "either the engine differs between the two builds, or the world was changed outside the recorded edits",
            "if the engine was meant to change, run `accept`",
        ],
        _ => Vec::new(),
    }
}
