//! A heightfield with few enough heights for a page.

use lockjoint_sim::{Geometry, Materials, Shape};

/// Terrain with more heights than this along a side is drawn from fewer, or it alone would fill the page.
const MAX_HEIGHTS: usize = 513;

/// `None` if the shape is no heightfield, or is small enough as it is.
pub fn thinned(shape: &Shape) -> Option<Shape> {
    let Geometry::Heightfield(field) = shape.geometry() else { return None };
    let columns = field.columns() as usize;
    let rows = field.heights().len() / columns;
    if rows.max(columns) <= MAX_HEIGHTS {
        return None;
    }
    let (zs, xs, all_heights) = (kept_lines(rows), kept_lines(columns), field.heights());
    let heights = Vec::from_iter(zs.iter().flat_map(|z| xs.iter().map(move |x| all_heights[z * columns + x])));
    let materials = shape.materials().map(|all| {
        let mut indices = Vec::new();
        for z in zs.windows(2) {
            for x in xs.windows(2) {
                // A hole has the highest index, so even one of a single cell stays open.
                let covered = (z[0]..z[1]).flat_map(|row| &all.indices()[row * (columns - 1)..][x[0]..x[1]]);
                indices.extend(covered.max());
            }
        }
        Materials::new(all.list(), indices)
    });
    Shape::heightfield_with_materials(heights, xs.len() as u32, field.size(), materials.unwrap_or_default()).ok()
}

/// Evenly spread, with the first and the last.
fn kept_lines(all: usize) -> Vec<usize> {
    let cells = all.min(MAX_HEIGHTS) - 1;
    (0..=cells).map(|line| (line * (all - 1) + cells / 2) / cells).collect()
}

#[cfg(test)]
mod tests {
    use lockjoint_sim::{Fx, Material, fx};

    use super::*;

    #[test]
    fn a_hole_of_one_cell_stays_where_it_was() {
        // Cells are 1,024 by 2, or 2 by 1,024, and become 512 along the long side.
        for (columns, holes, expected) in
            [(1025, [7, 1024 + 1022], [3, 512 + 511]), (3, [2 * 7, 2 * 1022 + 1], [6, 1023])]
        {
            let mut indices = vec![0; 2048];
            holes.into_iter().for_each(|cell| indices[cell] = Materials::HOLE);
            let materials = Materials::new([Material::named("grass")], indices);
            let field = Shape::heightfield_with_materials(vec![Fx::ZERO; 3 * 1025], columns, [fx!(100); 2], materials);
            let thin = thinned(&field.unwrap()).unwrap();
            let indices = thin.materials().unwrap().indices();
            assert_eq!(indices.len(), 1024);
            assert_eq!(Vec::from_iter((0..1024).filter(|&cell| indices[cell] == Materials::HOLE)), expected);
        }
    }
}
