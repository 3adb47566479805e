//! Moving about in a replay that a session plays, and verifying one.

use std::ffi::c_char;

use lockjoint_driver::Playback;
use lockjoint_netcode::replay::{FieldChange, Replay};
use lockjoint_sim::Difference;

use crate::pointer::{In, Maybe, Out};
use crate::rules::Rules;
use crate::session::SessionId;
use crate::status::{Result, Status, give, give_borrowed, run};

/// A replay that is being played.
#[repr(C)]
pub struct ReplayInfo {
    pub first_tick: u64,
    pub last_tick: u64,
    pub speed: f64,
}

/// What simulating a whole replay again found.
#[repr(C)]
pub struct Verification {
    /// Whether nothing differed. A desync counts even if it was repaired.
    pub agrees: bool,
    /// Whether the rules ran. If not, only the physics was checked.
    pub rules_checked: bool,
    pub first_tick: u64,
    /// The last state that was reproduced.
    pub last_tick: u64,
    /// Where it differed, or empty. `lockjoint verify` says more.
    pub report: In<c_char>,
}

fn playback<R>(session: SessionId, body: impl FnOnce(&mut Playback) -> Result<R>) -> Result<R> {
    let none = || Status::WrongState.because("the session is not playing a replay");
    session.drive(|driver| body(driver.playback_mut().ok_or_else(none)?))
}

/// A replay's span and speed.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_get_replay_info(session: SessionId, out: Out<ReplayInfo>) -> Status {
    give(out, || {
        let ([first_tick, last_tick], speed) = playback(session, |playback| Ok((playback.ticks(), playback.speed())))?;
        Ok(ReplayInfo { first_tick, last_tick, speed })
    })
}

/// Takes a replay to a tick, or to its nearer end. The effects on the way are not told, and of the touches only what differs.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_seek(session: SessionId, tick: u64) -> Status {
    run(|| playback(session, |playback| Ok(playback.seek(tick)?)))
}

/// Sets how many times as fast as the match a replay plays: from 0, which pauses, to 64.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_set_speed(session: SessionId, speed: f64) -> Status {
    run(|| {
        if !(0.0..=64.0).contains(&speed) {
            return Err(Status::Invalid.because("`speed` must be from 0 to 64"));
        }
        playback(session, |playback| {
            playback.set_speed(speed);
            Ok(())
        })
    })
}

/// Names the first value that differs, if one is known.
fn first_of(fields: &[FieldChange], properties: &[Difference]) -> String {
    let property = |it: &Difference| match it.id {
        Some(id) => format!(", in `{}` of object {id}", it.property),
        None => format!(", in `{}`", it.property),
    };
    let field = fields.first().map(|it| format!(", in `{}`", it.field));
    field.or_else(|| properties.first().map(property)).unwrap_or_default()
}

/// Simulates a whole replay again: from its inputs if there are rules, and from its edits if they are null.
#[unsafe(no_mangle)]
pub extern "C" fn lj_replay_verify(path: In<c_char>, rules: Maybe<Rules>, out: Out<Verification>) -> Status {
    give_borrowed(out, |given| {
        let path = path.text("path")?;
        let mut replay = Replay::open(path).map_err(|error| Status::Io.because(format_args!("{path}: {error}")))?;
        if !rules.is_null() {
            replay.attach_rules(rules.get("rules")?.keyed()?)?;
        }
        let found = replay.verify(|_| {})?;
        let report = [
            found
                .divergence
                .as_ref()
                .map(|it| format!("tick {} differs{}", it.tick, first_of(&it.game_changes, &it.changes))),
            found.desync.as_ref().map(ToString::to_string),
            found
                .correction
                .as_ref()
                .map(|it| format!("tick {} was repaired{}", it.tick, first_of(&it.game_changes, &it.changes))),
        ];
        Ok(Verification {
            agrees: found.agrees(),
            rules_checked: found.logic_checked,
            first_tick: found.first_tick,
            last_tick: found.last_tick,
            report: given.text(&Vec::from_iter(report.into_iter().flatten()).join("\n")),
        })
    })
}
