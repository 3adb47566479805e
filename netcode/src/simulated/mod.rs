//! Sessions on a virtual clock and a bad link, for tests and measurements. The same seed gives the same run.

mod link;
mod report;
mod session;

pub use link::{Conditions, Link};
pub use report::{ClientReport, Report};
pub use session::{Plan, Session};
