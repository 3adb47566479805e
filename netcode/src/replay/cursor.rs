//! Reading a replay's contents in order, one chunk in memory at a time.

use std::sync::Arc;

use super::chunk::{END, FORMAT_VERSION, Flaw, HEADER, HOST_CHECKS, Head, KEYFRAME, MAGIC, OPTIONAL, Source, TICKS};
use super::error::ReplayError;
use super::header::{Header, Level};
use super::record::{Record, read_keyframe};
use crate::bytes::{Malformed, Reader, require};
use crate::log::Check;
use crate::log::delta::Delta;
use crate::rules::State;

/// What a replay holds, from the heads of its chunks. Damage inside a chunk shows only when that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The starting state's tick.
    pub first_tick: u64,
    /// The last state that can be reached.
    pub last_tick: u64,
    /// How many keyframes it has, the starting state among them.
    pub keyframes: u64,
    /// Its size.
    pub bytes: u64,
    /// What comes after `last_tick`.
    pub ending: Ending,
}

/// How a replay ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// With its end mark.
    Finished,
    /// Too soon: the recorder crashed, ran out of room, or is still at work.
    Cut,
    /// In bytes that cannot be read.
    Damaged,
}

pub(super) enum Piece {
    Tick(Record),
    Keyframe(State),
    HostChecks(Vec<Check>),
}

/// The first keyframe. It is decoded once, since it holds the level's shapes and the others are deltas from it.
struct Start {
    offset: u64,
    state: State,
}

/// A place in a replay.
#[derive(Clone)]
pub(super) struct Cursor {
    level: Level,
    /// `None` only while the replay is being opened.
    start: Option<Arc<Start>>,
    /// Where the next chunk begins.
    offset: u64,
    /// The state that has been reached.
    pub tick: u64,
    ended: bool,
    /// The chunk of ticks that is being read.
    bytes: Vec<u8>,
    read: usize,
    ticks_left: u16,
    log: Delta,
}

impl Flaw {
    fn after(self, whole_until: Option<u64>) -> ReplayError {
        match self {
            Self::Io(error) => ReplayError::Io(error),
            Self::Cut => ReplayError::Cut { whole_until },
            Self::Damaged(why) => ReplayError::Damaged { whole_until, why },
            Self::Newer => ReplayError::NewerFormat {},
        }
    }
}

impl Cursor {
    /// Reads the header and the starting state, and gives a cursor on that state.
    pub fn open(source: &mut Source) -> Result<(Header, State, Self), ReplayError> {
        match source.read(0, MAGIC.len() as u64) {
            Ok(magic) if magic == MAGIC => Self::read_front(source).map_err(|flaw| flaw.after(None)),
            Err(Flaw::Io(error)) => Err(error.into()),
            _ => Err(ReplayError::NotAReplay),
        }
    }

    fn read_front(source: &mut Source) -> Result<(Header, State, Self), Flaw> {
        let offset = MAGIC.len() as u64;
        let head = source.head(offset)?;
        require(head.kind == HEADER, "it has no header")?;
        let bytes = source.contents(offset, &head)?;
        if Reader(&bytes).varint()? > u64::from(FORMAT_VERSION) {
            return Err(Flaw::Newer);
        }
        let header: Header = Reader(&bytes).value()?;
        require(header.tick_rate > 0, "its tick rate is 0")?;
        let (level, offset, tick) = (header.level, offset + head.span(), head.tick);
        let cursor = Self {
            level,
            start: None,
            offset,
            tick,
            ended: false,
            bytes: Vec::new(),
            read: 0,
            ticks_left: 0,
            log: Delta::default(),
        };
        match cursor.clone().read_piece(source)? {
            Some(Piece::Keyframe(state)) => {
                let start = Some(Arc::new(Start { offset, state: state.clone() }));
                Ok((header, state, Self { start, ..cursor }))
            }
            _ => Err(Flaw::Damaged("it has no starting state")),
        }
    }

    pub fn damaged(&self, Malformed(why): Malformed) -> ReplayError {
        ReplayError::Damaged { whole_until: Some(self.tick), why }
    }

    /// `None` at a proper end.
    pub fn next(&mut self, source: &mut Source) -> Result<Option<Piece>, ReplayError> {
        self.read_piece(source).map_err(|flaw| flaw.after(Some(self.tick)))
    }

    pub fn next_record(&mut self, source: &mut Source) -> Result<Option<Record>, ReplayError> {
        loop {
            match self.next(source)? {
                Some(Piece::Tick(record)) => return Ok(Some(record)),
                Some(_) => {}
                None => return Ok(None),
            }
        }
    }

    fn read_piece(&mut self, source: &mut Source) -> Result<Option<Piece>, Flaw> {
        while self.ticks_left == 0 {
            let Some(head) = self.head(source)? else { return Ok(None) };
            if let Some(start) = self.start.as_ref().filter(|start| start.offset == self.offset) {
                let state = start.state.clone();
                self.pass(&head);
                return Ok(Some(Piece::Keyframe(state)));
            }
            let bytes = source.contents(self.offset, &head)?;
            let start = self.start.as_ref().map(|start| &start.state.world);
            let piece = match head.kind {
                KEYFRAME => Some(Piece::Keyframe(read_keyframe(&bytes, self.tick, start)?)),
                HOST_CHECKS => Some(Piece::HostChecks(Reader(&bytes).value()?)),
                _ => None,
            };
            self.pass(&head);
            if piece.is_some() {
                return Ok(piece);
            }
            (self.bytes, self.read, self.ticks_left, self.log) = (bytes, 0, head.ticks, Delta::default());
        }
        let mut reader = Reader(&self.bytes[self.read..]);
        let record = Record::read(&mut reader, &mut self.log, self.level, self.tick)?;
        self.read = self.bytes.len() - reader.0.len();
        self.ticks_left -= 1;
        self.tick += 1;
        Ok(Some(Piece::Tick(record)))
    }

    /// The next chunk's head, if it may stand here. Only optional chunks follow the end mark.
    fn head(&self, source: &mut Source) -> Result<Option<Head>, Flaw> {
        if self.ended && self.offset == source.length {
            return Ok(None);
        }
        let head = source.head(self.offset)?;
        let optional = head.kind & OPTIONAL != 0;
        if !optional && head.kind > END {
            return Err(Flaw::Newer);
        }
        let in_turn = head.tick == self.tick && (optional || head.kind > HEADER && !self.ended);
        require(in_turn && (head.ticks > 0) == (head.kind == TICKS), "a chunk is missing or out of place")?;
        Ok(Some(head))
    }

    fn pass(&mut self, head: &Head) {
        self.offset += head.span();
        self.ended |= head.kind == END;
    }

    /// Walks the heads from a chunk's start, shows `visit` a cursor on each keyframe, and sums up what it passed.
    pub fn scan(mut self, source: &mut Source, mut visit: impl FnMut(&Self)) -> Result<Summary, ReplayError> {
        let (first_tick, mut keyframes) = (self.tick, 0);
        let ending = loop {
            match self.head(source) {
                Ok(Some(head)) => {
                    if head.kind == KEYFRAME {
                        keyframes += 1;
                        visit(&self);
                    }
                    self.pass(&head);
                    self.tick += u64::from(head.ticks);
                }
                Ok(None) => break Ending::Finished,
                Err(Flaw::Cut) => break Ending::Cut,
                Err(Flaw::Damaged(_)) => break Ending::Damaged,
                Err(flaw) => return Err(flaw.after(Some(self.tick))),
            }
        };
        Ok(Summary { first_tick, last_tick: self.tick, keyframes, bytes: source.length, ending })
    }
}
