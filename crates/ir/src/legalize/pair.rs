//! 64-bit integers as pairs of words. Both may be vectors, of the low and of the high halves.

use super::half::glsl;
use crate::{Builder, Flags, Op, Type, Value};

const FIND_U_MSB: u16 = 75;
const TWO_TO_THE_32: f64 = 4_294_967_296.0;

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub low: Value,
    pub high: Value,
}

/// 1 where a condition holds, and 0 elsewhere.
pub(super) fn bit(b: &mut Builder, condition: Value) -> Value {
    let word = b.type_of(condition).with_scalar(Type::U32);
    let (one, zero) = (b.number(word, 1), b.zero(word));
    b.select(condition, one, zero)
}

impl Pair {
    pub(super) fn extend(b: &mut Builder, low: Value, signed: bool) -> Pair {
        let ty = b.type_of(low);
        Pair { low, high: if signed { b.binary_with(Op::AShr, low, 31) } else { b.zero(ty) } }
    }

    fn zero(self, b: &mut Builder) -> Pair {
        let ty = b.type_of(self.low);
        let zero = b.zero(ty);
        Pair { low: zero, high: zero }
    }

    pub(super) fn bitwise(self, b: &mut Builder, op: Op, other: Pair) -> Pair {
        Pair { low: b.binary(op, self.low, other.low), high: b.binary(op, self.high, other.high) }
    }

    pub(super) fn select(b: &mut Builder, condition: Value, x: Pair, y: Pair) -> Pair {
        Pair { low: b.select(condition, x.low, y.low), high: b.select(condition, x.high, y.high) }
    }

    pub(super) fn add(self, b: &mut Builder, other: Pair) -> Pair {
        let sums = self.bitwise(b, Op::IAdd, other);
        let wrapped = b.compare(Op::ULt, sums.low, other.low);
        let carry = bit(b, wrapped);
        Pair { high: b.binary(Op::IAdd, sums.high, carry), ..sums }
    }

    pub(super) fn subtract(self, b: &mut Builder, other: Pair) -> Pair {
        let differences = self.bitwise(b, Op::ISub, other);
        let wrapped = b.compare(Op::ULt, self.low, other.low);
        let borrow = bit(b, wrapped);
        Pair { high: b.binary(Op::ISub, differences.high, borrow), ..differences }
    }

    pub(super) fn negate(self, b: &mut Builder) -> Pair {
        self.zero(b).subtract(b, self)
    }

    pub(super) fn is_negative(self, b: &mut Builder) -> Value {
        b.compare_with(Op::SLt, self.high, 0)
    }

    pub(super) fn negate_if(self, b: &mut Builder, condition: Value) -> Pair {
        let negated = self.negate(b);
        Pair::select(b, condition, negated, self)
    }

    fn product(b: &mut Builder, x: Value, y: Value) -> Pair {
        Pair { low: b.binary(Op::IMul, x, y), high: b.binary(Op::UMulHigh, x, y) }
    }

    pub(super) fn multiply(self, b: &mut Builder, other: Pair) -> Pair {
        let lows = Pair::product(b, self.low, other.low);
        let crossed = [b.binary(Op::IMul, self.low, other.high), b.binary(Op::IMul, self.high, other.low)];
        Pair { high: crossed.into_iter().fold(lows.high, |sum, term| b.binary(Op::IAdd, sum, term)), ..lows }
    }

    pub(super) fn multiply_high(self, b: &mut Builder, other: Pair, signed: bool) -> Pair {
        // A product of words plus two more words fits a pair.
        let step = |b: &mut Builder, x, y, addends: &[Value]| {
            addends.iter().fold(Pair::product(b, x, y), |sum, &word| Pair::extend(b, word, false).add(b, sum))
        };
        let lowest = step(b, self.low, other.low, &[]);
        let first = step(b, self.high, other.low, &[lowest.high]);
        let second = step(b, self.low, other.high, &[first.low]);
        let unsigned = step(b, self.high, other.high, &[first.high, second.high]);
        if !signed {
            return unsigned;
        }
        [(self, other), (other, self)].into_iter().fold(unsigned, |high, (factor, other)| {
            let sign = b.binary_with(Op::AShr, factor.high, 31);
            let excess = other.bitwise(b, Op::And, Pair { low: sign, high: sign });
            high.subtract(b, excess)
        })
    }

