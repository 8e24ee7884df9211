//! `GL_ARM_tensors`: descriptors of arrays with many dimensions.

use tephrite_spirv::{op, tensor_operands};

use super::builtin_call::{Checked, demand};
use crate::builtins::Mode;
use crate::parse::Parser;
use crate::qualifiers::flag;
use crate::tree::{ExprId, SignatureId};
use crate::types::{Scalar, Size, Type};

impl Parser<'_> {
    pub(super) fn tensor_type(&mut self, element: Option<Type>, parameters: &[ExprId]) -> Checked {
        let (Some(scalar), &[rank]) = (element.and_then(Type::as_scalar), parameters) else {
            return Err("takes a scalar type and a rank".into());
        };
        let availability = match scalar {
            Scalar::BF16 => "ARM_tensors_bfloat16",
            Scalar::E4M3 => "ARM_tensors_float_e4m3",
            Scalar::E5M2 => "ARM_tensors_float_e5m2",
            _ => demand(!scalar.is_storage_float(), "cannot hold this type").map(|()| "")?,
        };
        self.require(self.shader[rank].span, "a tensor of this type", availability);
        let rank = self.shader.integer(rank).and_then(|rank| u8::try_from(rank).ok()).filter(|&rank| rank > 0);
        Ok(Type::from_tensor(scalar, rank.ok_or("needs a constant rank from 1 to 255")?))
    }

    pub(super) fn check_tensor_call(&mut self, id: SignatureId, arguments: &mut [ExprId]) -> Checked {
        let (scalar, rank) =
            arguments.first().and_then(|&first| self.ty(first).tensor()).ok_or("starts with a tensor")?;
        let opcode = self.shader[id].opcode();
        if opcode == op::TensorQuerySizeARM {
            let fits = self.shader.integer(arguments[1]).is_some_and(|dimension| dimension < rank.into());
            return demand(fits, "needs a constant dimension that the tensor has").map(|()| Type::UINT);
        }
        let (reads, flags) = (opcode == op::TensorReadARM, self.access_flags(arguments[0]));
        demand(!reads || flags & flag::WRITEONLY == 0, "cannot read a `writeonly` tensor")?;
        demand(reads || flags & flag::READONLY == 0, "cannot write a `readonly` tensor")?;
        let element = Type::scalar(scalar);
        let is_list =
            |&ty: &Type| self.shader.types.array(ty).is_some_and(|it| it.0 == element && it.1 != Size::Unsized);
        let data = arguments.get(2).map(|&data| self.ty(data)).filter(is_list).unwrap_or(element);
        let parameters = [
            (self.shader.types.array_of(Type::UINT, Size::Fixed(rank)), Mode::In),
            (data, if reads { Mode::Out } else { Mode::In }),
            (Type::UINT, Mode::Constant),
            (element, Mode::Constant),
        ];
        self.pass_all(arguments, &parameters, 2)?;
        let mask = arguments.get(3).map_or(Some(0), |&mask| self.shader.integer(mask)).unwrap_or(-1) as u32;
        let fallback = if reads { tensor_operands::OutOfBoundsValueARM } else { 0 };
        demand(mask & !(tensor_operands::NontemporalARM | fallback) == 0, "cannot have these operands")?;
        let agrees = (mask & fallback != 0) == (arguments.len() == 5);
        demand(agrees, "takes a value for what is out of bounds just if its operands say so").map(|()| Type::VOID)
    }
}
