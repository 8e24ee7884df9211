//! SPIR-V's types as layouts and images that the host can fill.

use tephrite_spirv::grammar::Kind;
use tephrite_spirv::reflect::{self, Decorations, Reflection, Type, TypeId};
use tephrite_spirv::{decoration, dim};

use crate::data::{Array, Description, Element, Scalar};
use crate::error::{Result, fail};
use crate::gpu::{ChannelOrder, ChannelType, Device, Image, ImageFormat, ImageKind};

/// A type with more scalars than this is filled as bytes, not number by number.
const MAX_FIELDS: usize = 1 << 20;
const MAX_DEPTH: usize = 255;

pub(super) fn scalar(reflection: &Reflection, ty: TypeId) -> Option<Scalar> {
    match reflection[ty] {
        Type::Bool => Some(Scalar::Uint),
        Type::Int { bits, signed } => Scalar::of_kind(if signed { 'i' } else { 'u' }, bits as usize / 8),
        Type::Float { bits, encoding: None } => Scalar::of_kind('f', bits as usize / 8),
        Type::Pointer { .. } => Some(Scalar::Ulong),
        _ => None,
    }
}

/// The scalar type and the number of lanes of a scalar or a vector.
pub(super) fn vector(reflection: &Reflection, ty: TypeId) -> Option<(Scalar, usize)> {
    match reflection[ty] {
        Type::Vector { component, count: count @ 1..=16 } => Some((scalar(reflection, component)?, count as usize)),
        _ => Some((scalar(reflection, ty)?, 1)),
    }
}

/// The layout of a type of fixed size in a block, as an element of `size` bytes. `member` says how matrices lie.
/// Their numbers are listed column by column, as in a constructor.
pub(super) fn element(reflection: &Reflection, ty: TypeId, member: &Decorations, size: u64) -> Option<Element> {
    let mut walk = Walk { reflection, fields: Vec::new(), size: u32::try_from(size).ok()? as usize };
    walk.add(ty, member, 0, 0)?;
    (!walk.fields.is_empty()).then_some(Element { fields: walk.fields, size: walk.size })
}

struct Walk<'a> {
    reflection: &'a Reflection,
    fields: Vec<(usize, Scalar)>,
    size: usize,
}

impl Walk<'_> {
    fn add(&mut self, ty: TypeId, member: &Decorations, at: usize, depth: usize) -> Option<()> {
        let depth = (depth < MAX_DEPTH && at < self.size).then_some(depth + 1)?;
        match &self.reflection[ty] {
            Type::Struct(fields) => fields
                .members
                .iter()
                .try_for_each(|it| self.add(it.ty, &it.decorations, at + it.offset()? as usize, depth)),
            &Type::Array { element, length, stride } => {
                let stride = stride.filter(|&stride| stride > 0)? as usize;
                (0..length.elements()? as usize)
                    .try_for_each(|index| self.add(element, member, at + index * stride, depth))
            }
            &Type::Matrix { column, count } => {
                let (scalar, rows) = vector(self.reflection, column)?;
                let mut steps = [member.get(decoration::MatrixStride)? as usize, scalar.size()];
                if member.has(decoration::RowMajor) {
                    steps.reverse();
                }
                (0..count as usize * rows)
                    .try_for_each(|i| self.push(at + i / rows * steps[0] + i % rows * steps[1], scalar))
            }
            _ => {
                let (scalar, lanes) = vector(self.reflection, ty)?;
                (0..lanes).try_for_each(|lane| self.push(at + lane * scalar.size(), scalar))
            }
        }
    }

    fn push(&mut self, at: usize, scalar: Scalar) -> Option<()> {
        (at + scalar.size() <= self.size && self.fields.len() < MAX_FIELDS).then(|| self.fields.push((at, scalar)))
    }
}

/// What an entry point expects of an image.
pub(super) struct ImageType {
    pub kind: ImageKind,
    /// What a read gives.
    pub sampled: Scalar,
    pub format: Option<ImageFormat>,
}

impl ImageType {
    pub fn of(reflection: &Reflection, image: &reflect::Image) -> Result<ImageType> {
        let kind = match (image.dim, image.arrayed) {
            _ if image.multisampled => fail!(Argument, "multisampled images cannot be given"),
            (dim::Dim1D, false) => ImageKind::D1,
            (dim::Dim1D, true) => ImageKind::D1Array,
            (dim::Dim2D, false) => ImageKind::D2,
            (dim::Dim2D, true) => ImageKind::D2Array,
            (dim::Dim3D, _) => ImageKind::D3,
            (dim::Cube, false) => ImageKind::Cube,
            (dim::Cube, true) => ImageKind::CubeArray,
            (dim::Buffer, _) => ImageKind::Buffer,
            (other, _) => fail!(Argument, "images of kind {} cannot be given", Kind::Dim.name_of(other)),
        };
        let name = Kind::ImageFormat.name_of(image.format).to_string();
        let format = declared_format(&name);
        match scalar(reflection, image.sampled_type) {
            Some(sampled) if format.is_some() || name == "Unknown" => Ok(ImageType { kind, sampled, format }),
            _ => fail!(Argument, "images of format {name} cannot be given"),
        }
    }

    /// The type that OpenCL C calls `image2d_array_t` and so on.
    pub fn named(name: &str) -> ImageType {
        let kinds = [
            ("1d_array", ImageKind::D1Array),
            ("1d_buffer", ImageKind::Buffer),
            ("1d", ImageKind::D1),
            ("2d_array", ImageKind::D2Array),
            ("3d", ImageKind::D3),
        ];
        let kind = kinds.into_iter().find(|(part, _)| name.contains(part)).map_or(ImageKind::D2, |(_, kind)| kind);
        ImageType { kind, sampled: Scalar::Float, format: None }
    }

    /// The image that an argument describes, and the pixels that it starts with.
    pub fn create(&self, device: &Device, description: &Description<'_>) -> Result<(Image, Array)> {
        let (array, format) = description.to_pixels(self.kind.dimensions(), self.sampled, self.format)?;
        let mut size = [1; 3];
        if array.extent.len() > 3 || array.extent.iter().skip(self.kind.dimensions()).any(|&side| side != 1) {
            fail!(
                Argument,
                "the image has {} dimensions, and {} was given",
                self.kind.dimensions(),
                array.type_and_size()
            );
        }
        if array.extent.len() == 1 && self.kind.dimensions() > 1 && !description.has_size() {
            fail!(Argument, "give the image's size before its pixels, as in `2x2:r:1,2,3,4`");
        }
        size.iter_mut().zip(&array.extent).for_each(|(side, &given)| *side = given as u32);
        Ok((Image::new(device, self.kind, size, format, array.bytes())?, array))
    }
}

/// The format that SPIR-V calls `Rgba8Snorm`, `R32ui` and so on.
fn declared_format(name: &str) -> Option<ImageFormat> {
    let (order, channel) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
    let channel = match channel {
        "8" => ChannelType::Unorm8,
        "16" => ChannelType::Unorm16,
        "8Snorm" => ChannelType::Snorm8,
        "16Snorm" => ChannelType::Snorm16,
        "8i" => ChannelType::Char,
        "16i" => ChannelType::Short,
        "32i" => ChannelType::Int,
        "8ui" => ChannelType::Uchar,
        "16ui" => ChannelType::Ushort,
        "32ui" => ChannelType::Uint,
        "16f" => ChannelType::Half,
        "32f" => ChannelType::Float,
        _ => return None,
    };
    Some(ImageFormat { order: ChannelOrder::from_name(&order.to_lowercase())?, channel })
}
