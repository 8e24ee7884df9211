//! Inlining.
//!
//! A driver inlines every call in the end, so we do it only where it shrinks the module or helps a later stage. A
//! function with one call is *absorbed*: it is not optimized by itself but expanded in its place, together with the
//! calls in it, so that a chain of such functions is copied once. Any other is optimized first, and its copies are
//! charged to a budget for the whole module. The same rebuilding rotates the loops of C.

use smallvec::SmallVec;

use crate::{
    Body, Builder, Effects, Error, Flags, FunctionId, Inline, Instruction, Label, Linkage, Liveness, Module, Op, Pool,
    Replay, Type, TypeKind, Value, ValueMap, Variable, class,
};

/// The largest functions that are copied: for no other reason, for a constant argument, for an argument that points
/// to private memory, and because they keep addresses in memory or return one.
const SMALL: usize = 24;
const WITH_CONSTANT: usize = 48;
const WITH_PRIVATE_MEMORY: usize = 120;
const WITH_ADDRESSES: usize = 2000;
/// Unless it is tiny, a function is copied for no other reason only if all its copies together are this small.
const ALL_COPIES: usize = 200;
const TINY: usize = 8;
/// The instructions that copies may add to a module, besides a multiple of its own.
const BASE_BUDGET: usize = 30_000;
const BUDGET_PER_INSTRUCTION: usize = 2;
/// The instructions that calls which must be inlined may add.
const MAX_FORCED_GROWTH: usize = 4_000_000;

#[derive(Default)]
struct Summary {
    calls: u32,
    absorbed: bool,
    /// Its live instructions, other than parameters.
    size: usize,
    /// Whether its result depends on its arguments alone.
    pure: bool,
    moves_addresses: bool,
    liveness: Liveness,
}

pub(super) struct Inliner {
    enabled: bool,
    rotates: bool,
    summaries: Vec<Summary>,
    module_size: usize,
    budget: usize,
    forced_growth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Decision {
    Keep,
    Free,
    Charged,
    Forced,
}

/// A body that is being copied.
struct Frame<'a> {
    body: &'a Body,
    replay: Replay<'a>,
    map: ValueMap,
    /// None for the function itself.
    site: Option<Site>,
}

struct Site {
    call: Value,
    args: SmallVec<[Value; 8]>,
    exit: Label,
    result: Variable,
}

impl<'a> Frame<'a> {
    fn new(body: &'a Body, liveness: &'a Liveness, site: Option<Site>, rotates: bool) -> Self {
        Self { body, replay: Replay::new(body, liveness).rotating(rotates), map: ValueMap::new(body), site }
    }
}

impl Inliner {
    pub(super) fn new(module: &Module, reached: &[FunctionId], enabled: bool) -> Self {
        let mut summaries: Vec<Summary> = module.functions.iter().map(|_| Summary::default()).collect();
        let mut module_size = 0;
        for &id in reached {
            module_size += module.function(id).body.instructions.len();
            module.function(id).callees().for_each(|callee| summaries[callee.0 as usize].calls += 1);
        }
        for (summary, function) in summaries.iter_mut().zip(&module.functions) {
            let may_vanish = function.linkage == Linkage::Internal && function.inline != Inline::Never;
            summary.absorbed = enabled && summary.calls == 1 && may_vanish;
        }
        module.roots().for_each(|root| summaries[root.0 as usize].absorbed = false);
        let budget = BASE_BUDGET + BUDGET_PER_INSTRUCTION * module_size;
        // A shader's loops stay as they are written: it may wait in one for memory that is coherent and not volatile.
        let rotates = enabled && module.entry_points.iter().all(|entry| entry.kernel.is_some());
        Self { enabled, rotates, summaries, module_size, budget, forced_growth: 0 }
    }

    pub(super) fn module_size(&self) -> usize {
        self.module_size
    }

    pub(super) fn is_absorbed(&self, id: FunctionId) -> bool {
        self.summaries[id.0 as usize].absorbed
    }

    pub(super) fn is_called(&self, id: FunctionId) -> bool {
        self.summaries[id.0 as usize].calls > 0
    }

    /// Records what callers need to know of a function that will not change again.
    pub(super) fn summarize(&mut self, pool: &Pool, module: &Module, id: FunctionId, liveness: &Liveness) {
        let (function, summary) = (module.function(id), &mut self.summaries[id.0 as usize]);
        if !summary.absorbed {
            let body = &function.body;
            (summary.pure, summary.moves_addresses) = (self.enabled, function.result == Type::ADDRESS);
            let live = body.instructions.iter().enumerate().filter(|&(index, _)| liveness.is_live(index));
            for (_, instruction) in live.filter(|(_, instruction)| instruction.op != Op::Parameter) {
                summary.size += 1;
                summary.pure &= instruction.effects(pool) <= Effects::Pure
                    || instruction.op.is_structure()
                    || matches!(instruction.op, Op::Return | Op::Unreachable);
                summary.moves_addresses |= body.moves_address(pool, instruction);
            }
        }
        summary.liveness = liveness.verdicts();
    }

