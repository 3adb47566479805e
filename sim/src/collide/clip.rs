//! The contact patch of two boxes: one's face, cut to the outline of the other's as seen along the normal.
//!
//! The work is done in patch coordinates. X and Y are where a point lands on the reference face when it moves against
//! the normal, and Z is how far it moves, which is its gap. An edge contact is then the same problem as a face contact.

use super::axis::{greatest_axis, other_axes};
use super::cuboid::{View, share_of};
use super::manifold::Manifold;
use crate::math::fine::{self, Triple, each, vector};
use crate::math::{Fx, quick};

/// The lowest bit of each byte of a ring.
const EACH: u64 = u64::MAX / 0xFF;

/// A quadrilateral that is cut by the four sides of the reference face. Lengths are the bits of an [`Fx`].
#[derive(Default)]
pub(super) struct Patch {
    /// Each cut makes two more at most. None is ever moved.
    corners: [Triple; 12],
    made: usize,
    /// A byte for each corner that is left, in order: its index in the high half, and in the low half a bit for each side
    /// that it is beyond. So a cut has no loop to mispredict.
    ring: u64,
    len: u32,
    /// Half the reference face, and how far a corner may overhang it.
    limits: [i64; 2],
    skin: i64,
    /// The reference face's axis, and its place on that.
    up: usize,
    height: i64,
}

impl Patch {
    /// Becomes the contact along `normal`, in Q62, of `incident` with the reference box, which spans `-half` to `half`.
    ///
    /// A face that overhangs by less than `skin` is left whole, so that stacked boxes keep their four corners.
    pub fn clip(&mut self, incident: &View, half: &Triple, normal: &Triple, skin: i64, margin: i64) {
        let up = greatest_axis(vector(each!(|axis| normal[axis].abs())));
        let [u, v] = other_axes(up);
        (self.up, self.height) = (up, if normal[up] < 0 { -half[up] } else { half[up] });
        (self.limits, self.skin) = ([half[u], half[v]], skin);

        let facing = each!(|axis| fine::dot(&incident.axes[axis], normal));
        let axis = greatest_axis(vector(each!(|axis| facing[axis].abs())));
        let [one, other] = other_axes(axis);
        let (back, sign) = (&incident.spokes[axis], if facing[axis] > 0 { -1 } else { 1 });
        let mut middle = each!(|at| incident.centre[at] + back[at] * sign);
        middle[up] -= self.height;
        let (is_square_on, way) = (normal[u] | normal[v] == 0, normal[up].signum());
        let cosine = Fx::from_bits(normal[up].abs() >> 30);
        let stretch = if is_square_on { 0 } else { (quick::inverse(cosine).to_bits() << 30) * way };
        let seen = |point: &Triple| {
            if is_square_on {
                return [point[u], point[v], point[up] * way];
            }
            let gap = share_of(point[up], stretch);
            [point[u] - share_of(gap, normal[u]), point[v] - share_of(gap, normal[v]), gap]
        };
        let (middle, one, other) = (seen(&middle), seen(&incident.spokes[one]), seen(&incident.spokes[other]));

        (self.made, self.ring, self.len) = (0, 0, 0);
        for [x, y] in [[1, 1], [-1, 1], [-1, -1], [1, -1]] {
            self.push(each!(|at| middle[at] + one[at] * x + other[at] * y));
        }
        let mut uncut = 0xF;
        loop {
            let halved = self.ring | self.ring >> 32;
            let crossed = (halved | halved >> 8 | halved >> 16 | halved >> 24) & uncut;
            if crossed == 0 {
                break;
            }
            uncut &= 0xE << crossed.trailing_zeros();
            self.cut(crossed.trailing_zeros());
        }
        self.keep_within(margin);
        if self.len as usize > Manifold::CAPACITY {
            self.reduce();
        }
    }

