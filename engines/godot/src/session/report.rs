//! What a frame tells the session's node, as Godot's values.

use godot::prelude::*;
use lockjoint_driver::keyed::{Effect, KeyedGame, Values};
use lockjoint_driver::{Driver, Event, Frame, Phase};
use lockjoint_netcode::{AnyEvent, CommandId, CommandOutcome};
use lockjoint_sim::{ObjectId, Pose, World};

use crate::convert::{drawn_pose, id_list, id_number, player_list, record};
use crate::values::{self, LockjointValues};
use crate::world::{LockjointTouch, Viewer};

/// All that a script can read of a session between frames, or in the middle of the next.
pub fn status(driver: &mut Driver, [predicted, confirmed]: &[Viewer; 2]) -> VarDictionary {
    let is_host = driver.host_mut().is_some();
    let (game, none) = (driver.game().and_then(|(game, _)| KeyedGame::of(game)), Values::default());
    let game = game.unwrap_or(KeyedGame { state: &none, config: &none });
    let phases = [Phase::Connecting, Phase::Lobby, Phase::Playing, Phase::Interrupted, Phase::Ended];
    let lobby = driver.client().map(|client| client.lobby()).unwrap_or_default().iter().map(|it| {
        record! {
            "player": it.player.index(), "name": it.name, "is_present": it.is_present, "is_ready": it.is_ready,
            "choice": PackedByteArray::from(it.choice_bytes().unwrap_or_default()),
        }
    });
    let confirmed_world = driver.confirmed_world();
    let ticks = driver.playback().into_iter().flat_map(|playback| playback.ticks().map(u64::cast_signed));
    record! {
        "phase": phases.iter().take_while(|&&phase| phase != driver.phase()).count() as i64,
        "tick": driver.world().map_or(0, World::tick).cast_signed(),
        "confirmed_tick": confirmed_world.as_ref().map_or(0, |it| it.tick()).cast_signed(),
        "world": driver.world().map(|world| predicted.view(world.save())),
        "confirmed_world": confirmed_world.map(|it| confirmed.view(it)),
        "state": LockjointValues::view(game.state),
        "config": LockjointValues::view(game.config),
        "players": player_list(driver.players().iter().copied()),
        "is_host": is_host,
        "invite": driver.invite().unwrap_or_default(),
        "lobby": Array::<VarDictionary>::from_iter(lobby),
        "replay_ticks": PackedInt64Array::from_iter(ticks),
        "statistics": statistics(driver),
    }
}

fn statistics(driver: &Driver) -> VarDictionary {
    let Some(client) = driver.client() else { return VarDictionary::new() };
    let (it, link) = (client.statistics(), client.link());
    record! {
        "input_delay": it.input_delay, "stalls": it.stalls.cast_signed(), "rollbacks": it.rollbacks.cast_signed(),
        "deepest_rollback": it.deepest_rollback, "late_inputs": it.late_inputs.cast_signed(),
        "repairs": it.repairs.cast_signed(), "bytes_sent": it.bytes_sent.cast_signed(),
        "bytes_received": it.bytes_received.cast_signed(),
        "round_trip": link.map_or(0.0, |link| link.round_trip.as_secs_f64()),
        "jitter": link.map_or(0.0, |link| link.jitter.as_secs_f64()),
        "loss_percent": link.map_or(0, |link| link.loss_percent),
    }
}

/// What changed, where to draw each object that did, and each such vehicle's wheels in its own frame.
pub fn changes(driver: &Driver, Frame { is_new_world, changes }: Frame) -> VarDictionary {
    let (mut poses, mut wheels) = (VarDictionary::new(), VarDictionary::new());
    for &id in changes.spawned.iter().chain(&changes.edited).chain(&changes.moved) {
        let Some((pose, world)) = driver.smoother().pose(id).zip(driver.world()) else { continue };
        poses.set(&id_number(id).to_variant(), &drawn_pose(pose).to_variant());
        if let Some(own) = wheel_poses(world, id) {
            wheels.set(&id_number(id).to_variant(), &own.to_variant());
        }
    }
    record! {
        "is_new_world": is_new_world, "spawned": id_list(changes.spawned), "removed": id_list(changes.removed),
        "edited": id_list(changes.edited), "poses": poses, "wheels": wheels,
    }
}

fn wheel_poses(world: &World, id: ObjectId) -> Option<Array<Transform3D>> {
    let (body, wheels) = (world.object(id)?.pose(), world.wheels(id));
    let within = |pose: Pose| Pose::new(body.untransform(pose.position), body.rotation.conjugate() * pose.rotation);
    (!wheels.is_empty()).then(|| wheels.iter().map(|wheel| drawn_pose(within(wheel.pose))).collect())
}

/// The name of a signal of the session's node, and its arguments.
pub fn signal(name: &str, arguments: &[Variant]) -> VarArray {
    std::iter::once(name.to_variant()).chain(arguments.iter().cloned()).collect()
}

pub fn event(event: Event, ticket: impl FnOnce(CommandId) -> Option<i64>) -> Option<VarArray> {
    let effect = |kind, event: AnyEvent| {
        let Effect { name, value } = event.downcast()?;
        Some(signal(kind, &[name.to_variant(), value.as_ref().map(values::write).unwrap_or_default()]))
    };
    match event {
        Event::Touch(touch) => Some(signal("touched", &[LockjointTouch::wrap(&touch).to_variant()])),
        Event::Effect(event) => effect("effect", event),
        Event::Cancelled(event) => effect("effect_cancelled", event),
        Event::Command(id, outcome) => Some(settled(
            ticket(id).unwrap_or(0),
            match outcome {
                CommandOutcome::Vetoed(reason) | CommandOutcome::Failed(reason) if !reason.is_empty() => reason,
                CommandOutcome::Vetoed(_) | CommandOutcome::Failed(_) => "the rules gave no reason".into(),
                _ => String::new(),
            },
        )),
        Event::Desync(report) => Some(signal("desynced", &[report.to_string().to_variant()])),
        Event::Warning(text) => {
            godot_warn!("Lockjoint: {text}");
            None
        }
        Event::Ended(reason) => Some(signal("ended", &[reason.unwrap_or_default().to_variant()])),
    }
}

pub fn settled(ticket: i64, refusal: String) -> VarArray {
    signal("command_settled", &[ticket.to_variant(), refusal.to_variant()])
}
