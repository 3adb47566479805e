//! Counts a script's steps and memory, and remembers where it is.
//!
//! Luau calls [`Meter::step`] at every call, return and turn of a loop, in every coroutine. Once the limit on steps or
//! time is passed each of those raises an error, so a script that catches one gets no further than its next step.

use std::sync::{Mutex, MutexGuard, PoisonError};

use mlua::{Error, Lua, Result, VmState};

use crate::limits::Limits;
use crate::message::Remark;

/// Luau does not collect when an allocation fails. So the allocator allows this many times a script's memory, for garbage
/// and for the copies that growing makes, and the limit itself is applied at each step to what a collection leaves.
const HEADROOM: usize = 8;
/// A script at its limit may allocate one part in this many of it between two full collections.
const SLACK_DIVISOR: usize = 32;

pub(crate) struct Meter {
    limits: Limits,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    steps: u64,
    line: Option<u32>,
    overrun: Option<String>,
    memory_bytes: usize,
    /// What the last full collection left.
    live_bytes: usize,
}

impl State {
    fn check(&self) -> Result<()> {
        self.overrun.as_ref().map_or(Ok(()), |reason| Err(Error::runtime(reason)))
    }

    /// Allows nothing for failures that were caught.
    fn settle_memory(&mut self, lua: &Lua) -> Result<()> {
        self.live_bytes = self.live_bytes.min(self.memory_bytes);
        self.check_memory(lua)
    }

    fn check_memory(&mut self, lua: &Lua) -> Result<()> {
        if lua.used_memory() > self.memory_bytes.max(self.live_bytes + self.memory_bytes / SLACK_DIVISOR) {
            lua.gc_collect()?;
            // Also after a failure, or a script that catches it could not take the steps that let go of the excess.
            self.live_bytes = lua.used_memory();
            if self.live_bytes > self.memory_bytes {
                return Err(Error::MemoryError(String::new()));
            }
        }
        Ok(())
    }
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a tick's allowance.
    pub fn refill(&self, lua: &Lua, memory_bytes: usize) -> Result<()> {
        // To the allocator, 0 means no limit.
        lua.set_memory_limit(memory_bytes.saturating_mul(HEADROOM).max(1))?;
        let mut state = self.state();
        (state.steps, state.memory_bytes) = (0, memory_bytes);
        state.settle_memory(lua)
    }

    /// Fails if the script ends its turn with more memory than it may keep.
    pub fn finish(&self, lua: &Lua) -> Result<()> {
        self.state().settle_memory(lua)
    }

    pub fn step(&self, lua: &Lua) -> Result<VmState> {
        let mut state = self.state();
        if state.overrun.is_none() {
            // The prelude is compiled without lines and the libraries have none, so any line is the script's.
            let line = lua.inspect_stack(0, |frame| frame.current_line()).flatten().filter(|&line| line > 0);
            state.line = line.and_then(|line| line.try_into().ok()).or(state.line);
            state.steps += 1;
            if state.steps > self.limits.steps {
                state.overrun = Some(format!("it took more than {} steps in one tick", self.limits.steps));
            }
        }
        state.check().and_then(|()| state.check_memory(lua)).map(|()| VmState::Continue)
    }

    /// Takes back steps that the sandbox took, and the script did not ask for.
    pub fn refund(&self, steps: u64) {
        let mut state = self.state();
        state.steps = state.steps.saturating_sub(steps);
    }

    /// Fails if the script has been stopped.
    pub fn check(&self) -> Result<()> {
        self.state().check()
    }

    /// Stops a script, from the thread that times it.
    pub fn time_out(&self) {
        self.state().overrun.get_or_insert_with(|| format!("it took more than {:?} in one tick", self.limits.time));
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
