//! Finds what each address can point into, how its offset is aligned, and how each root is used.
//!
//! Each function is analysed once, after those that it calls, in terms of its own parameters. An address that is
//! read from memory or made from an integer can point into any root whose address was ever put there.

use smallvec::SmallVec;
use tephrite_ir::{
    Body, ConstantKind, Flags, Function, FunctionId, Instruction, Liveness, MemoryAccess, Module, Op, Pool, Query,
    Space, Type, TypeKind, Value,
};
use tephrite_spirv::memory_semantics;

use super::offset::{EXACT, peel_scale};
use super::sets::{Set, Sets, Source};
use super::usage::WIDEST;
use super::{Origin, Root, RootId, Roots, Usage};
use crate::Options;

const MAX_SEPARATE_ESCAPES: usize = 2;

/// What is known of an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Point {
    pub set: Set,
    /// Its offset from each source is a multiple of two to this power.
    pub shift: u32,
}

const NOWHERE: Point = Point { set: Set::Empty, shift: EXACT };

/// What a function, or one that it calls, needs from its kernel.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Demands(u32);

impl Demands {
    pub const PRINTS: Demands = Demands(1 << 31);
    /// It orders accesses to global memory.
    pub const FENCES: Demands = Demands(1 << 30);
    pub const HOST_CONSTANTS: Demands = Demands(1 << 29);
    const FLAT_SPACE: Demands = Demands(1 << 28);
    pub const BARRIERS: Demands = Demands(1 << 27);

    pub const fn query(query: Query) -> Demands {
        Demands(1 << query as u32)
    }

    /// It asks for the local or global id along an axis.
    pub const fn id_along(axis: u32) -> Demands {
        Demands(1 << (24 + axis))
    }

    pub fn includes(self, other: Demands) -> bool {
        self.0 & other.0 != 0
    }

    pub fn add(&mut self, other: Demands) {
        self.0 |= other.0;
    }

    /// Whether the function's code depends on which kernel calls it.
    pub(super) fn differ_by_kernel(self) -> bool {
        self.0 & !(Self::FENCES.0 | Self::BARRIERS.0) != 0
    }
}

#[derive(Default)]
pub(super) struct Facts {
    /// Whether there is anything to lower in it or in what it calls. If not, the rest is empty.
    pub is_lowered: bool,
    pub liveness: Liveness,
    /// For each instruction.
    pub points: Vec<Point>,
    pub locals: Vec<Usage>,
    /// For each local that is pinned, its root and its offset in it.
    pub pinned: Vec<Option<(RootId, u32)>>,
    pub parameters: Vec<Usage>,
    pub returns: Set,
    /// The roots whose addresses it lets escape.
    pub escapes: Vec<RootId>,
    pub demands: Demands,
}

pub(super) struct Analysis {
    pub facts: Vec<Facts>,
    pub sets: Sets,
}

pub(super) fn analyse(module: &Module, roots: &mut Roots, options: &Options) -> Analysis {
    let mut analysis = Analysis { facts: Vec::new(), sets: Sets::default() };
    analysis.facts.resize_with(module.functions.len(), Facts::default);
    let mut escaped = [Usage::default(); Space::ALL.len()];
    for id in module.callees_first() {
        let function = module.function(id);
        let concerns_us = |instruction: &Instruction| match instruction.op {
            Op::Call => analysis.facts[instruction.immediate as usize].is_lowered,
            op => {
                instruction.ty == Type::ADDRESS || op >= Op::Copy || takes_address(&module.pool, function, instruction)
            }
        };
        if function.result == Type::ADDRESS || function.body.instructions.iter().any(concerns_us) {
            let (pool, body, facts) = (&module.pool, &function.body, Facts::default());
            let analyser =
                Analyser { pool, body, options, roots, analysis: &mut analysis, escaped: &mut escaped, facts };
            analysis.facts[id.0 as usize] = analyser.run(function);
        }
    }
    for root in roots.list.iter_mut().filter(|root| root.usage.has(Usage::ESCAPES)) {
        for (&space, &usage) in Space::ALL.iter().zip(&escaped) {
            if overlaps(space, root.bytes.space) {
                root.usage.add(usage);
            }
        }
    }
    analysis
}

