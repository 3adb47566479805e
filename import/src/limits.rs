//! How much a level may hold. Each is checked before the work or the memory that it bounds.

/// A `.gltf` or `.glb` file, and all its buffers together. Textures can make a `.glb` large.
pub const BYTES: u64 = 1 << 30;
/// Each becomes up to a few hundred bytes.
pub const JSON_OBJECTS: usize = 2_000_000;
/// As in a scene file.
pub const JSON_VALUES: usize = 20_000_000;
/// Nodes, and also the meshes that colliders name, instances included. A world holds no more objects.
pub const NODES: usize = 200_000;
/// Over all shapes that differ. A scene file has room for about as many.
pub const TRIANGLES: u64 = 4_000_000;
/// As in a scene file.
pub const NAME_BYTES: usize = 1024;
/// The limits and drives of one joint. Six of each say all there is to say.
pub const JOINT_ROWS: usize = 64;
/// Each takes about a second.
#[cfg(feature = "decompose")]
pub const SPLIT_MESHES: usize = 256;
/// One of an object's 32 layers is for colliders in no system.
pub const COLLISION_SYSTEMS: usize = 31;
