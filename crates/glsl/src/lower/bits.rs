//! The functions of bits on integers of 8, 16 and 64 bits, for which Vulkan has no instructions.

use smallvec::SmallVec;
use tephrite_ir::{self as ir, Op, Value};
use tephrite_spirv::op;

use super::builtin::Call;
use super::{Lowering, Values};
use crate::types::Scalar;

impl Lowering<'_> {
    /// A function of an integer's bits, in terms of the 32-bit instructions that Vulkan has.
    pub(super) fn bits_of_other_width(&mut self, call: &Call) -> Value {
        let (shape, scalar, value) = (call.ty, call.scalar, call.values[0]);
        let (own, word, width) = (self.b.type_of(value), self.reshaped(shape, Scalar::U32), i64::from(scalar.bits()));
        let name = call.signature.row.name;
        if name.starts_with("bitfieldE") || name.starts_with("bitfieldI") {
            return self.bitfield_by_shifts(call);
        }
        let number = |this: &mut Self, scalar, number| this.whole_number(shape, scalar, number);
        let unsigned = Call { scalar: Scalar::U32, values: Values::new(), places: SmallVec::new(), ..*call };
        let mut value = value;
        if name == "findMSB" && scalar.is_signed() {
            let top = number(self, scalar, width - 1);
            let sign = self.pure(op::ShiftRightArithmetic, own, &[value, top]);
            value = self.pure(op::BitwiseXor, own, &[value, sign]);
        }
        let value = self.convert_components(value, shape, scalar, scalar.integer(false));
        let half = |this: &mut Self, shift: i64| {
            let shift = number(this, Scalar::U32, shift);
            let shifted = this.pure(op::ShiftRightLogical, this.b.type_of(value), &[value, shift]);
            let bits = this.convert_components(shifted, shape, scalar.integer(false), Scalar::U32);
            (bits, this.by_recipe(&unsigned, word, &[bits]))
        };
        let (target, (low, of_low)) = (self.shader.types.scalar_of(shape).unwrap_or(scalar), half(self, 0));
        let (shift, zero) =
            (number(self, Scalar::U32, if width == 64 { 32 } else { 32 - width }), number(self, Scalar::U32, 0));
        let answer = match (name, (width == 64).then(|| half(self, 32))) {
            ("bitfieldReverse", None) => self.pure(op::ShiftRightLogical, word, &[of_low, shift]),
            ("bitfieldReverse", Some((_, of_high))) => {
                let [top, bottom] =
                    [of_low, of_high].map(|half| self.convert_components(half, shape, Scalar::U32, scalar));
                let top = self.pure(op::ShiftLeftLogical, own, &[top, shift]);
                return self.pure(op::BitwiseOr, own, &[top, bottom]);
            }
            (_, None) => of_low,
            ("bitCount", Some((_, of_high))) => self.pure(op::IAdd, word, &[of_low, of_high]),
            (_, Some((high, of_high))) => {
                // Setting this bit leaves -1, which stands for no bit at all, as it is.
                let in_high = self.pure(op::BitwiseOr, word, &[of_high, shift]);
                let (flags, (decisive, first, second)) = (
                    self.reshaped(shape, Scalar::Bool),
                    if name == "findLSB" { (low, of_low, in_high) } else { (high, in_high, of_low) },
                );
                let has_bits = self.pure(op::INotEqual, flags, &[decisive, zero]);
                self.pure(op::Select, word, &[has_bits, first, second])
            }
        };
        let answer = self.convert_components(answer, shape, Scalar::U32, Scalar::I32);
        self.convert_components(answer, shape, Scalar::I32, target)
    }

    fn bitfield_by_shifts(&mut self, call: &Call) -> Value {
        let (shape, ty, int) = (call.ty, self.ty(call.ty), ir::Type::I32);
        let [.., offset, count] = call.values[..] else { unreachable!("a bit field has an offset and a count") };
        let width = self.b.number(int, call.scalar.bits().into());
        let unused = self.b.binary(Op::ISub, width, count);
        let above = self.b.binary(Op::ISub, unused, offset);
        let counts = self.reshaped(shape, Scalar::I32);
        let [offset, unused, above, count] =
            [offset, unused, above, count].map(|amount| self.fill(counts, shape, amount));
        let (field, if_empty) = if call.values.len() == 3 {
            let raised = self.pure(op::ShiftLeftLogical, ty, &[call.values[0], above]);
            let down = if call.scalar.is_signed() { op::ShiftRightArithmetic } else { op::ShiftRightLogical };
            (self.pure(down, ty, &[raised, unused]), self.whole_number(shape, call.scalar, 0))
        } else {
            let ones = self.whole_number(shape, call.scalar, -1);
            let mask = self.pure(op::ShiftRightLogical, ty, &[ones, unused]);
            let [mask, inserted] =
                [mask, call.values[1]].map(|bits| self.pure(op::ShiftLeftLogical, ty, &[bits, offset]));
            let changes = self.pure(op::BitwiseXor, ty, &[call.values[0], inserted]);
            let changes = self.pure(op::BitwiseAnd, ty, &[changes, mask]);
            (self.pure(op::BitwiseXor, ty, &[call.values[0], changes]), call.values[0])
        };
        let (flags, zero) = (self.reshaped(shape, Scalar::Bool), self.whole_number(shape, Scalar::I32, 0));
        let is_empty = self.pure(op::IEqual, flags, &[count, zero]);
        self.pure(op::Select, ty, &[is_empty, if_empty, field])
    }
}
