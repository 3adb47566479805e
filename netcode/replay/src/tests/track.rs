//! The track of poses, held to the states that it was made from.

use std::io;

use allocation_counter::measure;
use lockjoint_sim::{
    Edit, Fx, Geometry, Joint, Motor, Object, ObjectId, Pose, Property, Quat, Rng, Shape, Snapshot, Spawner, Vec3,
    World, fx, vec3,
};

use super::format::{join, open, split};
use crate::chunk::{OPTIONAL, TRACK};
use crate::{Buffer, Level, Recorder, Recording, Replay, ReplayError, Track};

/// Given to a chunk, this hides it and leaves every shape in its place.
const UNKNOWN: u8 = OPTIONAL | 99;

/// The points of a shape that turning moves furthest.
fn extremes(shape: &Shape) -> Vec<Vec3> {
    let corners = |half: Vec3| {
        [vec3!(1, 1, 1), vec3!(-1, 1, 1), vec3!(1, -1, 1), vec3!(1, 1, -1)].map(|it| it.scale(half)).into()
    };
    let axes = |reach: Fx| [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axis * reach).into();
    match shape.geometry() {
        Geometry::Cuboid { size, .. } => corners(size / 2),
        Geometry::Sphere { radius, .. } => axes(radius),
        Geometry::Capsule { height, .. } => vec![Vec3::Y * height / 2],
        Geometry::Cylinder { radius, height, .. } => corners(Vec3::new(radius, height / 2, Fx::ZERO)),
        Geometry::Hull(hull) => hull.vertices().into(),
        Geometry::Mesh(mesh) => mesh.vertices().into(),
        Geometry::Heightfield(field) => vec![Vec3::new(-field.size()[0] / 2, field.heights()[0], -field.size()[1] / 2)],
        Geometry::Compound(whole) => whole
            .parts()
            .iter()
            .flat_map(|(part, pose)| extremes(part).into_iter().map(|it| pose.transform(it)))
            .collect(),
        other => panic!("no points for {other:?}"),
    }
}

#[track_caller]
pub fn assert_shows(track: &mut Track, state: &Snapshot) {
    let tick = state.tick();
    track.seek(tick).unwrap();
    assert!(track.objects().map(|(id, _)| id).eq(state.objects().map(|object| object.id())), "tick {tick}");
    for ((id, shown), object) in track.objects().zip(state.objects()) {
        let pose = Pose::new(shown.position, shown.rotation);
        for point in extremes(object.shape()) {
            let error = (pose.transform(point) - object.pose().transform(point)).length();
            assert!(error <= fx!(0.01), "a point of object {id} is {error} m out at tick {tick}");
        }
        let still = object.to_object().velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO);
        assert_eq!(*shown, still.at(shown.position).rotated(shown.rotation), "object {id} at tick {tick}");
    }
}

/// Gives the replay and every state.
fn record(mut world: World, ticks: u64, mut edit: impl FnMut(&mut World)) -> (Vec<u8>, Vec<Snapshot>) {
    let (file, mut states) = (Buffer::new(), vec![world.save()]);
    let mut recorder = Recorder::start(Recording::new(file.clone()), &world).unwrap();
    world.record_edits(true);
    for _ in 0..ticks {
        edit(&mut world);
        let edits = world.take_edits();
        world.step();
        recorder.record_tick(&edits, &world).unwrap();
        states.push(world.save());
    }
    recorder.finish().unwrap();
    (file.bytes(), states)
}

/// Each kind of shape, reaching from its origin about as far as `size`.
fn shape(kind: u64, size: Fx) -> Shape {
    let points = [Vec3::X * size, Vec3::Y * size, Vec3::Z * size, Vec3::splat(size * 3 / 4)];
    match kind {
        0 => Shape::cuboid(Vec3::splat(size)),
        1 => Shape::sphere(size / 2),
        2 => Shape::capsule(size / 8, size),
        3 => Shape::cylinder(size / 2, size),
        4 => Shape::hull(&points).unwrap(),
        5 => Shape::compound([(Shape::sphere(size / 50), Pose::new(points[3], Quat::IDENTITY))]).unwrap(),
        6 => Shape::mesh(points, [[0, 1, 2], [1, 2, 3]]).unwrap(),
        _ => Shape::heightfield([size; 4], 2, [size / 50; 2]).unwrap(),
    }
}

