//! The boundary: every failure and panic becomes a status and a message.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use lockjoint_netcode::replay::ReplayError;
use lockjoint_sim as sim;

use crate::pointer::{Given, In, Out, Raw, c_string};

/// How a call went. After any status but the first, the thread's last error says why.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It did what was asked.
    Ok,
    /// A pointer or a handle was null.
    Null,
    /// The handle was destroyed, outlived its callback, or was never given out.
    StaleId,
    /// A value is out of its range, is no member of its enum, or is not UTF-8.
    Invalid,
    /// There is no such object, joint or key.
    NotFound,
    /// The call is not allowed in this callback, or on what a callback was lent.
    WrongCallback,
    /// The handle is in use on another thread.
    Busy,
    /// The session is of another mode, or is not at a stage where it can do this.
    WrongState,
    /// A file, a scene, a snapshot or a connection could not be read, written or opened.
    Io,
    /// One of the game's callbacks failed. Its session can only be destroyed.
    CallbackFailed,
    /// Lockjoint has a bug. The handle that was being changed can only be destroyed.
    Panic,
}

#[derive(Clone, Debug)]
pub struct Fault(pub Status, pub String);

pub type Result<T> = std::result::Result<T, Fault>;

impl Status {
    pub fn because(self, why: impl Display) -> Fault {
        Fault(self, why.to_string())
    }
}

impl Fault {
    /// The fault that was thrown by [`abandon`], or else that of a real panic.
    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        payload.downcast_ref::<Self>().cloned().unwrap_or_else(|| {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            Status::Panic.because(format_args!("Lockjoint panicked: {}", text.unwrap_or("no reason was given")))
        })
    }
}

impl From<sim::Error> for Fault {
    fn from(error: sim::Error) -> Self {
        use sim::Error::{NoSuchJoint, NoSuchObject, NoSuchPartner};
        let is_missing = matches!(error, NoSuchObject(_) | NoSuchJoint(_) | NoSuchPartner(_));
        if is_missing { Status::NotFound } else { Status::Invalid }.because(error)
    }
}

impl From<lockjoint_netcode::Error> for Fault {
    fn from(error: lockjoint_netcode::Error) -> Self {
        use lockjoint_netcode::Error::{NotRunning, Recording, TooManyCommands};
        match error {
            NotRunning | TooManyCommands => Status::WrongState.because(error),
            Recording(_) => Status::Io.because(error),
            _ => Status::Invalid.because(error),
        }
    }
}

impl From<lockjoint_driver::Error> for Fault {
    fn from(error: lockjoint_driver::Error) -> Self {
        use lockjoint_driver::Error::{Network, NotHost, NotLive, Replay, Session};
        match error {
            Session(error) => error.into(),
            Network(_) | Replay { .. } => Status::Io.because(error),
            NotHost | NotLive => Status::WrongState.because(error),
            _ => Status::Invalid.because(error),
        }
    }
}

macro_rules! faults {
    ($($error:ty => $status:ident),*) => {$(
        impl From<$error> for Fault {
            fn from(error: $error) -> Self {
                Status::$status.because(error)
            }
        }
    )*};
}

faults! {
    sim::ShapeError => Invalid, sim::ParseFxError => Invalid,
    sim::SnapshotError => Io, sim::scene::Diagnostic => Io, ReplayError => Io
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
    /// How many calls have failed, by which a callback is known to have left a message.
    static FAILURES: Cell<u64> = const { Cell::new(0) };
}

/// Runs the body of an exported function.
pub fn run(body: impl FnOnce() -> Result<()>) -> Status {
    let Fault(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(fault)) => fault,
        Err(payload) => Fault::of_panic(&*payload),
    };
    FAILURES.set(FAILURES.get() + 1);
    // A thread that is exiting may have no place left for it.
    MESSAGE.try_with(|last| last.replace(c_string(&message))).ok();
    status
}

/// Runs a body with a result. It does not run if there is nowhere to put that.
pub fn give<T>(out: Out<T>, body: impl FnOnce() -> Result<T>) -> Status {
    give_borrowed(out, |_| body())
}

/// The same, for a result that points at text or a list.
pub fn give_borrowed<T>(out: Out<T>, body: impl FnOnce(&mut Given) -> Result<T>) -> Status {
    run(|| {
        let (put, mut given) = (out.writer()?, Given::default());
        put(body(&mut given)?);
        given.keep_on_thread();
        Ok(())
    })
}

/// Runs a body that gives a list. The caller gets as much as it has room for, and the count of all.
pub fn give_list<T>(
    items: Out<T>,
    capacity: usize,
    count: Out<usize>,
    body: impl FnOnce() -> Result<Vec<T>>,
) -> Status {
    give(count, || items.fill(capacity, body()?))
}

/// Abandons the session's work, as a panic in Rust rules would. It unwinds to [`run`] through Rust's frames alone.
pub fn abandon(callback: &str, why: &str) -> ! {
    resume_unwind(Box::new(Status::CallbackFailed.because(format_args!("the `{callback}` callback failed: {why}"))))
}

/// Calls the game, and abandons the work if that fails.
pub fn call_out(callback: &str, call: impl FnOnce() -> Raw<Status>) {
    let failures = FAILURES.get();
    match call().number() {
        0 => {}
        status if failures == FAILURES.get() => abandon(callback, &format!("it returned {status}")),
        _ => abandon(callback, &MESSAGE.with_borrow(|message| message.to_string_lossy().into_owned())),
    }
}

/// Why the last call that failed on this thread did so. It is never null, and lasts until the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn lj_last_error() -> In<c_char> {
    In::new(MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr()))
}

/// Leaves a message, and gives a status for a callback to return.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fail(message: In<c_char>) -> Status {
    run(|| Err(Status::CallbackFailed.because(message.text("message")?)))
}
