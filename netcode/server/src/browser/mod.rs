//! Serving browsers, over WebTransport, on the port that native players use.

mod certificates;
mod origins;
mod session;

pub(crate) use self::certificates::Certificates;
#[cfg(fuzzing)]
pub(crate) use self::session::fuzz;