    /// Inlines the calls in `body` that are worth it, and rotates its loops. `liveness` is only memory to work in.
    pub(super) fn expand(
        &mut self,
        b: &mut Builder,
        module: &Module,
        body: &mut Body,
        liveness: &mut Liveness,
    ) -> Result<(), Error> {
        let mut any = self.rotates && body.may_have(Op::Continue);
        for index in 0..if body.may_have(Op::Call) { body.instructions.len() } else { 0 } {
            let call = body.instructions[index];
            if call.op == Op::Call {
                body.instructions[index].flags = self.call_flags(&call);
                any |= self.decide(b, module, body, &call, body.args(&call), self.budget) != Decision::Keep;
            }
        }
        if any {
            liveness.compute(body, b);
            (self.budget, self.forced_growth) = self.copy(b, module, Frame::new(body, liveness, None, self.rotates))?;
            b.finish_into(body);
        }
        Ok(())
    }

    /// Gives the new budget and forced growth.
    fn copy<'a>(&'a self, b: &mut Builder, module: &'a Module, mut frame: Frame<'a>) -> Result<(usize, usize), Error> {
        let (mut budget, mut forced_growth) = (self.budget, self.forced_growth);
        let mut callers: Vec<Frame> = Vec::new();
        loop {
            let Some((value, instruction)) = frame.replay.next(b, &mut frame.map) else {
                let (Some(site), Some(caller)) = (frame.site, callers.pop()) else {
                    return Ok((budget, forced_growth));
                };
                b.end();
                frame = caller;
                frame.map.set(site.call, b.get(site.result));
                continue;
            };
            match (instruction.op, &frame.site) {
                (Op::Parameter, Some(site)) => frame.map.set(value, site.args[instruction.immediate as usize]),
                (Op::Return, Some(site)) => {
                    if let [result] = *frame.body.args(instruction) {
                        b.set(site.result, frame.map.get(result));
                    }
                    b.break_from(site.exit);
                }
                (Op::Call, _) => {
                    let args = frame.map.args(frame.body, instruction);
                    let callee = &module.functions[instruction.immediate as usize];
                    let summary = &self.summaries[instruction.immediate as usize];
                    match self.decide(b, module, b.body(), instruction, &args, budget) {
                        Decision::Keep => {
                            let flags = self.call_flags(instruction);
                            frame
                                .map
                                .set(value, b.emit_with(Op::Call, instruction.ty, instruction.immediate, flags, &args));
                            continue;
                        }
                        Decision::Free => {}
                        Decision::Charged => budget -= summary.size,
                        Decision::Forced => forced_growth += callee.body.instructions.len(),
                    }
                    if forced_growth > MAX_FORCED_GROWTH {
                        let message = format!(
                            "SPIR-V cannot pass these arguments to `{}`, and inlining such calls takes more than the \
                             limit of {MAX_FORCED_GROWTH} instructions",
                            callee.name
                        );
                        return Err(Error::new(instruction.location, message));
                    }
                    let site = Site { call: value, args, result: b.declare(instruction.ty), exit: b.begin_block() };
                    callers.push(std::mem::replace(
                        &mut frame,
                        Frame::new(&callee.body, &summary.liveness, Some(site), self.rotates && summary.absorbed),
                    ));
                }
                _ => _ = frame.map.copy(b, frame.body, value, instruction),
            }
        }
    }

    fn call_flags(&self, call: &Instruction) -> Flags {
        if self.summaries[call.immediate as usize].pure { call.flags | Flags::INVARIANT } else { call.flags }
    }

    /// `args` are values of `body`.
    fn decide(
        &self,
        pool: &Pool,
        module: &Module,
        body: &Body,
        call: &Instruction,
        args: &[Value],
        budget: usize,
    ) -> Decision {
        let (callee, summary) = (&module.functions[call.immediate as usize], &self.summaries[call.immediate as usize]);
        if summary.absorbed {
            return Decision::Free;
        }
        if callee.linkage == Linkage::Import {
            return Decision::Keep;
        }
        if logical_class(pool, callee.result).is_some() || !args.iter().all(|&arg| can_be_passed(pool, body, arg)) {
            return Decision::Forced;
        }
        let is_private = |&arg: &Value| matches!(body.op_of(body.base_of(arg)), Op::Local | Op::Variable);
        let limit = match callee.inline {
            Inline::Always => usize::MAX,
            Inline::Never => return Decision::Keep,
            Inline::Auto if !self.enabled => return Decision::Keep,
            Inline::Auto if summary.size <= 3 => return Decision::Free,
            Inline::Auto if summary.moves_addresses => WITH_ADDRESSES,
            Inline::Auto if args.iter().any(is_private) => WITH_PRIVATE_MEMORY,
            Inline::Auto if args.iter().any(|&arg| pool.splat_bits(arg).is_some()) => WITH_CONSTANT,
            Inline::Auto => (ALL_COPIES / summary.calls as usize).clamp(TINY, SMALL),
        };
        if summary.size <= limit.min(budget) { Decision::Charged } else { Decision::Keep }
    }
}

fn logical_class(pool: &Pool, ty: Type) -> Option<u32> {
    match pool.kind(ty) {
        TypeKind::Pointer { class, .. } if class != class::PHYSICAL_STORAGE_BUFFER => Some(class),
        _ => None,
    }
}

/// Without variable pointers, SPIR-V passes only whole variables of a few storage classes.
fn can_be_passed(pool: &Pool, body: &Body, arg: Value) -> bool {
    logical_class(pool, body.type_of(pool, arg)).is_none_or(|class| {
        matches!(class, class::UNIFORM_CONSTANT | class::WORKGROUP | class::PRIVATE | class::FUNCTION)
            && matches!(body.op_of(arg), Op::Nop | Op::Variable | Op::Parameter)
    })
}
