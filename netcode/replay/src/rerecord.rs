//! Recording a replay again under the present simulation and rules.

use std::sync::Arc;

use lockjoint_rules::bytes::encode;
use lockjoint_rules::log::{Entry, Item, hash_bytes};
use lockjoint_rules::runner::{Runner, State};
use lockjoint_rules::{Game, Part, Rules, rules_of};
use lockjoint_sim::{Edit, World};

use super::audit::Audit;
use super::cursor::{Cursor, Piece};
use super::error::ReplayError;
use super::handover::Handover;
use super::header::{Header, Origin};
use super::playback::Replay;
use super::player::other_types;
use super::record::Record;
use super::recorder::{Recorder, Recording};

impl Replay {
    /// Plays a plain run's edits from its starting state under the present simulation, and records what comes of them.
    /// The new replay has this one's metadata, besides the recording's own.
    ///
    /// A replay that is cut or damaged is refused. So is a game's, which needs [`rerecord_game`](Self::rerecord_game).
    pub fn rerecord(&self, recording: Recording) -> Result<(), ReplayError> {
        match self.header().game {
            Some(_) => Err(ReplayError::NeedsGame {}),
            None => self.play_into(recording, None),
        }
    }

    /// The same for a session, from its inputs, whichever version of the game's rules recorded it. The starting state, the
    /// config, the inputs and the commands are read by the names of their fields, so the game's types may have gained a field
    /// with `#[serde(default)]`, lost one, or renamed one with `#[serde(alias)]`. A replay of release 0.1.0 has no names, and
    /// needs the types that it had.
    ///
    /// The host's hashes no longer apply and are left out. A replay that holds a desync is refused. The session gets a
    /// new id, which is shared by those of its replays that have the same start and gaps: only they still agree.
    pub fn rerecord_game<G: Game>(&self, recording: Recording) -> Result<(), ReplayError> {
        self.rerecord_with(rules_of::<G>(), recording)
    }

    /// As [`rerecord_game`](Self::rerecord_game), for rules that are a value.
    pub fn rerecord_with(&self, rules: Arc<dyn Rules>, recording: Recording) -> Result<(), ReplayError> {
        self.rules_version_of(&*rules)?;
        self.play_into(recording, Some(rules))
    }

    fn play_into(&self, mut recording: Recording, rules: Option<Arc<dyn Rules>>) -> Result<(), ReplayError> {
        match Audit::of(&self.setup) {
            Audit { flaw: Some(flaw), .. } => return Err(flaw),
            Audit { desync: None, correction: None, .. } => {}
            _ => return Err(ReplayError::HoldsDesync {}),
        }
        let Header { tick_rate, session, recorded_by, players, metadata, is_trimmed, .. } = self.header().clone();
        recording.metadata = metadata.into_iter().chain(recording.metadata).collect();
        let gaps = Vec::from_iter(self.resyncs().filter(|resync| resync.to > resync.from).map(|resync| resync.to));
        let renamed = |old: u64| hash_bytes(&encode(&(old, self.summary().first_tick, &gaps)));

        let mut cursor = Cursor::new(&self.setup.file, self.setup.file.beginning());
        let mut play = Play::new(self, rules.as_ref(), &cursor.next_state()?.state)?;
        let config = play.logic.as_ref().map(|logic| logic.config.clone()).unwrap_or_default();
        let (session, game) = (session.map(renamed), rules.as_ref().map(|rules| rules.id()));
        let origin = Origin { tick_rate, session, recorded_by, players, game, rules, config, is_trimmed };
        let mut recorder = Recorder::start_at(recording, origin, &play.state())?;
        for Handover { tick, session } in self.handovers() {
            recorder.record_handover(Handover { tick, session: renamed(session) })?;
        }
        while let Some(piece) = cursor.next()? {
            match piece {
                Piece::Tick(record) => {
                    let (entry, edits) = play.tick(record)?;
                    recorder.record(&entry, &edits, &play.state())?;
                }
                Piece::Resync(_, new) if new.state.world.tick() > play.world.tick() => {
                    play = Play::new(self, play.logic.as_ref().map(|logic| &logic.rules), &new.state)?;
                    recorder.record_reconnect(&play.state())?;
                }
                _ => {}
            }
        }
        recorder.finish()
    }

    /// A stored value, in the bytes that `rules` now write for it.
    fn converted(&self, rules: &dyn Rules, part: Part, bytes: &[u8]) -> Result<Vec<u8>, ReplayError> {
        rules.convert(part, bytes, &self.setup.description).map_err(|why| ReplayError::Unconvertible { part, why })
    }
}

/// The match under the present simulation and rules.
struct Play<'a> {
    replay: &'a Replay,
    world: World,
    logic: Option<Runner>,
}

impl<'a> Play<'a> {
    fn new(replay: &'a Replay, rules: Option<&Arc<dyn Rules>>, state: &State) -> Result<Self, ReplayError> {
        let open = |rules: &Arc<dyn Rules>| {
            let game = replay.converted(&**rules, Part::State, &state.game)?;
            let config = replay.converted(&**rules, Part::Config, &replay.header().config)?;
            Runner::open(rules, &game, &config).map_err(other_types)
        };
        Ok(Self { replay, world: replay.setup.world(&state.world), logic: rules.map(open).transpose()? })
    }

    fn state(&self) -> State {
        State { world: self.world.save(), game: self.logic.as_ref().map(|logic| logic.game.save()).unwrap_or_default() }
    }

    fn tick(&mut self, Record { mut entry, edits, .. }: Record) -> Result<(Entry, Vec<Edit>), ReplayError> {
        let Self { replay, world, logic } = self;
        let edits = match logic {
            None => edits.into_iter().flatten().filter(|edit| world.apply(edit).is_ok()).collect(),
            Some(logic) => {
                for slot in &mut entry.slots {
                    slot.input = replay.converted(&*logic.rules, Part::Input, &slot.input)?.into();
                }
                for item in &mut entry.items {
                    if let Item::Command(command) = item {
                        command.bytes = replay.converted(&*logic.rules, Part::Command, &command.bytes)?;
                    }
                }
                logic.play(world, &entry).map_err(other_types)?.edits
            }
        };
        world.step();
        Ok((entry, edits))
    }
}
