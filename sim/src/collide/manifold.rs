//! What the narrow phase tells the solver about a pair: one normal and up to four points.

use crate::constants::SLOP;
use crate::math::{Fx, Mat3, Pose, Vec3, quick};

/// One place where two shapes touch, or may soon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point {
    /// On A's surface. B's point is `on_a - normal * gap`.
    pub on_a: Vec3,
    /// The distance between the surfaces here. Negative where they overlap.
    pub gap: Fx,
}

/// The contact between shapes A and B, in B's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Manifold {
    /// A unit vector from B toward A.
    pub normal: Vec3,
    /// For a pair that meets later in the step: how far from its place the contact will then be on B.
    pub shift: Vec3,
    /// Whether its points are on separate parts, as a table's feet are, and not the corners of one patch.
    pub scattered: bool,
    /// Whether A is level with a face of B and about to cross its rim. Its normal is then that face's, or it has no points.
    pub skims: bool,
    /// The [finish](crate::Shape::finish) of A's piece, and of B's.
    pub finishes: [u16; 2],
    points: [Point; Self::CAPACITY],
    len: u8,
}

impl Manifold {
    pub const CAPACITY: usize = 4;
    pub const EMPTY: Self = Self::new(Vec3::Y);
    /// A could pass B's rim either way.
    pub(super) const SKIMMED: Self = Self { skims: true, ..Self::EMPTY };

    #[inline]
    pub(super) const fn new(normal: Vec3) -> Self {
        let points = [Point { on_a: Vec3::ZERO, gap: Fx::ZERO }; Self::CAPACITY];
        Self { normal, shift: Vec3::ZERO, scattered: false, skims: false, finishes: [0; 2], points, len: 0 }
    }

    /// The same, for pieces that are apart along `normal`.
    #[inline]
    pub(super) const fn skimmed(normal: Vec3) -> Self {
        Self { normal, ..Self::SKIMMED }
    }

    /// With the first `len` of these points.
    #[inline(always)]
    pub(super) fn of_points(normal: Vec3, points: [Point; Self::CAPACITY], len: u8) -> Self {
        Self { points, len, ..Self::new(normal) }
    }

    /// The contact of a ball with whatever lies `gap` from it, against `normal`.
    #[inline]
    pub(super) fn of_ball(centre: Vec3, radius: Fx, normal: Vec3, gap: Fx) -> Self {
        let (point, none) = (Point { on_a: centre - quick::times(normal, radius), gap }, Point::default());
        Self::of_points(normal, [point, none, none, none], 1)
    }

    #[inline]
    pub(super) fn finished(self, finishes: [u16; 2]) -> Self {
        Self { finishes, ..self }
    }

    #[inline]
    pub fn points(&self) -> &[Point] {
        &self.points[..self.len.into()]
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The square of the way from its first point to the farthest.
    pub(super) fn width_squared(&self) -> u128 {
        self.points().iter().map(|point| (point.on_a - self.points[0].on_a).length_squared_wide()).max().unwrap_or(0)
    }

    #[inline]
    pub(super) fn push(&mut self, on_a: Vec3, gap: Fx) {
        self.points[usize::from(self.len)] = Point { on_a, gap };
        self.len += 1;
    }

    /// Adds a point, in place of the one nearest to it if there is no room.
    pub(super) fn include(&mut self, on_a: Vec3, gap: Fx) {
        if usize::from(self.len) < Self::CAPACITY {
            self.push(on_a, gap);
        } else if let Some(point) = self.points.iter_mut().min_by_key(|point| (point.on_a - on_a).length_squared_wide())
        {
            *point = Point { on_a, gap };
        }
    }

    #[inline]
    pub(super) fn retain(&mut self, keep: impl Fn(&Point) -> bool) {
        let all = core::mem::replace(self, Self::new(self.normal));
        all.points().iter().filter(|point| keep(point)).for_each(|point| self.push(point.on_a, point.gap));
    }

    #[inline]
    pub(super) fn raise_gaps_to(&mut self, least: Fx) {
        self.points[..self.len.into()].iter_mut().for_each(|point| point.gap = point.gap.max(least));
    }

    /// Takes it to the frame around the present one, in which that has the pose `frame`.
    pub(super) fn leave(&mut self, frame: &Pose) {
        if self.len > 0 {
            let axes = quick::axes(frame.rotation);
            for point in &mut self.points[..self.len.into()] {
                point.on_a = frame.position + quick::outward(&axes, point.on_a);
            }
            self.turn(|direction| quick::outward(&axes, direction));
        }
    }

    /// Takes it to a frame that is given in B's.
    pub fn enter(&mut self, frame: &Pose) {
        let axes = quick::axes(frame.rotation);
        for point in &mut self.points[..self.len.into()] {
            point.on_a = quick::inward(&axes, point.on_a - frame.position);
        }
        self.turn(|direction| quick::inward(&axes, direction));
    }

    #[inline(always)]
    fn turn(&mut self, turned: impl Fn(Vec3) -> Vec3) {
        self.normal = turned(self.normal);
        if self.shift != Vec3::ZERO {
            self.shift = turned(self.shift);
        }
    }

    /// The least gap, or `Fx::MAX` if there are no points.
    #[inline]
    pub fn least_gap(&self) -> Fx {
        self.points().iter().fold(Fx::MAX, |least, point| least.min(point.gap))
    }

    /// The middle of its nearest points, on B.
    pub fn middle(&self) -> Vec3 {
        let least = self.least_gap();
        let nearest = || self.points().iter().filter(|point| point.gap <= least + SLOP);
        let sum: Vec3 = nearest().map(|point| point.on_a - quick::times(self.normal, point.gap)).sum();
        sum / nearest().count() as i32 + self.shift
    }

    /// Exchanges the shapes' roles, given where the present B lies in the present A's frame.
    pub(super) fn flip(&mut self, origin: Vec3, axes: &Mat3) {
        if self.len > 0 {
            for point in &mut self.points[..self.len.into()] {
                let on_b = quick::sub(point.on_a, quick::times(self.normal, point.gap));
                point.on_a = origin + quick::outward(axes, on_b);
            }
            self.normal = -quick::outward(axes, self.normal);
        }
    }
}