    /// `count` is a word, of which six bits are read.
    pub(super) fn shift(self, b: &mut Builder, op: Op, count: Value) -> Pair {
        let (within, whole) = (b.binary_with(Op::And, count, 31), b.binary_with(Op::And, count, 32));
        let is_far = b.compare_with(Op::INe, whole, 0);
        // Bits move from the source word into the target word.
        let (source, target, forth, back) = match op {
            Op::Shl => (self.low, self.high, Op::Shl, Op::LShr),
            _ => (self.high, self.low, Op::LShr, Op::Shl),
        };
        // Two steps, because a shift by 32 is undefined.
        let (started, rest) = (b.binary_with(back, source, 1), b.binary_with(Op::Xor, within, 31));
        let (crossing, staying) = (b.binary(back, started, rest), b.binary(forth, target, within));
        let (shifted, joined) = (b.binary(op, source, within), b.binary(Op::Or, staying, crossing));
        let fill = Pair::extend(b, source, op == Op::AShr).high;
        let (source, target) = (b.select(is_far, fill, shifted), b.select(is_far, shifted, joined));
        if op == Op::Shl { Pair { low: source, high: target } } else { Pair { low: target, high: source } }
    }

    pub(super) fn compare(self, b: &mut Builder, op: Op, other: Pair) -> Value {
        let (for_high, for_low) = match op {
            Op::IEq | Op::INe => {
                let (low, high) = (b.compare(op, self.low, other.low), b.compare(op, self.high, other.high));
                return b.binary(if op == Op::IEq { Op::And } else { Op::Or }, low, high);
            }
            Op::SLt => (Op::SLt, Op::ULt),
            Op::SLe => (Op::SLt, Op::ULe),
            _ => (Op::ULt, op),
        };
        let tie = b.compare(Op::IEq, self.high, other.high);
        let (low, high) = (b.compare(for_low, self.low, other.low), b.compare(for_high, self.high, other.high));
        b.select(tie, low, high)
    }

    /// The position of the highest set bit of a word, or -1.
    pub(super) fn highest_bit(b: &mut Builder, word: Value) -> Value {
        glsl(b, FIND_U_MSB, word)
    }

    /// To a float or a double, rounded once.
    pub(super) fn to_float(self, b: &mut Builder, ty: Type, signed: bool) -> Value {
        if signed {
            let is_negative = self.is_negative(b);
            let magnitude = self.negate_if(b, is_negative).to_float(b, ty, false);
            let negated = b.unary(Op::FNeg, magnitude);
            return b.select(is_negative, negated, magnitude);
        }
        if ty.bits() == 64 {
            let (high, low) = (b.emit(Op::UToF, ty, &[self.high]), b.emit(Op::UToF, ty, &[self.low]));
            let raised = scale(b, high, TWO_TO_THE_32);
            return b.emit_with(Op::FAdd, ty, 0, Flags::PRECISE, &[raised, low]);
        }
        // The top 32 bits, with the rest gathered into the last, round as the whole does.
        let top = Pair::highest_bit(b, self.high);
        let dropped = b.binary_with(Op::IAdd, top, 1);
        let kept = self.shift(b, Op::LShr, dropped);
        let restored = kept.shift(b, Op::Shl, dropped);
        let is_inexact = b.compare(Op::INe, restored.low, self.low);
        let sticky = bit(b, is_inexact);
        let (word, exponent) = (b.binary(Op::Or, kept.low, sticky), b.binary_with(Op::IAdd, dropped, 127));
        // In two exact halves, because SwiftShader rounds a word of 2^31 or more twice.
        let halves = [b.binary_with(Op::LShr, word, 16), b.binary_with(Op::And, word, 0xffff)];
        let [upper, lower] = halves.map(|half| b.emit(Op::UToF, ty, &[half]));
        let raised = scale(b, upper, 65536.0);
        let rounded = b.emit_with(Op::FAdd, ty, 0, Flags::PRECISE, &[raised, lower]);
        let power = b.binary_with(Op::Shl, exponent, 23);
        let power = b.bitcast(ty, power);
        b.emit_with(Op::FMul, ty, 0, Flags::PRECISE, &[rounded, power])
    }

    /// From a float or a double. Every step is exact.
    pub(super) fn from_float(b: &mut Builder, number: Value, signed: bool) -> Pair {
        let ty = b.type_of(number);
        if signed {
            let (is_negative, negated) = (b.compare_with(Op::FLt, number, 0), b.unary(Op::FNeg, number));
            let magnitude = b.select(is_negative, negated, number);
            return Pair::from_float(b, magnitude, false).negate_if(b, is_negative);
        }
        let (word, lowered) = (ty.with_scalar(Type::U32), scale(b, number, 1.0 / TWO_TO_THE_32));
        let high = b.emit(Op::FToU, word, &[lowered]);
        let whole = b.emit(Op::UToF, ty, &[high]);
        let raised = scale(b, whole, TWO_TO_THE_32);
        let rest = b.emit_with(Op::FSub, ty, 0, Flags::PRECISE, &[number, raised]);
        Pair { low: b.emit(Op::FToU, word, &[rest]), high }
    }
}

pub(super) fn scale(b: &mut Builder, number: Value, factor: f64) -> Value {
    let ty = b.type_of(number);
    let factor = b.float(ty, factor);
    b.emit_with(Op::FMul, ty, 0, Flags::PRECISE, &[number, factor])
}
