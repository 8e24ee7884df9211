//! The rules of the language, applied to each construct as the parser reads it.
//!
//! Each `check_…` method takes checked operands and gives a typed node, folded if it is constant.

mod access;
mod block;
mod builtin_call;
mod builtin_variable;
mod call;
mod constructor;
mod cooperative;
mod finish;
mod function;
mod heap;
mod image;
mod interface;
mod locations;
mod operator;
mod precise;
mod qualifier;
mod reference;
mod resource;
mod scope;
mod special;
mod synchronization;
mod tensor;
mod variable;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tephrite_source::{Name, NameMap, Span};

pub(crate) use self::block::Instance;
pub(crate) use self::function::{FunctionState, Prototype};
pub(crate) use self::interface::MODE_ON_OUTPUT;
pub(crate) use self::scope::Scopes;
use crate::constant::{self, Folded};
use crate::dialect::Dialect;
use crate::parse::{MAX_NESTING, Parser};
use crate::qualifiers::{Flags, Precision, Qualifiers, Storage, flag};
use crate::table::{Property, Row, Table};
use crate::tree::{Expr, ExprId, ExprKind, FunctionId, List, SpecialId, UnaryOp, VariableId};
use crate::types::{Scalar, Size, Type};

type ParameterTypes = SmallVec<[Type; 6]>;
/// Past this many, constants that double one another are left to run time.
const MAX_FOLDED_SCALARS: usize = 1 << 25;

pub(crate) type Arguments = SmallVec<[ExprId; 8]>;

/// What the checks remember between declarations.
#[derive(Default)]
pub(crate) struct Checks {
    /// The signatures of each built-in function that was named, and the generation for which they were read.
    overloads: NameMap<(u32, List)>,
    /// The shader's own functions that share their name with another, by the types of their parameters.
    overloaded: FxHashMap<(Name, ParameterTypes), FunctionId>,
    /// Operations on specialization constants, by their operator, type and operands.
    specials: FxHashMap<special::SpecialKey, SpecialId>,
    constant_ids: FxHashMap<u32, Span>,
    candidates: call::Candidates,
    /// What `layout(…) uniform;`, `buffer;`, `shared;` and `out;` have set.
    defaults: [Qualifiers; 4],
    block_names: FxHashMap<(Name, Storage), Span>,
    /// The blocks whose members are built-in variables, by the name of the block and their direction.
    builtin_blocks: Vec<(&'static str, Storage, VariableId)>,
    /// Every qualifier that the shader has used, which spares most shaders some checks.
    flags_seen: Flags,
    /// The calls that begin and end an interlock.
    interlocks: Vec<&'static str>,
    first_derivative: Option<Span>,
    /// The textures that were combined with a `samplerShadow`.
    compared_textures: FxHashSet<ExprId>,
    /// The structures that were already checked for a kind of heap.
    heap_structs: FxHashSet<(crate::types::StructId, Storage)>,
    pub measurer: crate::layout::Measurer,
}

impl Parser<'_> {
    pub fn note_flag(&mut self, flags: Flags) {
        self.checks.flags_seen |= flags;
        self.shader.requests.precise |= flags & flag::PRECISE != 0;
        let scoped = flag::ANY_COHERENT & !flag::COHERENT | flag::NONPRIVATE;
        self.shader.requests.vulkan_memory_model |= flags & scoped != 0;
    }

    /// The first row called `name` that the shader may use. If there are only others, says what they need.
    pub fn available_row(&mut self, table: &Table, name: &str, span: Span) -> Option<Row> {
        let dialect = &self.shader.dialect;
        let retired = |row: &Row| row.is(Property::Before420) && dialect.version >= 420;
        let found = table.rows(name).find(|row| dialect.allows(row.section) && !retired(row));
        if found.is_none() {
            let nearest = table.rows(name).min_by_key(|row| !dialect.in_stage(row.section))?;
            let shortfall =
                if retired(&nearest) { "was removed in GLSL 4.20".into() } else { dialect.shortfall(nearest.section) };
            let is_colour = matches!(name, "gl_FragColor" | "gl_FragData");
            self.error(span, format!("`{name}` {shortfall}")).help =
                is_colour.then(|| "declare an output: `layout(location = 0) out vec4 colour;`".into());
        }
        found
    }

