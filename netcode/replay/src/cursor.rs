//! Reading a replay's contents in order, one chunk in memory at a time.

use std::sync::{Arc, Mutex};

use lockjoint_rules::bytes::{Malformed, Reader, decode, require};
use lockjoint_rules::log::delta::Delta;
use lockjoint_rules::log::{Check, Hashes};
use lockjoint_sim::SIMULATION_VERSION;

use super::chunk::{
    END, FORMAT_VERSION, Flaw, HANDOVER, HEADER, HOST_CHECKS, Head, KEYFRAME, LAST_REQUIRED, MAGIC, OPTIONAL,
    RECONNECT, REPAIR, SHAPE, Source, TICKS,
};
use super::error::ReplayError;
use super::format1;
use super::game_states::KnownGame;
use super::handover::Handover;
use super::header::Header;
use super::keyframe::{Change, Keyframe};
use super::record::Record;
use super::shapes::{Built, ShapeReader, Stored};

/// How the chunks of one format version are read.
struct Format {
    header: fn(&[u8]) -> Result<Header, Flaw>,
    shape: fn(&[u8]) -> Result<Stored, Malformed>,
    keyframe: fn(&[u8], &ShapeReader<'_>) -> Result<StoredKeyframe, Flaw>,
    host_checks: fn(&[u8]) -> Result<Vec<Check>, Malformed>,
    /// For a new chunk of ticks.
    log: fn() -> Log,
}

type StoredKeyframe = (Change, Hashes);

/// What a tick's entry is a difference from.
enum Log {
    Format1(format1::Log),
    Format2(Delta),
}

/// From version 1 on.
static FORMATS: [Format; FORMAT_VERSION as usize] = [
    Format {
        header: format1::header,
        shape: format1::shape,
        keyframe: format1::keyframe,
        host_checks: format1::host_checks,
        log: || Log::Format1(format1::Log::default()),
    },
    Format {
        header: Header::read,
        shape: Stored::read,
        keyframe: Keyframe::read,
        host_checks: |bytes| decode(bytes, "the host's hashes are unreadable"),
        log: || Log::Format2(Delta::default()),
    },
];

/// What all readers of one replay share.
pub(crate) struct ReplayFile {
    pub source: Source,
    format: &'static Format,
    pub header: Header,
    /// The first keyframe. It is decoded once, since it holds the level and the others are deltas from it.
    pub start: Keyframe,
    start_offset: u64,
    /// Where the header ends.
    origin: u64,
    built: Mutex<Built>,
}

impl ReplayFile {
    /// Reads the header and the starting state.
    pub fn open(source: Source) -> Result<Self, ReplayError> {
        match source.read(0, MAGIC.len() as u64) {
            Ok(magic) if magic == MAGIC => Self::read_front(source).map_err(|flaw| flaw.after(None)),
            // The magic has lost its CR, or gained one before an LF.
            Ok(magic)
                if magic.starts_with(b"\x89LJR\n\x1a\n")
                    || magic == b"\x89LJR\r\r\n\x1a"
                    || magic == b"\x89LJR\r\n\x1a\r" =>
            {
                Err(Flaw::Damaged("its line endings were converted, as Git does to a file that is marked as text")
                    .after(None))
            }
            Err(Flaw::Io(error)) => Err(error.into()),
            _ => Err(ReplayError::NotAReplay),
        }
    }

    fn read_front(source: Source) -> Result<Self, Flaw> {
        let offset = MAGIC.len() as u64;
        let first = source.head(offset)?;
        require(first.kind == HEADER, "it has no header")?;
        let bytes = source.contents(offset, &first)?;
        let earlier = Reader(&bytes).varint()?.checked_sub(1).ok_or(Flaw::Damaged("its format version is 0"))?;
        let format = usize::try_from(earlier).ok().and_then(|at| FORMATS.get(at)).ok_or(Flaw::Newer)?;
        let header = (format.header)(&bytes)?;
        require(header.tick_rate > 0, "its tick rate is 0")?;

        let origin = offset + first.span();
        let mut place = Place { offset: origin, tick: first.tick, ended: false };
        let head = loop {
            match place.head(&source)? {
                Some(head) if head.kind == KEYFRAME => break head,
                Some(head) if head.kind == SHAPE || head.kind & OPTIONAL != 0 => place.pass(&head),
                _ => return Err(Flaw::Damaged("it has no starting state")),
            }
        };
        let (bytes, built) = (source.contents(place.offset, &head)?, Mutex::default());
        let shapes = ShapeReader { source: &source, origin, built: &built, read: format.shape };
        let start = Keyframe::build((format.keyframe)(&bytes, &shapes)?, head.tick, &Keyframe::first_base())?;
        Ok(Self { source, format, header, start, start_offset: place.offset, origin, built })
    }

    /// The place after the header.
    pub fn front(&self) -> Place {
        Place { offset: self.origin, ..self.beginning() }
    }

    /// The place of the first keyframe.
    pub fn beginning(&self) -> Place {
        Place { offset: self.start_offset, tick: self.start.state.world.tick(), ended: false }
    }

    pub fn require_same_simulation(&self) -> Result<(), ReplayError> {
        match self.header.simulation_version {
            SIMULATION_VERSION => Ok(()),
            recorded => Err(ReplayError::OtherSimulation { recorded, current: SIMULATION_VERSION }),
        }
    }

    pub fn shapes(&self) -> ShapeReader<'_> {
        ShapeReader { source: &self.source, origin: self.origin, built: &self.built, read: self.format.shape }
    }

    pub fn handover(&self, offset: u64, head: &Head) -> Result<Handover, Flaw> {
        Handover::read(&self.source.contents(offset, head)?)
    }

