//! Numbers at their edges, through the folder and through emulation.

use tephrite_ir::{Builder, FunctionId, Op, Pool, Type};

use crate::files::run;
use crate::generator::Random;
use crate::interpreter::Interpreter;
use crate::semantics::{Datum, arithmetic, nearest, real};

#[test]
fn every_half_and_every_tie_between_two_rounds_rightly() {
    for bits in (0..0x7C00).flat_map(|bits| [bits, bits | 0x8000]) {
        let number = real(Type::F16, bits);
        assert_eq!(Type::F16.decode_float(bits).to_bits(), number.to_bits());
        let next = if bits & 0x7FFF == 0x7BFF { 65536f64.copysign(number) } else { real(Type::F16, bits + 1) };
        let tie = (number + next) / 2.0;
        for near in [number, tie.next_down(), tie, tie.next_up()] {
            assert_eq!(Type::F16.encode_float(near), nearest(Type::F16, near), "{near:e}");
        }
    }
}

#[test]
fn other_floats_have_their_own_ranges() {
    let cases = [
        (Type::BF16, 1.0, 0x3F80),
        (Type::BF16, 1e39, 0x7F80),
        (Type::F8_E4M3, 448.0, 0x7E),
        (Type::F8_E4M3, 480.0, 0x7F),
        (Type::F8_E4M3, 0.001953125, 0x01),
        (Type::F8_E5M2, -57344.0, 0xFB),
        (Type::F32, 1e-46, 0),
        (Type::F32, 1e-45, 1),
    ];
    for (ty, number, bits) in cases {
        assert_eq!(ty.encode_float(number), bits, "{number}");
    }
    assert_eq!(Type::F8_E4M3.decode_float(0x7E), 448.0);
    assert!(Type::F8_E4M3.decode_float(0x7F).is_nan());
}

#[test]
fn undefined_arithmetic_folds_without_trapping() {
    let mut b = Builder::new(Pool::default());
    for ty in [Type::U8, Type::U32, Type::U64] {
        let lowest = 1 << (ty.bits() - 1);
        for op in [Op::UDiv, Op::SDiv, Op::URem, Op::SRem, Op::Shl, Op::LShr, Op::AShr] {
            for right in [0, u64::MAX] {
                let left = b.number(ty, lowest);
                assert!(b.binary_with(op, left, right).is_constant());
            }
        }
    }
}

/// The emulated operation agrees with the real one on numbers from `pick`.
#[track_caller]
fn check_emulated(op: Op, [from, to]: [(Type, &str); 2], count: usize, mut pick: impl FnMut(&mut Random) -> u64) {
    let arguments = if op < Op::UConvert { "%x, %y" } else { "%x" };
    let [whole, result] = [from, to].map(|(ty, _)| if ty.bits() == 64 { "u32x2" } else { "u32" });
    let narrowed = |name| match from.0.bits() {
        16 => format!("%{name}1: u16 = uconvert %{name}0\n%{name}: f16 = bitcast %{name}1"),
        _ => format!("%{name}: {} = bitcast %{name}0", from.1),
    };
    let widened = match to.0.bits() {
        16 => "%bits: u16 = bitcast %z\n%result: u32 = uconvert %bits".into(),
        _ => format!("%result: {result} = bitcast %z"),
    };
    let text = format!(
        "function @f({whole}, {whole}) {result} Export {{\n%x0: {whole} = parameter\n%y0: {whole} = parameter\n{}\n{}
         %z: {} = {} {arguments}\n{widened}\nreturn %result\n}}",
        narrowed("x"),
        narrowed("y"),
        to.1,
        op.name()
    );
    let (module, mut random) = (run("emulate", &text).unwrap(), Random(op as u64));
    let words = |ty: Type, bits: u64| {
        let bits = Datum::of(ty, [bits]).lane(0);
        Datum::of(Type::U32.with_lanes(ty.bits().div_ceil(32)), [bits, bits >> 32])
    };
    for _ in 0..count {
        let [x, y] = [(); 2].map(|()| Datum::of(from.0, [pick(&mut random)]).lane(0));
        let expected = arithmetic(op, to.0, from.0, [x, y, 0]);
        let found = Interpreter::new(&module).call(FunctionId(0), &[x, y].map(|bits| words(from.0, bits)));
        let are_nans = to.0.bits() == 16 && [expected, found.lane(0)].iter().all(|&bits| real(to.0, bits).is_nan());
        assert!(are_nans || found == words(to.0, expected), "{op:?} of {x:#x}, {y:#x}: {found:x?}, not {expected:#x}");
    }
}

const U64: (Type, &str) = (Type::U64, "u64");
const F16: (Type, &str) = (Type::F16, "f16");
const F32: (Type, &str) = (Type::F32, "f32");
const F64: (Type, &str) = (Type::F64, "f64");

#[test]
fn emulated_longs_divide_and_multiply() {
    for op in [Op::UDiv, Op::SDiv, Op::URem, Op::SRem, Op::IMul, Op::UMulHigh, Op::SMulHigh] {
        check_emulated(op, [U64, U64], 200, |random| random.number(Type::U64).max(1));
    }
}

#[test]
fn emulated_longs_convert_with_one_rounding() {
    // A few bits, so that many are ties or miss one narrowly.
    let sparse = |random: &mut Random| {
        let top = random.below(64);
        [0, 23, 24, 25, 52, 53, top].iter().fold(0, |bits, &down| bits | (random.bits() & 1) << top >> down)
    };
    for float in [F16, F32, F64] {
        check_emulated(Op::UToF, [U64, float], 500, sparse);
        check_emulated(Op::SToF, [U64, float], 500, |random| sparse(random).wrapping_neg());
    }
    for float in [F32, F64] {
        let below = |random: &mut Random| (random.bits() >> 2 >> random.below(62)) as f64 * 1.9;
        check_emulated(Op::FToU, [float, U64], 500, |random| nearest(float.0, below(random) * 2.0));
        check_emulated(Op::FToS, [float, U64], 500, |random| nearest(float.0, -below(random)));
    }
}

#[test]
fn emulated_halves_round_after_each_operation() {
    for op in [Op::FAdd, Op::FMul, Op::FDiv] {
        check_emulated(op, [F16, F16], 1500, Random::bits);
    }
    for float in [F32, F64] {
        check_emulated(Op::FConvert, [float, F16], 1500, |random| {
            let low = random.below(0x7C00) as u64 | [0, 0, 0, 0x7BFF][random.below(4)];
            let tie = (real(Type::F16, low & 0x7BFF) + real(Type::F16, (low & 0x7BFF) + 1).min(65536.0)) / 2.0;
            nearest(float.0, tie) + random.below(3) as u64 - 1
        });
    }
}
