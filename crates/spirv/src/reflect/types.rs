//! The types of a module's interface, with their layouts and names.

use super::{Constant, Decorations, Reflection};
use crate::grammar::{Kind, OPCODES};
use crate::number::NumberType;
use crate::{decoration, dim, image_format};
use std::fmt::Write;
use std::ops::Index;

/// A type of a [`Reflection`], which it indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Bool,
    Int {
        bits: u32,
        signed: bool,
    },
    /// `encoding` is an `FPEncoding`, or `None` for IEEE 754's.
    Float {
        bits: u32,
        encoding: Option<u32>,
    },
    Vector {
        component: TypeId,
        count: u32,
    },
    Matrix {
        column: TypeId,
        count: u32,
    },
    Array {
        element: TypeId,
        length: ArrayLength,
        stride: Option<u32>,
    },
    Struct(Struct),
    Image(Image),
    SampledImage(Image),
    Sampler,
    AccelerationStructure,
    Pointer {
        storage_class: u32,
        pointee: TypeId,
    },
    /// Any other type, by the opcode that declares it.
    Other(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayLength {
    Constant(Constant),
    Runtime,
}

impl ArrayLength {
    /// The length if nothing is specialized.
    pub fn elements(self) -> Option<u64> {
        match self {
            Self::Constant(constant) => constant.default,
            Self::Runtime => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Struct {
    pub name: String,
    pub members: Vec<Member>,
    pub decorations: Decorations,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub ty: TypeId,
    /// `Offset`, `MatrixStride`, `RowMajor`, `BuiltIn` and so on.
    pub decorations: Decorations,
}

impl Member {
    pub fn offset(&self) -> Option<u32> {
        self.decorations.get(decoration::Offset)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub sampled_type: TypeId,
    pub dim: u32,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    /// Whether it is read and written without a sampler.
    pub storage: bool,
    pub format: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SizedType {
    pub ty: Type,
    pub size: u64,
}

impl Index<TypeId> for Reflection {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0].ty
    }
}

impl Reflection {
    pub(super) fn add_type(&mut self, ty: Type) -> TypeId {
        let size = match &ty {
            Type::Bool => 4,
            Type::Int { bits, .. } | Type::Float { bits, .. } => bits.div_ceil(8).into(),
            Type::Pointer { .. } => 8,
            &(Type::Vector { component: part, count } | Type::Matrix { column: part, count }) => {
                self.size_of(part).saturating_mul(count.into())
            }
            Type::Array { element, length, stride } => {
                stride.map_or(self.size_of(*element), u64::from).saturating_mul(length.elements().unwrap_or(0))
            }
            Type::Struct(fields) => fields.members.iter().fold(0, |end: u64, member| {
                end.max(member.offset().map_or(end, u64::from).saturating_add(self.size_of_member(member)))
            }),
            _ => 0,
        };
        self.types.push(SizedType { ty, size });
        TypeId(self.types.len() - 1)
    }

    /// The bytes from the start of a type to the end of its last member. A runtime array counts as empty, and a type
    /// without an explicit layout as packed.
    pub fn size_of(&self, ty: TypeId) -> u64 {
        self.types[ty.0].size
    }

    /// As [`Self::size_of`], with the matrix layout that the member is decorated with.
    pub fn size_of_member(&self, member: &Member) -> u64 {
        match (&self[member.ty], member.decorations.get(decoration::MatrixStride)) {
            (&Type::Matrix { column, count }, Some(stride)) => match self[column] {
                Type::Vector { count: rows, .. } if member.decorations.has(decoration::RowMajor) => {
                    u64::from(rows) * u64::from(stride)
                }
                _ => u64::from(count) * u64::from(stride),
            },
            _ => self.size_of(member.ty),
        }
    }

    /// The innermost element of an array, and the lengths from the outermost in. Other types are their own element.
    pub fn strip_arrays(&self, mut ty: TypeId) -> (TypeId, Vec<ArrayLength>) {
        let mut lengths = Vec::new();
        while let Type::Array { element, length, .. } = self[ty] {
            lengths.push(length);
            ty = element;
        }
        (ty, lengths)
    }

    /// The struct that a type is, holds as an array or points to.
    pub(super) fn struct_within(&self, ty: TypeId) -> Option<TypeId> {
        let mut element = self.strip_arrays(ty).0;
        if let Type::Pointer { pointee, .. } = self[element] {
            element = self.strip_arrays(pointee).0;
        }
        matches!(self[element], Type::Struct(_)).then_some(element)
    }

    /// The structs that `roots` lead to, each once, in the order in which they are met.
    pub(super) fn structs_within(&self, roots: impl Iterator<Item = TypeId>) -> Vec<(TypeId, &Struct)> {
        let (mut pending, mut seen) = (std::collections::VecDeque::from_iter(roots), rustc_hash::FxHashSet::default());
        let mut structs = Vec::new();
        while let Some(ty) = pending.pop_front() {
            if let Some(id) = self.struct_within(ty).filter(|&id| seen.insert(id))
                && let Type::Struct(fields) = &self[id]
            {
                pending.extend(fields.members.iter().map(|member| member.ty));
                structs.push((id, fields));
            }
        }
        structs
    }

    /// A name such as `uint`, `float4`, `float4x3` (columns, then rows), `Light[8]` or `texture2DArray<float>`.
    pub fn type_name(&self, ty: TypeId) -> String {
        let (element, lengths) = self.strip_arrays(ty);
        let mut name = match self[element] {
            Type::Pointer { pointee, .. } => self.element_name(self.strip_arrays(pointee).0) + "*",
            _ => self.element_name(element),
        };
        for length in lengths {
            match length {
                ArrayLength::Runtime => name += "[]",
                ArrayLength::Constant(constant) => write!(name, "[{constant}]").expect("a string takes any text"),
            }
        }
        name
    }

    fn element_name(&self, ty: TypeId) -> String {
        match &self[ty] {
            &Type::Vector { component, count } => format!("{}{count}", self.scalar_name(component)),
            &Type::Matrix { column, count } if let Type::Vector { component, count: rows } = self[column] => {
                format!("{}{count}x{rows}", self.scalar_name(component))
            }
            Type::Struct(fields) if fields.name.is_empty() => format!("struct{}", ty.0),
            Type::Struct(fields) => fields.name.clone(),
            Type::Image(image) => self.image_name(if image.storage { "image" } else { "texture" }, image),
            Type::SampledImage(image) => self.image_name("sampler", image),
            Type::Sampler => "sampler".into(),
            Type::AccelerationStructure => "accelerationStructure".into(),
            Type::Pointer { .. } => "pointer".into(),
            &Type::Other(opcode) => OPCODES.name_of(opcode.into()).unwrap_or("unknown").into(),
            _ => self.scalar_name(ty),
        }
    }

    pub(super) fn number_type(&self, ty: TypeId) -> Option<NumberType> {
        match self[ty] {
            Type::Int { bits, signed } => Some(NumberType::Integer { bits, signed }),
            Type::Float { bits, encoding } => Some(NumberType::Float { bits, encoding }),
            _ => None,
        }
    }

    fn scalar_name(&self, ty: TypeId) -> String {
        match self.number_type(ty) {
            Some(number_type) => number_type.friendly_name(),
            None if self[ty] == Type::Bool => "bool".into(),
            None => "void".into(),
        }
    }

    fn image_name(&self, family: &str, image: &Image) -> String {
        let mut name = match image.dim {
            dim::SubpassData => "subpassInput".to_owned(),
            _ => format!("{family}{}", Kind::Dim.name_of(image.dim)),
        };
        for (present, suffix) in [(image.multisampled, "MS"), (image.arrayed, "Array"), (image.depth, "Shadow")] {
            name += if present { suffix } else { "" };
        }
        match image.format {
            image_format::Unknown => format!("{name}<{}>", self.scalar_name(image.sampled_type)),
            format => format!("{name}<{}>", Kind::ImageFormat.name_of(format)),
        }
    }
}
