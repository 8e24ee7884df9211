//! Chooses the loops to unroll completely: those whose counters are all that keeps a private array in memory, small
//! ones that the source asks for or that read a run of bytes, and those that would not grow. A driver unrolls the rest
//! as it sees fit.

use smallvec::{SmallVec, smallvec};

use super::objects::{Objects, Place};
use super::trip_count::{ExitTest, ExitTests, count_rounds, exit_tests};
use crate::{Body, Construct, Effects, GlobalKind, Hint, Instruction, Liveness, Op, Pool, Type, Value};

/// The most instructions that a loop may become: to free an array, so that its bytes can be read as words, because
/// the source asks, because it asks the driver and the loop is plain, and for no reason.
const TO_FREE_ARRAY: usize = 3000;
const TO_READ_WORDS: usize = 480;
const ON_REQUEST: usize = 200;
const IF_PLAIN: usize = 300;
const UNASKED: usize = 16;
/// The instructions that unrolling may add to a module, besides as many as it had.
pub(super) const MODULE_BUDGET: usize = 40_000;
const MAX_ROUNDS: usize = 257;
/// The most values that an address may be computed from.
const MAX_SOURCES: usize = 32;
/// What is assumed of a loop whose count will be known once the loops around it are unrolled.
const ASSUMED_ROUNDS: usize = 4;

#[derive(Clone, Default)]
struct Loop {
    tests: ExitTests,
    /// Whether an array asks for it, and whether it can be granted.
    is_wanted: bool,
    fits: bool,
    reads_bytes: bool,
    is_plain: bool,
    /// 0 if unknown.
    rounds: u32,
    /// The instructions of one round, with the loops in it unrolled, and of all rounds.
    round_size: usize,
    size: usize,
}

/// For each construct, how many copies to make of it, or 0. Empty if no loop is unrolled.
pub(super) fn choose(pool: &Pool, body: &Body, liveness: &Liveness, objects: &Objects, budget: &mut usize) -> Vec<u32> {
    if body.constructs.iter().all(|construct| construct.continues.is_empty()) {
        return Vec::new();
    }
    let mut loops = vec![Loop::default(); body.constructs.len()];
    for (it, construct) in loops.iter_mut().zip(&body.constructs).filter(|(_, it)| !it.continues.is_empty()) {
        it.tests = exit_tests(body, liveness, construct);
        it.reads_bytes = body.may_give(Type::U8) && reads_bytes(pool, body, liveness, construct);
        it.is_plain = construct.hint == Hint::DriverUnroll && is_plain(pool, body, construct, &it.tests);
    }
    let mut needs = needs_of_arrays(pool, body, &loops, objects);
    needs.iter().flatten().for_each(|&id| loops[id as usize].is_wanted = true);
    measure(pool, body, liveness, &mut loops);

    // An array is freed only if all of its loops are unrolled.
    needs.retain(|need| need.iter().all(|&id| loops[id as usize].fits));
    loops.iter_mut().for_each(|it| it.is_wanted = false);
    needs.iter().flatten().for_each(|&id| loops[id as usize].is_wanted = true);
    let mut rounds = Vec::new();
    for (id, it) in loops.iter().enumerate().filter(|(_, it)| it.fits && it.rounds > 0) {
        if it.size <= size_limit(it, body.constructs[id].hint) && it.size <= *budget {
            *budget -= it.size;
            rounds.resize(loops.len(), 0);
            rounds[id] = it.rounds;
        }
    }
    rounds
}

fn size_limit(it: &Loop, hint: Hint) -> usize {
    let limit = match hint {
        Hint::DontUnroll => return 0,
        _ if it.is_wanted => TO_FREE_ARRAY,
        _ if it.reads_bytes => TO_READ_WORDS,
        Hint::Unroll => ON_REQUEST,
        _ if it.is_plain => IF_PLAIN,
        _ => UNASKED,
    };
    limit.max(it.round_size)
}

