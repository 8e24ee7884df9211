//! How a root is used, which decides its element type and its decorations.

use tephrite_ir::Type;

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(super) enum Element {
    #[default]
    Unknown,
    /// Every access is a whole number of these, aligned.
    Only(Type),
    Mixed,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(crate) struct Usage {
    pub(super) flags: u16,
    pub(super) element: Element,
    /// Sets of sizes, as the sum of distinct powers of two: of aligned loads and stores, of the pieces that stores
    /// must be made in, and of the pieces that copies must be made in.
    pub(super) sizes: u8,
    pub(super) store_pieces: u8,
    pub(super) copy_pieces: u8,
}

/// The most bytes that one access moves: four doubles.
pub(super) const WIDEST: u32 = 32;

/// The largest power of two that divides both, up to [`WIDEST`].
pub(super) const fn granule(size: u32, align: u32) -> u32 {
    1 << (size | align | WIDEST).trailing_zeros()
}

/// The distance between array elements of a numeric type.
pub(super) const fn stride(ty: Type) -> u32 {
    ty.bits().div_ceil(8) * ty.lanes().next_power_of_two()
}

impl Usage {
    pub const WRITTEN: u16 = 1;
    pub const VOLATILE: u16 = 1 << 1;
    /// Its address is stored, or becomes an integer.
    pub(super) const ESCAPES: u16 = 1 << 2;
    /// Another function may have to name it, so it cannot be a function's variable.
    pub(super) const PINNED: u16 = 1 << 3;
    pub(super) const ATOMIC: u16 = 1 << 4;
    pub(super) const WIDE_ATOMIC: u16 = 1 << 5;
    pub const CHANNEL_ORDER: u16 = 1 << 6;
    pub const CHANNEL_TYPE: u16 = 1 << 7;
    pub const SAMPLER_MASK: u16 = 1 << 8;
    pub const ACCESSED: u16 = 1 << 9;
    pub(super) const SIGNED_TEXELS: u16 = 1 << 10;
    pub(super) const UNSIGNED_TEXELS: u16 = 1 << 11;

    pub(super) fn flagged(flags: u16) -> Self {
        Self { flags, ..Self::default() }
    }

    /// A load of a numeric type, or with [`Usage::WRITTEN`] among the flags a store.
    pub(super) fn access(ty: Type, align: u32, flags: u16) -> Self {
        let owned = if align >= stride(ty) { ty.with_lanes(ty.lanes().next_power_of_two()) } else { ty.scalar() };
        let piece = granule(stride(owned), align) as u8;
        let element = if align >= stride(owned) { Element::Only(owned) } else { Element::Mixed };
        let store_pieces = if flags & Self::WRITTEN != 0 { piece } else { 0 };
        Self { flags: flags | Self::ACCESSED, element, sizes: piece, store_pieces, copy_pieces: 0 }
    }

    /// One side of a copy, which can be made in pieces of any type.
    pub(super) fn copy(size: u32, align: u32, flags: u16) -> Self {
        let copy_pieces = granule(size, align) as u8;
        let store_pieces = if flags & Self::WRITTEN != 0 { copy_pieces } else { 0 };
        Self { flags: flags | Self::ACCESSED, store_pieces, copy_pieces, ..Self::default() }
    }

    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    pub(super) fn add(&mut self, other: Usage) {
        self.flags |= other.flags;
        self.sizes |= other.sizes;
        self.store_pieces |= other.store_pieces;
        self.copy_pieces |= other.copy_pieces;
        self.element = match (self.element, other.element) {
            (Element::Unknown, only) | (only, Element::Unknown) => only,
            (Element::Only(a), Element::Only(b)) if a == b => Element::Only(a),
            (Element::Only(a), Element::Only(b)) if a.bits() == b.bits() => {
                let scalar = if a.scalar() == b.scalar() { a.scalar() } else { Type::unsigned(a.bits()) };
                Element::Only(if a.lanes() == b.lanes() { a.with_scalar(scalar) } else { scalar })
            }
            _ => Element::Mixed,
        };
    }

    /// The logarithm of the narrowest access: the unit in which offsets need the least arithmetic.
    pub(super) fn unit_shift(&self) -> u32 {
        if self.sizes == 0 { 2 } else { self.sizes.trailing_zeros() }
    }
}
