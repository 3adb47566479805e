//! The whole world's way through the ticks that are being trimmed.

use lockjoint_sim::{Edit, Snapshot, World, excerpt};

use crate::cursor::Piece;
use crate::error::ReplayError;
use crate::header::Level;
use crate::playback::Replay;
use crate::player::{Method, Player};

pub(super) struct Whole {
    player: Player,
    /// It takes the edits alone, for the ids that they give out.
    spawner: World,
    to: u64,
}

/// A tick, or a resync.
pub(super) struct Turn {
    pub before: Snapshot,
    /// A tick's edits, each naming the objects that it adds, and the state that they leave.
    pub edits: Option<(Vec<Edit>, Snapshot)>,
    pub after: Snapshot,
    /// Whether that state is the replay's word, and not what a step here gives.
    pub is_stored: bool,
}

impl Whole {
    pub fn new(replay: &Replay, [from, to]: [u64; 2]) -> Result<Self, ReplayError> {
        let player = replay.player_at(from, Method::usual(replay.header().level))?;
        Ok(Self { player, spawner: World::new(), to })
    }

    pub fn state(&self) -> Snapshot {
        self.player.world.save()
    }

    pub fn next(&mut self) -> Result<Option<Turn>, ReplayError> {
        let (before, player) = (self.state(), &mut self.player);
        let record = loop {
            let is_done = player.cursor.tick() >= self.to;
            match player.cursor.next() {
                Ok(Some(Piece::Tick(record))) if !is_done => break record,
                Ok(Some(Piece::Resync(_, new))) if player.cursor.tick() <= self.to => {
                    player.load(new.state)?;
                    return Ok(Some(Turn { before, edits: None, after: player.world.save(), is_stored: true }));
                }
                Ok(Some(Piece::Keyframe(_) | Piece::HostChecks(_))) => {}
                Err(error) if !is_done => return Err(error),
                _ => return Ok(None),
            }
        };
        player.follow_stored(&record)?;
        let edits = with_ids(player.edit(&record)?, &before, &mut self.spawner);
        let edited = player.world.save();
        player.world.step();
        let is_stored = player.world.hash() != record.after.world;
        match (is_stored, player.cursor.file.header.level) {
            (false, _) => {}
            (true, Level::Full) => player.world.restore(&player.stored.world),
            (true, _) => return Err(ReplayError::NotReproduced { tick: record.tick }),
        }
        Ok(Some(Turn { before, edits: Some((edits, edited)), after: player.world.save(), is_stored }))
    }
}

fn with_ids(edits: Vec<Edit>, before: &Snapshot, spawner: &mut World) -> Vec<Edit> {
    if !edits.iter().any(excerpt::spawns) {
        return edits;
    }
    spawner.restore(before);
    edits.iter().map(|edit| excerpt::with_ids(edit, &mut spawner.apply(edit).into_iter().flatten())).collect()
}
