//! Where the members of a block lie: std140 and std430 (OpenGL 4.6, 7.6.2.2) and the scalar layout.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::qualifiers::{Flags, Key, flag};
use crate::types::{Kind, Member, Numeric, StructId, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Packing {
    Std140,
    Std430,
    Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub packing: Packing,
    pub row_major: bool,
}

impl Layout {
    pub const SCALAR: Self = Self { packing: Packing::Scalar, row_major: false };

    /// The layout that a block's qualifiers state, if they state one.
    pub fn of(flags: Flags) -> Option<Self> {
        let packing = match flags & flag::PACKING {
            flag::STD140 => Packing::Std140,
            flag::STD430 => Packing::Std430,
            flag::SCALAR => Packing::Scalar,
            _ => return None,
        };
        Some(Self { packing, row_major: flags & flag::ROW_MAJOR != 0 })
    }

    pub fn of_member(self, member: &Member) -> Self {
        match member.qualifiers.flags & flag::MATRIX_ORDER {
            0 => self,
            order => Self { row_major: order == flag::ROW_MAJOR, ..self },
        }
    }
}

/// Sizes saturate, so a block that is too large can be refused afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub size: u64,
    pub align: u64,
    /// Between an array's elements, or a matrix's columns or rows.
    pub stride: u64,
}

fn round_up(value: u64, align: u64) -> u64 {
    value.div_ceil(align).saturating_mul(align)
}

/// Measures types, and remembers structures so that nesting stays linear.
#[derive(Default)]
pub(crate) struct Measurer {
    hlsl_offsets: bool,
    structs: RefCell<FxHashMap<(StructId, Layout), Extent>>,
}

impl Measurer {
    pub fn new(hlsl_offsets: bool) -> Self {
        Self { hlsl_offsets, ..Self::default() }
    }

    pub fn extent(&self, types: &Types, ty: Type, layout: Layout) -> Extent {
        let repeated = |element: Extent, count: u64| {
            let align = if layout.packing == Packing::Std140 { element.align.max(16) } else { element.align };
            let stride = round_up(element.size, align);
            // The scalar layout leaves the last element's padding to whatever follows.
            let last = if layout.packing == Packing::Scalar { element.size } else { stride };
            Extent {
                size: count.checked_sub(1).map_or(0, |n| stride.saturating_mul(n).saturating_add(last)),
                align,
                stride,
            }
        };
        let vector = |bytes: u32, count: u32| {
            let lanes = if layout.packing == Packing::Scalar { 1 } else { count.next_power_of_two().min(4) };
            Extent { size: u64::from(bytes) * u64::from(count), align: u64::from(bytes * lanes), stride: bytes.into() }
        };
        if let Some(Numeric { scalar, columns, rows }) = ty.numeric() {
            return match columns {
                1 => vector(scalar.bytes(), rows),
                _ if layout.row_major => repeated(vector(scalar.bytes(), columns), rows.into()),
                _ => repeated(vector(scalar.bytes(), rows), columns.into()),
            };
        }
        match types.kind(ty) {
            Some(&Kind::Array(element, size)) => {
                repeated(self.extent(types, element, layout), size.default_value().unwrap_or(0).into())
            }
            Some(&Kind::Struct(id)) => self.struct_extent(types, id, layout),
            Some(Kind::Parametric(p)) => {
                vector(p.scalar.bytes(), p.parameters[0].default_value().unwrap_or(1).min(1 << 24))
            }
            _ => vector(8, 1),
        }
    }

    pub fn struct_extent(&self, types: &Types, id: StructId, layout: Layout) -> Extent {
        if let Some(&known) = self.structs.borrow().get(&(id, layout)) {
            return known;
        }
        let (mut size, mut align) = (0, if layout.packing == Packing::Std140 { 16 } else { 1 });
        for (offset, member) in self.members(types, id, layout) {
            size = offset.saturating_add(member.size).max(size);
            align = member.align.max(align);
        }
        if layout.packing != Packing::Scalar && types[id].block.is_none() {
            size = round_up(size, align);
        }
        let extent = Extent { size, align, stride: 0 };
        self.structs.borrow_mut().insert((id, layout), extent);
        extent
    }

    /// The offset and extent of each member.
    pub fn members<'a>(
        &'a self,
        types: &'a Types,
        id: StructId,
        layout: Layout,
    ) -> impl Iterator<Item = (u64, Extent)> + 'a {
        let mut next = 0;
        types[id].members.iter().map(move |member| {
            let mut extent = self.extent(types, member.ty, layout.of_member(member));
            let start = member.qualifiers.get(Key::Offset).map_or(next, u64::from);
            if let Some(Numeric { scalar, columns: 1, .. }) = member.ty.numeric().filter(|_| self.hlsl_offsets) {
                let packed = round_up(start, scalar.bytes().into());
                if packed % 16 + extent.size <= 16 {
                    extent.align = scalar.bytes().into();
                }
            }
            let offset = round_up(start, extent.align.max(member.qualifiers.get(Key::Align).unwrap_or(1).into()));
            next = offset.saturating_add(extent.size);
            (offset, extent)
        })
    }
}

/// How many locations a stage input or output of this type takes (GLSL 4.4.1).
pub(crate) fn locations(types: &Types, ty: Type) -> u32 {
    if let Some(Numeric { scalar, columns, rows }) = ty.numeric() {
        return columns * if scalar.bits() == 64 && rows > 2 { 2 } else { 1 };
    }
    match types.kind(ty) {
        Some(&Kind::Array(element, size)) => {
            locations(types, element).saturating_mul(size.default_value().unwrap_or(1))
        }
        Some(&Kind::Struct(id)) => types[id].members.iter().fold(0, |sum, member| match sum {
            MAX_LOCATIONS.. => sum,
            _ => sum.saturating_add(locations(types, in_one_view(types, member))),
        }),
        _ => 1,
    }
}

/// A member's type without its dimension for views, which share their locations.
pub(crate) fn in_one_view(types: &Types, member: &Member) -> Type {
    types.array(member.ty).filter(|_| member.qualifiers.has(flag::PER_VIEW)).map_or(member.ty, |array| array.0)
}

/// More than any device has; counting stops here.
pub(crate) const MAX_LOCATIONS: u32 = 4096;

/// The size and alignment of an output in a transform-feedback buffer (GLSL 4.4.2.1).
pub(crate) fn feedback_extent(measurer: &Measurer, types: &Types, ty: Type) -> (u32, u32) {
    let extent = measurer.extent(types, ty, Layout::SCALAR);
    (round_up(extent.size, extent.align).min(u32::MAX.into()) as u32, extent.align as u32)
}
