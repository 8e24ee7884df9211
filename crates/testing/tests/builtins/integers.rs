//! The integer functions and the extended bit operations, against 128-bit arithmetic.

use tephrite_testing::Rig;

use crate::numbers::{Class, INTEGERS, Scalar};
use crate::table::{self, Case, case};

const LAST_LANE: &str = "#define LAST(x) x\n#define LAST3(x) x.z";

fn cases(ty: Scalar) -> Vec<Case> {
    let bits = ty.bits;
    let wrapping = move |expression: &str, exact: fn([i128; 3], Scalar) -> i128| {
        case(expression, ty, move |row| Some(ty.wrap(exact(row.map(|it| ty.integer(it)), ty))))
    };
    let saturating = move |expression: &str, exact: fn([i128; 3]) -> i128| {
        case(expression, ty, move |row| Some(ty.saturate(exact(row.map(|it| ty.integer(it))))))
    };
    let on_bits = move |expression: &str, exact: fn([u64; 3], u32) -> u64| {
        case(expression, ty, move |row| Some(ty.wrap(exact(row, bits).into())))
    };
    let offset = format!("(uint)LAST#(c) % {bits}");
    let field = format!("{offset}, (uint)LAST#(c) / {bits} % ({bits} + 1 - {offset})");
    // The offset of the field that `c` chooses, and a mask of its size.
    let field_of = move |c: u64| {
        let choice = ty.integer(c) as u32;
        let offset = choice % bits;
        (offset, (1i128 << (choice / bits % (bits + 1 - offset))) - 1)
    };
    vec![
        wrapping("abs(a)", |[a, ..], _| a.abs()),
        wrapping("abs_diff(a, b)", |[a, b, _], _| (a - b).abs()),
        wrapping("hadd(a, b)", |[a, b, _], _| (a + b) >> 1),
        wrapping("rhadd(a, b)", |[a, b, _], _| (a + b + 1) >> 1),
        wrapping("clamp(a, min(b, c), max(b, c))", |[a, b, c], _| a.clamp(b.min(c), b.max(c))),
        wrapping("mad_hi(a, b, c)", |[a, b, c], ty| match ty.class {
            Class::Signed => ((a * b) >> ty.bits) + c,
            _ => ((a as u128 * b as u128) >> ty.bits) as i128 + c,
        }),
        saturating("add_sat(a, b)", |[a, b, _]| a + b),
        saturating("sub_sat(a, b)", |[a, b, _]| a - b),
        saturating("mad_sat(a, b, c)", |[a, b, c]| a.saturating_mul(b).saturating_add(c)),
        on_bits("clz(a)", |[a, ..], bits| (a.leading_zeros() + bits - 64).into()),
        on_bits("ctz(a)", |[a, ..], bits| a.trailing_zeros().min(bits).into()),
        on_bits("popcount(a)", |[a, ..], _| a.count_ones().into()),
        on_bits("bit_reverse(a)", |[a, ..], bits| a.reverse_bits() >> (64 - bits)),
        on_bits("bitselect(a, b, c)", |[a, b, c], _| a & !c | b & c),
        on_bits("rotate(a, b)", |[a, b, _], bits| {
            let moved = u128::from(a) << (b % u64::from(bits));
            (moved | moved >> bits) as u64
        }),
        case(format!("bitfield_insert(a, b, {field})"), ty, move |[a, b, c]| {
            let (offset, mask) = field_of(c);
            Some(ty.wrap(i128::from(a) & !(mask << offset) | (i128::from(b) & mask) << offset))
        }),
        case(format!("bitfield_extract_unsigned(a, {field})"), ty.unsigned(), move |[a, _, c]| {
            let (offset, mask) = field_of(c);
            Some(ty.wrap(i128::from(a >> offset) & mask))
        }),
        case(format!("bitfield_extract_signed(a, {field})"), ty.signed(), move |[a, _, c]| {
            let (offset, mask) = field_of(c);
            let value = i128::from(a >> offset) & mask;
            Some(ty.wrap(if value > mask / 2 { value - mask - 1 } else { value }))
        }),
    ]
}

#[test]
fn integer_functions_are_exact() {
    let rig = Rig::new();
    for ty in INTEGERS {
        table::check(&rig, ty, LAST_LANE, &cases(ty));
    }
}

#[test]
fn dot_products_are_exact() {
    let (uchar, uint) = (INTEGERS[0], INTEGERS[2]);
    let signs = |letter, ty: Scalar| if letter == 'u' { ty } else { ty.signed() };
    let mut cases = Vec::new();
    for (left, right, result) in [('u', 'u', 'u'), ('s', 's', 's'), ('u', 's', 's'), ('s', 'u', 's')] {
        let (a_type, b_type, ty) = (signs(left, uchar), signs(right, uchar), signs(result, uint));
        let product = move |[a, b, _]: [u64; 3]| -> i128 {
            (0..4).map(|byte| a_type.integer(a >> (8 * byte) & 255) * b_type.integer(b >> (8 * byte) & 255)).sum()
        };
        let [a, b, name] = [a_type, b_type, ty].map(|ty| ty.name);
        let plain = format!("({name}#)dot(as_{a}4(LAST#(a)), as_{b}4(LAST#(b)))");
        cases.push(case(plain, ty, move |row| Some(ty.wrap(product(row)))));
        let packed = format!("({name}#)dot_acc_sat_4x8packed_{left}{right}_{name}(LAST#(a), LAST#(b), LAST#(c))");
        cases.push(case(packed, ty, move |row| Some(ty.saturate(product(row) + ty.integer(row[2])))));
    }
    table::check(&Rig::new(), uint, LAST_LANE, &cases);
}
