//! The attributes and annotations that have an effect, after they are read and checked.

use tephrite_ir::Hint;
use tephrite_source::Pos;

use crate::types::{Space, Type};

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub pos: Pos,
    pub kind: AttributeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum AttributeKind {
    Aligned(u32),
    Packed,
    /// `ext_vector_type`.
    VectorLanes(u32),
    /// `vector_size`.
    VectorBytes(u32),
    /// `mode`.
    IntegerBytes(u32),
    Overloadable,
    AlwaysInline,
    NoInline,
    Weak,
    /// Whether a library exports it.
    Visible(bool),
    Unroll(Hint),
    RequiredSize([u32; 3]),
    SizeHint([u32; 3]),
    TypeHint(Type),
    RequiredSubgroupSize(u32),

    ExecutionModel(u32),
    WorkgroupSize([Marked; 3]),
    ExecutionMode(u32, Vec<Marked>),
    StorageClass(Space),
    Set(u32),
    Binding(u32),
    SpecId(u32),
    Location(u32),
    BuiltIn(u32),
    Flat,
    NoPerspective,
    Patch,
    Layout(Layout),
    BitCast,
    BranchWeights(u32, u32),
    /// `aclspv_vec`: an array is a vector.
    Vector,
}

/// An operand of an annotation: `#3` or `&3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marked {
    Literal(u32),
    SpecId(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Std430,
    Std140,
}

/// The last of some attributes that matches a pattern, as the expression after it.
macro_rules! find_attribute {
    ($attributes:expr, $pattern:pat => $value:expr) => {
        $attributes.iter().rev().find_map(|attribute| match attribute.kind {
            $pattern => Some($value),
            _ => None,
        })
    };
}
pub(crate) use find_attribute;

pub(crate) fn has_attribute(attributes: &[Attribute], kind: &AttributeKind) -> bool {
    attributes.iter().any(|attribute| attribute.kind == *kind)
}

/// The strictest alignment that the attributes ask for.
pub(crate) fn requested_alignment(attributes: &[Attribute]) -> Option<u32> {
    let alignment = |attribute: &Attribute| match attribute.kind {
        AttributeKind::Aligned(alignment) => Some(alignment),
        _ => None,
    };
    attributes.iter().filter_map(alignment).max()
}