/// Bodies bounce on a floor a million metres out, and a hinge snaps, while ghosts of up to 19 km are made, thrown, stopped,
/// reshaped and removed.
fn turmoil(ticks: u64) -> (Vec<u8>, Vec<Snapshot>) {
    let (mut world, mut rng, far) = (World::new(), Rng::new(3), vec3!(1_000_000, 0, -1_000_000));
    world.spawn(Object::new(Shape::cuboid(vec3!(90, 1, 90))).at(far)).unwrap();
    let body =
        |kind: u64| Object::new(shape(kind, fx!(1))).at(far + vec3!(3, 1, 0) * (kind as i32 + 2)).restitution(fx!(0.6));
    (0..5).for_each(|kind| _ = world.spawn(body(kind).dynamic().angular_velocity(vec3!(300, 50, 0))).unwrap());
    let mut hinge = Joint::hinge();
    (hinge.motor, hinge.break_force) = (Some(Motor::speed(fx!(700))), Some(fx!(100_000)));
    let rotor = world.spawn(body(0).at(far + Vec3::Y * 9).joint(hinge)).unwrap();
    let mut ghosts = Vec::<ObjectId>::new();
    record(world, ticks, |world| {
        let shape = shape(rng.below(8), [fx!(0.5), fx!(7), fx!(100), fx!(19_000)][rng.below(4) as usize]);
        let size = [fx!(0.001), fx!(1), fx!(200)][rng.below(3) as usize];
        let vector = Vec3::ZERO.map(|_| rng.between(-size, size));
        let id = ghosts.get(rng.below(6) as usize).copied();
        let edit = match (id, rng.below(24)) {
            _ if world.tick() == 200 => Edit::Impulse(rotor, vec3!(9000, 0, 0), None),
            (None, _) => Edit::Spawn(Spawner::player(1), Object::new(shape).kinematic().collide(false).into()),
            (Some(id), 0) => Edit::Remove(ghosts.remove(ghosts.iter().position(|&it| it == id).unwrap())),
            (Some(id), 1..4) => Edit::Set(id, Property::Shape(shape)),
            (Some(id), 4..6) => Edit::Set(id, Property::Velocity(vector)),
            (Some(id), 6..9) => Edit::Set(id, Property::AngularVelocity(vector)),
            (Some(id), 9) => Edit::Set(id, Property::Position(vector * 1_000_000)),
            (Some(id), 10) => Edit::Set(id, Property::Rotation(Quat::from_euler(vector))),
            (Some(id), 11) => Edit::Set(id, Property::Data("last".into(), Some(vector.into()))),
            (Some(id), 12..15) => Edit::Batch(
                [Property::Velocity, Property::AngularVelocity].map(|set| Edit::Set(id, set(Vec3::ZERO))).into(),
            ),
            _ => return,
        };
        ghosts.extend(world.apply(&edit).unwrap());
    })
}

#[test]
fn every_point_of_every_object_is_within_a_centimetre_at_every_tick_in_any_order() {
    let (file, states) = turmoil(2000);
    assert!(states[2000].object(ObjectId::new(7)).unwrap().to_object().joint.is_none());
    let (mut track, mut rng) = (Replay::from_bytes(file).unwrap().track().unwrap(), Rng::new(1));
    states.iter().for_each(|state| assert_shows(&mut track, state));
    (0..200).for_each(|_| assert_shows(&mut track, &states[rng.below(2001) as usize]));
    assert!(matches!(track.seek(2001), Err(ReplayError::NoSuchTick { last: 2000, .. })));
}

#[test]
fn a_seek_names_the_objects_that_changed_in_more_than_their_pose() {
    let (file, states) = turmoil(300);
    let mut track = Replay::from_bytes(file).unwrap().track().unwrap();
    for pair in states[..300].windows(2) {
        track.seek(pair[1].tick()).unwrap();
        let changes = pair[1].changes_since(&pair[0]);
        let mut wanted = [changes.spawned, changes.removed, changes.edited].concat();
        wanted.sort();
        assert_eq!(Vec::from_iter(track.edited()), wanted);
    }
}

#[test]
fn objects_at_rest_cost_a_recorded_tick_nothing() {
    let [few, many] = [0, 5000].map(|count| {
        let mut world = World::new();
        let ball = Object::new(Shape::sphere(fx!(1)));
        world.spawn(ball.clone().dynamic()).unwrap();
        for at in 1..=count {
            let parked = ball.clone().named("parked").at(Vec3::X * (9 * at));
            world.spawn(if at % 2 == 0 { parked } else { parked.dynamic().gravity_scale(Fx::ZERO) }).unwrap();
        }
        (0..120).for_each(|_| world.step());
        let file = Buffer::new();
        let (mut recorder, mut allocations) = (Recorder::start(Recording::new(file.clone()), &world).unwrap(), 0);
        for _ in 0..240 {
            world.step();
            allocations += measure(|| recorder.record_tick(&[], &world).unwrap()).count_total;
        }
        let track = split(&file.bytes()).into_iter().filter(|(head, _)| head.kind == TRACK);
        (allocations, Vec::from_iter(track.map(|(_, plain)| plain)))
    });
    assert!(few.1.len() == 2 && few.1 == many.1);
    assert!(many.0 <= few.0 + 10, "{} allocations grew to {}", few.0, many.0);
}

