//! A session's recorder. When it fails, play goes on, and the error is kept for whoever asks.

use lockjoint_rules::log::{Check, Entry};
use lockjoint_rules::runner::State;
use lockjoint_sim::Edit;

use super::error::ReplayError;
use super::handover::Handover;
use super::header::Origin;
use super::recorder::{Recorder, Recording};

/// Recording has just stopped. [`SessionRecorder::finish`] says why.
#[derive(Debug)]
pub struct Stopped;

#[derive(Debug, Default)]
#[doc(hidden)]
pub struct SessionRecorder {
    recorder: Option<Recorder>,
    error: Option<ReplayError>,
}

#[doc(hidden)]
impl SessionRecorder {
    pub fn start(&mut self, recording: Recording, origin: Origin, state: &State) -> Result<(), Stopped> {
        self.recorder = Some(Recorder::start_at(recording, origin, state).map_err(|error| self.stop(error))?);
        Ok(())
    }

    pub fn record(&mut self, entry: &Entry, edits: &[Edit], after: &State) -> Result<(), Stopped> {
        self.write(|recorder| recorder.record(entry, edits, after))
    }

    pub fn record_host_check(&mut self, check: Check) -> Result<(), Stopped> {
        self.write(|recorder| recorder.record_host_check(check))
    }

    pub fn record_repair(&mut self, state: &State) -> Result<(), Stopped> {
        self.write(|recorder| recorder.record_repair(state))
    }

    pub fn record_reconnect(&mut self, state: &State) -> Result<(), Stopped> {
        self.write(|recorder| recorder.record_reconnect(state))
    }

    /// From the entry of `tick` on, the log is that of `session`. The recording need not be at that tick. This
    /// supersedes any handover that was recorded for the same tick or a later one.
    pub fn record_handover(&mut self, tick: u64, session: u64) -> Result<(), Stopped> {
        self.write(|recorder| recorder.record_handover(Handover { tick, session }))
    }

    /// Does nothing unless a recording is under way.
    fn write(&mut self, write: impl FnOnce(&mut Recorder) -> Result<(), ReplayError>) -> Result<(), Stopped> {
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
