//! A live session's replay file.

use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Level, Recording, Replay, ReplayError};

use crate::console::warn;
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
        if scene.is_some_and(|scene| output::same(scene, path)) {
            return Err(Failure::about(path, "the replay would replace the scene"));
        }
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

    /// Puts the replay in place, given how the recording ended.
    pub fn close(self, finished: Result<(), ReplayError>) -> Result<()> {
        let Some(output) = self.0 else { return Ok(()) };
        match finished {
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
