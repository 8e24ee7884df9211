//! Counts the rounds of a loop by running its exit tests on the values that it carries.

use smallvec::SmallVec;

use crate::fold::{evaluate_lane, sign_extend};
use crate::{Body, Construct, Liveness, Op, Pool, Type, Value};

/// How many operations deep a test or a step may be, and how many tests are tried.
const MAX_DEPTH: u32 = 6;
const MAX_TESTS: usize = 4;

/// A condition on which a loop is left, and the value that leaves it.
pub(super) type ExitTest = (Value, bool);
pub(super) type ExitTests = SmallVec<[ExitTest; MAX_TESTS]>;

/// The `if`s directly in a loop that do nothing but leave it in one of their arms.
pub(super) fn exit_tests(body: &Body, liveness: &Liveness, repeat: &Construct) -> ExitTests {
    let next_live =
        |from: usize| (from..).find(|&index| liveness.is_live(index) && body.instructions[index].op != Op::Carried);
    let leaves = |arm: usize| {
        next_live(arm + 1).map(|index| &body.instructions[index]).is_some_and(|first| {
            first.op == Op::Return || (first.op == Op::Break && body.construct(first.construct()).start <= repeat.start)
        })
    };
    let (mut tests, mut index) = (SmallVec::new(), repeat.start as usize + 1);
    while index < repeat.end as usize && tests.len() < MAX_TESTS {
        let instruction = &body.instructions[index];
        if instruction.op.opens_construct() {
            let inner = body.construct(instruction.construct());
            if instruction.op == Op::If && liveness.is_live(index) {
                let arms = [(index, true), (body.list(inner.arms)[0].0 as usize, false)];
                tests.extend(arms.iter().find(|arm| leaves(arm.0)).map(|arm| (body.args(instruction)[0], arm.1)));
            }
            index = inner.end as usize;
        }
        index += 1;
    }
    tests
}

/// How often a loop is entered, the last time to be left, if that is sure to be at most `limit`.
pub(super) fn count_rounds(
    pool: &Pool,
    body: &Body,
    repeat: &Construct,
    tests: &[ExitTest],
    limit: usize,
) -> Option<u32> {
    let (_, step) = body.listed(repeat.continues).next().filter(|_| body.list(repeat.continues).len() == 1)?;
    let mut machine = Machine { pool, body, start: repeat.start, carried: SmallVec::new() };
    let mut sources = body.args(&body.instructions[repeat.start as usize]);
    for round in 1..=limit {
        let known = |position| round == 1 || machine.carried[position] != Known::Nothing;
        let next =
            |(position, &value)| if known(position) { machine.evaluate(value, MAX_DEPTH) } else { Known::Nothing };
        machine.carried = sources.iter().enumerate().map(next).collect();
        let mut may_end = false;
        for &(condition, leaves) in tests {
            match machine.evaluate(condition, MAX_DEPTH) {
                Known::Number(bits) if (bits != 0) == leaves => return Some(round as u32),
                Known::Number(_) => may_end = true,
                _ => may_end |= matches!(body.op_of(condition), Op::And | Op::Or),
            }
        }
        if !may_end {
            break;
        }
        sources = body.args(step);
    }
    None
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Nothing,
    Number(u64),
    /// So many bytes from an address that the loop does not change.
    Address(Value, i64),
}

struct Machine<'a> {
    pool: &'a Pool,
    body: &'a Body,
    start: u32,
    carried: SmallVec<[Known; 8]>,
}

impl Machine<'_> {
    fn evaluate(&self, value: Value, depth: u32) -> Known {
        let Some(definition) = self.body.definition(value) else {
            return match (self.pool.scalar_bits(value), self.pool.global_of(value)) {
                (Some(bits), _) => Known::Number(bits),
                // Any value that no instruction has can stand for the global.
                (_, Some((id, offset))) => Known::Address(Value::from_pooled(id.0), offset.into()),
                _ => Known::Nothing,
            };
        };
        let (op, args) = (definition.op, self.body.args(definition));
        let defined_at = if op == Op::Carried { self.body.construct(definition.construct()).start } else { value.0 };
        if op == Op::Carried && defined_at == self.start {
            return args[0].small().map_or(Known::Nothing, |position| self.carried[position as usize]);
        }
        let mut known = [Known::Number(0); 3];
        let is_understood = (op.is_arithmetic() && !definition.ty.is_vector()) || op == Op::Offset;
        for (known, &arg) in known.iter_mut().zip(args) {
            let is_scalar = !self.body.type_of(self.pool, arg).is_vector();
            *known =
                if is_understood && is_scalar && depth > 0 { self.evaluate(arg, depth - 1) } else { Known::Nothing };
        }
        let from = args.first().map_or(Type::VOID, |&first| self.body.type_of(self.pool, first));
        match known {
            [Known::Address(base, bytes), Known::Number(index), _] if op == Op::Offset => {
                let step = sign_extend(self.pool.size_type(), index.wrapping_mul(definition.immediate.into()));
                Known::Address(base, bytes.wrapping_add(step))
            }
            _ if definition.ty == Type::ADDRESS && defined_at < self.start => Known::Address(value, 0),
            _ if !is_understood || !definition.ty.is_numeric() => Known::Nothing,
            [Known::Number(x), Known::Number(y), Known::Number(z)] => {
                Known::Number(evaluate_lane(op, definition.ty, from, [x, y, z]))
            }
            [Known::Address(base, x), Known::Address(same, y), _] if base == same => {
                let ordered = |bytes: i64| bytes as u64 ^ 1 << 63;
                Known::Number(evaluate_lane(op, definition.ty, Type::U64, [ordered(x), ordered(y), 0]))
            }
            [x, y, _] if op == Op::And && [x, y].contains(&Known::Number(0)) => Known::Number(0),
            [x, y, _] if op == Op::Or && from == Type::BOOL && [x, y].contains(&Known::Number(1)) => Known::Number(1),
            _ => Known::Nothing,
        }
    }
}