/// Counts and sizes the loops, inner ones first, as if all that could be unrolled were.
fn measure(pool: &Pool, body: &Body, liveness: &Liveness, loops: &mut [Loop]) {
    // The size so far of the innermost open loop, and whether it holds a barrier, which is never duplicated.
    let (mut size, mut has_barrier) = (0, false);
    let mut outer = Vec::new();
    for (index, instruction) in body.instructions.iter().enumerate() {
        match instruction.op {
            Op::Loop => outer.push((std::mem::take(&mut size), std::mem::take(&mut has_barrier))),
            Op::End if !body.construct(instruction.construct()).continues.is_empty() => {
                let (construct, id) = (body.construct(instruction.construct()), instruction.immediate);
                let of_others = |counters: SmallVec<[u32; 4]>| counters.iter().any(|&other| other != id);
                let is_bounded_by_outer = |test: &ExitTest| counters_behind(body, loops, test.0).is_some_and(of_others);
                let it = &loops[id as usize];
                let may_wait =
                    it.is_wanted && !has_barrier && !outer.is_empty() && it.tests.iter().any(is_bounded_by_outer);
                let it = &mut loops[id as usize];
                it.round_size = size;
                if liveness.is_live(construct.start as usize) {
                    let limit = size_limit(it, construct.hint);
                    let most_rounds = (limit / size.max(1) + 1).min(if has_barrier { 1 } else { MAX_ROUNDS });
                    it.rounds = count_rounds(pool, body, construct, &it.tests, most_rounds).unwrap_or(0);
                    // The last round of a loop that tests first ends at its test.
                    let whole_rounds = it.rounds.saturating_sub(starts_with_test(body, construct, &it.tests).into());
                    it.size = size * if it.rounds == 0 { ASSUMED_ROUNDS } else { whole_rounds as usize };
                    it.fits = (it.rounds > 0 || may_wait) && it.size <= limit;
                }
                let (before, barrier_before) = outer.pop().unwrap_or_default();
                (size, has_barrier) = (before + if it.fits { it.size } else { size }, has_barrier | barrier_before);
            }
            Op::Barrier => (size, has_barrier) = (size + 1, true),
            op => size += usize::from(liveness.is_live(index) && (!op.is_structure() || op.opens_construct())),
        }
    }
}

/// Whether each round of a loop reads the next byte of an argument, and neither writes nor branches but to leave.
fn reads_bytes(pool: &Pool, body: &Body, liveness: &Liveness, repeat: &Construct) -> bool {
    let counts = |value: Value| {
        let carried = body.definition(value).filter(|it| it.op == Op::Carried);
        let carried = carried.filter(|it| body.construct(it.construct()).start == repeat.start);
        let step = carried.and_then(|it| body.definition(body.incoming(it).last()?));
        step.is_some_and(
            |step| matches!(body.args(step), &[same, one] if same == value && pool.scalar_bits(one) == Some(1)),
        )
    };
    let is_next_byte = |load: &Instruction| {
        let address = body.split_offset(pool, body.args(load)[0]).0;
        let index = body.definition(address).filter(|it| (it.op, it.immediate) == (Op::Offset, 1));
        let index = index.map_or(address, |offset| body.args(offset)[1]);
        let terms = body.definition(index).filter(|it| it.op == Op::IAdd).map(|sum| body.args(sum));
        let base = body.base_of(address);
        let is_object =
            pool.global_of(base).is_some_and(|(id, _)| matches!(pool.global(id).kind, GlobalKind::Bytes(_)));
        terms.unwrap_or(&[index]).iter().any(|&term| counts(term)) && !is_object && body.op_of(base) != Op::Local
    };
    let (mut branches, mut any) = (0, false);
    for index in (repeat.start as usize + 1..repeat.end as usize).filter(|&index| liveness.is_live(index)) {
        let instruction = &body.instructions[index];
        branches += u32::from(instruction.op.opens_construct());
        if branches > 1 || instruction.effects(pool) >= Effects::Writes && !instruction.op.is_annotation() {
            return false;
        }
        any = any || (instruction.op, instruction.ty) == (Op::Load, Type::U8) && is_next_byte(instruction);
    }
    any
}

