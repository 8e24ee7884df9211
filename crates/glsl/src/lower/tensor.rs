//! The functions of `GL_ARM_tensors`.

use tephrite_ir::{self as ir, TypeOperand, Value};
use tephrite_spirv::{capability, op};

use super::{Lowering, Values};
use crate::builtins::Signature;
use crate::tree::ExprId;
use crate::types::{Scalar, Type};

impl Lowering<'_> {
    pub(super) fn tensor_type(&mut self, scalar: Scalar, rank: u32) -> ir::Type {
        self.need(capability::TensorsARM);
        let operands = vec![TypeOperand::Type(self.ty(Type::scalar(scalar))), TypeOperand::Value(self.b.u32(rank))];
        self.opaque(op::TypeTensorARM, operands)
    }

    pub(super) fn tensor(&mut self, id: ExprId, signature: &Signature, arguments: &[ExprId]) -> Value {
        let intrinsic = self.recipe_intrinsic(signature, Scalar::U32);
        let (mut operands, mut output) = (Values::new(), None);
        for (index, &argument) in arguments.iter().enumerate() {
            match index {
                2 if intrinsic.opcode == op::TensorReadARM => output = Some(self.place(argument)),
                3 => operands.push(self.b.literal(self.shader.integer(argument).unwrap_or(0) as u32)),
                _ => operands.push(self.value(argument)),
            }
        }
        self.enter(id);
        let ty = self.ty(self.shader[if output.is_some() { arguments[2] } else { id }].ty);
        let result = self.intrinsic(intrinsic, ty, &operands);
        output.inspect(|place| self.store(place, result));
        result
    }
}
