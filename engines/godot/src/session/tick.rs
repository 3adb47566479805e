//! `LockjointTick`: a copy of what happens in one tick, and what the rules say back.

use std::sync::Arc;

use godot::prelude::*;
use lockjoint_driver::keyed::{KeyedTick, Value, Values};
use lockjoint_netcode::{PlayerCommand, PlayerId, PlayerInput};
use lockjoint_sim::Touch;

use crate::convert::{self, player_list};
use crate::guard::{self, Answer};
use crate::values::{self, LockjointValues};
use crate::world::LockjointTouch;

/// What a player asked for once, with `LockjointSession.send_command`.
#[derive(GodotClass)]
#[class(no_init)]
struct LockjointCommand {
    /// Who sent it.
    #[var(no_set)]
    player: i32,
    /// What they sent.
    #[var(no_set)]
    bytes: PackedByteArray,
    command: PlayerCommand<Vec<u8>>,
}

/// What happens in one tick. It is of use only until `_tick` returns.
#[derive(GodotClass)]
#[class(no_init)]
pub struct LockjointTick {
    call: Option<Call>,
}

struct Call {
    number: u64,
    config: Values,
    inputs: Vec<PlayerInput<Arc<[u8]>>>,
    commands: Vec<PlayerCommand<Vec<u8>>>,
    joined: Vec<PlayerId>,
    left: Vec<PlayerId>,
    touches: Vec<Touch>,
    deferred: Vec<Vec<u8>>,
    replies: Vec<Reply>,
}

enum Reply {
    Emit(String, Option<Value>),
    Defer(u32, Vec<u8>),
    Fail(PlayerCommand<Vec<u8>>, String),
}

impl LockjointTick {
    pub fn open(call: &KeyedTick<'_, '_>) -> Gd<Self> {
        let call = Some(Call {
            number: call.tick.number(),
            config: call.config.clone(),
            inputs: call.tick.inputs().into(),
            commands: call.tick.commands().into(),
            joined: call.tick.joined().into(),
            left: call.tick.left().into(),
            touches: call.tick.touches().into(),
            deferred: call.deferred.into(),
            replies: Vec::new(),
        });
        Gd::from_object(Self { call })
    }

    pub fn close(&mut self, call: &mut KeyedTick<'_, '_>) {
        for reply in self.call.take().into_iter().flat_map(|it| it.replies) {
            match reply {
                Reply::Emit(name, value) => call.emit(name, value),
                Reply::Defer(ticks, command) => call.defer(ticks, command),
                Reply::Fail(command, reason) => call.tick.fail(&command, reason),
            }
        }
    }

    fn now(&self) -> Answer<&Call> {
        self.call.as_ref().ok_or_else(|| guard::expired("tick"))
    }

    fn input_of(&self, player: i64) -> Answer<&PlayerInput<Arc<[u8]>>> {
        let found = self.now()?.inputs.iter().find(|it| i64::from(it.player.index()) == player);
        found.ok_or_else(|| format!("player {player} is not in this tick").into())
    }

    fn reply(&mut self, reply: Reply) -> Answer<()> {
        self.call.as_mut().ok_or_else(|| guard::expired("tick"))?.replies.push(reply);
        Ok(())
    }
}

#[godot_api]
impl LockjointTick {
    /// Its number.
    #[func]
    fn number(&self) -> Answer<i64> {
        Ok(self.now()?.number.cast_signed())
    }

    /// What the host chose in `_setup`, for the whole session.
    #[func]
    fn config(&self) -> Answer<Gd<LockjointValues>> {
        Ok(LockjointValues::view(&self.now()?.config))
    }

    /// The players who are in the game, in order.
    #[func]
    fn players(&self) -> Answer<PackedInt32Array> {
        Ok(player_list(self.now()?.inputs.iter().map(|it| it.player)))
    }

    /// A player's input. It is padded with zeros to at least `size` bytes, since one that has not come yet is empty.
    #[func]
    fn input(&self, player: i64, #[opt(default = 0)] size: u16) -> Answer<PackedByteArray> {
        let mut bytes = self.input_of(player)?.input.to_vec();
        bytes.resize(bytes.len().max(size.into()), 0);
        Ok(bytes.into())
    }

    /// Whether the host had to fill in a player's input.
    #[func]
    fn is_filled_in(&self, player: i64) -> Answer<bool> {
        Ok(self.input_of(player)?.filled_in)
    }

    /// The players who enter the game in this tick.
    #[func]
    fn joined(&self) -> Answer<PackedInt32Array> {
        Ok(player_list(self.now()?.joined.iter().copied()))
    }

    /// The players who leave it.
    #[func]
    fn left(&self) -> Answer<PackedInt32Array> {
        Ok(player_list(self.now()?.left.iter().copied()))
    }

    /// The commands that take effect.
    #[func]
    fn commands(&self) -> Answer<Array<Gd<LockjointCommand>>> {
        Ok(Array::from_iter(self.now()?.commands.iter().map(|it| {
            let (player, bytes) = (it.player.index().into(), (&*it.command).into());
            Gd::from_object(LockjointCommand { player, bytes, command: it.clone() })
        })))
    }

    /// The touches that began or ended in the last step.
    #[func]
    fn touches(&self) -> Answer<Array<Gd<LockjointTouch>>> {
        Ok(self.now()?.touches.iter().map(LockjointTouch::wrap).collect())
    }

    /// What `defer` put off until this tick.
    #[func]
    fn deferred(&self) -> Answer<Array<PackedByteArray>> {
        Ok(self.now()?.deferred.iter().map(|bytes| PackedByteArray::from(&bytes[..])).collect())
    }

    /// Has the session's `effect` signal fire, once however often this tick is played. The value is a state's, or null.
    #[func]
    fn emit(&mut self, name: GString, value: Variant) -> Answer<()> {
        self.reply(Reply::Emit(name.to_string(), convert::optional(&value, values::read)?))
    }

    /// Puts some bytes off by at least one tick. The tick that they are due in is never predicted.
    #[func]
    fn defer(&mut self, ticks: Variant, bytes: PackedByteArray) -> Answer<()> {
        self.reply(Reply::Defer(convert::whole(&ticks)?, bytes.to_vec()))
    }

    /// Tells a command's sender that it did nothing.
    #[func]
    fn fail(&mut self, command: Option<Gd<LockjointCommand>>, reason: GString) -> Answer<()> {
        let command = command.ok_or("the command is null")?.bind().command.clone();
        self.reply(Reply::Fail(command, reason.to_string()))
    }
}
