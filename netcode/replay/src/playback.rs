//! Opening a replay, and moving about in it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use lockjoint_rules::{AnyEvent, Game, GameState, Part, Rules, rules_of};
use lockjoint_sim::World;

use super::chunk::{MAGIC, Source};
use super::cursor::{Cursor, ReplayFile};
use super::error::ReplayError;
use super::handover::Handover;
use super::header::Header;
use super::index::{Index, Mark, Resync, Summary};
use super::player::{Method, Player, PlayerSetup};
use super::record::Record;

/// A replay that is open for reading. It holds its starting state, one chunk and the places of its keyframes in memory.
pub struct Replay {
    pub(crate) setup: PlayerSetup,
    pub(crate) index: Index,
    #[cfg(feature = "parallel")]
    pub(crate) parallel: bool,
    player: Player,
}

impl Replay {
    /// Whether `bytes` begin as a replay does. Eight are enough.
    pub fn is_replay(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC)
    }

    /// Opens a file.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::new(File::open(path)?)
    }

    /// Opens bytes in memory.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, ReplayError> {
        Self::new(io::Cursor::new(bytes))
    }

    /// Opens a replay at its first tick. One that is cut or damaged later on opens, and gives what comes before.
    ///
    /// # Errors
    ///
    /// The source cannot be read, is not a replay, has a newer format, or is cut or damaged before the end of its
    /// starting state.
    pub fn new(source: impl Read + Seek + Send + 'static) -> Result<Self, ReplayError> {
        let file = Arc::new(ReplayFile::open(Source::new(Box::new(source))?)?);
        let (index, description) = Index::scan(&file)?;
        let setup = PlayerSetup { file, description: description.into(), game: None, simd: true };
        Ok(Self {
            index,
            #[cfg(feature = "parallel")]
            parallel: false,
            player: setup.player(Method::usual(setup.file.header.level))?,
            setup,
        })
    }

    /// What the replay says about itself.
    pub fn header(&self) -> &Header {
        &self.setup.file.header
    }

    /// Its extent.
    pub fn summary(&self) -> &Summary {
        &self.index.summary
    }

    /// The ticks whose whole state is stored, in order. A seek to one simulates nothing, so it works under any
    /// simulation version and without the game.
    pub fn keyframes(&self) -> impl Iterator<Item = u64> {
        self.index.marks.chunk_by(|a, b| a.tick == b.tick).map(|marks| marks[0].tick)
    }

    /// The repairs and reconnects, in order.
    pub fn resyncs(&self) -> impl Iterator<Item = Resync> {
        self.index.marks.iter().filter_map(Mark::resync)
    }

    /// The changes of host, in order of tick. One who joined late also has those that came before.
    pub fn handovers(&self) -> impl Iterator<Item = Handover> {
        self.index.lineage.handovers.iter().copied()
    }

    /// The world at the present tick.
    pub fn world(&self) -> &World {
        &self.player.world
    }

    /// Whether playing may use SIMD, as it does by default. The bits are the same either way.
    pub fn set_simd(&mut self, simd: bool) {
        self.setup.simd = simd;
        self.player.world.set_simd(simd);
    }

    /// Whether [`verify`](Self::verify) shares the stretches between keyframes among the threads of the present rayon
    /// pool. It does not by default. The result is the same either way.
    #[cfg(feature = "parallel")]
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
    }

    /// Supplies the game's code, and goes back to the first tick. [`verify`](Self::verify) then re-runs its logic from
    /// the inputs, and a replay of inputs alone can be played.
    ///
    /// # Errors
    ///
    /// The replay is of another game or another version of its rules, or the game's types cannot read it.
    pub fn attach_game<G: Game>(&mut self) -> Result<(), ReplayError> {
        self.attach_rules(rules_of::<G>())
    }

    /// As [`attach_game`](Self::attach_game), for rules that are a value.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn attach_rules(&mut self, rules: Arc<dyn Rules>) -> Result<(), ReplayError> {
        let (recorded, current) = (self.rules_version_of(&*rules)?, rules.id().rules_version);
        if recorded != current {
            return Err(ReplayError::OtherRules { recorded, current });
        }
        let setup = PlayerSetup { game: Some(rules), ..self.setup.clone() };
        (self.player, self.setup) = (setup.player(Method::usual(self.header().level))?, setup);
        Ok(())
    }

    /// Goes back to the first tick, and from there on plays by running the attached game on the inputs, as a session does. Then
    /// [`game`](Self::game) and [`events`](Self::events) have something to give, and a tick at which the recording machine went
    /// wrong is not reproduced.
    ///
    /// # Errors
    ///
    /// No game is attached.
    pub fn run_game(&mut self) -> Result<(), ReplayError> {
        self.setup.game.as_ref().ok_or(ReplayError::NeedsGame {})?;
        self.setup.player(Method::Logic).map(|player| self.player = player)
    }

    /// The game's state at the present tick, while it is being [run](Self::run_game).
    pub fn game(&self) -> Option<&dyn GameState> {
        self.player.running().map(|runner| &*runner.game)
    }

    /// What the game emitted in the last [`step`](Self::step), while it is being [run](Self::run_game).
    pub fn events(&self) -> &[AnyEvent] {
        &self.player.events
    }

    /// Whether a game is attached.
    pub fn has_game(&self) -> bool {
        self.setup.game.is_some()
    }

    pub(crate) fn rules_version_of(&self, rules: &dyn Rules) -> Result<u32, ReplayError> {
        let expected = rules.id().id;
        let game = self.header().game.as_ref().filter(|game| game.id == expected);
        game.map(|game| game.rules_version).ok_or(ReplayError::OtherGame { expected })
    }

    /// A state, input, command or config of this replay's game as JSON, with an `Fx` as its exact decimal. A replay describes
    /// its own values, so this needs the game only for one of release 0.1.0.
    pub fn to_json(&self, part: Part, bytes: &[u8]) -> Option<String> {
        self.setup.to_json(part, bytes)
    }

    /// The game's latest state that is known at the present tick, with the tick that it is of. Between keyframes a replay
    /// stores that only as often as it has room for. `None` for a plain run.
    pub fn game_state(&self) -> Option<(u64, Vec<u8>)> {
        self.header().game.as_ref().map(|_| self.player.latest_game())
    }

    /// The game's state at the present tick. If that is not stored, the attached game's logic is run from the keyframe before.
    /// `None` if there is no game to run, or it does not do what was recorded.
    pub fn exact_game_state(&self) -> Option<Vec<u8>> {
        self.header().game.as_ref()?;
        self.player.game().or_else(|| self.player_at(self.world().tick(), Method::Logic).ok()?.game())
    }

    /// The bytes of the session's config.
    pub fn config(&self) -> &[u8] {
        &self.header().config
    }

    pub(crate) fn player_at(&self, tick: u64, method: Method) -> Result<Player, ReplayError> {
        let mut player = self.setup.player(method)?;
        player.seek(&self.index, tick).map(|()| player)
    }

    /// Every tick, without simulating any. It ends after its first error.
    pub fn records(&self) -> impl Iterator<Item = Result<Record, ReplayError>> + use<> {
        self.records_from(0)
    }

    /// The same, from `tick` on.
    pub fn records_from(&self, tick: u64) -> impl Iterator<Item = Result<Record, ReplayError>> + use<> {
        let mut cursor = Some(self.cursor_before(tick));
        let records = std::iter::from_fn(move || {
            let record = cursor.as_mut()?.next_record();
            cursor.take_if(|_| record.is_err());
            record.transpose()
        });
        records.skip_while(move |record| record.as_ref().is_ok_and(|record| record.tick < tick))
    }

    /// A cursor on the last whole state at or before `tick`, or else on the first.
    pub(crate) fn cursor_before(&self, tick: u64) -> Cursor {
        Cursor::new(&self.setup.file, self.index.mark_before(tick).place)
    }

    /// A cursor that has read up to the state at `tick`, which the replay must hold.
    pub(crate) fn cursor_at(&self, tick: u64) -> Result<Cursor, ReplayError> {
        let mut cursor = self.cursor_before(tick);
        cursor.next_state()?;
        while cursor.tick() < tick && cursor.next()?.is_some() {}
        Ok(cursor)
    }

    /// Goes to the state at `tick`, from the keyframe before it or from here. Each tick on the way is held to its
    /// recorded hash. Where a [`Resync`] replaced the state, this gives the new one.
    ///
    /// # Errors
    ///
    /// The replay does not hold that tick, or a [`step`](Self::step) on the way fails.
    pub fn seek(&mut self, tick: u64) -> Result<(), ReplayError> {
        self.player.seek(&self.index, tick)
    }

    /// Plays the next tick and gives its record, or `None` at the end. A [`Resync`] before that tick is applied first,
    /// so the world's tick can rise by more than 1.
    ///
    /// # Errors
    ///
    /// The replay is cut or damaged here, it needs a game and none is attached, or the tick does not give its recorded
    /// hash.
    pub fn step(&mut self) -> Result<Option<Record>, ReplayError> {
        self.player.step(&self.index)
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("header", self.header()).field("summary", self.summary()).finish_non_exhaustive()
    }
}