    /// `i64::MAX` if it has no points.
    #[inline]
    pub fn least_gap(&self) -> i64 {
        self.entries().fold(i64::MAX, |least, entry| least.min(self.corner(entry)[2]))
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// A point on the reference face, in that box's frame, with its gap.
    #[inline(always)]
    pub fn point(&self, at: u32) -> Option<(Triple, i64)> {
        let &[x, y, gap] = (at < self.len).then(|| self.corner(self.ring >> (8 * at)))?;
        let point = match self.up {
            0 => [self.height, x, y],
            1 => [y, self.height, x],
            _ => [x, y, self.height],
        };
        Some((point, gap))
    }

    #[inline(always)]
    fn entries(&self) -> impl Iterator<Item = u64> + use<> {
        let ring = self.ring;
        (0..self.len).map(move |at| ring >> (8 * at) & 0xFF)
    }

    /// The one in the lowest byte of `ring`.
    #[inline(always)]
    fn corner(&self, ring: u64) -> &Triple {
        &self.corners[(ring >> 4 & 0xF) as usize]
    }

    #[inline(always)]
    fn push(&mut self, corner @ [x, y, _]: Triple) {
        let [wide, deep] = [self.limits[0] + self.skin, self.limits[1] + self.skin];
        let beyond =
            u64::from(x > wide) | u64::from(-x > wide) << 1 | u64::from(y > deep) << 2 | u64::from(-y > deep) << 3;
        self.corners[self.made] = corner;
        self.ring |= ((self.made as u64) << 4 | beyond) << (8 * self.len);
        (self.made, self.len) = (self.made + 1, self.len + 1);
    }

    /// Cuts away what is beyond a side (Sutherland and Hodgman). The patch is convex, so one run of its corners is left.
    #[inline(always)]
    fn cut(&mut self, side: u32) {
        let (bits, outside) = (8 * self.len, self.ring >> side & EACH);
        let all = (1 << bits) - 1;
        let starts = !outside & (outside << 8 | outside >> (bits - 8)) & all;
        if starts == 0 {
            return (self.ring, self.len) = (0, 0);
        }
        let start = starts.trailing_zeros();
        let ring = (self.ring >> start | self.ring << (bits - start)) & all;
        let kept = (ring >> side & EACH).trailing_zeros();
        (self.ring, self.len) = (ring & ((1 << kept) - 1), kept / 8);
        let (axis, sign) = (side as usize / 2 % 2, if side.is_multiple_of(2) { 1 } else { -1 });
        for [inside, outside] in [[kept - 8, kept], [0, bits - 8]] {
            let (inside, outside) = (self.corner(ring >> inside), self.corner(ring >> outside));
            let room = self.limits[axis] - inside[axis] * sign;
            // A corner within the skin of the cut already stands for the crossing.
            if room > 0 {
                let share = ratio(room, (outside[axis] - inside[axis]) * sign);
                self.push(each!(|at| inside[at] + share_of(outside[at] - inside[at], share)));
            }
        }
    }

    #[inline(always)]
    fn keep_within(&mut self, margin: i64) {
        let (mut ring, mut len) = (0, 0);
        for entry in self.entries() {
            let is_near = self.corner(entry)[2] <= margin;
            ring |= (entry * u64::from(is_near)) << (8 * len);
            len += u32::from(is_near);
        }
        (self.ring, self.len) = (ring, len);
    }

    /// Keeps the deepest corner, the one farthest from it, and the two that add the most area.
    fn reduce(&mut self) {
        // A slight slope settles which corner of a level patch counts as deepest, so that noise does not.
        let first = self.best(|&[x, y, z]| (x >> 13) + (y >> 14) - z);
        let origin = *self.corner(first);
        let size = |[x, y, _]: &Triple| (x - origin[0]).abs() | (y - origin[1]).abs();
        let size = self.entries().fold(1, |all, entry| all | size(self.corner(entry)));
        // Areas then leave room for an entry below them.
        let dropped = size.ilog2().saturating_sub(25);
        let flat = |[x, y, _]: &Triple| [(x - origin[0]) >> dropped, (y - origin[1]) >> dropped];
        let area = |a: [i64; 2], b: [i64; 2]| a[0] * b[1] - a[1] * b[0];
        let second = self.best(|corner| flat(corner)[0].pow(2) + flat(corner)[1].pow(2));
        let b = flat(self.corner(second));
        let third = self.best(|corner| area(b, flat(corner)).abs());
        let c = flat(self.corner(third));
        let (whole, sign) = (area(b, c).abs(), if area(b, c) < 0 { -1 } else { 1 });
        let fourth = self.best(|corner| {
            let (beside_b, beside_c) = (area(b, flat(corner)) * sign, area(flat(corner), c) * sign);
            -beside_b.min(beside_c).min(whole - beside_b - beside_c)
        });
        (self.ring, self.len) = (0, 0);
        for entry in [first, second, third, fourth] {
            if self.entries().all(|other| other != entry) {
                (self.ring, self.len) = (self.ring | entry << (8 * self.len), self.len + 1);
            }
        }
    }

    /// The entry with the best score, which has to fit 56 bits.
    #[inline(always)]
    fn best(&self, score: impl Fn(&Triple) -> i64) -> u64 {
        self.entries().fold(i64::MIN, |best, entry| best.max(score(self.corner(entry)) << 8 | entry as i64)) as u64
            & 0xFF
    }
}

/// `part / whole` in Q62, to 31 bits. `part` is above zero and at most `whole`.
#[inline(always)]
fn ratio(part: i64, whole: i64) -> i64 {
    let (part, whole) = ((part as u64) << whole.leading_zeros(), (whole as u64) << whole.leading_zeros());
    ((part / ((whole >> 32) + 1)) << 30) as i64
}
