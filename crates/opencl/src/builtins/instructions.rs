//! Built-ins that are one SPIR-V instruction.

use tephrite_ir::{self as ir, Builder, Effects, ImageType, Intrinsic, TypeKind, Value};
use tephrite_spirv::{dim, image_format, op};

use super::operations::Values;
use crate::representation::{interface_type, ir_type};
use crate::types::{Access, ImageShape, Kind, Type, Types};

const MAX_INPUTS: usize = 6;

/// An operand of an instruction.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Argument(u8),
    /// The image in this argument, with the sampler in the next.
    Sampled(u8),
    /// The same, with the sampler's coordinates normalized.
    SampledNormalized(u8),
    Constant(u32),
    Literal(u32),
}

/// An [`Intrinsic`] without pointers, and its operands. The library's options are the methods.
#[derive(Clone, Copy)]
pub(super) struct Instruction {
    is_glsl: bool,
    opcode: u16,
    effects: Effects,
    is_lanewise: bool,
    capabilities: [Option<u32>; 2],
    /// None for the arguments in order.
    inputs: [Option<Input>; MAX_INPUTS],
}

impl Instruction {
    pub const fn core(opcode: u16) -> Self {
        let (capabilities, inputs) = ([None; 2], [None; MAX_INPUTS]);
        Instruction { is_glsl: false, opcode, effects: Effects::Pure, is_lanewise: true, capabilities, inputs }
    }

    pub const fn glsl(opcode: u32) -> Self {
        Instruction { is_glsl: true, ..Self::core(opcode as u16) }
    }

    /// It does not work lane by lane.
    pub const fn whole(self) -> Self {
        Instruction { is_lanewise: false, ..self }
    }

    pub const fn reads(self) -> Self {
        Instruction { effects: Effects::Reads, ..self }
    }

    /// It reads other work-items.
    pub const fn convergent(self) -> Self {
        self.reads()
    }

    pub const fn writes(self) -> Self {
        Instruction { effects: Effects::Writes, ..self }
    }

    pub const fn terminates(self) -> Self {
        Instruction { effects: Effects::Terminates, ..self }
    }

    pub const fn capability(mut self, capability: u32) -> Self {
        self.capabilities[self.capabilities[0].is_some() as usize] = Some(capability);
        self
    }

    pub const fn operands(mut self, mut inputs: &[Input]) -> Self {
        while let [rest @ .., last] = inputs {
            self.inputs[rest.len()] = Some(*last);
            inputs = rest;
        }
        self
    }

    pub fn is_lanewise(&self) -> bool {
        self.is_lanewise
    }

    pub fn emit(
        &self,
        builder: &mut Builder,
        result: Type,
        params: &[Type],
        types: &Types,
        arguments: &[Value],
    ) -> Value {
        // The type of an image says whether its texels are signed.
        let typed = if params.iter().any(|param| param.is_image()) { interface_type } else { ir_type };
        let ty = typed(result);
        // A write has its texel last, a read gives one, and a query does not know.
        let texel = match self.opcode {
            op::ImageWrite => params.last().map_or(ty, |&texel| typed(texel)),
            op::ImageQuerySize | op::ImageQuerySizeLod | op::ImageQueryLevels => ir::Type::VOID,
            _ => ty,
        };
        let argument = |builder: &mut Builder, index: u8| match types.kind(params[usize::from(index)]) {
            Kind::Image(shape, access) => {
                let view = builder.intern_type(TypeKind::Image(image_type(shape, access, texel.scalar())));
                builder.load(view, arguments[usize::from(index)], 1)
            }
            _ => builder.bitcast(typed(params[usize::from(index)]), arguments[usize::from(index)]),
        };
        let in_order = (0..if self.inputs[0].is_none() { arguments.len() as u8 } else { 0 }).map(Input::Argument);
        let operands: Values = (in_order.chain(self.inputs.into_iter().flatten()))
            .map(|input| match input {
                Input::Argument(index) => argument(builder, index),
                Input::Constant(value) => builder.u32(value),
                Input::Literal(word) => builder.literal(word),
                Input::Sampled(index) | Input::SampledNormalized(index) => {
                    let (image, handle) = (argument(builder, index), arguments[usize::from(index) + 1]);
                    let sampler = match input {
                        Input::Sampled(_) => builder.load(ir::Type::SAMPLER, handle, 1),
                        _ => builder.query(ir::Query::NormalizedSampler, &[handle]),
                    };
                    let combined = TypeKind::SampledImage(builder.type_of(image));
                    let combined = builder.intern_type(combined);
                    builder.intrinsic(Intrinsic::core(op::SampledImage, Effects::Reads), combined, &[image, sampler])
                }
            })
            .collect();
        let base = if self.is_glsl { Intrinsic::glsl(self.opcode) } else { Intrinsic::core(self.opcode, self.effects) };
        let intrinsic = Intrinsic { lanewise: self.is_lanewise, capabilities: self.capabilities, ..base };
        let value = builder.intrinsic(intrinsic, ty, &operands);
        if ty == ir_type(result) { value } else { builder.bitcast(ir_type(result), value) }
    }
}

/// Vulkan ignores whether the type says that an image holds depths.
fn image_type(shape: ImageShape, access: Access, texel: ir::Type) -> ImageType {
    let dim = match shape {
        ImageShape::D1 | ImageShape::D1Array => dim::Dim1D,
        ImageShape::D1Buffer => dim::Buffer,
        ImageShape::D2 | ImageShape::D2Array | ImageShape::D2Depth | ImageShape::D2ArrayDepth => dim::Dim2D,
        ImageShape::D3 => dim::Dim3D,
    };
    let arrayed = matches!(shape, ImageShape::D1Array | ImageShape::D2Array | ImageShape::D2ArrayDepth);
    let storage = access != Access::ReadOnly;
    ImageType { texel, dim, depth: false, arrayed, multisampled: false, storage, format: image_format::Unknown }
}
