//! What a session is started with.

use std::ffi::c_char;
use std::time::Duration;

use lockjoint_driver::{self as driver, Options, Record, Start, keyed};
use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::{ClientSettings, HostSettings};
use lockjoint_sim::{Fx, World};
use strum_macros::FromRepr;

use crate::pointer::{In, Maybe, Raw};
use crate::row::Optional;
use crate::state::StateId;
use crate::status::{Result, Status};
use crate::transport::Mailbox;
use crate::world::WorldId;

/// What kind of session to run. A game's code is the same in all of them.
#[repr(u32)]
#[derive(Clone, Copy, FromRepr)]
pub enum Mode {
    /// One machine, with no network.
    Alone,
    /// Alone, but every tick is also rolled back and compared. Rules that would desync over a network do so here.
    SyncTest,
    /// Hosts on the target, an address such as "0.0.0.0:4000", and plays.
    Host,
    /// Hosts from behind a router, through the server whose key is the target.
    HostVia,
    /// Plays in the session whose invite is the target, and may take over if its host leaves.
    Join,
    /// Watches that session.
    Spectate,
    /// Plays in the server's room whose invite is the target. The first to arrive opens it with their world.
    Room,
    /// Hosts over a transport of the game's own.
    HostOver,
    /// Joins over one.
    JoinOver,
    /// Plays the replay whose path is the target.
    Replay,
}

/// A session's settings. A mode uses those that it has a use for, and all of them are copied.
#[repr(C)]
pub struct SessionDef {
    pub mode: Raw<Mode>,
    /// An address, a key, an invite or a path, as the mode says.
    pub target: Maybe<c_char>,
    /// What it starts from. It is not needed to join, to spectate or to play a replay.
    pub world: WorldId,
    /// The game's first state. Null is empty.
    pub state: StateId,
    /// What the rules may read throughout. Null is empty.
    pub config: StateId,
    /// The file to record a replay to. With none, a temporary one is kept if a machine desyncs.
    pub record: Maybe<c_char>,
    /// Whether to keep that temporary one. True by default.
    pub record_desyncs: bool,
    /// What the lobby calls this machine's player.
    pub name: Maybe<c_char>,
    /// How many players share this machine. 1 by default.
    pub local_players: u8,
    /// Whether they are ready as soon as they have the world. True by default.
    pub is_ready: bool,
    /// The ticks between reading an input and playing it.
    pub input_delay: Optional<u32>,
    /// The most ticks that are predicted. 0 is lockstep.
    pub window: Optional<u32>,
    /// How long a silent machine is waited for.
    pub timeout_seconds: Optional<f64>,
    /// How many players a host waits for. 1 by default. With no network it waits for no others.
    pub players: u8,
    /// How many it admits. 8 by default.
    pub seats: u8,
    /// How many spectators it admits.
    pub spectators: Optional<u16>,
    /// After how many ticks it ends the session.
    pub ticks: Optional<u64>,
    /// How long it counts down for.
    pub countdown_seconds: Optional<f64>,
    /// The time in which the drawn error of a correction halves. 0.05 by default.
    pub half_life_seconds: Optional<f64>,
    /// A correction of more metres than this is drawn at once. 2 by default.
    pub snap_distance: Optional<Fx>,
}

pub fn duration(seconds: f64, name: &str) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(seconds).ok().filter(|it| it.as_secs() <= u64::from(u32::MAX));
    duration.ok_or_else(|| Status::Invalid.because(format_args!("`{name}` must be from 0 to 4e9, and is {seconds}")))
}

/// A copy that no later edit of the caller's can reach.
pub fn copy_of(world: WorldId) -> Result<World> {
    let mut copy = World::new();
    copy.restore(&world.read(|world| Ok(world.save()))?);
    Ok(copy)
}

fn with<S, T>(settings: S, value: Option<T>, set: fn(S, T) -> S) -> S {
    value.into_iter().fold(settings, set)
}

impl SessionDef {
    /// With the mailbox, if the mode has one.
    pub fn mode(&self) -> Result<(driver::Mode, Option<Mailbox>)> {
        let (target, mailbox) = (|| self.target.text("target").map(String::from), Mailbox::default());
        let mode = match self.mode.read(Mode::from_repr)? {
            Mode::Alone | Mode::SyncTest if self.local_players == 0 => {
                return Err(Status::Invalid.because("with no network and no `local_players`, a session never starts"));
            }
            Mode::Alone => driver::Mode::Alone,
            Mode::SyncTest => driver::Mode::SyncTest,
            Mode::Host => driver::Mode::Host(target()?),
            Mode::HostVia => driver::Mode::HostVia(target()?),
            Mode::Join => driver::Mode::Join(target()?),
            Mode::Spectate => driver::Mode::Spectate(target()?),
            Mode::Room => driver::Mode::Room(target()?),
            Mode::HostOver => return Ok((driver::Mode::HostOver(Box::new(mailbox.clone())), Some(mailbox))),
            Mode::JoinOver => return Ok((driver::Mode::JoinOver(Box::new(mailbox.clone())), Some(mailbox))),
            Mode::Replay => driver::Mode::Replay(target()?.into()),
        };
        Ok((mode, None))
    }

    pub fn start(&self) -> Result<Start> {
        Ok(keyed::start(copy_of(self.world)?, &self.state.copy()?, &self.config.copy()?))
    }

    pub fn options(&self) -> Result<Options> {
        let time = |seconds: Optional<f64>, name| seconds.get().map(|seconds| duration(seconds, name)).transpose();
        let timeout = time(self.timeout_seconds, "timeout_seconds")?;

        let client = ClientSettings::new().players(self.local_players).ready(self.is_ready);
        let client = with(client, self.name.optional_text("name")?, ClientSettings::name);
        let client = with(client, self.input_delay.get(), ClientSettings::input_delay);
        let client = with(with(client, self.window.get(), ClientSettings::window), timeout, ClientSettings::timeout);

        let host = with(HostSettings::new(self.players).seats(self.seats), timeout, HostSettings::timeout);
        let host =
            with(with(host, self.spectators.get(), HostSettings::spectators), self.ticks.get(), HostSettings::ticks);
        let host = with(host, time(self.countdown_seconds, "countdown_seconds")?, HostSettings::countdown);

        let smoother = with(Smoother::new(), time(self.half_life_seconds, "half_life_seconds")?, Smoother::half_life);
        let smoother = with(smoother, self.snap_distance.get(), Smoother::snap_distance);

        let unasked = if self.record_desyncs { Record::OnDesync } else { Record::Never };
        let record = self.record.optional_text("record")?.map_or(unasked, |path| Record::To(path.into()));
        Ok(Options { client, host, record, smoother })
    }
}

/// A session of one player alone. It needs a world.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_session_def() -> SessionDef {
    SessionDef {
        mode: Raw::new(Mode::Alone as u32),
        target: In::NULL,
        world: WorldId { bits: 0 },
        state: StateId { bits: 0 },
        config: StateId { bits: 0 },
        record: In::NULL,
        record_desyncs: true,
        name: In::NULL,
        local_players: 1,
        is_ready: true,
        input_delay: Optional::default(),
        window: Optional::default(),
        timeout_seconds: Optional::default(),
        players: 1,
        seats: 8,
        spectators: Optional::default(),
        ticks: Optional::default(),
        countdown_seconds: Optional::default(),
        half_life_seconds: Optional::default(),
        snap_distance: Optional::default(),
    }
}
