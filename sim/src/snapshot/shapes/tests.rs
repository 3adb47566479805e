use alloc::vec::Vec;

use crate::hash::{encode, hash_bytes, hash_of};
use crate::math::{Pose, Quat};
use crate::shape::{Geometry, Packed};
use crate::stored::Deltas;
use crate::{Object, ObjectId, Property, Rng, Shape, Snapshot, SnapshotError, Vec3, World, fx, vec3};

fn points(seed: u64, count: u32) -> Vec<Vec3> {
    let mut rng = Rng::new(seed);
    (0..count).map(|_| Vec3::ZERO.map(|_| rng.between(fx!(-1), fx!(1)))).collect()
}

fn compound_of(part: &Shape, count: i32) -> Shape {
    Shape::compound((0..count).map(|x| (part.clone(), Pose::new(Vec3::X * x, Quat::IDENTITY)))).unwrap()
}

/// A hull, a compound, a mesh and a heightfield, newly built.
fn bulky(seed: u64, count: u32) -> [Shape; 4] {
    let heights: Vec<_> = points(seed, count).iter().map(|point| point.y).collect();
    let triangles: Vec<_> = (0..count - 2).map(|first| [first, first + 1, first + 2]).collect();
    [
        Shape::hull(&points(seed, count)).unwrap(),
        compound_of(&Shape::hull(&points(seed + 100, count)).unwrap(), 2),
        Shape::mesh(points(seed, count), triangles).unwrap(),
        Shape::heightfield(heights, 2, [fx!(4); 2]).unwrap(),
    ]
}

/// Each object has a name of its own, so no two share a definition.
fn world_of(shapes: impl IntoIterator<Item = Shape>) -> (World, Vec<ObjectId>) {
    let mut world = World::new();
    let object = |(index, shape)| Object::new(shape).named(alloc::format!("{index}"));
    let ids = (0..).zip(shapes).map(|each: (u32, Shape)| world.spawn(object(each)).unwrap()).collect();
    (world, ids)
}

/// Where a shape's data lies in memory.
fn address(shape: &Shape) -> *const () {
    match shape.geometry() {
        Geometry::Hull(hull) => hull.vertices().as_ptr().cast(),
        Geometry::Compound(compound) => compound.parts().as_ptr().cast(),
        Geometry::Mesh(mesh) => mesh.vertices().as_ptr().cast(),
        Geometry::Heightfield(field) => field.heights().as_ptr().cast(),
        _ => unreachable!("it has no data"),
    }
}

fn address_in(snapshot: &Snapshot, id: ObjectId) -> *const () {
    address(snapshot.0.entries().get(id).unwrap().definition.shape())
}

/// More than an object takes without its shape's data, and less than any of `bulky(_, 100)`.
const OBJECT_BYTES: usize = 80;

#[test]
fn a_shape_is_written_once_and_shared_when_loaded() {
    for (shape, twin) in bulky(1, 100).into_iter().zip(bulky(1, 100)) {
        let one = world_of([shape.clone()]).0.save().to_bytes();
        let (world, ids) = world_of([shape.clone(), twin, shape.clone()]);
        let bytes = world.save().to_bytes();
        assert!(one.len() > 4 * OBJECT_BYTES && bytes.len() < one.len() + 2 * OBJECT_BYTES, "{shape:?}");
        assert_eq!(bytes, world_of([shape.clone(), shape.clone(), shape.clone()]).0.save().to_bytes());
        assert_eq!(address_in(&world.save(), ids[0]), address(&shape));

        let loaded = Snapshot::from_bytes(&bytes).unwrap();
        assert!(ids.iter().all(|&id| address_in(&loaded, id) == address_in(&loaded, ids[0])));
        assert_eq!((loaded.to_bytes(), loaded.hash_from_scratch()), (bytes, world.hash()));
    }
}

#[test]
fn a_hull_is_shared_with_the_compounds_that_hold_it() {
    let hull = Shape::hull(&points(1, 100)).unwrap();
    let (world, ids) = world_of([compound_of(&hull, 2), hull, Shape::sphere(fx!(1))]);
    let loaded = Snapshot::from_bytes(&world.save().to_bytes()).unwrap();
    let Geometry::Compound(compound) = loaded.0.entries().get(ids[0]).unwrap().definition.shape().geometry() else {
        panic!("it was a compound");
    };
    assert!(compound.parts().iter().all(|(part, _)| address(part) == address_in(&loaded, ids[1])));
}

#[test]
fn a_delta_does_not_repeat_a_shape_that_its_base_has() {
    for shape in bulky(1, 100) {
        let (mut world, ids) = world_of([shape.clone()]);
        let base = world.save();
        let nothing = base.delta_from(&base).len();
        world.set(ids[0], Property::Friction(fx!(0.25))).unwrap();
        let edited = world.save();
        world.remove(ids[0]).unwrap();
        let heir = world.spawn(Object::new(shape.clone())).unwrap();
        for (state, id) in [(edited, ids[0]), (world.save(), heir)] {
            let delta = state.delta_from(&base);
            assert!(delta.len() < nothing + OBJECT_BYTES, "{shape:?}");
            let applied = base.apply_delta(&delta).unwrap();
            assert_eq!((applied.to_bytes(), address_in(&applied, id)), (state.to_bytes(), address(&shape)));
            let missing = SnapshotError::Damaged("an object refers to a shape that is not there");
            assert_eq!(World::new().save().apply_delta(&delta).err(), Some(missing));
        }
    }
}

