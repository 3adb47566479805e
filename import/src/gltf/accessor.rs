//! An accessor's elements, read where they lie: packed, strided, quantised or sparse.

use super::buffers::Buffers;
use super::document::{Sparse, item};
use super::physics::Whole;
use crate::diagnostic::{Reason, quoted};

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(Whole(code): Whole) -> Reason<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("{code} is not a component type")),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn read(self, bytes: &[u8], normalized: bool) -> f64 {
        let word = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        let (value, one): (f64, f64) = match self {
            Self::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
            Self::U8 => (bytes[0].into(), u8::MAX.into()),
            Self::I16 => (i16::from_le_bytes([bytes[0], bytes[1]]).into(), i16::MAX.into()),
            Self::U16 => (u16::from_le_bytes([bytes[0], bytes[1]]).into(), u16::MAX.into()),
            Self::U32 => (u32::from_le_bytes(word()).into(), u32::MAX.into()),
            Self::F32 => return f32::from_le_bytes(word()).into(),
        };
        if normalized { (value / one).max(-1.0) } else { value }
    }
}

/// Elements of `N` components, known to lie within their view.
struct Elements<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    component: Component,
}

impl<'a, const N: usize> Elements<'a, N> {
    fn new(buffers: &'a Buffers, view: Whole, offset: Whole, component: Whole, count: Whole) -> Reason<Self> {
        let ((bytes, stride), component) = (buffers.view(view)?, Component::of(component)?);
        let size = N * component.bytes();
        if (1..size).contains(&stride) {
            return Err(format!("buffer view {} has a stride of {stride} for elements of {size} bytes", view.0));
        }
        let stride = stride.max(size);
        let length = count.0.checked_sub(1).map_or(0, |last| last as u64 * stride as u64 + size as u64);
        let bytes = bytes.get(offset.0..).filter(|bytes| bytes.len() as u64 >= length);
        let bytes = bytes.ok_or_else(|| format!("{} elements do not fit in buffer view {}", count.0, view.0))?;
        Ok(Self { bytes, stride, component })
    }

    fn get(&self, at: usize, normalized: bool) -> [f64; N] {
        let start = |part| at * self.stride + part * self.component.bytes();
        std::array::from_fn(|part| self.component.read(&self.bytes[start(part)..], normalized))
    }
}

pub struct Accessor<'a, const N: usize> {
    pub count: usize,
    index: usize,
    normalized: bool,
    /// Without them, all are zero.
    dense: Option<Elements<'a, N>>,
    /// The places that are replaced, rising, and their values.
    sparse: Option<(Vec<usize>, Elements<'a, N>)>,
}

impl<'a, const N: usize> Accessor<'a, N> {
    pub fn open(buffers: &'a Buffers, index: Whole) -> Reason<Self> {
        let it = item(&buffers.document.accessors, index, "accessor")?;
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        if it.kind != kind {
            return Err(format!("accessor {} is of type {}, and must be {kind}", index.0, quoted(&it.kind)));
        }
        let dense =
            it.buffer_view.map(|view| Elements::new(buffers, view, it.byte_offset, it.component_type, it.count));
        let replaced = |Sparse { count, indices, values }: &Sparse| {
            let places =
                Elements::<1>::new(buffers, indices.buffer_view, indices.byte_offset, indices.component_type, *count)?;
            let places = Vec::from_iter((0..count.0).map(|at| places.get(at, false)[0] as usize));
            if !places.is_sorted_by(|a, b| a < b) || places.last().is_some_and(|&last| last >= it.count.0) {
                return Err(format!("the sparse indices of accessor {} must rise, and stay within it", index.0));
            }
            Ok((places, Elements::new(buffers, values.buffer_view, values.byte_offset, it.component_type, *count)?))
        };
        let (dense, sparse) = (dense.transpose()?, it.sparse.as_deref().map(replaced).transpose()?);
        Ok(Self { count: it.count.0, index: index.0, normalized: it.normalized, dense, sparse })
    }

    pub fn get(&self, at: usize) -> Reason<[f64; N]> {
        if at >= self.count {
            return Err(format!("index {at} is past the {} elements of accessor {}", self.count, self.index));
        }
        let sparse = self.sparse.as_ref().and_then(|(places, values)| Some((values, places.binary_search(&at).ok()?)));
        let source = sparse.or(self.dense.as_ref().map(|dense| (dense, at)));
        let value = source.map_or([0.0; N], |(elements, at)| elements.get(at, self.normalized));
        match value.iter().all(|part| part.is_finite()) {
            true => Ok(value),
            false => Err(format!("element {at} of accessor {} is not a finite number", self.index)),
        }
    }
}
