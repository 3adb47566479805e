//! What the `tick` callback is given, and what it may ask for.

use std::ffi::c_char;

use lockjoint_driver::keyed::{Effect, KeyedTick, Values};
use lockjoint_netcode::PlayerId;
use lockjoint_sim::World;

use crate::loan::{self, Loan};
use crate::pointer::{Given, In};
use crate::reading::{Touch, touches};
use crate::rules::Input;
use crate::state::StateId;
use crate::status::{Result, Status, run};
use crate::value::Value;
use crate::world::WorldId;

/// The tick that is being played.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickId {
    pub bits: u64,
}

/// One player's input for a tick.
#[repr(C)]
pub struct PlayerInput {
    pub player: u8,
    /// Whether it is a guess, because theirs was late.
    pub filled_in: bool,
    pub input: Input,
}

/// Something that a player does once. Another machine may send any bytes, so check their count.
#[repr(C)]
pub struct Command {
    /// 0 for one that was deferred.
    pub player: u8,
    pub bytes: In<u8>,
    pub bytes_count: usize,
}

/// What happens in one tick. Its ids and its arrays last until the callback returns.
#[repr(C)]
pub struct Tick {
    pub id: TickId,
    pub number: u64,
    /// To read and edit, but not to step, restore or destroy.
    pub world: WorldId,
    pub state: StateId,
    /// What the host chose for the whole session, to read.
    pub config: StateId,
    /// One for each player who is in the game.
    pub inputs: In<PlayerInput>,
    pub inputs_count: usize,
    pub commands: In<Command>,
    pub commands_count: usize,
    /// The commands that earlier ticks deferred to this one.
    pub deferred: In<Command>,
    pub deferred_count: usize,
    /// The players who enter the game in this tick.
    pub joined: In<u8>,
    pub joined_count: usize,
    /// The players who leave it.
    pub left: In<u8>,
    pub left_count: usize,
    /// Those of the last step.
    pub touches: In<Touch>,
    pub touches_count: usize,
}

/// What the callback asks for, which is passed on when it returns.
#[derive(Default)]
struct Requests {
    commands: usize,
    effects: Vec<Effect>,
    deferrals: Vec<(u32, Vec<u8>)>,
    failures: Vec<(usize, String)>,
}

pub fn lend(world: &mut World, state: &mut Values, call: &mut KeyedTick<'_, '_>, body: impl FnOnce(In<Tick>)) {
    let (mut given, sent) = (Given::default(), call.tick.commands());
    let mut requests = Requests { commands: sent.len(), ..Requests::default() };
    let command = |player, bytes: &[u8]| Command { player, bytes: In::new(bytes.as_ptr()), bytes_count: bytes.len() };
    let (inputs, inputs_count) = given.list(call.tick.inputs().iter().map(|it| PlayerInput {
        player: it.player.index(),
        filled_in: it.filled_in,
        input: Input::padded(&it.input),
    }));
    let (commands, commands_count) = given.list(sent.iter().map(|it| command(it.player.index(), &it.command)));
    let (deferred, deferred_count) = given.list(call.deferred.iter().map(|bytes| command(0, bytes)));
    let (joined, joined_count) = given.list(call.tick.joined().iter().copied().map(PlayerId::index));
    let (left, left_count) = given.list(call.tick.left().iter().copied().map(PlayerId::index));
    let (touches, touches_count) = given.list(touches(call.tick.touches()));

    let loans = [Loan::mutable(&mut requests), Loan::mutable(world), Loan::mutable(state), Loan::shared(call.config)];
    body(In::new(&Tick {
        id: TickId { bits: loans[0].id },
        number: call.tick.number(),
        world: WorldId { bits: loans[1].id },
        state: StateId { bits: loans[2].id },
        config: StateId { bits: loans[3].id },
        inputs,
        inputs_count,
        commands,
        commands_count,
        deferred,
        deferred_count,
        joined,
        joined_count,
        left,
        left_count,
        touches,
        touches_count,
    }));
    drop(loans);

    requests.effects.into_iter().for_each(|effect| call.emit(effect.name, effect.value));
    requests.deferrals.into_iter().for_each(|(ticks, command)| call.defer(ticks, command));
    requests.failures.into_iter().for_each(|(index, reason)| call.tick.fail(&sent[index], reason));
}

fn request(tick: TickId, body: impl FnOnce(&mut Requests) -> Result<()>) -> Status {
    run(|| loan::write(tick.bits, body))
}

/// Reports an effect, such as a sound. A frame tells of it once, however often its tick is played.
#[unsafe(no_mangle)]
pub extern "C" fn lj_tick_emit(tick: TickId, name: In<c_char>, value: Value) -> Status {
    request(tick, |requests| {
        requests.effects.push(Effect { name: name.text("name")?.into(), value: value.to_keyed()? });
        Ok(())
    })
}

/// Has a command come back this many ticks on, in a tick that is not predicted.
#[unsafe(no_mangle)]
pub extern "C" fn lj_tick_defer(tick: TickId, ticks: u32, command: In<u8>, command_count: usize) -> Status {
    request(tick, |requests| {
        requests.deferrals.push((ticks, command.list(command_count, "command")?.into()));
        Ok(())
    })
}

/// Tells the sender of one of this tick's commands that it could not be carried out.
#[unsafe(no_mangle)]
pub extern "C" fn lj_tick_fail_command(tick: TickId, index: usize, reason: In<c_char>) -> Status {
    request(tick, |requests| {
        if index >= requests.commands {
            return Err(Status::NotFound.because(format_args!("the tick has no command {index}")));
        }
        requests.failures.push((index, reason.text("reason")?.into()));
        Ok(())
    })
}
