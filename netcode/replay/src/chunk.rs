//! The container: a magic number, then chunks, each a fixed head and an LZ4 block.
//!
//! A head has its own checksum, so a reader can skip from head to head without reading what lies between.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use lockjoint_rules::bytes::{Malformed, Reader, encode, require};
use lockjoint_rules::limits::MAX_TICK;
use lockjoint_rules::log::hash_bytes;
use lockjoint_sim::stored::Unreadable;
use serde::{Deserialize, Serialize};

use super::error::{ReplayError, TooLarge};

/// As in PNG, these bytes show up a transfer that changed line endings or dropped the high bit.
pub(crate) const MAGIC: [u8; 8] = *b"\x89LJR\r\n\x1a\n";
pub(crate) const FORMAT_VERSION: u32 = 2;

pub(crate) const HEADER: u8 = 1;
/// A state. The first is where the replay starts. The rest repeat what the ticks lead to, as deltas from the first.
pub(crate) const KEYFRAME: u8 = 2;
pub(crate) const TICKS: u8 = 3;
pub(crate) const END: u8 = 4;
/// A state that took the place of the one reached. Its head has its own tick, which may be later.
pub(crate) const REPAIR: u8 = 5;
pub(crate) const RECONNECT: u8 = 6;
/// One bulky shape, which later chunks refer to by its place.
pub(crate) const SHAPE: u8 = 7;
pub(crate) const LAST_REQUIRED: u8 = SHAPE;
/// A reader skips a kind with this bit that it does not know, and stops at one without.
pub(crate) const OPTIONAL: u8 = lockjoint_sim::stored::OPTIONAL;
pub(crate) const HOST_CHECKS: u8 = OPTIONAL | 1;
/// The poses during one chunk of ticks.
pub(crate) const TRACK: u8 = OPTIONAL | 2;
/// A change of host. It names its own tick, which may be before or after the one reached.
pub(crate) const HANDOVER: u8 = OPTIONAL | 3;
/// What the game's values have newly shown of its types.
pub(crate) const DESCRIPTION: u8 = OPTIONAL | 4;
/// The most that all of those may hold together.
pub(crate) const MAX_DESCRIPTION_BYTES: usize = 1 << 20;

const HEAD_BYTES: usize = 31;
/// LZ4 cannot expand by more, so a length beyond this is false.
const MAX_EXPANSION: u64 = 255;

/// Followed by 4 bytes of its own XXH3. It is the same in every format.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Head {
    pub kind: u8,
    /// The state that the replay has reached where the chunk begins.
    #[serde(with = "postcard::fixint::le")]
    pub tick: u64,
    /// How many ticks the chunk adds.
    #[serde(with = "postcard::fixint::le")]
    pub ticks: u16,
    #[serde(with = "postcard::fixint::le")]
    stored_bytes: u32,
    #[serde(with = "postcard::fixint::le")]
    pub plain_bytes: u32,
    #[serde(with = "postcard::fixint::le")]
    checksum: u64,
}

impl Head {
    /// The length of the whole chunk.
    pub fn span(&self) -> u64 {
        HEAD_BYTES as u64 + u64::from(self.stored_bytes)
    }
}

/// Refuses a chunk that is too large once decompressed. Recorder and reader both ask, so what one writes the other reads.
fn require_size(kind: u8, bytes: u64) -> Result<(), TooLarge> {
    let (mebibytes, limit) = match kind {
        HEADER => (64, "its header, with the config and metadata, may take at most 64 MiB"),
        HOST_CHECKS => (4, "a chunk of the host's hashes may take at most 4 MiB"),
        // The largest mesh takes 150 MB.
        _ => (256, "one state, shape or chunk of ticks may take at most 256 MiB"),
    };
    if bytes <= mebibytes << 20 { Ok(()) } else { Err(TooLarge(limit)) }
}

fn head_checksum(fields: &[u8]) -> [u8; 4] {
    (hash_bytes(fields) as u32).to_le_bytes()
}

/// Gives the chunk's length.
pub(crate) fn write(sink: &mut dyn Write, kind: u8, tick: u64, ticks: u16, plain: &[u8]) -> io::Result<u64> {
    require_size(kind, plain.len() as u64)?;
    if tick >= MAX_TICK {
        return Err(TooLarge("its ticks must be below 2^62").into());
    }
    let (stored, plain_bytes) = (lz4_flex::block::compress(plain), plain.len() as u32);
    let head =
        Head { kind, tick, ticks, stored_bytes: stored.len() as u32, plain_bytes, checksum: hash_bytes(&stored) };
    let fields = encode(&head);
    sink.write_all(&[&fields[..], &head_checksum(&fields), &stored].concat())?;
    Ok(head.span())
}

/// Where the chunks after the header go.
pub(crate) struct Sink {
    /// `None` once a write has failed, since nothing after a gap could be read.
    out: Option<Box<dyn Write + Send>>,
    /// The state that the chunks so far reach.
    pub tick: u64,
    /// Bytes since the header.
    pub written: u64,
}

