//! Lockjoint's shapes as Box3D's.

use std::ptr::null_mut;

use boxddd_sys::ffi::*;
use lockjoint_sim::{Fx, Geometry, Heightfield, Mesh, Object, Vec3};
use rapier3d::prelude::{Pose, Vector};

use super::{b3_transform, b3_vector};
use crate::floats::{self, vector};

/// The data that Box3D refers to and does not copy.
#[derive(Default)]
pub struct Surfaces {
    meshes: Vec<*mut b3MeshData>,
    heightfields: Vec<*mut b3HeightFieldData>,
}

/// Gives the body a shape for each part, which is how Box3D makes a compound that moves. A body that collides with
/// nothing keeps only their mass.
///
/// # Safety
///
/// The body is alive, and `surfaces` outlives its world.
pub unsafe fn attach(body: b3BodyId, object: &Object, surfaces: &mut Surfaces) {
    // SAFETY: Box3D copies definitions, spheres, capsules and hulls during the call, and `surfaces` keeps the rest.
    unsafe {
        let mut definition = b3DefaultShapeDef();
        definition.density = floats::density(object);
        definition.baseMaterial.friction = object.friction.to_f32();
        definition.filter =
            b3Filter { categoryBits: object.layers.into(), maskBits: object.mask.into(), groupIndex: 0 };
        let mut create = |at: Pose, geometry: Geometry| match geometry {
            Geometry::Cuboid { size, .. } => {
                let half = vector(size / 2);
                // The header has offsets to the arrays after it, so the pointer must be to the whole.
                let hull = b3MakeTransformedBoxHull(half.x, half.y, half.z, b3_transform(at));
                b3CreateHullShape(body, &definition, (&raw const hull).cast())
            }
            Geometry::Sphere { radius, .. } => b3CreateSphereShape(
                body,
                &definition,
                &b3Sphere { center: b3_vector(at.translation), radius: radius.to_f32() },
            ),
            Geometry::Capsule { radius, height, .. } => {
                let end = Vector::Y * (height / 2 - radius).to_f32();
                let [center1, center2] = [-end, end].map(|end| b3_vector(at * end));
                b3CreateCapsuleShape(body, &definition, &b3Capsule { center1, center2, radius: radius.to_f32() })
            }
            Geometry::Hull(hull) => {
                let corners = points(hull.vertices(), at);
                let hull = b3CreateHull(corners.as_ptr(), corners.len() as i32, corners.len() as i32);
                assert!(!hull.is_null(), "Box3D refused a hull");
                let shape = b3CreateHullShape(body, &definition, hull);
                b3DestroyHull(hull);
                shape
            }
            Geometry::Mesh(mesh) => b3CreateMeshShape(body, &definition, surfaces.mesh(&mesh), b3_vector(Vector::ONE)),
            Geometry::Heightfield(field) => {
                // Box3D's grid starts at its body's origin, where Lockjoint's is centred.
                let [x, z] = field.size().map(|length| -length.to_f32() / 2.0);
                let corner = b3_transform(floats::pose(object) * Pose::from_translation(Vector::new(x, 0.0, z)));
                b3Body_SetTransform(body, corner.p, corner.q);
                b3CreateHeightFieldShape(body, &definition, surfaces.heightfield(&field))
            }
            other => unreachable!("no benchmark scene has {other:?}"),
        };
        let shapes = Vec::from_iter(floats::parts(&object.shape).iter().map(|(at, part)| create(*at, part.geometry())));
        if !object.collide {
            let mass = b3Body_GetMassData(body);
            shapes.into_iter().for_each(|shape| b3DestroyShape(shape, true));
            b3Body_SetMassData(body, mass);
        }
    }
}

fn points(points: &[Vec3], at: Pose) -> Vec<b3Vec3> {
    points.iter().map(|&point| b3_vector(at * vector(point))).collect()
}

impl Surfaces {
    fn mesh(&mut self, mesh: &Mesh) -> *const b3MeshData {
        let mut vertices = points(mesh.vertices(), Pose::IDENTITY);
        let mut indices = Vec::from_iter(mesh.triangles().as_flattened().iter().map(|&index| index as i32));
        let definition = b3MeshDef {
            vertices: vertices.as_mut_ptr(),
            indices: indices.as_mut_ptr(),
            materialIndices: null_mut(),
            weldTolerance: 0.0,
            vertexCount: vertices.len() as i32,
            triangleCount: mesh.triangles().len() as i32,
            weldVertices: false,
            useMedianSplit: false,
            identifyEdges: true,
        };
        // SAFETY: the counts are those of the arrays, and a `Mesh` has checked its indices.
        let data = unsafe { b3CreateMesh(&definition, null_mut(), 0) };
        assert!(!data.is_null(), "Box3D refused a mesh");
        self.meshes.push(data);
        data
    }

    /// Box3D orders its heights and cuts its cells as Lockjoint does.
    fn heightfield(&mut self, field: &Heightfield) -> *const b3HeightFieldData {
        let mut heights = Vec::from_iter(field.heights().iter().copied().map(Fx::to_f32));
        let (columns, [x, z]) = (field.columns() as i32, field.size().map(Fx::to_f32));
        let rows = heights.len() as i32 / columns;
        let definition = b3HeightFieldDef {
            globalMinimumHeight: heights.iter().copied().fold(f32::MAX, f32::min),
            globalMaximumHeight: heights.iter().copied().fold(f32::MIN, f32::max),
            heights: heights.as_mut_ptr(),
            materialIndices: null_mut(),
            scale: b3Vec3 { x: x / (columns - 1) as f32, y: 1.0, z: z / (rows - 1) as f32 },
            countX: columns,
            countZ: rows,
            clockwiseWinding: false,
        };
        // SAFETY: a `Heightfield` fills a grid of at least 2 by 2.
        let data = unsafe { b3CreateHeightField(&definition) };
        self.heightfields.push(data);
        data
    }
}

impl Drop for Surfaces {
    fn drop(&mut self) {
        // SAFETY: Box3D made each of these, and the world that used them is gone.
        unsafe {
            self.meshes.iter().for_each(|&mesh| b3DestroyMesh(mesh));
            self.heightfields.iter().for_each(|&field| b3DestroyHeightField(field));
        }
    }
}
