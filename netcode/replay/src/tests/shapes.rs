//! A shape's data is stored once, whenever it arrives and however often it is used.

use lockjoint_rules::log::{Entry, Item};
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, Object, ObjectId, Pose, Property, Quat, Rng, Shape, Spawner, Vec3, World, fx, vec3};

use crate::chunk::{MAGIC, SHAPE, Source};
use crate::internal::Origin;
use crate::{Buffer, Cause, GameId, Level, Recorder, Recording, Replay, ReplayError};

fn points(seed: u64, count: u32) -> Vec<Vec3> {
    let mut rng = Rng::new(seed);
    (0..count).map(|_| Vec3::ZERO.map(|_| rng.between(fx!(-1), fx!(1)))).collect()
}

/// Six shapes in all: both compounds hold the hull, and one has a hull of its own. The mesh takes about 18 bytes a vertex.
fn bulky(seed: u64, vertices: u32) -> [Shape; 5] {
    let hull = Shape::hull(&points(1, 30)).unwrap();
    let beside = |other: Shape| {
        Shape::compound([
            (hull.clone(), Pose::new(Vec3::X, Quat::IDENTITY)),
            (other, Pose::new(Vec3::Y, Quat::IDENTITY)),
        ])
    };
    let triangles: Vec<_> = (0..vertices - 2).map(|first| [first, first + 1, first + 2]).collect();
    let heights: Vec<_> = points(2, 16).iter().map(|point| point.y).collect();
    [
        hull.clone(),
        beside(Shape::sphere(fx!(1))).unwrap(),
        beside(Shape::hull(&points(3, 30)).unwrap()).unwrap(),
        Shape::mesh(points(seed, vertices), triangles).unwrap(),
        Shape::heightfield(heights, 4, [fx!(4); 2]).unwrap(),
    ]
}

/// Starts with the hull, and every 100 ticks has the host put a shape in through another kind of edit.
fn record(shapes: &[Shape; 5], ticks: u64, level: Level) -> (Vec<u8>, Vec<u64>) {
    let (mut world, file) = (World::new(), Buffer::new());
    let first = world.spawn(Object::new(shapes[0].clone())).unwrap();
    let origin = Origin { tick_rate: 60, game: Some(GameId::new("any", 1)), ..Origin::default() };
    let start = State { world: world.save(), game: Vec::new() };
    let mut recorder = Recorder::start_at(Recording::new(file.clone()).level(level), origin, &start).unwrap();
    let mut hashes = vec![world.hash()];
    for tick in 0..ticks {
        let (round, spawner) = (tick / 100, Spawner::player(0));
        let shape = shapes[round as usize % 5].clone();
        let object = Object::new(shape.clone()).at(vec3!(0, 9, 0));
        let edits = Vec::from_iter((tick % 100 == 0).then(|| match round % 6 {
            0 => Edit::Spawn(spawner, object.into()),
            1 => {
                Edit::SpawnGroup(spawner, vec![(first, Object::new(Shape::sphere(fx!(2)))), (ObjectId::new(2), object)])
            }
            2 => Edit::Insert(vec![(ObjectId::new(1000 + tick), object)]),
            3 => Edit::Set(first, Property::Shape(shape)),
            4 => Edit::Reset(vec![(first, object)]),
            _ => Edit::Batch(vec![Edit::Batch(vec![Edit::Spawn(spawner, object.into())])]),
        }));
        edits.iter().for_each(|edit| drop(world.apply(edit).unwrap()));
        world.step();
        let entry = Entry { items: edits.iter().cloned().map(Item::Edit).collect(), ..Entry::default() };
        recorder.record(&entry, &edits, &State { world: world.save(), game: Vec::new() }).unwrap();
        hashes.push(world.hash());
    }
    recorder.finish().unwrap();
    (file.bytes(), hashes)
}

/// Where each shape's chunk ends.
fn shape_chunks(bytes: &[u8]) -> Vec<usize> {
    let (source, mut offset) =
        (Source::new(Box::new(std::io::Cursor::new(bytes.to_vec()))).unwrap(), MAGIC.len() as u64);
    let heads = std::iter::from_fn(|| {
        let head = source.head(offset).ok()?;
        offset += head.span();
        Some((head.kind, offset as usize))
    });
    heads.filter(|(kind, _)| *kind == SHAPE).map(|(_, end)| end).collect()
}

#[test]
fn a_shape_that_arrives_later_is_stored_once_at_every_level() {
    for level in [Level::Inputs, Level::Edits, Level::Full] {
        let [small, large] = [10, 5000].map(|vertices| record(&bulky(1, vertices), 3700, level).0);
        let mesh = lockjoint_rules::bytes::encode(&bulky(1, 5000)[3]).len();
        assert!((mesh / 2..mesh * 5 / 4).contains(&(large.len() - small.len())), "{level:?}");
        assert_eq!(shape_chunks(&large).len(), 6);
    }
}

#[test]
fn shapes_are_found_from_any_keyframe_and_in_the_records() {
    for level in [Level::Edits, Level::Full] {
        let shapes = bulky(1, 10);
        let (bytes, hashes) = record(&shapes, 3700, level);
        for tick in [3601, 1800, 2401, 301] {
            let mut replay = Replay::from_bytes(bytes.clone()).unwrap();
            replay.seek(tick).unwrap();
            assert_eq!(replay.world().hash_from_scratch(), hashes[tick as usize]);
        }
        let replay = Replay::from_bytes(bytes).unwrap();
        let record = replay.records_from(3300).next().unwrap().unwrap();
        let edit = Edit::Set(ObjectId::new(1), Property::Shape(shapes[3].clone()));
        assert!(record.edits().unwrap().iter().eq([&edit]) && record.host_edits().eq([&edit]));
        assert!(replay.verify(|_| {}).unwrap().agrees());
    }
}

#[test]
fn replays_are_compared_by_their_shapes_data_and_not_by_where_it_is() {
    let open = |seed, level| Replay::from_bytes(record(&bulky(seed, 10), 500, level).0).unwrap();
    assert!(open(1, Level::Inputs).compare(&open(1, Level::Full)).unwrap().divergence.is_none());
    let found = open(1, Level::Edits).compare(&open(2, Level::Edits)).unwrap().divergence.unwrap();
    assert_eq!((found.tick, found.cause, &*found.changes[0].property), (300, Cause::Input, "shape.content"));
}

#[test]
fn a_damaged_shape_is_noticed() {
    let (good, _) = record(&bulky(1, 10), 500, Level::Edits);
    for end in shape_chunks(&good) {
        let mut bad = good.clone();
        bad[end - 1] ^= 1;
        let verified = Replay::from_bytes(bad).and_then(|replay| replay.verify(|_| {}));
        assert!(matches!(verified, Err(ReplayError::Damaged { .. })));
    }
}
