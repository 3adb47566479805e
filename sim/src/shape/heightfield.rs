//! Terrain on a regular grid. Triangles are made as they are needed, and a pyramid of height ranges is its tree.
//!
//! Cell `(x, z)` is cut from its +X−Z corner to its −X+Z corner. Its −X−Z half is triangle `2 (z cells + x)`, and the
//! other half is the next.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use super::check::{DYNAMIC_THINNEST, at_most, positive, within_range};
use super::shared::{Digest, known_by_digest};
use super::slab::{Coarse, Sweep};
use super::{Geometry, Materials, Shape, ShapeError, Triangle};
use crate::math::fine::{high, vector};
use crate::math::{Aabb, Fx, Vec3, quick};

/// The grid of a [`Shape::heightfield`].
#[derive(Clone)]
pub struct Heightfield(Arc<Data>);
known_by_digest!(Heightfield);

struct Data {
    digest: Digest,
    heights: Vec<Fx>,
    size: [Fx; 2],
    /// Where each column lies, and each row.
    xs: Vec<Fx>,
    zs: Vec<Fx>,
    /// Entry `i` has the least and greatest [`Coarse`] height in each square of 2^(i + 1) cells a side.
    pyramid: Vec<Vec<[i32; 2]>>,
    bounds: Aabb,
    materials: Materials,
}

impl Shape {
    /// Terrain for a static or kinematic body, `size` metres along X and Z and centred on the origin.
    ///
    /// `heights` holds rows from −Z to +Z, each of `columns` heights from −X to +X.
    ///
    /// # Errors
    ///
    /// The heights do not fill a grid of at least 2 by 2, there are more than 4,097² of them, they are [too close
    /// together](ShapeError::TooFine), or the terrain is over 20 km long or reaches further than that from the origin.
    pub fn heightfield(heights: impl Into<Vec<Fx>>, columns: u32, size: [Fx; 2]) -> Result<Self, ShapeError> {
        Self::heightfield_with_materials(heights, columns, size, Materials::default())
    }

    /// A [`Self::heightfield`] with a material or a hole for each cell, row by row.
    ///
    /// # Errors
    ///
    /// As for a heightfield, or the materials do not fit it.
    pub fn heightfield_with_materials(
        heights: impl Into<Vec<Fx>>,
        columns: u32,
        size: [Fx; 2],
        materials: Materials,
    ) -> Result<Self, ShapeError> {
        let heights: Vec<Fx> = heights.into();
        at_most(heights.len(), Heightfield::MAX_HEIGHTS, "heights")?;
        let rows = (heights.len() as u32).checked_div(columns).unwrap_or(0);
        if rows < 2 || columns < 2 || rows * columns != heights.len() as u32 {
            return Err(ShapeError::NotAGrid);
        }
        positive(size[0].min(size[1]), "size")?;
        let (low, high) = heights.iter().fold((Fx::MAX, Fx::MIN), |(low, high), &y| (low.min(y), high.max(y)));
        let min = Vec3::new(-size[0] / 2, low, -size[1] / 2);
        let bounds = Aabb { min, max: Vec3::new(min.x + size[0], high, min.z + size[1]) };
        within_range(&bounds)?;
        let spacing = (size[0] / (columns as i32 - 1)).min(size[1] / (rows as i32 - 1));
        if spacing < DYNAMIC_THINNEST {
            return Err(ShapeError::TooFine(spacing));
        }
        let lines = |start: Fx, length: Fx, count: u32| {
            let at = |line| start + Fx::narrow(i128::from(length.to_bits()) * i128::from(line) / i128::from(count - 1));
            (0..count).map(at).collect()
        };
        let (xs, zs) = (lines(min.x, size[0], columns), lines(min.z, size[1], rows));
        let materials = materials.checked(((rows - 1) * (columns - 1)) as usize)?;
        let digest = Digest::of("heightfield", &(&heights, columns, size)).with(&materials);
        let mut data = Data { digest, heights, size, xs, zs, pyramid: Vec::new(), bounds, materials };
        while data.squares(data.pyramid.len()) != [1, 1] {
            data.pyramid.push(data.next_level());
        }
        Ok(Self(Geometry::Heightfield(Heightfield(Arc::new(data)))))
    }
}

