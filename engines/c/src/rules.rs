//! A game's callbacks, as the keyed rules and the driver call them.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use lockjoint_driver::keyed::{self, Callbacks, KeyedGame, KeyedTick, Values};
use lockjoint_netcode::{self as net, GameId, GameState, PlayerId};
use lockjoint_sim::World;

use crate::loan::Loan;
use crate::pointer::{In, Maybe, Out, Raw};
use crate::state::StateId;
use crate::status::{Result, Status, abandon, call_out};
use crate::tick::{self, Tick};
use crate::world::WorldId;

/// The most bytes in an input.
pub const MAX_INPUT: usize = 256;

/// What one player holds in one tick. Another machine may send any size, so the bytes past it are always zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Input {
    pub bytes: [u8; MAX_INPUT],
    /// How many count. None means that nothing is held.
    pub size: usize,
}

impl Input {
    pub fn padded(given: &[u8]) -> Self {
        let (mut bytes, size) = ([0; MAX_INPUT], given.len().min(MAX_INPUT));
        bytes[..size].copy_from_slice(&given[..size]);
        Self { bytes, size }
    }

    fn written_by(&self, callback: &str) -> &[u8] {
        self.bytes.get(..self.size).unwrap_or_else(|| abandon(callback, "an input holds at most 256 bytes"))
    }
}

/// The game as a callback other than `tick` may read it.
#[repr(C)]
pub struct View {
    /// Whose input or command it is.
    pub player: u8,
    /// The tick that an input is for, or that the world is at when a command is judged.
    pub tick: u64,
    pub world: WorldId,
    pub state: StateId,
    pub config: StateId,
}

impl View {
    fn lend(player: PlayerId, tick: u64, world: &World, game: KeyedGame<'_>, body: impl FnOnce(In<Self>)) {
        let loans = [Loan::shared(world), Loan::shared(game.state), Loan::shared(game.config)];
        let [state, config] = [1, 2].map(|at| StateId { bits: loans[at].id });
        body(In::new(&Self { player: player.index(), tick, world: WorldId { bits: loans[0].id }, state, config }));
    }
}

/// A game. Its callbacks run only within calls on its session, on the caller's thread, and must not throw or jump out. Any may be
/// null. One that returns a status other than OK ends the session, and the call that ran it fails with its message.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Rules {
    /// Machines need the same name and version to share a session.
    pub name: In<c_char>,
    pub version: u32,
    /// Passed to each callback.
    pub context: *mut c_void,
    /// Plays one tick, before the world's step. A rollback plays it again, so all that it remembers belongs in the world or the
    /// state.
    pub tick: Option<extern "C" fn(context: *mut c_void, tick: In<Tick>) -> Raw<Status>>,
    /// Writes what one of this machine's players holds down. The input starts empty.
    pub input: Option<extern "C" fn(context: *mut c_void, view: In<View>, input: Out<Input>) -> Raw<Status>>,
    /// Turns a player's last input into a guess at one that is late. By default it is repeated.
    pub guess: Option<extern "C" fn(context: *mut c_void, input: Out<Input>) -> Raw<Status>>,
    /// Judges a command before it is confirmed. To refuse it, point `reason` at text that outlives the callback.
    #[expect(clippy::type_complexity, reason = "the header and the C# declarations are read from the signature")]
    pub veto: Option<
        extern "C" fn(
            context: *mut c_void,
            view: In<View>,
            command: In<u8>,
            size: usize,
            reason: Out<Maybe<c_char>>,
        ) -> Raw<Status>,
    >,
}

// SAFETY: the context is never read here. It is handed back only within the caller's own calls, on the thread that makes them.
unsafe impl Send for Rules {}
// SAFETY: as above.
unsafe impl Sync for Rules {}

impl Rules {
    /// The name is copied, and not read again.
    pub fn keyed(self) -> Result<Arc<dyn net::Rules>> {
        Ok(keyed::rules(GameId::new(self.name.text("name")?, self.version), Arc::new(self)))
    }

    pub fn read_input(&self, view: &net::View<'_, dyn GameState>) -> Arc<[u8]> {
        let mut input = Input::padded(&[]);
        if let Some((callback, game)) = self.input.zip(KeyedGame::of(view.game)) {
            View::lend(view.player, view.tick, view.world, game, |view| {
                call_out("input", || callback(self.context, view, Out::to(&mut input)));
            });
        }
        input.written_by("input").into()
    }
}

impl Callbacks for Rules {
    fn tick(&self, world: &mut World, state: &mut Values, call: &mut KeyedTick<'_, '_>) {
        if let Some(callback) = self.tick {
            tick::lend(world, state, call, |tick| call_out("tick", || callback(self.context, tick)));
        }
    }

    fn guess(&self, last: &[u8]) -> Vec<u8> {
        let Some(callback) = self.guess else { return last.into() };
        let mut input = Input::padded(last);
        call_out("guess", || callback(self.context, Out::to(&mut input)));
        input.written_by("guess").into()
    }

    fn veto(&self, world: &World, game: KeyedGame<'_>, player: PlayerId, command: &[u8]) -> Option<String> {
        let (callback, mut reason) = (self.veto?, In::NULL);
        View::lend(player, world.tick(), world, game, |view| {
            let bytes = In::new(command.as_ptr());
            call_out("veto", || callback(self.context, view, bytes, command.len(), Out::to(&mut reason)));
        });
        reason.optional_text("reason").unwrap_or_else(|fault| abandon("veto", &fault.1)).map(Into::into)
    }
}

/// Rules with no callbacks, at version 1. They need a name.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_rules() -> Rules {
    Rules {
        name: In::NULL,
        version: 1,
        context: std::ptr::null_mut(),
        tick: None,
        input: None,
        guess: None,
        veto: None,
    }
}
