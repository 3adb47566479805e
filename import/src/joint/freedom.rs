//! What a joint's limits and drives leave free, axis by axis, in metres and radians.

use std::array::from_fn;

use glam::DMat3;

use crate::diagnostic::Reason;
use crate::gltf::physics::{self, Dialect, DriveMode, DriveType, Limit, Whole};
use crate::transform::along_axis;

/// Exporters write "none" as the largest float. A limit or a force beyond this is none.
const BOUNDLESS: f64 = 1e9;

/// Its force is `stiffness·(target − x) + damping·(speed − v)`.
#[derive(Clone, Copy, Default)]
pub struct Drive {
    pub target: f64,
    pub speed: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub force: Option<f64>,
    /// Whether that is an acceleration instead.
    pub per_mass: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Axis {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub drive: Option<Drive>,
}

impl Axis {
    pub fn is_locked(&self) -> bool {
        (self.min, self.max) == (Some(0.0), Some(0.0))
    }

    pub fn is_free(&self) -> bool {
        self.min.or(self.max).is_none() && self.drive.is_none()
    }

    pub fn reversed(self) -> Self {
        let drive = self.drive.map(|drive| Drive { target: -drive.target, speed: -drive.speed, ..drive });
        Self { min: self.max.map(|max| -max), max: self.min.map(|min| -min), drive }
    }

    fn narrow(&mut self, min: Option<f64>, max: Option<f64>) {
        (self.min, self.max) =
            (self.min.into_iter().chain(min).reduce(f64::max), self.max.into_iter().chain(max).reduce(f64::min));
    }
}

/// A limit on the distance between the two frames.
#[derive(Clone, Copy)]
pub enum Span {
    Rope(f64),
    Rod(f64),
    /// Its length is the target.
    Spring(Drive),
}

#[derive(Clone, Copy, Default)]
pub struct Freedom {
    /// Along X, Y and Z, and then about them.
    pub axes: [Axis; 6],
    /// An axis, and how far it may lean.
    pub cone: Option<(usize, f64)>,
    pub span: Option<Span>,
}

impl Freedom {
    pub fn of(settings: &physics::JointSettings, dialect: Dialect, warnings: &mut Vec<String>) -> Reason<Self> {
        let mut freedom = Self::default();
        for limit in &settings.limits {
            // What Godot calls stiffness here is a solver's tuning, from 0 to 1, and not a spring.
            let stiffness = limit.stiffness.filter(|&stiffness| stiffness < BOUNDLESS);
            let spring = stiffness.filter(|_| dialect == Dialect::Khr && limit.min.is_some() && limit.min == limit.max);
            warnings.extend((stiffness != spring).then(|| "its soft limits become rigid".into()));
            let spring = spring.map(|stiffness| Drive {
                target: limit.max.unwrap_or_default(),
                stiffness,
                damping: limit.damping,
                ..Drive::default()
            });
            for (first, listed) in [(0, &limit.linear_axes), (3, &limit.angular_axes)] {
                freedom.limit(&axes(first, listed)?, range(limit.min, limit.max)?, spring, warnings);
            }
        }
        for drive in &settings.drives {
            let axis = &mut freedom.axes[axes(if drive.kind == DriveType::Linear { 0 } else { 3 }, &[drive.axis])?[0]];
            let drive = Drive {
                target: drive.position_target.unwrap_or_default(),
                speed: drive.velocity_target.unwrap_or_default(),
                stiffness: drive.position_target.and(drive.stiffness).unwrap_or_default(),
                damping: drive.damping.unwrap_or_default(),
                force: drive.max_force.filter(|&force| force < BOUNDLESS),
                per_mass: drive.mode == Some(DriveMode::Acceleration),
            };
            if [drive.stiffness, drive.damping] != [0.0; 2] && axis.drive.replace(drive).is_some() {
                warnings.push("one of its axes has two drives or springs, and gets only the last".into());
            }
        }
        Ok(freedom)
    }

    /// OMI's first draft: each axis stands alone, a limit that is left out is 0, and a later constraint replaces an earlier one.
    pub fn of_constraints(constraints: &[&Limit], warnings: &mut Vec<String>) -> Reason<Self> {
        let mut freedom = Self::default();
        for limit in constraints {
            warnings.extend(limit.stiffness.map(|_| "its soft limits become rigid".into()));
            let [min, max] = range(limit.min.or(Some(0.0)), limit.max.or(Some(0.0)))?;
            for axis in [axes(0, &limit.linear_axes)?, axes(3, &limit.angular_axes)?].concat() {
                freedom.axes[axis] = Axis { min, max, drive: None };
            }
        }
        Ok(freedom)
    }

