//! A live session's replay file.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Level, Recording, Replay, ReplayError};

use crate::console::{complain, warn};
use crate::failure::{Failure, Result};
use crate::files;
use crate::output::{self, Output};

#[derive(clap::Args)]
pub struct Recorded {
    /// Write a replay. It is whole however the session ends
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Also store each tick's changed state in the replay
    #[arg(long, requires = "record")]
    full: bool,
}

impl Recorded {
    /// Refuses to record over a file that the command has `read`.
    pub fn spare(&self, read: Option<&Path>, what: &str) -> Result<()> {
        match self.record.as_deref().zip(read).filter(|(path, read)| output::same(path, read)) {
            Some((path, _)) => Err(Failure::about(path, format_args!("the replay would replace {what}"))),
            None => Ok(()),
        }
    }
}

/// Does nothing if no replay was asked for.
pub struct Tape(Option<Output>);

impl Tape {
    /// Opens the file, and gives `start` the recording to make.
    pub fn open(
        wanted: &Recorded,
        scene: Option<&Path>,
        start: impl FnOnce(Recording) -> Result<(), ReplayError>,
    ) -> Result<Self> {
        let Some(path) = &wanted.record else { return Ok(Self(None)) };
        wanted.spare(scene, "the scene")?;
        let output = Output::create(path)?;
        let mut recording = Recording::new(output.sink()?);
        if let Some(scene) = scene {
            recording = recording.metadata("scene", files::name(scene));
        }
        if wanted.full {
            recording = recording.level(Level::Full);
        }
        start(recording).map_err(|error| Failure::about(path, error))?;
        Ok(Self(Some(output)))
    }

    /// Runs `play`, then calls `finish` and puts the replay in place, even if `play` panics. That comes before any
    /// farewell to the other machines, since a system that is shutting down waits only a few seconds.
    pub fn record<S>(
        self,
        session: &mut S,
        finish: impl FnOnce(&mut S) -> Result<(), ReplayError>,
        play: impl FnOnce(&mut S),
    ) -> Result<()> {
        // The recorder holds its own copy of the last whole tick, so one that a panic left half played does not reach it.
        let played = catch_unwind(AssertUnwindSafe(|| play(session)));
        let closed = self.close(finish(session));
        let Err(panic) = played else { return closed };
        closed.unwrap_or_else(|failure| complain(&failure.message));
        resume_unwind(panic)
    }

    fn close(self, finished: Result<(), ReplayError>) -> Result<()> {
        let Some(output) = self.0 else { return Ok(()) };
        match finished {
            Ok(()) if output.lacks_play() => {
                warn(format_args!("{} was not written, as no tick was played", output.path().display()));
                Ok(())
            }
            Ok(()) => output.commit(),
            Err(ReplayError::NothingRecorded) => {
                warn(format_args!("{} was not written, as no world arrived", output.path().display()));
                Ok(())
            }
            Err(error) => {
                // A live session cannot be played again, so a full disk must not cost what was already recorded.
                let failure = Failure::about(output.path(), error);
                Err(match output.salvage(|draft| Replay::open(draft).is_ok()) {
                    Some(kept) => failure.help(format_args!("the replay up to there is in {}", kept.display())),
                    None => failure,
                })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use lockjoint_netcode::replay::Ending;
    use lockjoint_netcode::{Game, Host, HostSettings, Tick};
    use lockjoint_sim::World;

    use super::*;

    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Buggy;

    impl Game for Buggy {
        const ID: &'static str = "buggy";
        type Input = ();
        type Command = ();
        type Config = ();
        type Event = ();

        fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, Self>) {
            assert!(tick.number() < 77, "a bug");
        }
    }

    #[test]
    fn a_panic_leaves_a_whole_replay_under_its_name_and_is_still_a_panic() {
        let folder = tempfile::tempdir().unwrap();
        let wanted = Recorded { record: Some(folder.path().join("match.ljr")), full: false };
        let mut host = Host::new(World::new(), Buggy, (), HostSettings::new(0).seats(1)).unwrap();
        let tape = Tape::open(&wanted, None, |recording| host.record(recording)).unwrap();
        let play = |host: &mut Host<_>| (0..999).for_each(|frame| host.handle_time(Duration::from_millis(10 * frame)));
        assert!(catch_unwind(AssertUnwindSafe(|| tape.record(&mut host, Host::finish_recording, play))).is_err());

        let replay = Replay::open(wanted.record.unwrap()).unwrap();
        assert_eq!((replay.summary().ending, replay.summary().ticks), (Ending::Finished, 77));
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
