//! The functions of cooperative matrices, cooperative vectors and tensor addressing.

use tephrite_ir::{self as ir, Effects, Intrinsic, Value};
use tephrite_spirv::{
    capability, cooperative_matrix_operands as signs, cooperative_matrix_use as usage, decoration, op,
    tensor_addressing_operands as addressing,
};

use super::operation::conversion_opcode;
use super::place::Place;
use super::{Lowering, Values};
use crate::builtins::{Mode, Signature};
use crate::tree::ExprId;
use crate::types::{Scalar, Size, Type};

impl Lowering<'_> {
    pub(super) fn cooperative(&mut self, id: ExprId, signature: &Signature, arguments: &[ExprId]) -> Value {
        let opcode = self.recipe_opcode(signature);
        let is_output = signature.mode(0) == Mode::Out
            || matches!(opcode, op::CooperativeMatrixPerElementOpNV | op::CooperativeMatrixLoadTensorNV);
        let takes_tensor = matches!(opcode, op::CooperativeMatrixLoadTensorNV | op::CooperativeMatrixStoreTensorNV);
        let (mut values, mut output, mut memory) = (Values::new(), None, None);
        for (index, &argument) in arguments.iter().enumerate() {
            if index == 0 && is_output {
                output = Some(self.place(argument));
                values.push(self.b.u32(0));
            } else if signature.mode(index) == Mode::Memory || (takes_tensor && index == 1) {
                let place = self.place(argument);
                values.push(self.pointer(&place));
                memory = Some(place);
            } else {
                values.push(self.value(argument));
            }
        }
        self.enter(id);
        let ty = self.ty(self.shader[if is_output { arguments[0] } else { id }].ty);
        let result = match memory {
            Some(memory)
                if self.shader.types.parametric(self.shader[arguments[0]].ty).is_some_and(|p| p.is_matrix()) =>
            {
                values[0] = output.as_ref().filter(|_| takes_tensor).map_or(values[0], |old| self.load(old));
                self.matrix_transfer(opcode, ty, memory, &values, arguments)
            }
            Some(memory) => self.vector_operation(opcode, ty, &memory, &values, arguments),
            None => self.register_operation(opcode, ty, &values, arguments),
        };
        output.inspect(|place| self.store(place, result));
        result
    }

    fn recipe_opcode(&mut self, signature: &Signature) -> u16 {
        let intrinsic = match signature.row.name {
            "coopMatTransposeEXT" => return signature.opcode(),
            _ => self.recipe_intrinsic(signature, Scalar::F32),
        };
        // These instructions have an older name, whose extension a device may be alone in having.
        if matches!(signature.row.name, "coopMatReduceNV" | "coopMatPerElementNV" | "coopMatTransposeNV") {
            self.need_extension("SPV_NV_cooperative_matrix2");
        }
        intrinsic.opcode
    }

    fn is_signed(&self, argument: ExprId) -> bool {
        self.shader.types.scalar_of(self.shader[argument].ty).is_some_and(Scalar::is_signed)
    }

    /// The mask that says which of these operands are signed.
    fn signedness(&self, operands: &[(ExprId, u32)]) -> u32 {
        operands.iter().filter(|operand| self.is_signed(operand.0)).fold(0, |mask, operand| mask | operand.1)
    }

    fn register_operation(&mut self, opcode: u16, ty: ir::Type, values: &[Value], arguments: &[ExprId]) -> Value {
        let mut operands: Values = values.into();
        let mut intrinsic = Intrinsic::core(opcode, Effects::Reads);
        match opcode {
            op::CooperativeMatrixMulAddKHR => {
                let accumulator = signs::MatrixCSignedComponentsKHR | signs::MatrixResultSignedComponentsKHR;
                let bits = [signs::MatrixASignedComponentsKHR, signs::MatrixBSignedComponentsKHR, accumulator];
                let given = arguments.get(3).and_then(|&given| self.shader.integer(given)).unwrap_or(0) as u32;
                let mask = given | self.signedness(&[0, 1, 2].map(|index| (arguments[index], bits[index])));
                operands.truncate(3);
                operands.extend((mask != 0).then(|| self.b.literal(mask)));
            }
            op::CooperativeMatrixTransposeNV => {
                operands.remove(0);
                let [to, from] = [0, 1].map(|index| self.shader.types.parametric(self.shader[arguments[index]].ty));
                let (to, from) = to.zip(from).expect("the call was checked");
                let is_plain = to.scalar == from.scalar && to.parameters[3] == Size::Fixed(usage::MatrixBKHR);
                if self.shader.dialect.has("EXT_cooperative_matrix_maintenance1") {
                    self.need(capability::CooperativeMatrixConversionsEXT);
                    intrinsic.decoration = Some(decoration::CooperativeMatrixTransposeEXT);
                    intrinsic.opcode =
                        conversion_opcode(from.scalar, to.scalar).unwrap_or(op::CooperativeMatrixConvertUseEXT);
                } else if !is_plain {
                    self.fail("`coopMatTransposeNV` gives a B matrix of the same component type");
                }
            }
            op::CooperativeMatrixReduceNV => {
                let mask = self.b.literal(self.shader.integer(arguments[2]).unwrap_or(0) as u32);
                operands = smallvec::smallvec![values[1], mask, values[3]];
                intrinsic.effects = Effects::Writes;
            }
            op::CooperativeMatrixPerElementOpNV => {
                operands.remove(0);
                intrinsic.effects = Effects::Writes;
            }
            op::CreateTensorLayoutNV | op::CreateTensorViewNV => operands.clear(),
            _ => {}
        }
        self.intrinsic(intrinsic, ty, &operands)
    }

    /// Loads or stores a matrix. `values` are the matrix, the array, the element, and what says how it lies there.
    fn matrix_transfer(
        &mut self,
        opcode: u16,
        ty: ir::Type,
        mut memory: Place,
        values: &[Value],
        arguments: &[ExprId],
    ) -> Value {
        self.step_to_element(&mut memory, values[2], false);
        let stores = ty == ir::Type::VOID;
        let mut operands: Values = smallvec::smallvec![self.pointer(&memory)];
        operands.extend((stores || opcode == op::CooperativeMatrixLoadTensorNV).then_some(values[0]));
        let access = self.memory_operands(&memory, stores);
        match opcode {
            op::CooperativeMatrixLoadKHR | op::CooperativeMatrixStoreKHR => {
                operands.extend([values[4], values[3]].into_iter().chain(access))
            }
            op::CooperativeMatrixLoadNV | op::CooperativeMatrixStoreNV => {
                operands.extend([values[3], values[4]].into_iter().chain(access))
            }
            _ => {
                let decoders = arguments.iter().filter(|&&argument| self.shader[argument].ty == Type::FUNCTION).count();
                let mut mask = if values.len() > 4 + decoders { addressing::TensorView } else { 0 };
                let by_decoder = [
                    (addressing::DecodeFunc, capability::CooperativeMatrixBlockLoadsNV),
                    (addressing::DecodeVectorFunc, capability::CooperativeMatrixDecodeVectorNV),
                ];
                for &(bit, capability) in &by_decoder[..decoders] {
                    mask |= bit;
                    self.need(capability);
                }
                operands.push(values[3]);
                operands.extend(if access.is_empty() { smallvec::smallvec![self.b.literal(0)] } else { access });
                operands.push(self.b.literal(mask));
                operands.extend_from_slice(&values[4..]);
            }
        }
        let is_silent = !stores && arguments.iter().all(|&argument| self.shader[argument].ty != Type::FUNCTION);
        self.instruction(opcode, if is_silent { Effects::Reads } else { Effects::Writes }, ty, &operands)
    }

    fn vector_operation(
        &mut self,
        opcode: u16,
        ty: ir::Type,
        memory: &Place,
        values: &[Value],
        arguments: &[ExprId],
    ) -> Value {
        let order: &[usize] = match opcode {
            op::CooperativeVectorLoadNV => &[1, 2],
            op::CooperativeVectorStoreNV | op::CooperativeVectorReduceSumAccumulateNV => &[1, 2, 0],
            op::CooperativeVectorOuterProductAccumulateNV => &[2, 3, 0, 1, 5, 6, 4],
            _ => &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13][..values.len() - 1],
        };
        let mut operands: Values = order.iter().map(|&index| values[index]).collect();
        match opcode {
            op::CooperativeVectorLoadNV | op::CooperativeVectorStoreNV => {
                operands.extend(self.memory_operands(memory, ty == ir::Type::VOID))
            }
            op::CooperativeVectorMatrixMulNV | op::CooperativeVectorMatrixMulAddNV => {
                let mask = self.signedness(&[
                    (arguments[0], signs::MatrixResultSignedComponentsKHR),
                    (arguments[1], signs::MatrixBSignedComponentsKHR),
                ]);
                operands.extend((mask != 0).then(|| self.b.literal(mask)));
            }
            _ => {}
        }
        self.instruction(opcode, if ty == ir::Type::VOID { Effects::Writes } else { Effects::Reads }, ty, &operands)
    }
}