    fn leaf(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        let precision = Precision::None;
        self.shader.add(Expr { kind, ty, span, precision, nonuniform: false, precise: false, effects: false, depth: 0 })
    }

    /// Stands for an expression whose error is already reported.
    pub fn silent_error(&mut self, span: Span) -> ExprId {
        self.leaf(ExprKind::Invalid, Type::ERROR, span)
    }

    #[cold]
    pub fn invalid(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.error(span, message);
        self.silent_error(span)
    }

    fn ty(&self, id: ExprId) -> Type {
        self.shader[id].ty
    }

    fn any_error(&self, operands: &[ExprId]) -> bool {
        operands.iter().any(|&operand| self.ty(operand) == Type::ERROR)
    }

    fn between(&self, first: ExprId, last: ExprId) -> Span {
        self.shader[first].span.first.to(self.shader[last].span.last)
    }

    fn store_scalars(&mut self, scalars: &[u64]) -> u32 {
        self.shader.scalars.extend_from_slice(scalars);
        (self.shader.scalars.len() - scalars.len()) as u32
    }

    fn constant(&mut self, ty: Type, scalars: &[u64], span: Span) -> ExprId {
        let offset = self.store_scalars(scalars);
        self.leaf(ExprKind::Constant(offset), ty, span)
    }

    pub fn scalar_constant(&mut self, scalar: Scalar, value: u64, span: Span) -> ExprId {
        self.constant(Type::scalar(scalar), &[value], span)
    }