    /// A limit on several axes bounds the distance or the angle that they make together.
    fn limit(
        &mut self,
        axes: &[usize],
        [min, max]: [Option<f64>; 2],
        spring: Option<Drive>,
        warnings: &mut Vec<String>,
    ) {
        let least = min.filter(|&min| min > 0.0);
        match (axes, max, spring) {
            ([], ..) => {}
            ([_], _, Some(_)) | (_, Some(0.0), Some(_)) => axes.iter().for_each(|&axis| self.axes[axis].drive = spring),
            (&[axis], ..) => self.axes[axis].narrow(min, max),
            (_, Some(0.0), _) => axes.iter().for_each(|&axis| self.axes[axis].narrow(max, max)),
            ([0, 1, 2], _, Some(spring)) => self.span = Some(Span::Spring(spring)),
            ([0, 1, 2], Some(max), _) if least == Some(max) => self.span = Some(Span::Rod(max)),
            _ => {
                warnings.extend(least.map(|_| "the `min` of a limit on several axes is left out".into()));
                match (axes, max) {
                    (_, None) => {}
                    ([0, 1, 2], Some(max)) => self.span = Some(Span::Rope(max)),
                    (&[a @ 3..=4, b], Some(max)) if self.cone.is_none() => self.cone = Some((9 - a - b, max)),
                    (_, Some(max)) => self.square(axes, max, warnings),
                }
            }
        }
    }

    fn square(&mut self, axes: &[usize], max: f64, warnings: &mut Vec<String>) {
        warnings.push("a round limit on several of its axes becomes a limit on each".into());
        axes.iter().for_each(|&axis| self.axes[axis].narrow(Some(-max), Some(max)));
    }

    /// For any kind of joint but a ball, which alone has a cone.
    pub fn square_cone(&mut self, warnings: &mut Vec<String>) {
        if let Some((axis, max)) = self.cone.take() {
            self.square(&[3 + (axis + 1) % 3, 3 + (axis + 2) % 3], max, warnings);
        }
    }

    /// The same in other axes, where the columns of `basis` are the present ones. `None` unless each lies along one of those.
    pub fn in_axes(self, basis: DMat3) -> Option<Self> {
        let [Some(x), Some(y), Some(z)] = from_fn(|axis| along_axis(basis.col(axis))) else { return None };
        let mut axes = self.axes;
        for (from, (to, is_backward)) in [x, y, z].into_iter().enumerate() {
            // A mirror also reverses the sense of a turn.
            for (first, is_reversed) in [(0, is_backward), (3, is_backward != (basis.determinant() < 0.0))] {
                let axis = self.axes[first + from];
                axes[first + to] = if is_reversed { axis.reversed() } else { axis };
            }
        }
        Some(Self { axes, cone: self.cone.map(|(axis, max)| ([x, y, z][axis].0, max)), ..self })
    }

    /// Whether it matters which of the two bodies carries the axes along which they slide.
    pub fn depends_on_order(&self) -> bool {
        let (along, about) = self.axes.split_at(3);
        let is_round = |a: &Axis, b: &Axis| a.is_locked() && b.is_locked() || a.is_free() && b.is_free();
        (0..3).any(|axis| !about[axis].is_locked() && !is_round(&along[(axis + 1) % 3], &along[(axis + 2) % 3]))
    }
}

/// Sorted, each once, and counted from `first`.
fn axes(first: usize, listed: &[Whole]) -> Reason<Vec<usize>> {
    match listed.len() <= 3 && listed.iter().all(|axis| axis.0 < 3) {
        true => Ok((0..3).filter(|&axis| listed.contains(&Whole(axis))).map(|axis| first + axis).collect()),
        false => Err("a joint has at most three axes of a kind, and they are 0, 1 and 2".into()),
    }
}

fn range(min: Option<f64>, max: Option<f64>) -> Reason<[Option<f64>; 2]> {
    match min.zip(max) {
        Some((min, max)) if min > max => {
            Err(format!("a limit of its joint has a `min` of {min}, above its `max` of {max}"))
        }
        _ => Ok([min, max].map(|limit| limit.filter(|limit| limit.abs() < BOUNDLESS))),
    }
}
