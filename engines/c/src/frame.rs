//! Playing a frame, and what it tells the game.

use std::ffi::c_char;

use lockjoint_driver::keyed::Effect;
use lockjoint_driver::{self as driver, Driver};
use lockjoint_netcode::{AnyEvent, CommandOutcome};
use lockjoint_sim as sim;

use crate::object::{ObjectId, ObjectPose};
use crate::pointer::{Given, In, Out};
use crate::reading::{Touch, touches};
use crate::session::SessionId;
use crate::session_def::duration;
use crate::status::{Status, give};
use crate::value::Value;

/// How far a session has got.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Phase {
    /// The world has not arrived.
    Connecting,
    /// It has, and this machine is not yet in the game.
    Lobby,
    /// Ticks are being played.
    Playing,
    /// The connection is lost, and is being made again.
    Interrupted,
    /// It is over. The world stays as it ended.
    Ended,
}

/// What an event tells.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum EventKind {
    /// The rules emitted an effect, whose name is the text.
    Effect,
    /// An effect that was told from a guess did not happen.
    Cancelled,
    /// One of this machine's commands was carried out in the tick.
    CommandConfirmed,
    /// The host refused one, for the reason in the text.
    CommandVetoed,
    /// The rules could not carry one out, for the reason in the text.
    CommandFailed,
    /// One was played in the tick, which a reconnection jumped over.
    CommandUnseen,
    /// A machine desynced, and has been put right. The text says where, and how to see more.
    Desync,
    /// Something for the log went wrong, and the session goes on.
    Warning,
    /// The session has run its course.
    Ended,
    /// The session was cut short, for the reason in the text.
    Aborted,
}

/// Something that happened. Each is told once, however often its tick was played.
#[repr(C)]
pub struct SessionEvent {
    pub kind: EventKind,
    /// Empty if its kind has none.
    pub text: In<c_char>,
    /// An effect's.
    pub value: Value,
    /// The number that a command was given when it was sent.
    pub command: u64,
    /// A command's.
    pub tick: u64,
}

/// What has changed since the last frame, net of rollbacks. Its arrays last until the session's next update or its destruction.
#[repr(C)]
pub struct Frame {
    pub phase: Phase,
    /// Whether every object from before is gone, as in a new round. All that there is is then in `spawned`.
    pub is_new_world: bool,
    /// The moment that the poses show, since tick 0. Animations that follow it keep in step with them.
    pub seconds: f64,
    pub spawned: In<ObjectId>,
    pub spawned_count: usize,
    pub removed: In<ObjectId>,
    pub removed_count: usize,
    /// Objects with another shape, or any other property but their motion.
    pub edited: In<ObjectId>,
    pub edited_count: usize,
    /// Where to draw each object that has moved or been spawned, smoothed.
    pub poses: In<ObjectPose>,
    pub poses_count: usize,
    pub touches: In<Touch>,
    pub touches_count: usize,
    pub events: In<SessionEvent>,
    pub events_count: usize,
}

fn news(driver: &mut Driver, given: &mut Given) -> (Vec<sim::Touch>, Vec<SessionEvent>) {
    let (mut touches, mut events) = (Vec::new(), Vec::new());
    while let Some(event) = driver.poll_event() {
        let (mut value, mut command, mut tick) = (None, 0, 0);
        let mut effect = |event: AnyEvent| {
            let effect = event.downcast::<Effect>();
            value = effect.as_ref().and_then(|effect| effect.value.clone());
            effect.map(|effect| effect.name).unwrap_or_default()
        };
        let (kind, text) = match event {
            driver::Event::Touch(touch) => {
                touches.push(touch);
                continue;
            }
            driver::Event::Effect(event) => (EventKind::Effect, effect(event)),
            driver::Event::Cancelled(event) => (EventKind::Cancelled, effect(event)),
            driver::Event::Command(id, outcome) => {
                command = id.0;
                if let CommandOutcome::Confirmed(at) | CommandOutcome::Unseen(at) = outcome {
                    tick = at;
                }
                match outcome {
                    CommandOutcome::Confirmed(_) => (EventKind::CommandConfirmed, String::new()),
                    CommandOutcome::Vetoed(why) => (EventKind::CommandVetoed, why),
                    CommandOutcome::Failed(why) => (EventKind::CommandFailed, why),
                    _ => (EventKind::CommandUnseen, String::new()),
                }
            }
            driver::Event::Desync(report) => (EventKind::Desync, report.to_string()),
            driver::Event::Warning(text) => (EventKind::Warning, text),
            driver::Event::Ended(None) => (EventKind::Ended, String::new()),
            driver::Event::Ended(Some(why)) => (EventKind::Aborted, why),
        };
        events.push(SessionEvent {
            kind,
            text: given.text(&text),
            value: Value::of(value.as_ref(), given),
            command,
            tick,
        });
    }
    (touches, events)
}

fn tell(driver: &mut Driver, driver::Frame { is_new_world, changes }: driver::Frame, given: &mut Given) -> Frame {
    let phase = match driver.phase() {
        driver::Phase::Connecting => Phase::Connecting,
        driver::Phase::Lobby => Phase::Lobby,
        driver::Phase::Playing => Phase::Playing,
        driver::Phase::Interrupted => Phase::Interrupted,
        driver::Phase::Ended => Phase::Ended,
    };
    let [(spawned, spawned_count), (removed, removed_count), (edited, edited_count)] =
        [&changes.spawned, &changes.removed, &changes.edited].map(|ids| given.list(ids.iter().map(|id| id.get())));
    let pose = |&id| Some(ObjectPose { pose: driver.smoother().pose(id)?.into(), object: id.get() });
    let (poses, poses_count) = given.list(changes.spawned.iter().chain(&changes.moved).filter_map(pose));
    let (touched, events) = news(driver, given);
    let ((touches, touches_count), (events, events_count)) = (given.list(touches(&touched)), given.list(events));
    let seconds = driver.smoother().time().as_secs_f64();
    Frame {
        phase,
        is_new_world,
        seconds,
        spawned,
        spawned_count,
        removed,
        removed_count,
        edited,
        edited_count,
        poses,
        poses_count,
        touches,
        touches_count,
        events,
        events_count,
    }
}

/// Plays a frame that took this many seconds: sends and receives, and runs the rules for each tick that is due or rolled back.
#[unsafe(no_mangle)]
pub extern "C" fn lj_session_update(session: SessionId, seconds: f64, out: Out<Frame>) -> Status {
    give(out, || {
        let elapsed = duration(seconds, "seconds")?;
        session.enter(|session| {
            let (rules, mut given) = (session.rules, Given::default());
            let frame = session.drive(|driver| {
                let frame = driver.update(elapsed, |view| rules.read_input(view));
                Ok(tell(driver, frame, &mut given))
            })?;
            session.frame = given;
            Ok(frame)
        })
    })
}
