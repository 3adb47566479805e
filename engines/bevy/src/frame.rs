//! The systems that run a session: start it, read inputs, play, mirror and tell.

use bevy::prelude::*;
use lockjoint_driver::{Driver, Event as News, Frame};
use lockjoint_netcode::Playable;
use lockjoint_sim::{Touch, TouchKind};

use crate::convert::ToBevy;
use crate::input::{LocalInputs, ReadInputs};
use crate::messages::{
    CollisionEnd, CollisionStart, CommandSettled, Desynced, Effect, EffectCancelled, InviteReady, SessionEnded,
};
use crate::mirror::Mirror;
use crate::session::{Session, SessionState, SyncGame};
use crate::simulation::Simulation;
use crate::start::StartSession;
use crate::stats::NetworkStats;

fn enter(world: &mut World, state: SessionState) {
    if *world.resource::<State<SessionState>>() != state {
        world.resource_mut::<NextState<SessionState>>().set(state);
    }
}

fn end(world: &mut World, error: Option<String>) {
    error.iter().for_each(|error| error!("the session has ended: {error}"));
    world.write_message(SessionEnded { error });
}

/// Follows what the game did with the resources `Session` and `StartSession`.
pub(crate) fn start_or_stop<G: SyncGame>(world: &mut World) {
    let is_starting = world.contains_resource::<StartSession<G>>();
    if is_starting {
        world.remove_resource::<Session<G>>();
    } else if world.contains_resource::<Session<G>>() {
        return;
    }
    let (mirror, state) = (world.remove_resource::<Mirror>(), *world.resource::<State<SessionState>>().get());
    if mirror.is_some() || state == SessionState::Loading {
        mirror.into_iter().for_each(|mirror| mirror.clear(world));
        world.insert_resource(NetworkStats::default());
        world.insert_resource(LocalInputs::<G>::default());
        if !is_starting {
            enter(world, SessionState::Idle);
        }
    }
    // Otherwise the new session could be in the last one's state at once, and that would not be entered.
    if is_starting && !matches!(state, SessionState::Idle | SessionState::Loading) {
        return enter(world, SessionState::Loading);
    }
    let Some(start) = world.remove_resource::<StartSession<G>>() else { return };
    let started = match start.level(world) {
        Ok(Some(level)) => start.start(world, level),
        Ok(None) => {
            world.insert_resource(start);
            return enter(world, SessionState::Loading);
        }
        Err(error) => Err(error),
    };
    match started {
        Ok((session, mirror)) => {
            world.insert_resource(session);
            world.insert_resource(mirror);
        }
        Err(error) => {
            end(world, Some(error));
            enter(world, SessionState::Ended);
        }
    }
}

#[cfg(debug_assertions)]
pub(crate) fn warn_of_writes<G: SyncGame>(
    changed: Query<(&crate::Mirrored, &Transform), Changed<Transform>>,
    mut mirror: If<ResMut<Mirror>>,
    mut session: If<ResMut<Session<G>>>,
) {
    let changed = changed.iter().map(|(mirrored, transform)| (mirrored.id(), *transform));
    mirror.warn_of_writes(changed, session.driver_mut().smoother());
}

pub(crate) fn play<G: SyncGame>(world: &mut World) {
    if world.contains_resource::<Session<G>>() {
        world.run_schedule(ReadInputs);
    }
    let Some(is_networked) = world.get_resource::<Session<G>>().map(|session| session.is_networked) else { return };
    let elapsed =
        if is_networked { world.resource::<Time<Real>>().delta() } else { world.resource::<Time<Virtual>>().delta() };
    let (frame, news, phase, invite, view) = world.resource_scope(|world, mut session: Mut<Session<G>>| {
        let driver = session.driver_mut();
        let frame = advance(driver, elapsed, &mut world.resource_mut::<LocalInputs<G>>());
        let view = driver.world().map(|world| world.save()).zip(driver.confirmed_world());
        let (tick, confirmed) = view.as_ref().map_or((0, 0), |(state, confirmed)| (state.tick(), confirmed.tick()));
        let (link, totals) = driver.client().map(|client| (client.link(), client.statistics())).unwrap_or_default();
        *world.resource_mut() = NetworkStats { tick, rollback_depth: tick.saturating_sub(confirmed), link, totals };
        let news = Vec::from_iter(std::iter::from_fn(|| driver.poll_event()));
        let (phase, invite) = (driver.phase(), driver.invite());
        let is_news = std::mem::replace(&mut session.told_invite, invite.clone()) != invite;
        (frame, news, phase, invite.filter(|_| is_news), view)
    });
    if let Some((state, confirmed)) = view {
        world.resource_mut::<Simulation>().advance(state);
        world.resource_scope(|world, mut mirror: Mut<Mirror>| {
            mirror.update(world, &frame, confirmed);
            world.try_resource_scope(|world, mut session: Mut<Session<G>>| {
                mirror.place(world, &frame.changes, session.driver_mut().smoother());
            });
        });
    }
    news.into_iter().for_each(|news| tell::<G>(world, news));
    world.write_message_batch(invite.map(InviteReady));
    enter(world, phase.into());
}

fn advance<G: SyncGame>(driver: &mut Driver, elapsed: std::time::Duration, inputs: &mut LocalInputs<G>) -> Frame {
    // Players are asked for in order, tick by tick.
    let mut taken = Vec::new();
    let frame = driver.update(elapsed, |view| {
        let (nth, input) = match taken.iter().position(|&player| player == view.player) {
            Some(nth) => (nth, G::guess(&inputs[nth])),
            None => (taken.len(), inputs[taken.len()].clone()),
        };
        taken.extend((nth == taken.len()).then_some(view.player));
        G::write_input(input)
    });
    (0..taken.len()).for_each(|nth| inputs[nth] = G::Input::default());
    frame
}

fn tell<G: SyncGame>(world: &mut World, news: News) {
    match news {
        News::Touch(touch) => tell_touch(world, touch),
        News::Effect(event) => _ = world.write_message(Effect::<G>(G::show_event(event))),
        News::Cancelled(event) => _ = world.write_message(EffectCancelled::<G>(G::show_event(event))),
        News::Command(id, outcome) => _ = world.write_message(CommandSettled(id, outcome)),
        News::Desync(report) => {
            error!("{report}");
            world.write_message(Desynced(report));
        }
        News::Warning(text) => warn!("{text}"),
        News::Ended(error) => end(world, error),
    }
}

fn tell_touch(world: &mut World, touch: Touch) {
    let (objects, is_sensor) = ([touch.a, touch.b], matches!(touch.kind, TouchKind::Entered | TouchKind::Left));
    let [collider1, collider2] =
        objects.map(|id| world.resource::<Simulation>().entity(id).unwrap_or(Entity::PLACEHOLDER));
    if matches!(touch.kind, TouchKind::Began | TouchKind::Entered) {
        let (point, normal, impulse) = (touch.point.to_bevy(), touch.normal.to_bevy(), touch.impulse.to_bevy());
        world.write_message(CollisionStart { collider1, collider2, objects, is_sensor, point, normal, impulse });
    } else {
        world.write_message(CollisionEnd { collider1, collider2, objects, is_sensor });
    }
}

/// The others hear at once that this machine has left, and its replay is whole.
pub(crate) fn leave_on_exit<G: SyncGame>(mut exits: MessageReader<AppExit>, mut commands: Commands) {
    if exits.read().next().is_some() {
        commands.remove_resource::<Session<G>>();
    }
}
