//! A game's state or config, as values by key.

use std::ffi::c_char;

use lockjoint_driver::Driver;
use lockjoint_driver::keyed::{KeyedGame, Value as Keyed, Values};
use lockjoint_sim::Fx;

use crate::held::Held;
use crate::math::Vec3;
use crate::object::ObjectId;
use crate::pointer::{In, Out};
use crate::registry::Registry;
use crate::session::SessionId;
use crate::status::{Result, Status, give, give_borrowed, run};
use crate::value::Value;

/// Values by key, which a session hashes and rolls back: the caller's own, a session's, or those that a callback is lent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct StateId {
    pub bits: u64,
}

pub static STATES: Registry<Held<Values>> = Registry::new("state");

fn game(driver: &Driver) -> Result<KeyedGame<'_>> {
    let game = driver.game().and_then(|(state, _)| KeyedGame::of(state));
    game.ok_or_else(|| Status::WrongState.because("the game's state has not arrived, or is another game's"))
}

impl StateId {
    /// A session's state and its config.
    pub fn of_session(session: SessionId) -> [Self; 2] {
        let state = Held::Shown(session, |driver| Ok(game(driver)?.state));
        let config = Held::Shown(session, |driver| Ok(game(driver)?.config));
        [state, config].map(|held| Self { bits: STATES.add(held) })
    }

    fn read<R>(self, body: impl FnOnce(&Values) -> Result<R>) -> Result<R> {
        Held::read(&STATES, self.bits, body)
    }

    /// A null id has no values.
    pub fn copy(self) -> Result<Values> {
        if self.bits == 0 { Ok(Values::default()) } else { self.read(|values| Ok(values.clone())) }
    }

    fn expect<T>(self, key: In<c_char>, kind: &str, out: Out<T>, pick: fn(&Keyed) -> Option<T>) -> Status {
        give(out, || {
            let key = key.text("key")?;
            self.read(|values| {
                let value =
                    values.get(key).ok_or_else(|| Status::NotFound.because(format_args!("there is no key `{key}`")))?;
                pick(value).ok_or_else(|| Status::Invalid.because(format_args!("`{key}` is not {kind}")))
            })
        })
    }
}

/// Makes an empty set of values, for a session to start from.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_create(out: Out<StateId>) -> Status {
    give(out, || Ok(StateId { bits: STATES.add(Held::Own(Values::default())) }))
}

/// Frees one of the caller's own.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_destroy(state: StateId) -> Status {
    run(|| Held::destroy(&STATES, state.bits))
}

/// Adds or replaces a value. One of no kind removes the key.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_set(state: StateId, key: In<c_char>, value: Value) -> Status {
    run(|| {
        Held::edit(&STATES, state.bits, |values| {
            let key = key.text("key")?;
            match value.to_keyed()? {
                Some(value) => values.set(key, value),
                None => drop(values.remove(key)),
            }
            Ok(())
        })
    })
}

/// The value under a key. It is of no kind if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_get(state: StateId, key: In<c_char>, out: Out<Value>) -> Status {
    give_borrowed(out, |given| state.read(|values| Ok(Value::of(values.get(key.text("key")?), given))))
}

/// How many keys there are.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_count_keys(state: StateId, out: Out<usize>) -> Status {
    give(out, || state.read(|values| Ok(values.iter().len())))
}

/// One of the keys, which are in the order of their bytes.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_get_key(state: StateId, index: usize, out: Out<In<c_char>>) -> Status {
    let missing = || Status::NotFound.because(format_args!("there is no key number {index}"));
    give_borrowed(out, |given| state.read(|values| Ok(given.text(values.iter().nth(index).ok_or_else(missing)?.0))))
}

/// The value under a key, which must be there and be a bool.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_get_boolean(state: StateId, key: In<c_char>, out: Out<bool>) -> Status {
    state.expect(key, "a bool", out, |value| if let &Keyed::Bool(it) = value { Some(it) } else { None })
}

/// The value under a key, which must be there and be an integer.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_get_integer(state: StateId, key: In<c_char>, out: Out<i64>) -> Status {
    state.expect(key, "an integer", out, |value| if let &Keyed::Int(it) = value { Some(it) } else { None })
}

/// The value under a key, which must be there and be a number.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_get_number(state: StateId, key: In<c_char>, out: Out<Fx>) -> Status {
    state.expect(key, "a number", out, |value| if let &Keyed::Number(it) = value { Some(it) } else { None })
}

/// The value under a key, which must be there and be a vector.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_get_vector(state: StateId, key: In<c_char>, out: Out<Vec3>) -> Status {
    state.expect(key, "a vector", out, |value| if let &Keyed::Vector(it) = value { Some(it.into()) } else { None })
}

/// The value under a key, which must be there and be an object's id.
#[unsafe(no_mangle)]
pub extern "C" fn lj_state_get_object(state: StateId, key: In<c_char>, out: Out<ObjectId>) -> Status {
    state.expect(key, "an object's id", out, |value| if let &Keyed::Id(it) = value { Some(it.get()) } else { None })
}