#[test]
fn a_counter_in_an_objects_data_does_not_cost_its_script_each_tick() {
    let (mut world, mut rng) = (World::new(), Rng::new(1));
    let script = String::from_iter((0..100_000).map(|_| char::from(b'a' + rng.below(26) as u8)));
    let clock = world.spawn(Object::new(Shape::sphere(fx!(1))).script(script)).unwrap();
    let count = |world: &mut World| {
        world.set(clock, Property::Data("ticks".into(), Some(Fx::from_int(world.tick() as i32).into()))).unwrap();
    };
    let (file, states) = record(world, 600, count);
    // Once for each of two keyframes, and once for the track.
    assert!(file.len() < 350_000, "{}", file.len());
    assert_shows(&mut Replay::from_bytes(file).unwrap().track().unwrap(), &states[599]);
}

#[test]
fn a_track_that_is_added_later_is_the_one_that_would_have_been_recorded_even_in_a_cut_file() {
    let (file, states) = turmoil(1900);
    let (mut rest, mut tracks) = (split(&file), Vec::new());
    for chunk in rest.iter_mut().filter(|(head, _)| head.kind == TRACK) {
        tracks.push(chunk.clone());
        chunk.0.kind = UNKNOWN;
    }
    let whole = join(&rest);
    assert!(matches!(open(&rest).unwrap().track(), Err(ReplayError::NoTrack { tick: 0 })));
    for old in [&whole[..], &whole[..whole.len() / 2]] {
        let (before, mut new) = (Replay::from_bytes(old.to_vec()).unwrap(), Vec::new());
        before.copy_with_track(&mut new, |record| Ok(states[record.tick() as usize + 1].clone())).unwrap();
        let end = before.index.end.offset as usize;
        assert!(new.starts_with(&old[..end]) && new.ends_with(&old[end..]));

        let added = Vec::from_iter(split(&new).into_iter().filter(|(head, _)| head.kind == TRACK));
        assert!(added.len() > 4 && added.iter().zip(&tracks).all(|(added, recorded)| added.1 == recorded.1));
        let after = Replay::from_bytes(new).unwrap();
        let (last, ending) = (after.summary().last_tick, after.summary().ending);
        assert_eq!((last, ending), (before.summary().last_tick, before.summary().ending));
        assert_shows(&mut after.track().unwrap(), &states[last as usize - 1]);
    }
    let wrong = open(&rest).unwrap().copy_with_track(io::sink(), |_| Ok(states[5].clone()));
    assert!(matches!(wrong, Err(ReplayError::OutOfOrder { expected: 1, given: 5 })));
}

#[test]
fn a_track_that_lacks_a_chunk_says_so_and_never_shows_another_tick() {
    let (file, states) = turmoil(300);
    let sound = split(&file);
    let places = Vec::from_iter((0..sound.len()).filter(|&at| sound[at].0.kind == TRACK));
    for (place, reached) in [(places[1], 120), (places[2], 240)] {
        let mut chunks = sound.clone();
        chunks[place].0.kind = UNKNOWN;
        let mut track = open(&chunks).unwrap().track().unwrap();
        assert!(matches!(track.seek(reached + 1), Err(ReplayError::Damaged { .. } | ReplayError::NoTrack { .. })));
        [reached, 300, 7].into_iter().for_each(|tick| assert_shows(&mut track, &states[tick as usize]));
    }
}

#[test]
fn nonsense_in_a_track_under_a_sound_checksum_does_not_panic() {
    let (sound, mut rng) = (split(&turmoil(100).0), Rng::new(1));
    let place = sound.iter().position(|(head, _)| head.kind == TRACK).unwrap();
    let refused = (0..400).filter(|_| {
        let mut chunks = sound.clone();
        let plain = &mut chunks[place].1;
        let at = rng.below(plain.len() as u64) as usize;
        plain[at..].iter_mut().take(1 + rng.below(9) as usize).for_each(|byte| *byte = 255 - rng.below(140) as u8);
        let mut track = open(&chunks).unwrap().track().unwrap();
        track.seek(40).and(track.seek(99)).is_err()
    });
    assert!(refused.count() > 100);
}

#[test]
fn a_full_replay_needs_no_track() {
    let file = Buffer::new();
    Replay::from_bytes(turmoil(5).0).unwrap().rerecord(Recording::new(file.clone()).level(Level::Full)).unwrap();
    assert!(!Replay::from_bytes(file.bytes()).unwrap().has_track());
}
