//! Asking what is where.

use lockjoint_sim::{self as sim, Fx};

use crate::math::{Pose, Vec3};
use crate::object::{ObjectId, find, optional_id};
use crate::pointer::Out;
use crate::properties::Material;
use crate::row::Row;
use crate::shape::ShapeId;
use crate::status::{Status, give, give_borrowed, give_list};
use crate::world::WorldId;

/// Which objects a query sees.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Filter {
    /// It sees those on any of these layers. All by default.
    pub mask: u32,
    /// Whether it sees sensors. By default it does not.
    pub sensors: bool,
    /// One object that it does not see, or 0.
    pub except: ObjectId,
}

impl Filter {
    fn sim(self) -> sim::Filter<'static> {
        let filter = sim::Filter::new().mask(self.mask).sensors(self.sensors);
        optional_id(self.except).map_or(filter, |object| filter.except(object))
    }
}

/// What a query met.
#[repr(C)]
#[derive(Default)]
pub struct Hit {
    /// 0 if it met nothing.
    pub object: ObjectId,
    pub distance: Fx,
    pub point: Vec3,
    pub normal: Vec3,
    /// The part of a compound, or the triangle of a mesh or a heightfield.
    pub piece: u32,
    /// Whether the query began inside it.
    pub inside: bool,
}

fn hit(sim::Hit { object, distance, point, normal, piece, inside, .. }: sim::Hit) -> Hit {
    Hit { object: object.get(), distance, point: point.into(), normal: normal.into(), piece, inside }
}

fn first(found: Option<sim::Hit>) -> Hit {
    found.map(hit).unwrap_or_default()
}

fn all(found: Vec<sim::Hit>) -> Vec<Hit> {
    found.into_iter().map(hit).collect()
}

/// A filter that sees everything but sensors.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_filter() -> Filter {
    Filter { mask: u32::MAX, sensors: false, except: 0 }
}

/// Lists the objects that a shape overlaps.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_overlap(
    world: WorldId,
    shape: ShapeId,
    pose: Pose,
    filter: Filter,
    items: Out<ObjectId>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    give_list(items, capacity, count, || {
        world.read(|world| {
            Ok(world.overlaps(&shape.get()?, pose.sim(), filter.sim()).iter().map(|it| it.get()).collect())
        })
    })
}

/// What the piece of an object that a query hit is made of. Nothing in it is set if its shape has no materials.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_material(world: WorldId, object: ObjectId, piece: u32, out: Out<Material>) -> Status {
    give_borrowed(out, |given| {
        let material = world.read(|world| Ok(find(world, object)?.shape().material(piece).cloned()))?;
        Ok(Material::from_datum(sim::table::Typed::to_datum(&material), given))
    })
}

/// The first thing that a ray meets within a distance.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_cast_ray(
    world: WorldId,
    origin: Vec3,
    direction: Vec3,
    distance: Fx,
    filter: Filter,
    out: Out<Hit>,
) -> Status {
    give(out, || world.read(|world| Ok(first(world.cast_ray(origin.sim(), direction.sim(), distance, filter.sim())))))
}

/// Lists all that a ray meets, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_cast_ray_all(
    world: WorldId,
    origin: Vec3,
    direction: Vec3,
    distance: Fx,
    filter: Filter,
    items: Out<Hit>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    give_list(items, capacity, count, || {
        world.read(|world| Ok(all(world.cast_ray_all(origin.sim(), direction.sim(), distance, filter.sim()))))
    })
}

/// The first thing that a moving shape meets within a distance.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_cast_shape(
    world: WorldId,
    shape: ShapeId,
    pose: Pose,
    direction: Vec3,
    distance: Fx,
    filter: Filter,
    out: Out<Hit>,
) -> Status {
    give(out, || {
        world.read(|world| {
            Ok(first(world.cast_shape(&shape.get()?, pose.sim(), direction.sim(), distance, filter.sim())))
        })
    })
}

/// Lists all that a moving shape meets, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_cast_shape_all(
    world: WorldId,
    shape: ShapeId,
    pose: Pose,
    direction: Vec3,
    distance: Fx,
    filter: Filter,
    items: Out<Hit>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    give_list(items, capacity, count, || {
        world.read(|world| {
            Ok(all(world.cast_shape_all(&shape.get()?, pose.sim(), direction.sim(), distance, filter.sim())))
        })
    })
}

/// The nearest point of any object within a distance.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_closest_point(
    world: WorldId,
    point: Vec3,
    distance: Fx,
    filter: Filter,
    out: Out<Hit>,
) -> Status {
    give(out, || world.read(|world| Ok(first(world.closest_point(point.sim(), distance, filter.sim())))))
}

/// Lists the nearest point of each object within a distance, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_closest_point_all(
    world: WorldId,
    point: Vec3,
    distance: Fx,
    filter: Filter,
    items: Out<Hit>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    give_list(items, capacity, count, || {
        world.read(|world| Ok(all(world.closest_point_all(point.sim(), distance, filter.sim()))))
    })
}

/// How far a shape can travel while it keeps a skin's distance from everything.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_sweep_shape(
    world: WorldId,
    shape: ShapeId,
    pose: Pose,
    travel: Vec3,
    skin: Fx,
    filter: Filter,
    out: Out<Hit>,
) -> Status {
    give(out, || {
        world.read(|world| Ok(first(world.sweep_shape(&shape.get()?, pose.sim(), travel.sim(), skin, filter.sim()))))
    })
}