#[test]
fn a_split_delta_holds_no_shape_data_and_lists_each_new_shape_once() {
    for (old, new) in bulky(1, 100).into_iter().zip(bulky(2, 100)) {
        let base = world_of([old.clone()]).0.save();
        let state = world_of([old.clone(), new.clone(), old.clone(), new.clone(), Shape::sphere(fx!(1))]).0.save();
        let (delta, shapes) = state.split_delta_from(&base);
        assert!(delta.len() < 5 * OBJECT_BYTES && shapes == [new.clone()], "{new:?}");
        assert_eq!(base.apply_split_delta(&delta, &shapes).unwrap().to_bytes(), state.to_bytes());
        assert!(base.apply_split_delta(&delta, &[]).is_err());
        assert!(old.fingerprint().is_some() && old.fingerprint() != new.fingerprint());
    }
    assert_eq!(Shape::sphere(fx!(1)).fingerprint(), None);
}

#[test]
fn other_data_gives_another_hash_and_a_difference() {
    for (a, b) in bulky(1, 20).into_iter().zip(bulky(2, 20)) {
        let [a, b] = [a, b].map(|shape| world_of([shape]).0.save());
        assert_ne!(a.hash(), b.hash());
        assert_eq!([a.hash_from_scratch(), b.hash_from_scratch()], [a.hash(), b.hash()]);
        let properties: Vec<_> = a.differences(&b).into_iter().map(|difference| difference.property).collect();
        assert_eq!(properties, ["shape.content"]);
        assert_eq!(a.apply_delta(&b.delta_from(&a)).unwrap().hash(), b.hash());
    }
}

#[test]
fn a_definition_hashes_a_bulky_shape_by_its_digest_and_a_plain_one_by_its_bytes() {
    for shape in bulky(1, 100) {
        assert_eq!(encode(&shape.key(), Vec::new()).len(), 17);
    }
    for shape in [Shape::cuboid(vec3!(1, 2, 3)), Shape::sphere(fx!(1)), Shape::capsule(fx!(1), fx!(3))] {
        let stored = Object::new(shape).named("plain").to_stored();
        assert_eq!(stored.hash(), hash_of(&stored));
    }
}

#[test]
fn altered_shape_data_is_refused_or_loads_as_a_sound_world() {
    let good = world_of(bulky(1, 6).into_iter().chain(bulky(1, 6))).0.save().to_bytes();
    let (mut rng, mut loaded, mut invalid) = (Rng::new(3), 0, 0);
    for trial in 0..1500 {
        let mut bytes = good[..good.len() - 8].to_vec();
        // Under another simulation version no stored hash stands in the way.
        bytes[5] += 1;
        let at = rng.below(bytes.len() as u64) as usize;
        bytes[at] = rng.next_u64() as u8;
        if trial % 5 == 0 {
            // The greatest length, if one is read here.
            bytes.splice(at..=at, [0xff; 8].into_iter().chain([0x7f]));
        }
        bytes.extend(hash_bytes(&bytes).to_le_bytes());
        match Snapshot::from_bytes(&bytes) {
            Ok(snapshot) => {
                assert_eq!(Snapshot::from_bytes(&snapshot.to_bytes()).map(|again| again.hash()), Ok(snapshot.hash()));
                loaded += 1;
            }
            Err(error) => invalid += u32::from(matches!(error, SnapshotError::Invalid(_))),
        }
    }
    assert!(loaded > 10 && invalid > 10, "{loaded} loaded and {invalid} were invalid");
}

/// As if a release with another builder had kept a point that this one finds to be inside.
#[test]
fn a_stored_hull_is_known_by_its_stored_points_whatever_corners_are_built_from_them() {
    let points = alloc::vec![Vec3::Z, Vec3::Y, Vec3::X, Vec3::ZERO, vec3!(0.1, 0.1, 0.1)];
    let name = twox_hash::XxHash3_128::oneshot(&encode(&("hull", &points), Vec::new()));
    let bytes = encode(&Packed::Hull { vertices: points }, Vec::new());
    let hull: Shape = postcard::from_bytes(&bytes).unwrap();
    assert!(matches!(hull.geometry(), Geometry::Hull(built) if built.vertices().len() == 4));
    assert_eq!((hull.fingerprint(), encode(&hull, Vec::new())), (Some(name), bytes));
    let (world, _) = world_of([hull.clone(), compound_of(&hull, 2), hull]);
    assert_eq!(Snapshot::from_bytes(&world.save().to_bytes()).map(|loaded| loaded.hash()), Ok(world.hash()));
}
