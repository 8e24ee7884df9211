//! Types and constants. A type has one variety for each layout that it is stored in.

use tephrite_ir::{self as ir, Decoration, ImageType, OpaqueType, StructType, TypeKind, TypeOperand, Value};
use tephrite_spirv::{Version, capability, decoration, dim, op, storage_class};

use super::{Lowering, Values};
use crate::constant;
use crate::layout::Layout;
use crate::qualifiers::{Key, Storage, flag};
use crate::tree::{ExprId, ExprKind, SpirvOperand};
use crate::types::{Dimension, Family, Image, ImageClass, Kind, Numeric, Parametric, Scalar, Size, StructId, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Variety {
    /// As values and private variables have it.
    Plain,
    /// With offsets and strides, and each `bool` a `uint`.
    Stored(Layout),
    /// An image with SPIR-V's `ImageFormat`.
    Formatted(u32),
    /// A texture of depths.
    Depth,
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> ir::Type {
        self.variety(ty, Variety::Plain)
    }

    #[inline]
    pub(super) fn variety(&mut self, ty: Type, variety: Variety) -> ir::Type {
        match ty.numeric() {
            Some(Numeric { scalar: Scalar::Bool, rows, .. }) if variety != Variety::Plain => {
                ir::Type::U32.with_lanes(rows)
            }
            Some(Numeric { scalar, columns: 1, rows }) if let Some(native) = scalar.ir_type() => {
                native.with_lanes(rows)
            }
            _ => self.interned_type(ty, variety),
        }
    }

    fn interned_type(&mut self, ty: Type, variety: Variety) -> ir::Type {
        // A block has its own layout, and an array of blocks has none.
        let variety = if self.shader.types.block(ty).is_some() { Variety::Plain } else { variety };
        if let Some(&known) = self.types.get(&(ty, variety)) {
            return known;
        }
        let made = match (ty.numeric(), ty.image(), self.shader.types.kind(ty)) {
            (Some(numeric), ..) => self.numeric_type(numeric),
            (_, Some(image), _) => self.image_type(image, variety),
            (.., Some(&Kind::Array(element, size))) => {
                let stride = match variety {
                    Variety::Stored(layout) => self.measurer.extent(&self.shader.types, ty, layout).stride as u32,
                    _ => 0,
                };
                let (element, length) = (self.variety(element, variety), self.size(size));
                self.b.intern_type(TypeKind::Array { element, length, stride })
            }
            (.., Some(&Kind::Struct(id))) if self.shader.types[id].block.is_some() => self.block_type(id),
            (.., Some(&Kind::Struct(id))) => {
                let definition = self.struct_definition(id, variety);
                self.b.struct_type(definition)
            }
            (.., Some(&Kind::Reference(id))) => {
                let block = self.block_type(id);
                self.b.pointer_type(storage_class::PhysicalStorageBuffer, block)
            }
            (.., Some(&Kind::Parametric(parametric))) => self.parametric_type(parametric, variety),
            (.., Some(&Kind::Spirv(id))) => {
                let mut operands = Vec::new();
                for &operand in &self.shader[id].operands {
                    match operand {
                        SpirvOperand::Type(ty) => operands.push(TypeOperand::Type(self.ty(ty))),
                        _ => operands.extend(self.spirv_operand(operand).into_iter().map(TypeOperand::Value)),
                    }
                }
                self.opaque(self.shader[id].number as u16, operands)
            }
            _ if let Some((scalar, rank)) = ty.tensor() => self.tensor_type(scalar, rank),
            _ => self.simple_type(ty),
        };
        self.types.insert((ty, variety), made);
        made
    }

    pub(super) fn opaque(&mut self, opcode: u16, operands: Vec<TypeOperand>) -> ir::Type {
        self.b.opaque_type(OpaqueType { opcode, operands })
    }

    fn simple_type(&mut self, ty: Type) -> ir::Type {
        let (opcode, capability) = match ty {
            Type::SAMPLER | Type::SAMPLER_SHADOW => return ir::Type::SAMPLER,
            Type::ACCELERATION_STRUCTURE if self.shader.dialect.stage.traces_rays() => {
                (op::TypeAccelerationStructureKHR, None)
            }
            Type::ACCELERATION_STRUCTURE if self.shader.dialect.has("NV_displacement_micromap") => {
                (op::TypeAccelerationStructureKHR, Some(capability::DisplacementMicromapNV))
            }
            Type::ACCELERATION_STRUCTURE => (op::TypeAccelerationStructureKHR, Some(capability::RayQueryKHR)),
            Type::RAY_QUERY => (op::TypeRayQueryKHR, Some(capability::RayQueryKHR)),
            Type::HIT_OBJECT => (op::TypeHitObjectEXT, Some(capability::ShaderInvocationReorderEXT)),
            Type::HIT_OBJECT_NV => (op::TypeHitObjectNV, Some(capability::ShaderInvocationReorderNV)),
            _ => return ir::Type::VOID,
        };
        capability.inspect(|&capability| self.need(capability));
        self.opaque(opcode, Vec::new())
    }

    /// A matrix, or a scalar or vector of a float format that the IR does not know.
    fn numeric_type(&mut self, Numeric { scalar, columns, rows }: Numeric) -> ir::Type {
        if columns > 1 {
            let column = self.ty(Type::vector(scalar, rows));
            return self.b.intern_type(TypeKind::Matrix { column, columns });
        }
        if rows > 1 {
            let operands =
                vec![TypeOperand::Type(self.ty(Type::scalar(scalar))), TypeOperand::Value(self.b.literal(rows))];
            return self.opaque(op::TypeVector, operands);
        }
        self.need(match scalar {
            Scalar::E2M1 => capability::Float4EXT,
            Scalar::E3M2 | Scalar::E2M3 => capability::Float6EXT,
            Scalar::UE8M0 => capability::Float8UnsignedE8M0EXT,
            _ => capability::MXInt8EXT,
        });
        let words = [scalar.bits()].into_iter().chain(scalar.encoding());
        let operands = words.map(|word| TypeOperand::Value(self.b.literal(word))).collect();
        self.opaque(op::TypeFloat, operands)
    }

    fn image_type(&mut self, image: Image, variety: Variety) -> ir::Type {
        let dim = match image.class {
            ImageClass::Subpass => dim::SubpassData,
            ImageClass::Attachment => {
                self.need(capability::TileImageColorReadAccessEXT);
                dim::TileImageDataEXT
            }
            _ => image.dimension as u32,
        };
        if image.dimension == Dimension::Rectangle {
            self.fail("Vulkan has no rectangle textures or images");
        }
        let texel = self.ty(Type::scalar(image.scalar));
        let plain = self.b.intern_type(TypeKind::Image(ImageType {
            texel,
            dim,
            depth: image.shadow || variety == Variety::Depth,
            arrayed: image.arrayed,
            multisampled: image.multisampled,
            storage: !matches!(image.class, ImageClass::Combined | ImageClass::Texture),
            format: if let Variety::Formatted(format) = variety { format } else { 0 },
        }));
        let has_sampler = image.class == ImageClass::Combined
            || (image.class == ImageClass::Texture && self.options.auto_combined_image_sampler);
        // SPIR-V 1.6 has no sampled image of a buffer.
        if has_sampler && (image.dimension != Dimension::Buffer || !self.has_version(Version::V1_6)) {
            return self.b.intern_type(TypeKind::SampledImage(plain));
        }
        plain
    }

    pub(super) fn parametric_type(&mut self, parametric: Parametric, variety: Variety) -> ir::Type {
        let (opcode, capability) = match parametric.family {
            Family::CooperativeMatrix => (op::TypeCooperativeMatrixKHR, capability::CooperativeMatrixKHR),
            Family::CooperativeMatrixNv => (op::TypeCooperativeMatrixNV, capability::CooperativeMatrixNV),
            Family::CooperativeVector => (op::TypeVectorIdEXT, capability::CooperativeVectorNV),
            Family::LongVector => (op::TypeVectorIdEXT, capability::LongVectorEXT),
            Family::TensorLayout => (op::TypeTensorLayoutNV, capability::TensorAddressingNV),
            Family::TensorView => (op::TypeTensorViewNV, capability::TensorAddressingNV),
        };
        self.need(capability);
        match parametric.scalar {
            Scalar::BF16 if parametric.is_matrix() => self.need(capability::BFloat16CooperativeMatrixKHR),
            Scalar::E4M3 | Scalar::E5M2 if parametric.is_matrix() => self.need(capability::Float8CooperativeMatrixEXT),
            _ => {}
        }
        let mut operands = Vec::new();
        if parametric.is_matrix() || parametric.is_vector() {
            operands.push(TypeOperand::Type(self.variety(Type::scalar(parametric.scalar), variety)));
        }
        if let (Family::LongVector, Size::Fixed(length)) = (parametric.family, parametric.parameters[0]) {
            operands.push(TypeOperand::Value(self.b.literal(length)));
            return self.opaque(op::TypeVector, operands);
        }
        for (index, size) in parametric.parameters.into_iter().enumerate() {
            let Some(mut value) = self.size(size) else { break };
            if (parametric.family, index) == (Family::TensorView, 1) {
                let zero = self.b.u32(0);
                value = match size {
                    Size::Fixed(has_dimensions) => self.b.bool(has_dimensions != 0),
                    _ => self.b.spec_operation(ir::Type::BOOL, op::INotEqual, &[value, zero]),
                };
            }
            operands.push(TypeOperand::Value(value));
        }
        self.opaque(opcode, operands)
    }

    pub(super) fn size(&mut self, size: Size) -> Option<Value> {
        match size {
            Size::Fixed(size) => Some(self.b.u32(size)),
            Size::Special(id, _) => Some(self.specials[id.0 as usize]),
            Size::Unsized => None,
        }
    }

    /// A block's type. Blocks may point to one another, so members are filled in from a list, without recursion.
    fn block_type(&mut self, id: StructId) -> ir::Type {
        if let Some(&known) = self.blocks.get(&id) {
            return known;
        }
        let ty = self.b.struct_type(StructType::default());
        self.blocks.insert(id, ty);
        self.unfilled_blocks.push((id, self.b.structs.len() - 1));
        if self.unfilled_blocks.len() == 1 {
            let mut done = 0;
            while let Some(&(id, index)) = self.unfilled_blocks.get(done) {
                let layout = self.shader.types[id].block.as_ref().and_then(|block| Layout::of(block.flags));
                self.b.structs[index] = self.struct_definition(id, layout.map_or(Variety::Plain, Variety::Stored));
                done += 1;
            }
            self.unfilled_blocks.clear();
        }
        ty
    }

    /// Says how a member's matrices lie in memory, if it is made of them.
    pub(super) fn matrix_decorations(&self, ty: Type, layout: Layout, into: &mut Vec<Decoration>) {
        let element = self.shader.types.innermost(ty);
        if element.is_matrix() {
            let stride = self.measurer.extent(&self.shader.types, element, layout).stride as u32;
            into.push(Decoration::new(if layout.row_major { decoration::RowMajor } else { decoration::ColMajor }, &[]));
            into.push(Decoration::new(decoration::MatrixStride, &[stride]));
        }
    }

    fn struct_definition(&mut self, id: StructId, variety: Variety) -> StructType {
        let (types, source) = (&self.shader.types, &self.shader.types[id]);
        let layout = if let Variety::Stored(layout) = variety { Some(layout) } else { None };
        let offsets: Vec<u64> = layout
            .map_or(Vec::new(), |layout| self.measurer.members(types, id, layout).map(|member| member.0).collect());
        let members = Vec::with_capacity(source.members.len());
        let mut definition = StructType { name: self.name(source.name), members, ..StructType::default() };
        for (index, member) in source.members.iter().enumerate() {
            let layout = layout.map(|layout| layout.of_member(member));
            let mut decorations = self.member_decorations(member, source.block.as_ref());
            if let Some(layout) = layout {
                decorations.push(Decoration::new(decoration::Offset, &[offsets[index] as u32]));
                self.matrix_decorations(member.ty, layout, &mut decorations);
            }
            let ty = self.variety(member.ty, layout.map_or(Variety::Plain, Variety::Stored));
            definition.members.push(ir::Member { name: self.name(Some(member.name)), ty, decorations });
        }
        if let Some(block) = &source.block {
            let is_old_buffer =
                block.storage == Storage::Buffer && self.storage_class(block, Type::VOID) == storage_class::Uniform;
            definition
                .decorations
                .push(Decoration::new(if is_old_buffer { decoration::BufferBlock } else { decoration::Block }, &[]));
            definition
                .decorations
                .extend(block.get(Key::Bank).map(|bank| self.decoration(decoration::BankNV, &[bank])));
            if block.has(flag::HIT_OBJECT_RECORD) {
                let is_nv = self.shader.dialect.has("NV_shader_invocation_reorder");
                let kind = if is_nv {
                    decoration::HitObjectShaderRecordBufferNV
                } else {
                    decoration::HitObjectShaderRecordBufferEXT
                };
                definition.decorations.push(self.decoration(kind, &[]));
            }
        }
        definition
    }

    /// The variety of a global variable's type.
    pub(super) fn variety_of(&self, qualifiers: &crate::qualifiers::Qualifiers) -> Variety {
        let format = qualifiers.get(Key::Format).map(|row| crate::builtins::LAYOUTS.row(row).word(1));
        format.map_or(if qualifiers.has(flag::DEPTH) { Variety::Depth } else { Variety::Plain }, |name| {
            Variety::Formatted(crate::builtins::enumerant(tephrite_spirv::grammar::Kind::ImageFormat, name).value())
        })
    }

    pub(super) fn scalar_constant(&mut self, scalar: Scalar, value: u64) -> Value {
        let (ty, bits) = (self.ty(Type::scalar(scalar)), constant::to_bits(value, scalar));
        if ty.is_numeric() { self.b.number(ty, bits) } else { self.b.opaque_scalar(ty, bits as u32) }
    }

    /// The constant whose scalars start at `offset`.
    pub(super) fn constant(&mut self, ty: Type, offset: u32) -> Value {
        if let Some(scalar) = ty.as_scalar() {
            return self.scalar_constant(scalar, self.shader.scalars[offset as usize]);
        }
        let is_aggregate = ty.numeric().is_none();
        if is_aggregate && let Some(&known) = self.aggregates.get(&(ty, offset)) {
            return known;
        }
        let (types, mut next) = (&self.shader.types, offset);
        let parts: Values = (0..types.part_count(ty).unwrap_or(0))
            .map(|index| {
                let (part, start) = (types.part(ty, index), next);
                next += types.contents(part).count;
                self.constant(part, start)
            })
            .collect();
        let ir_type = self.ty(ty);
        let value = self.b.composite(ir_type, &parts);
        if is_aggregate {
            self.aggregates.insert((ty, offset), value);
        }
        value
    }

    /// The words of a constant scalar or string, as a literal operand.
    pub(super) fn literal_words(&self, id: ExprId) -> Vec<u32> {
        if let ExprKind::String(string) = self.shader[id].kind {
            let bytes = &self.shader[string];
            let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
            return (0..=bytes.len() / 4)
                .map(|word| u32::from_le_bytes([0, 1, 2, 3].map(|at| byte(4 * word + at))))
                .collect();
        }
        let (Some(scalar), Some(&[value])) = (self.shader[id].ty.as_scalar(), self.shader.value(id)) else {
            return vec![0];
        };
        let bits = constant::to_bits(value, scalar);
        [bits as u32, (bits >> 32) as u32][..scalar.bits().div_ceil(32) as usize].into()
    }

    pub(super) fn spirv_operand(&mut self, operand: SpirvOperand) -> Values {
        match operand {
            SpirvOperand::Literal(value) => {
                self.literal_words(value).into_iter().map(|word| self.b.literal(word)).collect()
            }
            SpirvOperand::Id(value) => smallvec::smallvec![self.value(value)],
            SpirvOperand::Type(_) => Values::new(),
        }
    }
}