    /// Makes an operation's node: a constant if it can be, else a specialization constant if it can be.
    pub fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        let mut node = Expr {
            kind,
            ty,
            span,
            precision: Precision::None,
            nonuniform: matches!(kind, ExprKind::Nonuniform(_)),
            precise: false,
            effects: matches!(kind, ExprKind::Assign(..) | ExprKind::Update { .. } | ExprKind::Call(..)),
            depth: 0,
        };
        let (mut known, mut special, mut failed) = (true, false, false);
        // Lowering walks down a chain of binary operators without recursing.
        let chained = if let ExprKind::Binary(_, left, _) = kind { Some(left) } else { None };
        self.shader.for_each_operand(kind, |id| {
            let operand = &self.shader[id];
            let continues_chain = Some(id) == chained && matches!(operand.kind, ExprKind::Binary(..));
            node.depth = node.depth.max(operand.depth + u16::from(!continues_chain));
            node.precision = node.precision.max(operand.precision);
            node.nonuniform |= operand.nonuniform;
            node.effects |= operand.effects;
            known &= matches!(operand.kind, ExprKind::Constant(_) | ExprKind::Special(_));
            special |= matches!(operand.kind, ExprKind::Special(_));
            failed |= operand.ty == Type::ERROR;
        });
        if u32::from(node.depth) > MAX_NESTING {
            self.too_deep(span);
            failed = true;
        }
        if failed || ty == Type::ERROR {
            return self.silent_error(span);
        }
        if known
            && self.shader.scalars.len() < MAX_FOLDED_SCALARS
            && (!special || self.is_special_operation(kind, ty))
            && let Some(folded) = constant::evaluate(&self.shader, kind, ty)
        {
            let offset = match folded {
                Folded::Existing(offset) => offset,
                Folded::New(scalars) => self.store_scalars(&scalars),
            };
            node.kind = if special { self.special_operation(kind, ty, offset) } else { ExprKind::Constant(offset) };
            node.depth = 0;
        }
        if let Some(function) = &mut self.function {
            function.expression_depth = function.expression_depth.max(node.depth.into());
        }
        self.shader.add(node)
    }

    /// The value of an integer that must be constant.
    pub fn constant_integer(&mut self, value: ExprId, what: &str) -> Option<i64> {
        let integer = self.shader.integer(value).filter(|_| self.ty(value) != Type::BOOL);
        if integer.is_none() && self.ty(value) != Type::ERROR {
            self.error(self.shader[value].span, format!("{what} must be a constant integer"));
        }
        integer
    }

    /// An array's size or a type's parameter, which may be a specialization constant.
    pub fn check_size(&mut self, value: ExprId, least: u32, what: &str) -> Size {
        if let Expr { kind: ExprKind::Special(id), ty, .. } = self.shader[value]
            && ty.is_integer_scalar()
        {
            let default = self.shader.scalars[self.shader[id].default as usize] as i64;
            // A default that makes no sense is one that the host always replaces.
            return Size::Special(id, default.clamp(least.into(), i32::MAX.into()) as u32);
        }
        match self.constant_integer(value, what) {
            Some(size) if (i64::from(least)..=i32::MAX.into()).contains(&size) => return Size::Fixed(size as u32),
            Some(size) if size > 0 => self.reject(self.shader[value].span, format!("{what} must be less than 2^31")),
            Some(size) => self.reject(self.shader[value].span, format!("{what} must be at least {least}, not {size}")),
            None => {}
        }
        Size::Fixed(1)
    }

    /// Gives a numeric value another scalar type, as a constructor would.
    fn convert(&mut self, value: ExprId, scalar: Scalar) -> ExprId {
        let Expr { ty, span, .. } = self.shader[value];
        match self.shader.types.with_scalar(ty, scalar) {
            converted if converted == ty => value,
            converted => self.node(ExprKind::Unary(UnaryOp::Convert, value), converted, span),
        }
    }

    /// Whether a value of one type converts implicitly to another.
    fn converts(&self, from: Type, to: Type) -> bool {
        let types = &self.shader.types;
        let same_shape = || match (from.numeric(), to.numeric(), types.parametric(from), types.parametric(to)) {
            (Some(from), Some(to), ..) => (from.columns, from.rows) == (to.columns, to.rows),
            (.., Some(from), Some(to)) => {
                from.family == crate::types::Family::LongVector
                    && (from.family, from.parameters) == (to.family, to.parameters)
            }
            _ => false,
        };
        let scalars = types.scalar_of(from).zip(types.scalar_of(to));
        from == to || (same_shape() && scalars.is_some_and(|(from, to)| self.shader.dialect.converts(from, to)))
    }

    /// Applies the implicit conversion to `ty`, or reports that there is none.
    fn coerce(&mut self, value: ExprId, ty: Type) -> ExprId {
        let Expr { ty: from, span, .. } = self.shader[value];
        if from == ty || from == Type::ERROR || ty == Type::ERROR {
            return value;
        }
        if let Some(scalar) = self.shader.types.scalar_of(ty).filter(|_| self.converts(from, ty)) {
            return self.convert(value, scalar);
        }
        let (expected, found) = (self.spell(ty), self.spell(from));
        let castable =
            from.numeric().zip(ty.numeric()).is_some_and(|(from, to)| from.count() >= to.count() || from.count() == 1);
        let error = self.error(span, format!("expected {expected}, found {found}"));
        if castable {
            error.help(format!("convert it with `{}(…)`", expected.trim_matches('`')));
        }
        self.silent_error(span)
    }

    /// Reports a type that the shader may store but not compute with.
    #[inline]
    fn require_arithmetic(&mut self, ty: Type, span: Span) {
        let only_stored = self.shader.dialect.only_stored();
        if only_stored != 0 && self.shader.types.contents(ty).scalars & only_stored != 0 {
            self.refuse_arithmetic(ty, only_stored, span);
        }
    }

    #[cold]
    fn refuse_arithmetic(&mut self, ty: Type, only_stored: u32, span: Span) {
        let scalar = Scalar::ALL[(self.shader.types.contents(ty).scalars & only_stored).trailing_zeros() as usize];
        self.require(span, &format!("this use of {}", self.spell(ty)), Dialect::arithmetic_availability(scalar));
    }
}
