//! What every engine's binding needs of a session, whatever its [`Mode`]: one call a frame, poses to draw, and touches and
//! effects once each. Games use it through those bindings.

mod alone;
mod commands;
mod driver;
mod error;
mod event;
pub mod keyed;
mod live;
mod machine;
mod mode;
mod playback;
mod recording;
mod transport;

pub use driver::{Driver, Frame, Options, Phase};
pub use error::Error;
pub use event::{DesyncReport, Event};
pub use mode::{Mode, Start};
pub use playback::Playback;
pub use recording::Record;
pub use transport::{SimulatedNetwork, Transport};