/// Whether a loop has one simple test, and no jump, inner loop or barrier. Its copies then share much of their work.
fn is_plain(pool: &Pool, body: &Body, repeat: &Construct, tests: &[ExitTest]) -> bool {
    let stands_out = |instruction: &Instruction| match instruction.op {
        Op::Loop | Op::Block | Op::Switch => true,
        op => op == Op::Intrinsic && instruction.effects(pool) >= Effects::Writes,
    };
    matches!(tests, &[(test, _)] if !matches!(body.op_of(test), Op::And | Op::Or))
        && !body.instructions[repeat.start as usize + 1..repeat.end as usize].iter().any(stands_out)
}

/// Whether little more than a loop's first exit test comes before that test's `if`.
fn starts_with_test(body: &Body, repeat: &Construct, tests: &[ExitTest]) -> bool {
    let head =
        body.instructions[repeat.start as usize + 1..].iter().filter(|it| !matches!(it.op, Op::Nop | Op::Carried));
    let first = head.take(UNASKED).find(|it| it.op.opens_construct());
    first.is_some_and(|it| it.op == Op::If && tests.first().is_some_and(|test| body.args(it) == [test.0]))
}

/// For each array that unrolling could free, the loops that it would take.
fn needs_of_arrays(pool: &Pool, body: &Body, all: &[Loop], objects: &Objects) -> Vec<Vec<u32>> {
    let needs = objects.list.iter().map(|object| objects.is_worth_freeing(pool, body, object).then(Vec::new));
    let mut needs: Vec<Option<Vec<u32>>> = needs.collect();
    for &index in &objects.accesses {
        let access = &body.instructions[index as usize];
        for &address in body.args(access).iter().take(if access.op == Op::Copy { 2 } else { 1 }) {
            let Some(place) = objects.place(pool, address).filter(|place| place.offset == Place::VARIES) else {
                continue;
            };
            let need = &mut needs[place.object as usize];
            *need = need.take().and_then(|mut loops| {
                loops.extend(counters_behind(body, all, address)?);
                Some(loops)
            });
        }
    }
    needs.into_iter().flatten().collect()
}

/// The loops from whose counters a value is computed, with those that bound them, if it depends on nothing else.
fn counters_behind(body: &Body, all: &[Loop], value: Value) -> Option<SmallVec<[u32; 4]>> {
    let (mut sources, mut loops): (SmallVec<[Value; MAX_SOURCES]>, SmallVec<[u32; 4]>) =
        (smallvec![value], smallvec![]);
    let mut visited = 0;
    while let Some(&source) = sources.get(visited) {
        visited += 1;
        let Some(definition) = body.definition(source) else { continue };
        let mut add = |value: Value| {
            if !value.is_constant() && sources.len() <= MAX_SOURCES && !sources.contains(&value) {
                sources.push(value);
            }
        };
        match definition.op {
            Op::Local => {}
            Op::Carried => {
                body.incoming(definition).for_each(&mut add);
                if !loops.contains(&definition.immediate) {
                    loops.push(definition.immediate);
                    let (first_test, _) = *all[definition.immediate as usize].tests.first()?;
                    // One side of `&&` is enough to end the loop.
                    let both = body.definition(first_test).filter(|test| matches!(test.op, Op::And | Op::Or));
                    if both.is_none() {
                        add(first_test);
                    }
                }
            }
            op if op.is_arithmetic() || op == Op::Offset => body.args(definition).iter().copied().for_each(add),
            _ => return None,
        }
    }
    (sources.len() <= MAX_SOURCES).then_some(loops)
}