impl Sink {
    pub fn start(mut out: Box<dyn Write + Send>, tick: u64, header: &[u8]) -> io::Result<Self> {
        out.write_all(&MAGIC)?;
        write(&mut out, HEADER, tick, 0, header)?;
        Ok(Self { out: Some(out), tick, written: 0 })
    }

    /// Refuses every later write.
    pub fn close(&mut self) {
        self.out = None;
    }

    /// Gives the chunk's place: its distance from the header's end.
    pub fn write(&mut self, kind: u8, ticks: u16, plain: &[u8]) -> io::Result<u64> {
        let mut out = self.out.take().ok_or_else(|| io::Error::other("an earlier write to this replay failed"))?;
        let place = self.written;
        self.written += write(&mut out, kind, self.tick, ticks, plain)?;
        self.tick += u64::from(ticks);
        out.flush()?;
        self.out = Some(out);
        Ok(place)
    }
}

/// Why a chunk could not be read. The caller knows up to which tick all was well.
pub(crate) enum Flaw {
    Io(io::Error),
    Cut,
    Damaged(&'static str),
    Newer,
    TooLarge(TooLarge),
}

impl Flaw {
    pub fn after(self, whole_until: Option<u64>) -> ReplayError {
        match self {
            Self::Io(error) => ReplayError::Io(error),
            Self::Cut => ReplayError::Cut { whole_until },
            Self::Damaged(why) => ReplayError::Damaged { whole_until, why },
            Self::Newer => ReplayError::NewerFormat {},
            Self::TooLarge(TooLarge(limit)) => ReplayError::TooLarge { limit },
        }
    }
}

impl From<Malformed> for Flaw {
    fn from(malformed: Malformed) -> Self {
        if malformed == Malformed::NEWER { Self::Newer } else { Self::Damaged(malformed.0) }
    }
}

impl From<TooLarge> for Flaw {
    fn from(limit: TooLarge) -> Self {
        Self::TooLarge(limit)
    }
}

impl From<Unreadable> for Flaw {
    fn from(unreadable: Unreadable) -> Self {
        Malformed::from(unreadable).into()
    }
}

pub(crate) trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

/// A replay's bytes, as long as they were when it was opened. Threads take turns only to read them.
pub(crate) struct Source {
    bytes: Mutex<Box<dyn Seekable>>,
    pub length: u64,
}

impl Source {
    pub fn new(mut bytes: Box<dyn Seekable>) -> io::Result<Self> {
        Ok(Self { length: bytes.seek(SeekFrom::End(0))?, bytes: Mutex::new(bytes) })
    }

    pub fn read(&self, offset: u64, count: u64) -> Result<Vec<u8>, Flaw> {
        if offset.saturating_add(count) > self.length {
            return Err(Flaw::Cut);
        }
        let mut out = vec![0; count as usize];
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        bytes.seek(SeekFrom::Start(offset)).and_then(|_| bytes.read_exact(&mut out)).map_err(Flaw::Io)?;
        Ok(out)
    }

    /// The head at `offset`, if its whole chunk is there.
    pub fn head(&self, offset: u64) -> Result<Head, Flaw> {
        let bytes = self.read(offset, HEAD_BYTES as u64)?;
        let (fields, checksum) = bytes.split_at(HEAD_BYTES - 4);
        require(checksum == head_checksum(fields), "a chunk's head fails its checksum")?;
        let head: Head = Reader(fields).value()?;
        let most = u64::from(head.stored_bytes) * MAX_EXPANSION;
        require(u64::from(head.plain_bytes) <= most && head.tick < MAX_TICK, "a chunk's head is out of range")?;
        if offset + head.span() > self.length { Err(Flaw::Cut) } else { Ok(head) }
    }

    /// The chunk's block, checked but not decompressed.
    pub fn block(&self, offset: u64, head: &Head) -> Result<Vec<u8>, Flaw> {
        require_size(head.kind, head.plain_bytes.into())?;
        let most = lz4_flex::block::get_maximum_output_size(head.plain_bytes as usize);
        require(head.stored_bytes as usize <= most, "a chunk's head is out of range")?;
        let stored = self.read(offset + HEAD_BYTES as u64, head.stored_bytes.into())?;
        require(hash_bytes(&stored) == head.checksum, "a chunk fails its checksum")?;
        Ok(stored)
    }

    pub fn contents(&self, offset: u64, head: &Head) -> Result<Vec<u8>, Flaw> {
        let stored = self.block(offset, head)?;
        let plain = lz4_flex::block::decompress(&stored, head.plain_bytes as usize).ok();
        plain
            .filter(|plain| plain.len() == head.plain_bytes as usize)
            .ok_or(Flaw::Damaged("a chunk does not decompress"))
    }
}
