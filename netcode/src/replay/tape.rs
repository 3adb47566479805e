//! A session's recorder. When it fails, play goes on, and the error is kept for whoever asks.

use super::error::ReplayError;
use super::header::Origin;
use super::recorder::{Recorder, Recording};
use crate::rules::State;

/// Recording has just stopped. [`Tape::finish`] says why.
pub(crate) struct Stopped;

#[derive(Default)]
pub(crate) struct Tape {
    recorder: Option<Recorder>,
    error: Option<ReplayError>,
}

impl Tape {
    pub fn start(&mut self, recording: Recording, origin: Origin, state: &State) -> Result<(), Stopped> {
        self.recorder = Some(Recorder::start_at(recording, origin, state).map_err(|error| self.stop(error))?);
        Ok(())
    }

    /// Does nothing unless a recording is under way.
    pub fn write(&mut self, write: impl FnOnce(&mut Recorder) -> Result<(), ReplayError>) -> Result<(), Stopped> {
        self.recorder.as_mut().map_or(Ok(()), write).map_err(|error| self.stop(error))
    }

    pub fn close(&mut self) -> Result<(), Stopped> {
        self.recorder.take().map_or(Ok(()), Recorder::finish).map_err(|error| self.stop(error))
    }

    /// Closes, and hands over the error that stopped the recording, now or earlier.
    pub fn finish(&mut self) -> Result<(), ReplayError> {
        self.recorder.take().map_or(Ok(()), Recorder::finish)?;
        self.error.take().map_or(Ok(()), Err)
    }

    fn stop(&mut self, error: ReplayError) -> Stopped {
        (self.recorder, self.error) = (None, Some(error));
        Stopped
    }
}
