//! A live session's people: the lobby, commands, the host's powers and statistics.

use std::ffi::c_char;

use lockjoint_netcode::{Client, GameState, Host, PlayerId};

use crate::pointer::{In, Out};
use crate::session::SessionId;
use crate::session_def::copy_of;
use crate::state::StateId;
use crate::status::{Result, Status, give, give_borrowed, give_list, run};
use crate::world::WorldId;

/// One player in the lobby.
#[repr(C)]
pub struct Member {
    pub player: u8,
    pub name: In<c_char>,
    /// Whether their machine is connected and has the world.
    pub is_present: bool,
    pub is_ready: bool,
    /// The command that they have chosen to enter with, if any.
    pub choice: In<u8>,
    pub choice_count: usize,
}

/// Who is in a session.
#[repr(C)]
pub struct Lobby {
    pub members: In<Member>,
    pub members_count: usize,
}

/// How this machine's session has gone.
#[repr(C)]
pub struct Statistics {
    /// The present one, in ticks.
    pub input_delay: u32,
    /// Ticks in which the world stood still for want of others' inputs.
    pub stalls: u64,
    /// Frames that undid a prediction.
    pub rollbacks: u64,
    /// The most ticks undone at once.
    pub deepest_rollback: u32,
    /// Ticks for which the host had to fill in this machine's inputs.
    pub late_inputs: u64,
    /// Desyncs that were repaired.
    pub repairs: u64,
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// To the host. This and the next two are 0 until they are measured.
    pub round_trip_seconds: f64,
    pub jitter_seconds: f64,
    pub loss_percent: u32,
}

fn client<R>(session: SessionId, body: impl FnOnce(&mut Client<dyn GameState>) -> Result<R>) -> Result<R> {
    let none = || Status::WrongState.because("the session is a replay, or is closed");
    session.drive(|driver| body(driver.client_mut().ok_or_else(none)?))
}

fn host<R>(session: SessionId, body: impl FnOnce(&mut Host<dyn GameState>) -> Result<R>) -> Result<R> {
    let none = || Status::WrongState.because("this machine does not host the session");
    session.drive(|driver| body(driver.host_mut().ok_or_else(none)?))
}

/// What others need to join a session that this machine hosts. Through a server, it has none until that has answered.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_invite(session: SessionId, out: Out<In<c_char>>) -> Status {
    let none = || Status::WrongState.because("the session has no invite, or has none yet");
    give_borrowed(out, |given| session.read(|driver| Ok(given.text(&driver.invite().ok_or_else(none)?))))
}

/// Lists this machine's players, or in a replay those of the machine that recorded it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_players(
    session: SessionId,
    items: Out<u8>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    give_list(items, capacity, count, || {
        session.read(|driver| Ok(driver.players().iter().map(|it| it.index()).collect()))
    })
}

/// Who is in the session.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_lobby(session: SessionId, out: Out<Lobby>) -> Status {
    give_borrowed(out, |given| {
        let lobby = client(session, |client| Ok(client.lobby().to_vec()))?;
        let members = Vec::from_iter(lobby.iter().map(|it| {
            let (choice, choice_count) = given.list(it.choice_bytes().unwrap_or_default().to_vec());
            let (player, name) = (it.player.index(), given.text(&it.name));
            Member { player, name, is_present: it.is_present, is_ready: it.is_ready, choice, choice_count }
        }));
        let (members, members_count) = given.list(members);
        Ok(Lobby { members, members_count })
    })
}

/// Says whether this machine's players are ready.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_set_ready(session: SessionId, is_ready: bool) -> Status {
    run(|| {
        client(session, |client| {
            client.set_ready(is_ready);
            Ok(())
        })
    })
}

/// Renames one of this machine's players.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_set_name(session: SessionId, player: u8, name: In<c_char>) -> Status {
    run(|| client(session, |client| Ok(client.set_name(PlayerId::new(player), name.text("name")?)?)))
}

/// Chooses a command, such as a team, for one of this machine's players to enter the game with.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_choose(session: SessionId, player: u8, command: In<u8>, command_count: usize) -> Status {
    run(|| {
        client(session, |client| {
            Ok(client.choose(PlayerId::new(player), &command.list(command_count, "command")?.into())?)
        })
    })
}

/// Sends a command from this machine's first player, and gives the number that the event of its outcome will have.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_send(session: SessionId, command: In<u8>, command_count: usize, out: Out<u64>) -> Status {
    give(out, || {
        session.drive(|driver| Ok(driver.send_command(None, command.list(command_count, "command")?.into())?.0))
    })
}

/// Sends one from another of its players.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_send_as(
    session: SessionId,
    player: u8,
    command: In<u8>,
    command_count: usize,
    out: Out<u64>,
) -> Status {
    give(out, || {
        let command = command.list(command_count, "command")?.into();
        session.drive(|driver| Ok(driver.send_command(Some(PlayerId::new(player)), command)?.0))
    })
}

/// Changes the ticks between reading an input and playing it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_set_input_delay(session: SessionId, ticks: u32) -> Status {
    run(|| client(session, |client| Ok(client.set_input_delay(ticks)?)))
}

/// How the session has gone.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_statistics(session: SessionId, out: Out<Statistics>) -> Status {
    give(out, || {
        let (it, link, input_delay) = client(session, |it| Ok((it.statistics(), it.link(), it.input_delay())))?;
        Ok(Statistics {
            input_delay,
            stalls: it.stalls,
            rollbacks: it.rollbacks,
            deepest_rollback: it.deepest_rollback,
            late_inputs: it.late_inputs,
            repairs: it.repairs,
            bytes_sent: it.bytes_sent,
            bytes_received: it.bytes_received,
            round_trip_seconds: link.map_or(0.0, |link| link.round_trip.as_secs_f64()),
            jitter_seconds: link.map_or(0.0, |link| link.jitter.as_secs_f64()),
            loss_percent: link.map_or(0, |link| link.loss_percent),
        })
    })
}

/// As the host, starts the game with those who are there.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_start(session: SessionId) -> Status {
    run(|| {
        host(session, |host| {
            host.start();
            Ok(())
        })
    })
}

/// As the host or alone, ends the session for everyone.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_finish(session: SessionId) -> Status {
    run(|| session.drive(|driver| Ok(driver.finish()?)))
}

/// Whether this machine hosts, and others still need it. A host goes on updating until they do not.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_is_serving(session: SessionId, out: Out<bool>) -> Status {
    give(out, || session.drive(|driver| Ok(driver.host_mut().is_some_and(|host| !host.is_finished()))))
}

/// As the host or alone, ends this round and takes everyone to the lobby of another. A null state is empty.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_next_round(session: SessionId, world: WorldId, state: StateId) -> Status {
    run(|| {
        let (world, state) = (copy_of(world)?, state.copy()?.to_bytes());
        session.drive(|driver| Ok(driver.next_round(world, &state)?))
    })
}

/// As the host, removes a player's machine, with a message for it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_kick(session: SessionId, player: u8, message: In<c_char>) -> Status {
    let absent = || Status::NotFound.because(format_args!("player {player} is not connected"));
    run(|| {
        host(session, |host| {
            host.remove(host.peer_of(PlayerId::new(player)).ok_or_else(absent)?, message.text("message")?);
            Ok(())
        })
    })
}