fn takes_address(pool: &Pool, function: &Function, instruction: &Instruction) -> bool {
    function
        .body
        .args(instruction)
        .iter()
        .any(|&arg| arg.pooled().is_some() && function.body.type_of(pool, arg) == Type::ADDRESS)
}

/// Whether an address of one space can point into a root of the other.
pub(super) fn overlaps(left: Space, right: Space) -> bool {
    left == right || left == Space::Generic || right == Space::Generic
}

/// The root and offset of a constant address, unless it is undefined.
pub(super) fn constant_address(pool: &Pool, roots: &Roots, value: Value) -> Option<(RootId, i64)> {
    match pool.constant(value)?.kind {
        ConstantKind::Global { id, offset } => {
            let (root, start) = roots.place(id);
            Some((root, i64::from(start) + i64::from(offset)))
        }
        ConstantKind::Null => Some((RootId::NULL, 0)),
        _ => None,
    }
}

struct Analyser<'a> {
    pool: &'a Pool,
    body: &'a Body,
    options: &'a Options,
    roots: &'a mut Roots,
    analysis: &'a mut Analysis,
    escaped: &'a mut [Usage],
    facts: Facts,
}

impl Analyser<'_> {
    fn run(mut self, function: &Function) -> Facts {
        let body = self.body;
        self.facts = Facts {
            is_lowered: true,
            liveness: Liveness::of(body, self.pool),
            points: vec![NOWHERE; body.instructions.len()],
            locals: vec![Usage::default(); body.locals.len()],
            parameters: vec![Usage::default(); function.parameters.len()],
            ..Facts::default()
        };
        self.find_points();
        for (index, instruction) in body.instructions.iter().enumerate() {
            if self.facts.liveness.is_live(index) {
                self.note_uses(instruction);
            }
        }
        self.pin_locals(function);
        self.facts.escapes.sort_unstable();
        self.facts.escapes.dedup();
        self.facts
    }

    /// Gives a root of the module to each local that another function may have to name.
    ///
    /// An access through an address from memory branches on all the roots that escape. So where many locals do, they
    /// share one, unless a bounds check or a debugger must tell them apart.
    fn pin_locals(&mut self, function: &Function) {
        let escaping = self.facts.locals.iter().filter(|usage| usage.has(Usage::ESCAPES)).count();
        let shares = escaping > MAX_SEPARATE_ESCAPES && !self.options.check_bounds && !self.options.debug_info;
        let empty = || Root::new(Origin::Static, String::new(), function.location, Space::Private, 0);
        let shared = shares.then(|| self.roots.add(empty()));
        self.facts.escapes.extend(shared);
        for (local, &usage) in self.body.locals.iter().zip(&self.facts.locals) {
            let escapes = usage.has(Usage::ESCAPES);
            let pinned = usage.has(Usage::PINNED | Usage::ESCAPES).then(|| {
                let root = shared.filter(|_| escapes).unwrap_or_else(|| self.roots.add(empty()));
                self.facts.escapes.extend((escapes && !shares).then_some(root));
                self.roots[root].usage.add(usage);
                // As aligned as any access that fits in it, since programs cast arrays to vectors.
                let align = local.align.max(local.size.clamp(1, WIDEST).next_power_of_two());
                (root, self.roots[root].reserve(local.size, align))
            });
            self.facts.pinned.push(pinned);
        }
    }

    fn find_points(&mut self) {
        let instructions = self.body.instructions.iter().enumerate();
        let addresses: Vec<_> = instructions.filter(|(_, instruction)| instruction.ty == Type::ADDRESS).collect();
        let goes_round = addresses.iter().any(|(_, instruction)| instruction.op == Op::Carried);
        loop {
            let mut changed = false;
            for &(index, instruction) in &addresses {
                let point = self.evaluate(instruction);
                changed |= std::mem::replace(&mut self.facts.points[index], point) != point;
            }
            if !(changed && goes_round) {
                return;
            }
        }
    }

    fn point(&self, value: Value) -> Point {
        match (value.index(), constant_address(self.pool, self.roots, value)) {
            (Some(index), _) => self.facts.points[index],
            (_, Some((root, offset))) => Point { set: Set::root(root), shift: offset.trailing_zeros().min(EXACT) },
            _ => NOWHERE,
        }
    }

    fn either(&mut self, values: impl IntoIterator<Item = Value>) -> Point {
        let (sets, shifts): (SmallVec<[Set; 2]>, SmallVec<[u32; 2]>) =
            values.into_iter().map(|value| self.point(value)).map(|point| (point.set, point.shift)).unzip();
        Point { set: self.analysis.sets.union_of(&sets), shift: shifts.into_iter().fold(EXACT, u32::min) }
    }

    fn evaluate(&mut self, instruction: &Instruction) -> Point {
        let args = self.body.args(instruction);
        let start_of = |source| Point { set: Set::One(source), shift: EXACT };
        let escaped = |space| Point { set: Set::One(Source::Escaped(space)), shift: 0 };
        match instruction.op {
            Op::Parameter => start_of(Source::Parameter(instruction.immediate)),
            Op::Local => start_of(Source::Local(instruction.immediate)),
            Op::Offset => {
                let scale = match self.pool.scalar_bits(args[1]) {
                    Some(index) => index,
                    None => peel_scale(self.body, self.pool, args[1]).1,
                };
                let (base, step) = (self.point(args[0]), scale.wrapping_mul(instruction.immediate.into()));
                Point { set: base.set, shift: base.shift.min(step.trailing_zeros()) }
            }
            Op::Select => self.either(args[1..].iter().copied()),
            Op::Result => self.either(self.body.incoming(instruction)),
            Op::Carried => {
                // The rounds end only when the names of the sets no longer change.
                let point = self.either(self.body.incoming(instruction));
                Point { set: self.analysis.sets.canonical(point.set), ..point }
            }
            Op::FromInteger => escaped(Space::ALL[instruction.immediate as usize]),
            Op::Load => escaped(MemoryAccess::unpack(instruction.immediate).points_to),
            Op::Call => {
                let returns = self.analysis.facts[instruction.immediate as usize].returns;
                let mut sets = std::mem::take(&mut self.analysis.sets);
                let set = sets.substitute(returns, |_, source| match source {
                    Source::Parameter(index) => self.point(args[index as usize]).set,
                    Source::Local(_) => Set::Empty,
                    other => Set::One(other),
                });
                self.analysis.sets = sets;
                Point { set, shift: 0 }
            }
            _ => NOWHERE,
        }
    }

    fn is_address(&self, value: Value) -> bool {
        self.body.type_of(self.pool, value) == Type::ADDRESS
    }

    fn note(&mut self, address: Value, usage: Usage) {
        if usage.has(Usage::ESCAPES) {
            self.facts.demands.add(Demands::FLAT_SPACE);
        }
        for source in self.analysis.sets.members(self.point(address).set) {
            match source {
                Source::Local(index) => self.facts.locals[index as usize].add(usage),
                Source::Parameter(index) => self.facts.parameters[index as usize].add(usage),
                Source::Escaped(space) => {
                    self.escaped[space as usize].add(usage);
                    self.facts.demands.add(Demands::FLAT_SPACE);
                }
                Source::Root(root) => {
                    self.roots[root].usage.add(usage);
                    self.facts.escapes.extend(usage.has(Usage::ESCAPES).then_some(root));
                    if root == RootId::HOST_CONSTANTS && self.options.physical_addressing {
                        self.facts.demands.add(Demands::HOST_CONSTANTS);
                    }
                }
            }
        }
    }

    fn note_uses(&mut self, instruction: &Instruction) {
        let args = self.body.args(instruction);
        let volatile = if instruction.flags.contains(Flags::VOLATILE) { Usage::VOLATILE } else { 0 };
        let align = || MemoryAccess::unpack(instruction.immediate).align;
        let size = |value| self.pool.scalar_bits(value).unwrap_or_default() as u32;
        let stored = |ty| if ty == Type::ADDRESS { self.pool.size_type() } else { ty };
        if self.options.check_bounds
            && matches!(instruction.op, Op::Load | Op::Store | Op::Copy | Op::Clear | Op::Atomic)
        {
            self.facts.demands.add(Demands::PRINTS);
            self.facts.demands.add(Demands::query(Query::GlobalId));
        }
        match instruction.op {
            Op::Load if self.is_address(args[0]) => {
                if stored(instruction.ty).is_numeric() {
                    self.note(args[0], Usage::access(stored(instruction.ty), align(), volatile));
                } else if let TypeKind::Image(image) = self.pool.kind(instruction.ty)
                    && image.texel.is_int()
                {
                    let texels = if image.texel.is_signed() { Usage::SIGNED_TEXELS } else { Usage::UNSIGNED_TEXELS };
                    self.note(args[0], Usage::flagged(texels));
                }
                if instruction.ty == Type::ADDRESS {
                    self.facts.demands.add(Demands::FLAT_SPACE);
                }
            }
            Op::Store if self.is_address(args[0]) => {
                let ty = stored(self.body.type_of(self.pool, args[1]));
                self.note(args[0], Usage::access(ty, align(), volatile | Usage::WRITTEN));
                if self.is_address(args[1]) {
                    self.note(args[1], Usage::flagged(Usage::ESCAPES));
                }
            }
            Op::Copy => {
                let (size, align) = (size(args[2]), align());
                self.note(args[0], Usage::copy(size, align, volatile | Usage::WRITTEN));
                self.note(args[1], Usage::copy(size, align, volatile));
            }
            Op::Clear => self.note(args[0], Usage::copy(size(args[1]), align(), volatile | Usage::WRITTEN)),
            Op::Atomic => {
                let ty = args.get(3).map_or(instruction.ty, |&value| self.body.type_of(self.pool, value));
                let wide = if ty.bits() == 64 { Usage::WIDE_ATOMIC } else { 0 };
                self.note(args[0], Usage::access(ty, ty.bits() / 8, Usage::WRITTEN | Usage::ATOMIC | wide));
                if args[2] != Value::ZERO {
                    self.facts.demands.add(Demands::FENCES);
                }
            }
            Op::Barrier | Op::Fence => {
                if instruction.op == Op::Barrier {
                    self.facts.demands.add(Demands::BARRIERS);
                }
                let global = memory_semantics::UniformMemory | memory_semantics::ImageMemory;
                if args[args.len() - 1].small().is_none_or(|semantics| semantics & global != 0) {
                    self.facts.demands.add(Demands::FENCES);
                }
            }
            Op::ToInteger => self.note(args[0], Usage::flagged(Usage::ESCAPES)),
            Op::FromInteger => self.facts.demands.add(Demands::FLAT_SPACE),
            Op::Printf => self.facts.demands.add(Demands::PRINTS),
            Op::Query => match Query::ALL[instruction.immediate as usize] {
                Query::ChannelOrder => self.note(args[0], Usage::flagged(Usage::CHANNEL_ORDER)),
                Query::ChannelType => self.note(args[0], Usage::flagged(Usage::CHANNEL_TYPE)),
                Query::SamplerMask | Query::NormalizedSampler => {
                    self.note(args[0], Usage::flagged(Usage::SAMPLER_MASK))
                }
                Query::SpaceOf | Query::ByteOffset | Query::StringId | Query::IsLiteralSampler => {}
                query => {
                    self.facts.demands.add(Demands::query(query));
                    if let (Query::GlobalId | Query::LocalId, Some(axis @ 0..3)) =
                        (query, args.first().and_then(|it| it.small()))
                    {
                        self.facts.demands.add(Demands::id_along(axis));
                    }
                }
            },
            Op::Return if args.first().is_some_and(|&result| self.is_address(result)) => {
                self.note(args[0], Usage::flagged(Usage::PINNED));
                let set = self.point(args[0]).set;
                self.facts.returns = self.analysis.sets.union_of(&[self.facts.returns, set]);
            }
            Op::Call => self.note_call(FunctionId(instruction.immediate), args),
            _ => {}
        }
    }

    fn note_call(&mut self, callee: FunctionId, args: &[Value]) {
        self.facts.demands.add(self.analysis.facts[callee.0 as usize].demands);
        for (index, &arg) in args.iter().enumerate() {
            if self.is_address(arg) {
                // An import has no facts, and is refused later.
                let mut usage =
                    self.analysis.facts[callee.0 as usize].parameters.get(index).copied().unwrap_or_default();
                // Only a variable that is certain to be the root can be passed as itself.
                if self.point(arg).set.is_many() {
                    usage.flags |= Usage::PINNED;
                }
                self.note(arg, usage);
            }
        }
    }
}
