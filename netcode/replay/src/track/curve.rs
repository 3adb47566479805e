//! One number over time, as straight lines that stay within a tolerance of it.
//!
//! The lines are fitted in one pass, by the swinging door method: each sample narrows the range of slopes that a line from
//! the last knot may have, and the line ends where no point of the grid is left in that range.

use lockjoint_rules::bytes::{Malformed, Reader, put_varint, require};
use lockjoint_sim::Fx;

/// Samples are held in sixteenths of the grid.
const SAMPLE_BITS: u8 = 4;
/// A slope's fraction. A curve has under 2¹⁶ ticks, so rounding a slope moves its end by less than one unit of a sample.
const SLOPE_BITS: u8 = 16;

/// How closely a curve follows its samples.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Precision {
    /// Knots are multiples of 2^`shift` least bits of an `Fx`.
    pub shift: u8,
    tolerance: i64,
}

impl Precision {
    /// For an `error` of at least 32 least bits. The grid is a quarter to a half of it.
    pub fn within(error: Fx) -> Self {
        let shift = error.to_bits().ilog2() as u8 - 1;
        // Less one, for what a sample loses when it is rounded down.
        Self { shift, tolerance: (error.to_bits() >> (shift - SAMPLE_BITS)) - 1 }
    }

    fn sample(self, value: Fx) -> i64 {
        value.to_bits() >> (self.shift - SAMPLE_BITS)
    }
}

/// From one knot to the next.
#[derive(Clone, Copy)]
struct Line {
    rise: i64,
    ticks: i64,
}

impl Line {
    const LEVEL: Self = Self { rise: 0, ticks: 1 };

    /// Its rise if it went on for `ticks`, rounded toward zero. A knot is stored as its difference from that.
    fn extended(self, ticks: i64) -> i64 {
        self.rise.wrapping_mul(ticks) / self.ticks
    }
}

pub(super) struct Curve {
    precision: Precision,
    bytes: Vec<u8>,
    knot: i64,
    /// The line that ends at `knot`.
    written: Line,
    /// The one that starts there, as far as the last sample.
    open: Line,
    slopes: [i64; 2],
    last_sample: i64,
}

impl Curve {
    const ANY_SLOPE: [i64; 2] = [i64::MIN, i64::MAX];
    const EMPTY: Line = Line { rise: 0, ticks: 0 };

    pub fn start(value: Fx, precision: Precision) -> Self {
        let (last_sample, mut bytes) = (precision.sample(value), Vec::new());
        let knot = nearest_knot(last_sample);
        put_signed(&mut bytes, knot);
        Self { precision, bytes, knot, written: Line::LEVEL, open: Self::EMPTY, slopes: Self::ANY_SLOPE, last_sample }
    }

    /// The number kept its last value for `held` ticks, and then took this one. Gives the bytes that this added.
    pub fn push(&mut self, held: u16, value: Fx) -> usize {
        let before = self.bytes.len();
        if held > 0 {
            self.reach(held.into(), self.last_sample);
        }
        self.last_sample = self.precision.sample(value);
        self.reach(1, self.last_sample);
        self.bytes.len() - before
    }

    pub fn finish(mut self) -> Vec<u8> {
        if self.open.ticks > 0 {
            self.write_knot();
        }
        self.bytes
    }

    /// A new line can reach any sample, since the tolerance is wider than the grid.
    fn reach(&mut self, ticks: i64, sample: i64) {
        while !self.extend(ticks, sample) {
            self.write_knot();
        }
    }

    fn extend(&mut self, ticks: i64, sample: i64) -> bool {
        let (ticks, rise) = (self.open.ticks + ticks, sample - (self.knot << SAMPLE_BITS));
        let slope = |rise: i64| ((rise - self.precision.tolerance) << SLOPE_BITS).div_euclid(ticks) + 1;
        let (low, high) = (slope(rise).max(self.slopes[0]), (-slope(-rise)).min(self.slopes[1]));
        if low > high {
            return false;
        }
        let on_grid = |slope: i64| (slope * ticks) >> (SLOPE_BITS + SAMPLE_BITS);
        let (least, most) = (-on_grid(-low), on_grid(high));
        if least <= most {
            (self.open, self.slopes) = (Line { rise: nearest_knot(rise).clamp(least, most), ticks }, [low, high]);
        }
        least <= most
    }