impl Heightfield {
    /// The most heights that a heightfield may have: 4,097².
    pub(crate) const MAX_HEIGHTS: u32 = 4097 * 4097;

    /// Rows from −Z to +Z, each from −X to +X.
    pub fn heights(&self) -> &[Fx] {
        &self.0.heights
    }

    /// How many heights a row has.
    pub fn columns(&self) -> u32 {
        self.0.xs.len() as u32
    }

    /// Its length along X and along Z.
    pub fn size(&self) -> [Fx; 2] {
        self.0.size
    }

    #[inline]
    pub(super) fn materials(&self) -> &Materials {
        &self.0.materials
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    #[inline(always)]
    pub(super) fn corners(&self, index: u32) -> [Vec3; 3] {
        let [x, z, half] = self.0.place(index);
        self.0.corners(x, z, half)
    }

    pub(super) fn triangle(&self, index: u32) -> Triangle {
        let (data, [across, down], [x, z, half]) = (&*self.0, self.0.squares(0), self.0.place(index));
        let normal = |x, z| (x < across && z < down && !data.is_hole(x, z)).then(|| data.normal(x, z, 1 - half));
        let beyond = match half {
            0 => [normal(x.wrapping_sub(1), z), normal(x, z), normal(x, z.wrapping_sub(1))],
            _ => [normal(x, z), normal(x, z + 1), normal(x + 1, z)],
        };
        Triangle { corners: data.corners(x, z, half), normal: data.normal(x, z, half), beyond }
    }

    pub(super) fn within(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        let data = &*self.0;
        if !data.bounds.overlaps(bounds) {
            return;
        }
        let columns = cells(&data.xs, bounds.min.x, bounds.max.x);
        for z in cells(&data.zs, bounds.min.z, bounds.max.z) {
            for x in columns.clone().filter(|&x| !data.is_hole(x, z)) {
                let (one, other) = (data.height(x + 1, z), data.height(x, z + 1));
                for half in 0..2 {
                    let own = data.height(x + half, z + half);
                    if own.min(one).min(other) <= bounds.max.y && own.max(one).max(other) >= bounds.min.y {
                        visit(data.index(x, z, half));
                    }
                }
            }
        }
    }

    pub(super) fn along(&self, from: &Aabb, travel: Vec3, mut visit: impl FnMut(u32) -> Fx) {
        self.0.descend(self.0.pyramid.len(), [0, 0], &mut Sweep::new(from, travel), &mut visit);
    }
}

/// The cells between these evenly spaced lines that meet the span from `low` to `high`.
#[inline]
fn cells(lines: &[Fx], low: Fx, high: Fx) -> Range<usize> {
    // Rounding widens a cell by a least bit at most, so this guess is never too far on.
    let (count, widest) = (lines.len() - 1, (lines[1] - lines[0]).to_bits() as u64 + 1);
    let guess = ((low - lines[0]).to_bits().saturating_sub(1).max(0) as u64 / widest).min(count as u64) as usize;
    let first = (guess..count).find(|&cell| lines[cell + 1] >= low).unwrap_or(count);
    first..(first..count).find(|&cell| lines[cell] > high).unwrap_or(count)
}

impl Data {
    /// How many squares of 2^`level` cells a side there are along X and along Z.
    #[inline]
    fn squares(&self, level: usize) -> [usize; 2] {
        [((self.xs.len() - 2) >> level) + 1, ((self.zs.len() - 2) >> level) + 1]
    }

    fn index(&self, x: usize, z: usize, half: usize) -> u32 {
        (2 * (z * (self.xs.len() - 1) + x) + half) as u32
    }

    #[inline(always)]
    fn is_hole(&self, x: usize, z: usize) -> bool {
        self.materials.is_hole(z * (self.xs.len() - 1) + x)
    }

