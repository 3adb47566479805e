//! Making sure that `postcard` can read what it writes of a game's types. It stores no names, so it writes some types
//! that it cannot read, and nothing would show that until a machine needed the state.

mod probe;
mod walk;

use std::any::type_name;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bytes::decode;
use crate::game::Game;

/// One of the game's types is of a kind that `postcard` cannot both write and read.
#[derive(Debug, thiserror::Error)]
#[error("the game's {part}, `{type_name}`, cannot be stored with `postcard`: {why}")]
pub struct Unstorable {
    pub part: &'static str,
    pub type_name: &'static str,
    pub why: String,
}

/// What is wrong with a type or a value.
#[derive(Debug, thiserror::Error)]
enum Flaw {
    #[error("`{0}` needs a format that describes itself, as `#[serde(tag)]`, `untagged` and `flatten` do")]
    Undescribed(&'static str),
    #[error("`{0}` leaves out its field `{1}`, as `#[serde(skip_serializing_if)]` does")]
    Skipped(&'static str, &'static str),
    #[error("`{0}` does not give its length first, as with `#[serde(flatten)]`")]
    NoLength(&'static str),
    #[error("it cannot be written: {0}")]
    Unwritable(String),
    #[error("it does not read back what it writes")]
    Unreadable,
}

impl Flaw {
    fn of<T>(self, part: &'static str) -> Unstorable {
        Unstorable { part, type_name: type_name::<T>(), why: self.to_string() }
    }
}

/// Looks at every variant, option and element that the game's types could hold, whether or not they yet do.
pub fn check_types<G: Game>() -> Result<(), Unstorable> {
    check_type::<G>("state")?;
    check_type::<G::Config>("config")?;
    check_type::<G::Input>("input")?;
    check_type::<G::Command>("command")?;
    write("input", &G::Input::default()).map(drop)
}

fn check_type<T: Serialize + DeserializeOwned>(part: &'static str) -> Result<(), Unstorable> {
    let check_sample = |sample: T| match round_trip(&sample) {
        // A type may well refuse to write a value that was made up.
        Ok(_) | Err(Flaw::Unwritable(_)) => Ok(()),
        Err(flaw) => Err(flaw),
    };
    probe::survey(check_sample).map_err(|flaw| flaw.of::<T>(part))
}

/// The bytes of the state and the config that a session starts from.
pub fn write_start<G: Game>(game: &G, config: &G::Config) -> Result<(Vec<u8>, Vec<u8>), Unstorable> {
    check_types::<G>()?;
    Ok((write("state", game)?, write("config", config)?))
}

/// The bytes of a value, which are known to read back.
pub fn write<T: Serialize + DeserializeOwned>(part: &'static str, value: &T) -> Result<Vec<u8>, Unstorable> {
    round_trip(value).map_err(|flaw| flaw.of::<T>(part))
}

/// Panics if the value does not read back.
pub(crate) fn assert_written<T: Serialize + DeserializeOwned>(part: &'static str, value: &T) -> Vec<u8> {
    write(part, value).unwrap_or_else(|error| panic!("{error}"))
}

/// Panics if play has led to a state that could not be given to another machine. Reading a state can be slow, since it
/// builds any hulls in it, so that is done only at checks, whose states are the ones that joiners are sent.
pub(crate) fn assert_state<G: Game>(game: &G, tick: u64, thorough: bool) {
    let checked = if thorough { round_trip(game).map(drop) } else { walk::walk(game) };
    checked.unwrap_or_else(|flaw| panic!("at tick {tick}, {}", flaw.of::<G>("state")));
}

fn round_trip<T: Serialize + DeserializeOwned>(value: &T) -> Result<Vec<u8>, Flaw> {
    walk::walk(value)?;
    let bytes = postcard::to_allocvec(value).map_err(|error| Flaw::Unwritable(error.to_string()))?;
    decode::<T>(&bytes, "").map_err(|_| Flaw::Unreadable)?;
    Ok(bytes)
}