    fn keyframe(&self, offset: u64, head: &Head) -> Result<Keyframe, Flaw> {
        if offset == self.start_offset {
            return Ok(self.start.clone());
        }
        let stored = (self.format.keyframe)(&self.source.contents(offset, head)?, &self.shapes())?;
        Keyframe::build(stored, head.tick, &self.start.state.world)
    }
}

/// The start of a chunk.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub offset: u64,
    /// The state that the chunks before it reach.
    pub tick: u64,
    pub ended: bool,
}

impl Place {
    /// The chunk's head, if it may stand here. Only optional chunks follow the end mark.
    pub fn head(&self, source: &Source) -> Result<Option<Head>, Flaw> {
        if self.ended && self.offset == source.length {
            return Ok(None);
        }
        let head = source.head(self.offset)?;
        let optional = head.kind & OPTIONAL != 0;
        if !optional && head.kind > LAST_REQUIRED {
            return Err(Flaw::Newer);
        }
        let on_time = head.tick == self.tick || head.tick > self.tick && matches!(head.kind, REPAIR | RECONNECT);
        let in_turn = on_time && (optional || head.kind > HEADER && !self.ended);
        require(in_turn && (head.ticks > 0) == (head.kind == TICKS), "a chunk is missing or out of place")?;
        Ok(Some(head))
    }

    pub fn pass(&mut self, head: &Head) {
        self.offset += head.span();
        self.tick = head.tick + u64::from(head.ticks);
        self.ended |= head.kind == END;
    }
}

pub(crate) enum Piece {
    Tick(Record),
    /// The state that has been reached.
    Keyframe(Keyframe),
    /// Another state in its place, of that tick or a later one. With the kind of its chunk.
    Resync(u8, Keyframe),
    HostChecks(Vec<Check>),
}

/// A place in a replay, down to the tick.
pub(crate) struct Cursor {
    pub file: Arc<ReplayFile>,
    /// The next chunk.
    pub place: Place,
    /// The chunk of ticks that is being read.
    bytes: Vec<u8>,
    read: usize,
    ticks_left: u16,
    log: Log,
    pub game: KnownGame,
}

impl Cursor {
    pub fn new(file: &Arc<ReplayFile>, place: Place) -> Self {
        let (log, game) = ((file.format.log)(), KnownGame::default());
        Self { file: file.clone(), place, bytes: Vec::new(), read: 0, ticks_left: 0, log, game }
    }

    /// The game's state at the tick that has been reached, if the replay stores it.
    pub fn known_game(&self) -> Option<&[u8]> {
        (self.game.tick == self.tick()).then_some(&self.game.bytes)
    }

    /// The state that has been reached.
    pub fn tick(&self) -> u64 {
        self.place.tick - u64::from(self.ticks_left)
    }

    pub fn damaged(&self, Malformed(why): Malformed) -> ReplayError {
        ReplayError::Damaged { whole_until: Some(self.tick()), why }
    }

    /// `None` at a proper end.
    pub fn next(&mut self) -> Result<Option<Piece>, ReplayError> {
        self.read_piece().map_err(|flaw| flaw.after(Some(self.tick())))
    }

    pub fn next_record(&mut self) -> Result<Option<Record>, ReplayError> {
        loop {
            match self.next()? {
                Some(Piece::Tick(record)) => return Ok(Some(record)),
                Some(_) => {}
                None => return Ok(None),
            }
        }
    }

    /// The state that the cursor was put on.
    pub fn next_state(&mut self) -> Result<Keyframe, ReplayError> {
        match self.next()? {
            Some(Piece::Keyframe(keyframe) | Piece::Resync(_, keyframe)) => Ok(keyframe),
            _ => Err(self.damaged(Malformed("the file changed while it was open"))),
        }
    }

    fn read_piece(&mut self) -> Result<Option<Piece>, Flaw> {
        let file = &*self.file;
        while self.ticks_left == 0 {
            let Some(head) = self.place.head(&file.source)? else { return Ok(None) };
            let (offset, mut piece) = (self.place.offset, None);
            match head.kind {
                KEYFRAME => piece = Some(Piece::Keyframe(file.keyframe(offset, &head)?)),
                REPAIR | RECONNECT => piece = Some(Piece::Resync(head.kind, file.keyframe(offset, &head)?)),
                HOST_CHECKS => {
                    piece = Some(Piece::HostChecks((file.format.host_checks)(&file.source.contents(offset, &head)?)?))
                }
                // The index has it. It is read again so that damage is reported in its turn.
                HANDOVER => drop(file.handover(offset, &head)?),
                // It is read when something refers to it.
                SHAPE => {}
                TICKS => {
                    self.bytes = file.source.contents(offset, &head)?;
                    (self.read, self.ticks_left, self.log) = (0, head.ticks, (file.format.log)());
                }
                _ => drop(file.source.block(offset, &head)?),
            }
            self.place.pass(&head);
            if let Some(Piece::Keyframe(keyframe) | Piece::Resync(_, keyframe)) = &piece {
                self.game.set(&keyframe.state.game);
                self.game.tick = head.tick;
            }
            if piece.is_some() {
                return Ok(piece);
            }
        }
        let (tick, mut reader) = (self.tick(), Reader(&self.bytes[self.read..]));
        let (shapes, level) = (file.shapes(), file.header.level);
        let record = match &mut self.log {
            Log::Format1(log) => format1::record(&mut reader, log, &shapes, level, tick)?,
            Log::Format2(log) => Record::read(&mut reader, (log, &mut self.game), &shapes, level, tick)?,
        };
        record.change.iter().flat_map(|change| &change.game).for_each(|game| self.game.set(game));
        self.game.reach(tick + 1, record.after.game);
        self.read = self.bytes.len() - reader.0.len();
        self.ticks_left -= 1;
        Ok(Some(Piece::Tick(record)))
    }
}
