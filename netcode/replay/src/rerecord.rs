//! Recording a replay again under the present simulation and rules.

use std::sync::Arc;

use lockjoint_rules::bytes::encode;
use lockjoint_rules::log::hash_bytes;
use lockjoint_rules::runner::State;
use lockjoint_rules::{Game, GameId, Rules, rules_of};

use super::audit::Audit;
use super::cursor::Piece;
use super::error::ReplayError;
use super::handover::Handover;
use super::header::{Header, Origin};
use super::playback::Replay;
use super::player::{Player, PlayerSetup};
use super::recorder::{Recorder, Recording};

impl Replay {
    /// Plays a plain run's edits from its starting state under the present simulation, and records what comes of them.
    /// The new replay has this one's metadata, besides the recording's own.
    ///
    /// A replay that is cut or damaged is refused. So is a game's, which needs [`rerecord_game`](Self::rerecord_game).
    pub fn rerecord(&self, recording: Recording) -> Result<(), ReplayError> {
        match self.header().game {
            Some(_) => Err(ReplayError::NeedsGame {}),
            None => self.play_into(recording, &self.setup, None),
        }
    }

    /// The same for a session, from its inputs, whichever version of the game's rules recorded it. The game's types
    /// must still read the starting state, the config, the inputs and the commands.
    ///
    /// The host's hashes no longer apply and are left out. A replay that holds a desync is refused. The session gets a
    /// new id, which is shared by those of its replays that have the same start and gaps: only they still agree.
    pub fn rerecord_game<G: Game>(&self, recording: Recording) -> Result<(), ReplayError> {
        self.rerecord_with(rules_of::<G>(), recording)
    }

    /// As [`rerecord_game`](Self::rerecord_game), for rules that are a value.
    pub fn rerecord_with(&self, rules: Arc<dyn Rules>, recording: Recording) -> Result<(), ReplayError> {
        self.rules_version_of(&*rules)?;
        self.play_into(recording, &self.setup_with(rules.clone()), Some(rules.id()))
    }

    fn play_into(
        &self,
        mut recording: Recording,
        setup: &PlayerSetup,
        game: Option<GameId>,
    ) -> Result<(), ReplayError> {
        match Audit::of(setup) {
            Audit { flaw: Some(flaw), .. } => return Err(flaw),
            Audit { desync: None, correction: None, .. } => {}
            _ => return Err(ReplayError::HoldsDesync {}),
        }
        let Header { tick_rate, session, recorded_by, players, metadata, config, .. } = self.header().clone();
        recording.metadata = metadata.into_iter().chain(recording.metadata).collect();
        let gaps = Vec::from_iter(self.resyncs().filter(|resync| resync.to > resync.from).map(|resync| resync.to));
        let renamed = |old: u64| hash_bytes(&encode(&(old, self.summary().first_tick, &gaps)));
        let session = session.map(renamed);

        let mut player = setup.simulator()?;
        let state = |player: &Player| State { world: player.world.save(), game: player.game() };
        let origin = Origin { tick_rate, session, recorded_by, players, game, config };
        let mut recorder = Recorder::start_at(recording, origin, &state(&player))?;
        for Handover { tick, session } in self.handovers() {
            recorder.record_handover(Handover { tick, session: renamed(session) })?;
        }
        while let Some(piece) = player.cursor.next()? {
            match piece {
                Piece::Tick(record) => {
                    let edits = player.edit(&record)?;
                    player.world.step();
                    recorder.record(&record.entry, &edits, &state(&player))?;
                }
                Piece::Resync(new) if new.state.world.tick() > player.world.tick() => {
                    player.load(new.state)?;
                    recorder.record_reconnect(&state(&player))?;
                }
                _ => {}
            }
        }
        recorder.finish()
    }
}