    fn write_knot(&mut self) {
        put_varint(&mut self.bytes, self.open.ticks as u64);
        put_signed(&mut self.bytes, self.open.rise.wrapping_sub(self.written.extended(self.open.ticks)));
        self.knot += self.open.rise;
        (self.written, self.open, self.slopes) = (self.open, Self::EMPTY, Self::ANY_SLOPE);
    }
}

/// As `postcard` writes an `i64`.
fn put_signed(out: &mut Vec<u8>, value: i64) {
    put_varint(out, (value << 1 ^ value >> 63) as u64);
}

fn nearest_knot(sample: i64) -> i64 {
    (sample + (1 << (SAMPLE_BITS - 1))) >> SAMPLE_BITS
}

/// Reads a whole curve of `length` ticks, and gives its value `at` ticks from its start, or at its end if that is sooner.
pub(super) fn read(reader: &mut Reader<'_>, shift: u8, length: u16, at: u16) -> Result<Fx, Malformed> {
    require(shift < 32, "a path's grid is out of range")?;
    let (mut knot, mut line, mut reached): (i64, _, _) = (reader.value()?, Line::LEVEL, 0);
    let mut bits = i128::from(knot) << shift;
    while reached < length {
        let (ticks, surprise): (u16, i64) = reader.value()?;
        require((1..=length - reached).contains(&ticks), "a path's knots do not fill it")?;
        line = Line { rise: line.extended(ticks.into()).wrapping_add(surprise), ticks: ticks.into() };
        if at > reached {
            let along = i128::from(ticks.min(at - reached));
            bits = (i128::from(knot) << shift) + (i128::from(line.rise) << shift) * along / i128::from(ticks);
        }
        (knot, reached) = (knot.wrapping_add(line.rise), reached + ticks);
    }
    Ok(Fx::from_bits(bits.clamp(i64::MIN.into(), i64::MAX.into()) as i64))
}

#[cfg(test)]
mod tests {
    use lockjoint_sim::{Rng, fx};

    use super::*;

    fn fitted(values: &[(u16, Fx)], precision: Precision) -> Vec<u8> {
        let mut curve = Curve::start(values[0].1, precision);
        values.windows(2).for_each(|pair| _ = curve.push(pair[1].0 - pair[0].0 - 1, pair[1].1));
        curve.finish()
    }

    #[test]
    fn every_tick_is_within_the_tolerance_however_wild_the_samples() {
        let mut rng = Rng::new(1);
        let sizes = [fx!(0.001), fx!(0.01), fx!(1), fx!(1_000_000_000)].map(|size| (size, fx!(0.003)));
        for (size, error) in sizes.into_iter().chain([(fx!(1), Fx::from_bits(32))]).cycle().take(100) {
            let (mut tick, precision) = (0, Precision::within(error));
            let sample = |_| {
                let ticks = if rng.below(4) == 0 { 1 + rng.below(1500) as u16 } else { 1 };
                let at = tick;
                tick += ticks;
                (at, rng.between(-size, size))
            };
            let values = Vec::from_iter((0..40).map(sample));
            let (bytes, length) = (fitted(&values, precision), values[39].0);
            let ends = values.windows(2).map(|pair| (pair[1].0 - 1, pair[0].1));
            for (at, value) in ends.chain(values.iter().copied()).chain([(u16::MAX, values[39].1)]) {
                let shown = read(&mut Reader(&bytes), precision.shift, length, at).unwrap();
                assert!((shown - value).abs() <= error, "{shown} for {value}");
            }
        }
    }

    #[test]
    fn steady_motion_is_one_line() {
        let values = Vec::from_iter((0..=120).map(|tick| (tick, fx!(0.125) * i32::from(tick))));
        // From 0, then 120 ticks to 15 m on a grid of 2⁻¹⁰ m.
        assert_eq!(
            fitted(&values, Precision::within(fx!(0.003))),
            lockjoint_rules::bytes::encode(&(0_i64, 120_u16, 15_i64 << 10))
        );
    }
}
