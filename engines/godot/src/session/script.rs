//! Calls out to GDScript: the rules, and a transport of the game's own.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use godot::builtin::AnyArray;
use godot::prelude::*;
use lockjoint_driver::Transport;
use lockjoint_driver::keyed::{Callbacks, KeyedGame, KeyedTick, Values};
use lockjoint_netcode::{Channel, GameState, Packet, PeerId, PlayerId, View};
use lockjoint_sim::World;

use super::tick::LockjointTick;
use crate::convert::{self, expected};
use crate::guard::{self, Answer, or_report};
use crate::values::LockjointValues;
use crate::world::{LockjointWorld, Viewer};

const MOST_INPUT_BYTES: usize = 256;

/// An object by its id, since the driver wants what can cross threads. It calls only on its caller's.
#[derive(Clone, Copy)]
pub struct Script(pub InstanceId);

impl Script {
    fn call(self, method: &str, arguments: &[Variant]) -> Answer<Variant> {
        let object = Gd::<Object>::try_from_instance_id(self.0);
        let object = object.map_err(|_| format!("the object whose `{method}` the session calls has been freed"))?;
        Ok(object.callable(method).callv(&VarArray::from_iter(arguments.iter().cloned())))
    }

    fn input(self, method: &str, arguments: &[Variant]) -> Answer<Vec<u8>> {
        let bytes = bytes(&self.call(method, arguments)?).map_err(|why| why.under(method))?;
        if bytes.len() > MOST_INPUT_BYTES {
            return Err(
                format!("`{method}` gave {} bytes, and an input is at most {MOST_INPUT_BYTES}", bytes.len()).into()
            );
        }
        Ok(bytes)
    }
}

fn bytes(value: &Variant) -> Answer<Vec<u8>> {
    value.try_to::<PackedByteArray>().map(|it| it.to_vec()).map_err(|_| expected("a PackedByteArray", value))
}

pub struct Rules {
    script: Script,
    viewer: Viewer,
    /// It stands in the session's place while a script has the session's world.
    spare: Mutex<Option<Box<World>>>,
}

impl Rules {
    pub fn new(script: Script) -> Self {
        Self { script, viewer: Viewer::default(), spare: Mutex::default() }
    }

    pub fn read_input(&self, view: &View<'_, dyn GameState>) -> Arc<[u8]> {
        let arguments = [view.player.index().to_variant(), view.tick.cast_signed().to_variant()];
        or_report(self.script.input("_read_input", &arguments)).into()
    }

    fn replace_spare(&self, spare: Option<Box<World>>) -> Option<Box<World>> {
        std::mem::replace(&mut self.spare.lock().unwrap_or_else(PoisonError::into_inner), spare)
    }
}

impl Callbacks for Rules {
    /// The world and the state are moved into their handles and back, so a handle that is kept points at nothing.
    fn tick(&self, world: &mut World, state: &mut Values, call: &mut KeyedTick<'_, '_>) {
        let mut lent = self.replace_spare(None).unwrap_or_default();
        std::mem::swap(world, &mut lent);
        let (mut lent, mut values) = (LockjointWorld::lend(lent), LockjointValues::editable(std::mem::take(state)));
        let mut tick = LockjointTick::open(call);
        let arguments = [lent.to_variant(), values.to_variant(), tick.to_variant()];
        guard::within_tick(call.tick.number(), || or_report(self.script.call("_tick", &arguments)));

        let mut back = lent.bind_mut().reclaim().expect("only its lender takes a lent world");
        std::mem::swap(world, &mut back);
        self.replace_spare(Some(back));
        *state = values.bind_mut().reclaim();
        tick.bind_mut().close(call);
    }

    fn guess(&self, last: &[u8]) -> Vec<u8> {
        or_report(self.script.input("_guess", &[PackedByteArray::from(last).to_variant()]))
    }

    fn veto(&self, world: &World, game: KeyedGame<'_>, player: PlayerId, command: &[u8]) -> Option<String> {
        let (mut view, mut state) = (self.viewer.view(world.save()), LockjointValues::view(game.state));
        let config = LockjointValues::view(game.config).to_variant();
        let command = PackedByteArray::from(command).to_variant();
        let arguments = [view.to_variant(), state.to_variant(), config, player.index().to_variant(), command];
        let reason = guard::within_tick(world.tick(), || convert::text(&self.script.call("_veto", &arguments)?));
        view.bind_mut().reclaim();
        state.bind_mut().reclaim();
        let reason = reason.unwrap_or_else(|why| {
            why.under("_veto").report();
            "the rules could not judge it".into()
        });
        Some(reason).filter(|reason| !reason.is_empty())
    }
}

impl Transport for Script {
    fn send(&mut self, _: Duration, to: PeerId, packet: Packet) {
        let (bytes, is_reliable) = (PackedByteArray::from(packet.bytes), packet.channel == Channel::Reliable);
        or_report(self.call("_send", &[to.0.cast_signed().to_variant(), bytes.to_variant(), is_reliable.to_variant()]));
    }

    fn receive(&mut self, _: Duration) -> Option<(PeerId, Packet)> {
        or_report(self.call("_receive", &[]).and_then(|packet| {
            let parts = packet.try_to::<AnyArray>().map(|parts| Vec::from_iter(parts.iter_shared()));
            match parts.as_deref() {
                Ok([]) => Ok(None),
                Ok([peer, data, is_reliable]) => {
                    let channel = if convert::flag(is_reliable)? { Channel::Reliable } else { Channel::Unreliable };
                    Ok(Some((PeerId(convert::whole(peer)?), Packet::new(channel, bytes(data)?))))
                }
                _ => Err(expected("[] or [peer, bytes, is_reliable] from `_receive`", &packet)),
            }
        }))
    }
}
