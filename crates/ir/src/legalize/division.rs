//! Division of 64-bit integers, as calls of one function that the module gets if it needs it.

use super::pair::{Pair, bit};
use crate::{Builder, Flags, Function, FunctionId, Hint, Inline, Op, Type, Value};

/// The low and high words of the quotient, then of the remainder.
const RESULT: Type = Type::U32.with_lanes(4);

/// One of the four operations of division.
pub(super) fn divide(b: &mut Builder, function: FunctionId, op: Op, x: Pair, y: Pair) -> Pair {
    if matches!(op, Op::SDiv | Op::SRem) {
        let (x_is_negative, y_is_negative) = (x.is_negative(b), y.is_negative(b));
        let (x, y) = (x.negate_if(b, x_is_negative), y.negate_if(b, y_is_negative));
        let (unsigned, is_negative) = match op {
            Op::SDiv => (Op::UDiv, b.binary(Op::Xor, x_is_negative, y_is_negative)),
            _ => (Op::URem, x_is_negative),
        };
        return divide(b, function, unsigned, x, y).negate_if(b, is_negative);
    }
    let (first, mut lows, mut highs) = (if op == Op::UDiv { 0 } else { 2 }, Vec::new(), Vec::new());
    for lane in 0..b.type_of(x.low).lanes() {
        let args = [x.low, x.high, y.low, y.high].map(|word| b.extract(word, lane));
        let result = b.emit_with(Op::Call, RESULT, function.0, Flags::INVARIANT, &args);
        lows.push(b.extract(result, first));
        highs.push(b.extract(result, first + 1));
    }
    Pair { low: b.vector(&lows), high: b.vector(&highs) }
}

/// Long division, with one round for each bit that the quotient can have.
pub(super) fn division_function(b: &mut Builder) -> Function {
    let [x, y] = [(); 2].map(|()| Pair { low: b.parameter(Type::U32), high: b.parameter(Type::U32) });
    let give = |b: &mut Builder, words: [Value; 4]| {
        let result = b.vector(&words);
        b.return_value(Some(result));
    };
    let highs = b.binary(Op::Or, x.high, y.high);
    let are_words = b.compare_with(Op::IEq, highs, 0);
    b.begin_if(are_words);
    let (quotient, remainder) = (b.binary(Op::UDiv, x.low, y.low), b.binary(Op::URem, x.low, y.low));
    give(b, [quotient, Value::ZERO, remainder, Value::ZERO]);
    b.end();

    let [x_top, y_top] = [x, y].map(|pair| {
        let (low, high) = (Pair::highest_bit(b, pair.low), Pair::highest_bit(b, pair.high));
        let (is_word, high) = (b.compare_with(Op::IEq, pair.high, 0), b.binary_with(Op::IAdd, high, 32));
        b.select(is_word, low, high)
    });
    let distance = b.binary(Op::ISub, x_top, y_top);
    let aligned = y.shift(b, Op::Shl, distance);
    let state =
        [Value::ZERO, Value::ZERO, x.low, x.high, aligned.low, aligned.high, distance].map(|it| b.declare_as(it));
    let repeat = b.begin_loop(Hint::DontUnroll);
    let words = state.map(|variable| b.get(variable));
    let [quotient, remainder, divisor] = [0, 2, 4].map(|at| Pair { low: words[at], high: words[at + 1] });
    let is_done = b.compare_with(Op::SLt, words[6], 0);
    b.break_if(is_done, repeat);
    let (one, fits, reduced) = (b.u32(1), divisor.compare(b, Op::ULe, remainder), remainder.subtract(b, divisor));
    let (doubled, digit) = (quotient.shift(b, Op::Shl, one), bit(b, fits));
    let (remainder, divisor) = (Pair::select(b, fits, reduced, remainder), divisor.shift(b, Op::LShr, one));
    let (low, left) = (b.binary(Op::Or, doubled.low, digit), b.binary(Op::ISub, words[6], one));
    let next = [low, doubled.high, remainder.low, remainder.high, divisor.low, divisor.high, left];
    state.into_iter().zip(next).for_each(|(variable, value)| b.set(variable, value));
    b.end();
    let result = [0, 1, 2, 3].map(|at| b.get(state[at]));
    give(b, result);
    Function { body: b.finish(), inline: Inline::Never, ..Function::new("divide64", vec![Type::U32; 4], RESULT) }
}