    /// The opposite of [`Self::index`].
    #[inline(always)]
    fn place(&self, index: u32) -> [usize; 3] {
        let across = self.xs.len() as u32 - 1;
        [(index / 2 % across) as usize, (index / 2 / across) as usize, index as usize % 2]
    }

    #[inline(always)]
    fn height(&self, x: usize, z: usize) -> Fx {
        self.heights[z * self.xs.len() + x]
    }

    #[inline(always)]
    fn corners(&self, x: usize, z: usize, half: usize) -> [Vec3; 3] {
        let at = |x: usize, z: usize| Vec3::new(self.xs[x], self.height(x, z), self.zs[z]);
        [at(x + half, z), at(x, z + 1), at(x + 1, z + half)]
    }

    #[inline(always)]
    fn normal(&self, x: usize, z: usize, half: usize) -> Vec3 {
        let [wide, deep] = [self.xs[x + 1] - self.xs[x], self.zs[z + 1] - self.zs[z]].map(Fx::to_bits);
        let fall_x = (self.height(x, z + half) - self.height(x + 1, z + half)).to_bits();
        let fall_z = (self.height(x + half, z) - self.height(x + half, z + 1)).to_bits();
        // The first factors are scaled up together, and so are the second.
        let first = (wide | deep).leading_zeros() - 1;
        let second = (deep | fall_x.abs() | fall_z.abs()).leading_zeros() - 1;
        let product = |a: i64, b: i64| high(a << first, b << second);
        quick::unit(vector([product(deep, fall_x), product(wide, deep), product(wide, fall_z)])).unwrap_or(Vec3::Y)
    }

    /// The least and greatest [`Coarse`] height in a square.
    #[inline]
    fn range(&self, level: usize, [x, z]: [usize; 2]) -> [i32; 2] {
        if level > 0 {
            return self.pyramid[level - 1][z * self.squares(level)[0] + x];
        }
        let at = |x: usize, z: usize| (self.heights[z * self.xs.len() + x].to_bits() >> 16) as i32;
        let (a, b, c, d) = (at(x, z), at(x + 1, z), at(x, z + 1), at(x + 1, z + 1));
        [a.min(b).min(c.min(d)), a.max(b).max(c.max(d)) + 1]
    }

    fn next_level(&self) -> Vec<[i32; 2]> {
        let level = self.pyramid.len();
        let ([across, down], [wide, deep]) = (self.squares(level), self.squares(level + 1));
        let mut ranges = alloc::vec![[i32::MAX, i32::MIN]; wide * deep];
        for z in 0..down {
            for x in 0..across {
                let ([low, high], range) = (self.range(level, [x, z]), &mut ranges[z / 2 * wide + x / 2]);
                *range = [range[0].min(low), range[1].max(high)];
            }
        }
        ranges
    }

    fn descend(&self, level: usize, [x, z]: [usize; 2], sweep: &mut Sweep, visit: &mut impl FnMut(u32) -> Fx) {
        let line = |lines: &[Fx], at: usize| (lines[(at << level).min(lines.len() - 1)].to_bits() >> 16) as i32;
        let [low, high] = self.range(level, [x, z]);
        let min = [line(&self.xs, x), low, line(&self.zs, z)];
        if sweep.enters(&Coarse([min, [line(&self.xs, x + 1) + 1, high, line(&self.zs, z + 1) + 1]])).is_none() {
            return;
        }
        if level == 0 {
            return (0..2)
                .filter(|_| !self.is_hole(x, z))
                .for_each(|half| sweep.stop_at(visit(self.index(x, z, half))));
        }
        let [across, down] = self.squares(level - 1);
        let nearest = usize::from(sweep.goes_back(0)) | usize::from(sweep.goes_back(2)) << 1;
        for quarter in (0..4).map(|order| order ^ nearest) {
            let child = [2 * x + quarter % 2, 2 * z + quarter / 2];
            if child[0] < across && child[1] < down {
                self.descend(level - 1, child, sweep, visit);
            }
        }
    }
}
