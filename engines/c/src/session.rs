//! Sessions: starting and ending them, and guarding them from their own callbacks.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

use lockjoint_driver::Driver;

use crate::math::Pose;
use crate::object::{ObjectId, id};
use crate::pointer::{Given, In, Out};
use crate::registry::Registry;
use crate::rules::Rules;
use crate::session_def::SessionDef;
use crate::snapshot::SnapshotId;
use crate::state::{STATES, StateId};
use crate::status::{Fault, Result, Status, give, run};
use crate::transport::Mailbox;
use crate::world::{WORLDS, WorldId};

/// A game that is being played, watched or replayed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SessionId {
    pub bits: u64,
}

pub struct Session {
    /// Or what ended it half way through a call.
    driver: Result<Driver>,
    pub rules: Rules,
    pub mailbox: Option<Mailbox>,
    /// What the last frame points at.
    pub frame: Given,
    /// Its world, and its state and config.
    shown: Option<(WorldId, [StateId; 2])>,
}

/// A driver cannot be shared between threads, so even reading takes the whole session. The mutex only says so to the compiler.
static SESSIONS: Registry<Mutex<Session>> = Registry::new("session");

// A C++ global's destructor runs after the main thread's storage is gone, and may still close and destroy a session.
thread_local!(static ENTERED: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) });

pub fn no_world() -> Fault {
    Status::WrongState.because("the session's world has not arrived, or the session is closed")
}

impl Session {
    pub fn driver(&self) -> Result<&Driver> {
        self.driver.as_ref().map_err(Clone::clone)
    }

    /// Runs what may call the game. If that unwinds, the driver is dropped on the way, which finishes its recording.
    pub fn drive<R>(&mut self, body: impl FnOnce(&mut Driver) -> Result<R>) -> Result<R> {
        self.driver()?;
        let mut driver = std::mem::replace(&mut self.driver, Err(no_world()))?;
        match catch_unwind(AssertUnwindSafe(move || (body(&mut driver), driver))) {
            Ok((result, driver)) => {
                self.driver = Ok(driver);
                result
            }
            Err(payload) => {
                let fault = Fault::of_panic(&*payload);
                self.driver = Err(fault.clone());
                Err(fault)
            }
        }
    }
}

impl SessionId {
    fn refuse_reentry(self) -> Result<()> {
        if ENTERED.try_with(|entered| entered.borrow().contains(&self.bits)).unwrap_or(false) {
            return Err(
                Status::WrongCallback.because("a callback may not use its session, but only the ids that it is given")
            );
        }
        Ok(())
    }

    pub fn enter<R>(self, body: impl FnOnce(&mut Session) -> Result<R>) -> Result<R> {
        self.refuse_reentry()?;
        ENTERED.try_with(|entered| entered.borrow_mut().push(self.bits)).ok();
        let result = catch_unwind(AssertUnwindSafe(|| {
            SESSIONS.write(self.bits, |session| body(session.get_mut().unwrap_or_else(PoisonError::into_inner)))
        }));
        ENTERED.try_with(|entered| entered.borrow_mut().pop()).ok();
        result.unwrap_or_else(|payload| resume_unwind(payload))
    }

    pub fn read<R>(self, body: impl FnOnce(&Driver) -> Result<R>) -> Result<R> {
        self.enter(|session| body(session.driver()?))
    }

    pub fn drive<R>(self, body: impl FnOnce(&mut Driver) -> Result<R>) -> Result<R> {
        self.enter(|session| session.drive(body))
    }

    fn shown(self) -> Result<(WorldId, [StateId; 2])> {
        self.enter(|session| {
            Ok(*session.shown.get_or_insert_with(|| (WorldId::of_session(self), StateId::of_session(self))))
        })
    }
}

/// Starts a session. It blocks only to look up a name or to read a replay's index.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_create(rules: In<Rules>, def: In<SessionDef>, out: Out<SessionId>) -> Status {
    give(out, || {
        let (rules, def) = (*rules.get("rules")?, def.get("def")?);
        let (mode, mailbox) = def.mode()?;
        let start = mode.needs_world().then(|| def.start()).transpose()?;
        let driver = Ok(Driver::start(rules.keyed()?, mode, start, def.options()?)?);
        let session = Session { driver, rules, mailbox, frame: Given::default(), shown: None };
        Ok(SessionId { bits: SESSIONS.add(Mutex::new(session)) })
    })
}

/// Leaves a session and finishes its replay, or says why that could not be written. Over a network it blocks for up to 2 s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_close(session: SessionId) -> Status {
    run(|| session.drive(|driver| Ok(driver.close()?)))
}

/// Frees a session, and closes it if it is open.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_destroy(session: SessionId) -> Status {
    run(|| {
        session.refuse_reentry()?;
        let session = SESSIONS.remove(session.bits)?.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some((world, states)) = session.shown {
            // One that another thread holds just now is left, and is stale from here on.
            WORLDS.remove(world.bits).ok();
            states.iter().for_each(|state| drop(STATES.remove(state.bits)));
        }
        Ok(())
    })
}

/// The world as predicted, to read between updates. The session owns it, and its id stays the same.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_world(session: SessionId, out: Out<WorldId>) -> Status {
    give(out, || Ok(session.shown()?.0))
}

/// The game's state that goes with that world, on the same terms.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_state(session: SessionId, out: Out<StateId>) -> Status {
    give(out, || Ok(session.shown()?.1[0]))
}

/// The session's config, on the same terms.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_config(session: SessionId, out: Out<StateId>) -> Status {
    give(out, || Ok(session.shown()?.1[1]))
}

/// Saves the newest world that will not be rolled back.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_save_confirmed(session: SessionId, out: Out<SnapshotId>) -> Status {
    give(out, || session.read(|driver| driver.confirmed_world().map(SnapshotId::new).ok_or_else(no_world)))
}

/// Where to draw an object, as of the last update.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_pose(session: SessionId, object: ObjectId, out: Out<Pose>) -> Status {
    let missing = lockjoint_sim::Error::NoSuchObject(id(object));
    give(out, || session.read(|driver| Ok(driver.smoother().pose(id(object)).ok_or(missing)?.into())))
}
