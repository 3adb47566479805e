//! A game's own values, as a session holds them without knowing their types.

use std::any::Any;
use std::fmt;

/// A copy of a game's state, which a client keeps for each tick that it may roll back to.
pub trait Checkpoint: Any + Send {
    /// What [`GameState::save`](crate::GameState::save) gave at the time.
    fn save(&self) -> Vec<u8>;

    /// Panics if the state, which is confirmed, could not be given to another machine. It is `thorough` twice a second.
    fn audit(&self, tick: u64, thorough: bool) {
        let _ = (tick, thorough);
    }
}

impl Checkpoint for Vec<u8> {
    fn save(&self) -> Vec<u8> {
        self.clone()
    }
}

/// An event of any type. Two are equal if they are equal values of one type.
pub struct AnyEvent(Box<dyn Event>);

trait Event: Any + Send {
    fn duplicate(&self) -> Box<dyn Event>;
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<E: Clone + PartialEq + Send + 'static> Event for E {
    fn duplicate(&self) -> Box<dyn Event> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl AnyEvent {
    /// Holds `event`.
    pub fn new<E: Clone + PartialEq + Send + 'static>(event: E) -> Self {
        Self(Box::new(event))
    }

    /// The event, if it is of this type.
    pub fn downcast<E: 'static>(self) -> Option<E> {
        (self.0 as Box<dyn Any>).downcast().ok().map(|event| *event)
    }
}

impl Clone for AnyEvent {
    fn clone(&self) -> Self {
        Self((*self.0).duplicate())
    }
}

impl PartialEq for AnyEvent {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0)
    }
}

impl fmt::Debug for AnyEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AnyEvent(..)")
    }
}
