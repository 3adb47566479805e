//! A mesh's triangles, and where a node puts its copies.

use glam::{DAffine3, DVec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::document::{Document, Node, Primitive, item};
use super::physics::Whole;
use crate::diagnostic::Reason;
use crate::{limits, transform};

const TRIANGLES: Whole = Whole(4);
const STRIP: Whole = Whole(5);
const FAN: Whole = Whole(6);

/// What reading a mesh costs, from what the file declares. No buffer is read.
pub fn triangle_count(document: &Document, mesh: Whole) -> Reason<u64> {
    let mut total = 0;
    for primitive in &item(&document.meshes, mesh, "mesh")?.primitives {
        let (mut corners, mut replaced) = (0, 0);
        for index in [primitive.attributes.position, primitive.indices].into_iter().flatten() {
            let accessor = item(&document.accessors, index, "accessor")?;
            corners = accessor.count.0 as u64;
            replaced += accessor.sparse.as_ref().map_or(0, |sparse| sparse.count.0 as u64);
        }
        let triangles =
            if matches!(primitive.mode, Some(STRIP | FAN)) { corners.saturating_sub(2) } else { corners / 3 };
        total += triangles.max(replaced / 3).max(1);
    }
    Ok(total)
}

/// Hands over each triangle with its material, and returns whether the mesh has anything else, such as lines.
pub fn read_triangles(buffers: &Buffers, mesh: Whole, mut add: impl FnMut([DVec3; 3], Option<Whole>)) -> Reason<bool> {
    let mut has_more = false;
    for primitive in &item(&buffers.document.meshes, mesh, "mesh")?.primitives {
        match (primitive.attributes.position, primitive.mode.unwrap_or(TRIANGLES)) {
            (Some(positions), mode @ (TRIANGLES | STRIP | FAN)) => {
                read_primitive(buffers, primitive, positions, mode, |corners| add(corners, primitive.material))?;
            }
            _ => has_more = true,
        }
    }
    Ok(has_more)
}

fn read_primitive(
    buffers: &Buffers,
    primitive: &Primitive,
    positions: Whole,
    mode: Whole,
    mut add: impl FnMut([DVec3; 3]),
) -> Reason<()> {
    if primitive.extensions.contains_key("KHR_draco_mesh_compression") {
        return Err("its mesh is compressed with Draco: export it without compression".into());
    }
    let positions = Accessor::<3>::open(buffers, positions)?;
    let indices = primitive.indices.map(|index| Accessor::<1>::open(buffers, index)).transpose()?;
    let count = indices.as_ref().map_or(positions.count, |indices| indices.count);
    let corner = |at: usize| -> Reason<DVec3> {
        let at = match &indices {
            Some(indices) => Whole::try_from(indices.get(at)?[0])?.0,
            None => at,
        };
        positions.get(at).map(DVec3::from)
    };
    if mode == TRIANGLES && !count.is_multiple_of(3) {
        return Err(format!("its mesh has {count} corners, which do not make whole triangles"));
    }
    for at in 0..if mode == TRIANGLES { count / 3 } else { count.saturating_sub(2) } {
        let [a, b, c] = match mode {
            STRIP => [at, at + 1 + at % 2, at + 2 - at % 2],
            FAN => [at + 1, at + 2, 0],
            _ => [3 * at, 3 * at + 1, 3 * at + 2],
        };
        add([corner(a)?, corner(b)?, corner(c)?]);
    }
    Ok(())
}

/// Each copy of a node's mesh, in the node's frame: one, unless it has `EXT_mesh_gpu_instancing`.
pub fn instances(buffers: &Buffers, node: &Node) -> Reason<Vec<DAffine3>> {
    fn column<const N: usize>(buffers: &Buffers, index: Option<&Whole>) -> Reason<Vec<[f64; N]>> {
        let Some(&index) = index else { return Ok(Vec::new()) };
        if item(&buffers.document.accessors, index, "accessor")?.count.0 > limits::NODES {
            return Err(format!("a mesh may have at most {} instances", limits::NODES));
        }
        let accessor = Accessor::open(buffers, index)?;
        (0..accessor.count).map(|at| accessor.get(at)).collect()
    }

    let Some(instancing) = &node.extensions.instancing else { return Ok(vec![DAffine3::IDENTITY]) };
    let translations = column(buffers, instancing.attributes.get("TRANSLATION"))?;
    let rotations = column(buffers, instancing.attributes.get("ROTATION"))?;
    let scales = column(buffers, instancing.attributes.get("SCALE"))?;
    let instance = |at: usize| {
        let translation = translations.get(at).copied().unwrap_or_default();
        transform::compose(translation, rotations.get(at).copied(), scales.get(at).copied())
    };
    (0..translations.len().max(rotations.len()).max(scales.len()).max(1)).map(instance).collect()
}
