//! How a call is refused, and what is refused while the rules run.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use godot::meta::error::{CallOutcome, ErrorToGodot};
use godot::prelude::*;

thread_local! {
    /// The tick whose rules are running.
    static TICK: Cell<Option<u64>> = const { Cell::new(None) };
    /// The first refusal of each attempt that is under way.
    static ATTEMPTS: RefCell<Vec<Option<String>>> = const { RefCell::new(Vec::new()) };
}

/// Why a call did nothing. GDScript has no exceptions, so it is logged as an error, and the call returns its type's default.
pub struct Refusal(String);

pub type Answer<T> = Result<T, Refusal>;

impl<E: Display> From<E> for Refusal {
    fn from(reason: E) -> Self {
        Self(reason.to_string())
    }
}

impl Refusal {
    /// Says which key it is about.
    pub fn under(self, key: &str) -> Self {
        Self(format!("`{key}`: {}", self.0))
    }

    pub fn report(self) {
        let is_caught =
            ATTEMPTS.with_borrow_mut(|all| all.last_mut().map(|first| _ = first.get_or_insert(self.0.clone())));
        if is_caught.is_none() {
            godot_error!("Lockjoint: {}", self.0);
        }
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

impl<T: ToGodot + Default> ErrorToGodot<T> for Refusal {
    type Mapped = T;

    fn result_to_godot(result: Answer<T>) -> CallOutcome<T> {
        CallOutcome::Return(or_report(result))
    }
}

pub fn or_report<T: Default>(answer: Answer<T>) -> T {
    answer.map_err(Refusal::report).unwrap_or_default()
}

/// Gives the first refusal within `action`, in place of logging any.
pub fn attempt(action: impl FnOnce()) -> Option<String> {
    ATTEMPTS.with_borrow_mut(|all| all.push(None));
    action();
    ATTEMPTS.with_borrow_mut(Vec::pop).flatten()
}

/// Runs code that has to do the same on every machine.
pub fn within_tick<T>(number: u64, rules: impl FnOnce() -> T) -> T {
    let outer = TICK.replace(Some(number));
    let result = rules();
    TICK.set(outer);
    result
}

pub fn tick() -> Option<u64> {
    TICK.get()
}

pub fn expired(what: &str) -> Refusal {
    format!("this {what} was kept past the call that it was given to; use only the one that each call is given").into()
}
