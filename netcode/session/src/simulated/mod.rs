//! Sessions on a virtual clock and a bad link, for tests and measurements. The same seed gives the same run.

mod faults;
mod link;
mod machine;
mod plan;
mod report;
mod session;

pub use link::{Conditions, Link};
pub use plan::Plan;
pub use report::{ClientReport, Report};
pub use session::Session;
