//! Counts a script's steps and time, and remembers where it is.
//!
//! Luau calls [`Meter::step`] at every call, return and turn of a loop, in every coroutine. Once a limit is passed each
//! of those raises an error, so a script that catches one gets no further than its next step.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use mlua::{Lua, VmState};

use crate::limits::Limits;
use crate::message::Remark;

pub(crate) struct Meter {
    limits: Limits,
    state: Mutex<State>,
}

struct State {
    began: Instant,
    steps: u64,
    line: Option<u32>,
    overrun: Option<String>,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, state: Mutex::new(State { began: Instant::now(), steps: 0, line: None, overrun: None }) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a tick's allowance.
    pub fn refill(&self) {
        let mut state = self.state();
        (state.began, state.steps) = (Instant::now(), 0);
    }

    pub fn step(&self, lua: &Lua) -> mlua::Result<VmState> {
        let mut state = self.state();
        if state.overrun.is_none() {
            // The prelude is compiled without lines and the libraries have none, so any line is the script's.
            let line = lua.inspect_stack(0, |frame| frame.current_line()).flatten().filter(|&line| line > 0);
            state.line = line.and_then(|line| line.try_into().ok()).or(state.line);
            state.steps += 1;
            if state.steps > self.limits.steps {
                state.overrun = Some(format!("it took more than {} steps in one tick", self.limits.steps));
            } else if state.began.elapsed() > self.limits.time {
                state.overrun = Some(self.too_slow());
            }
        }
        state.overrun.as_ref().map_or(Ok(VmState::Continue), |reason| Err(mlua::Error::runtime(reason)))
    }

    fn too_slow(&self) -> String {
        format!("it took more than {:?} in one tick", self.limits.time)
    }

    /// Stops a script, from another thread, that has not come to a step in time.
    pub fn give_up(&self) -> Remark {
        let mut state = self.state();
        Remark::new(state.line, state.overrun.get_or_insert_with(|| self.too_slow()))
    }

    /// The line of the last step.
    pub fn line(&self) -> Option<u32> {
        self.state().line
    }

    pub fn overrun(&self) -> Option<Remark> {
        let state = self.state();
        state.overrun.as_ref().map(|reason| Remark::new(state.line, reason))
    }
}
