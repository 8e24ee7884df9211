//! A checked shader: typed expressions and statements in flat tables.
//!
//! Every implicit conversion is a node, and constant expressions are already folded. Lowering waits for the whole
//! tree because the end of a shader can change its beginning (array sizes implied by use, `precise`), and so that
//! functions which nothing calls cost only their checking.

use tephrite_ir::Hint;
use tephrite_source::{Name, Span};

use crate::builtins::Signature;
use crate::dialect::Dialect;
use crate::qualifiers::{Key, Precision, Qualifiers, Storage};
use crate::types::{Type, Types};

macro_rules! tables {
    ($($id:ident: $item:ty = $field:ident,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) struct $id(pub u32);

        impl std::ops::Index<$id> for Shader {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Shader {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }

        impl Item for $item {
            type Id = $id;

            fn add_to(self, shader: &mut Shader) -> $id {
                shader.$field.push(self);
                $id(shader.$field.len() as u32 - 1)
            }
        }
    )*};
}

pub(crate) trait Item {
    type Id;
    fn add_to(self, shader: &mut Shader) -> Self::Id;
}

tables! {
    ExprId: Expr = expressions,
    StatementId: Statement = statements,
    VariableId: Variable = variables,
    FunctionId: Function = functions,
    SpecialId: Special = specials,
    SignatureId: Signature = signatures,
    SpirvId: Spirv = spirv,
    StringId: Vec<u8> = strings,
}

/// A run of ids in [`Shader::operands`] or [`Shader::sequences`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct List {
    pub start: u32,
    pub len: u32,
}

impl List {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOp {
    Negate,
    /// Of a `bool` or of each bit.
    Not,
    /// To the node's type, component by component; also between references and integers.
    Convert,
    Bitcast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    /// The linear-algebraic product where a matrix meets a matrix or vector.
    Multiply,
    MultiplyEach,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// Of whole values if the node's type is `bool`, else of each component.
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
    Comma,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        (Self::Less as u8..=Self::NotEqual as u8).contains(&(self as u8))
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Swizzle {
    pub lanes: [u8; 4],
    pub len: u8,
}

impl Swizzle {
    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.len as usize]
    }

    /// The swizzle that does `self`, then `outer`.
    pub fn then(self, outer: Self) -> Self {
        Self { lanes: outer.lanes.map(|lane| self.lanes[lane as usize]), len: outer.len }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExprKind {
    Invalid,
    /// Where its scalars start in [`Shader::scalars`].
    Constant(u32),
    /// A value that is known once the module is specialized.
    Special(SpecialId),
    Variable(VariableId),
    Member(ExprId, u32),
    Index(ExprId, ExprId),
    Swizzle(ExprId, Swizzle),
    /// The block that a reference points to, or that a buffer's descriptor describes.
    Dereference(ExprId),
    Unary(UnaryOp, ExprId),
    /// One operand may be a scalar where the other is not.
    Binary(BinaryOp, ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// A compound assignment, increment or decrement. If `postfix`, its value is the old one.
    Update {
        op: BinaryOp,
        target: ExprId,
        operand: ExprId,
        postfix: bool,
    },
    Conditional(ExprId, ExprId, ExprId),
    /// The arguments already have the right scalar type. Without any, the value is all zeros.
    Construct(List),
    Call(FunctionId, List),
    Builtin(SignatureId, List),
    /// Of a run-time array or a cooperative matrix.
    Length(ExprId),
    /// The operand's value, marked `nonuniformEXT`.
    Nonuniform(ExprId),
    Function(FunctionId),
    String(StringId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    pub precision: Precision,
    /// May differ within a subgroup, by the source's own word.
    pub nonuniform: bool,
    /// Feeds a `precise` variable.
    pub precise: bool,
    /// Evaluating it writes something, or calls what might.
    pub effects: bool,
    /// How deep lowering recurses for it.
    pub depth: u16,
}

/// A specialization constant, or an operation on such. Equal operations are one entry, which makes types equal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Special {
    pub source: SpecialSource,
    pub ty: Type,
    /// Where the scalars of its default start in [`Shader::scalars`].
    pub default: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SpecialSource {
    Declared {
        id: u32,
        name: Option<Name>,
    },
    /// Its operands are constants or earlier specials.
    Operation(ExprKind),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Statement {
    Expr(ExprId),
    Declare(VariableId, Option<ExprId>),
    Block(List),
    /// An `else if` is the next `If`, reached without recursion.
    If {
        condition: ExprId,
        then: StatementId,
        otherwise: Option<StatementId>,
        hint: Hint,
    },
    Loop(Loop),
    /// Its body holds the labels.
    Switch {
        selector: ExprId,
        body: List,
        hint: Hint,
    },
    /// `None` is `default`.
    Label(Option<u64>),
    Break(Span),
    Continue(Span),
    Return(Option<ExprId>, Span),
    Discard(Span),
    Demote,
    /// Ends the invocation with this SPIR-V instruction.
    Terminate(u16),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    /// Declares the variable of a condition such as `while (bool b = f())`.
    pub prelude: Option<StatementId>,
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StatementId,
    pub tests_first: bool,
    pub hint: Hint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Global,
    Parameter,
    Local,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// A block without an instance name and an unnamed parameter have none.
    pub name: Option<Name>,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub scope: Scope,
    pub span: Span,
    /// What a `const` with a constant initializer stands for.
    pub value: Option<ExprId>,
    /// One more than the largest constant index into an unsized array.
    pub implied_length: u32,
    pub used: bool,
    pub written: bool,
    /// An array or matrix in it is indexed at run time, or its address is needed.
    pub needs_memory: bool,
    /// It comes from the table of built-ins and was not redeclared.
    pub implicit: bool,
}

impl Variable {
    pub fn new(name: Option<Name>, ty: Type, qualifiers: Qualifiers, scope: Scope, span: Span) -> Self {
        Self {
            name,
            ty,
            qualifiers,
            scope,
            span,
            value: None,
            implied_length: 0,
            used: false,
            written: false,
            needs_memory: false,
            implicit: false,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: Name,
    pub span: Span,
    pub result: Type,
    pub result_qualifiers: Qualifiers,
    /// Consecutive [`VariableId`]s.
    pub parameters: List,
    pub body: Option<StatementId>,
    /// The `spirv_instruction` that stands in for a body.
    pub instruction: Option<SpirvId>,
    /// The body's run of [`Shader::expressions`].
    pub expressions: List,
    /// The body's run of [`Shader::calls`].
    pub calls: List,
    /// The deepest nesting of statements and expressions in the body.
    pub depth: u32,
    /// It returns from somewhere other than the end of its body.
    pub returns_early: bool,
    /// `Unroll` asks for inlining, and `DontUnroll` forbids it.
    pub hint: Hint,
    /// A built-in function is given its name, so it must exist in the module.
    pub is_callback: bool,
    /// An earlier function of the same name.
    pub overload: Option<FunctionId>,
}

impl Function {
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = VariableId> + Clone + use<> {
        (self.parameters.start..self.parameters.start + self.parameters.len).map(VariableId)
    }
}

/// An instruction, type, decoration or execution mode written with `GL_EXT_spirv_intrinsics`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spirv {
    pub number: u32,
    /// The extended instruction set.
    pub set: Option<StringId>,
    pub operands: Vec<SpirvOperand>,
    pub extensions: Vec<StringId>,
    pub capabilities: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SpirvOperand {
    Literal(ExprId),
    Id(ExprId),
    Type(Type),
}

/// What `#pragma`s and attributes ask of the whole module.
#[derive(Clone, Debug, Default)]
pub(crate) struct Requests {
    pub vulkan_memory_model: bool,
    pub storage_buffer_class: bool,
    pub invariant_outputs: bool,
    pub precise: bool,
    pub transform_feedback: bool,
    /// Execution modes without operands.
    pub modes: Vec<u32>,
    pub capabilities: Vec<u32>,
    pub spirv_modes: Vec<SpirvId>,
    /// The `spirv_…` qualifiers whose extensions and capabilities nothing else brings in.
    pub spirv_requirements: Vec<SpirvId>,
}

pub(crate) struct Shader {
    pub dialect: Dialect,
    pub types: Types,
    pub expressions: Vec<Expr>,
    pub statements: Vec<Statement>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub specials: Vec<Special>,
    pub signatures: Vec<Signature>,
    pub spirv: Vec<Spirv>,
    pub strings: Vec<Vec<u8>>,
    pub operands: Vec<ExprId>,
    pub sequences: Vec<StatementId>,
    /// Integers extended to 64 bits by their sign, floats as `f64`, and `bool`s as 0 or 1.
    pub scalars: Vec<u64>,
    pub calls: Vec<(FunctionId, Span)>,
    pub globals: Vec<VariableId>,
    /// Global variables and their initializers, in order.
    pub initializers: Vec<(VariableId, ExprId)>,
    /// The numbers given by `layout(…) in;` and `layout(…) out;`.
    pub layout: Qualifiers,
    /// The specialization constants of the work-group's size.
    pub local_size_specials: [Option<SpecialId>; 3],
    /// What `gl_EnableOpacityMicromapEXT` was redeclared as.
    pub opacity_micromap: Option<ExprId>,
    /// The strides of transform-feedback buffers.
    pub xfb_strides: Vec<(u32, u32)>,
    pub requests: Requests,
    pub main: Option<FunctionId>,
    /// The functions that `main` reaches, each after those that it calls.
    pub reachable: Vec<FunctionId>,
}

impl Shader {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            types: Types::default(),
            expressions: Vec::with_capacity(1024),
            statements: Vec::with_capacity(128),
            variables: Vec::with_capacity(64),
            functions: Vec::new(),
            specials: Vec::new(),
            signatures: Vec::new(),
            spirv: Vec::new(),
            strings: Vec::new(),
            operands: Vec::new(),
            sequences: Vec::new(),
            scalars: Vec::new(),
            calls: Vec::new(),
            globals: Vec::new(),
            initializers: Vec::new(),
            layout: Qualifiers::default(),
            local_size_specials: [None; 3],
            opacity_micromap: None,
            xfb_strides: Vec::new(),
            requests: Requests::default(),
            main: None,
            reachable: Vec::new(),
        }
    }

    pub fn add<T: Item>(&mut self, item: T) -> T::Id {
        item.add_to(self)
    }

    pub fn list(&mut self, operands: &[ExprId]) -> List {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        List { start, len: operands.len() as u32 }
    }

    pub fn arguments(&self, list: List) -> &[ExprId] {
        &self.operands[list.range()]
    }

    /// Calls `visit` with each operand of a node, from left to right.
    #[inline]
    pub fn for_each_operand(&self, kind: ExprKind, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match kind {
            Invalid | Constant(_) | Special(_) | Variable(_) | Function(_) | String(_) => {}
            Member(a, _) | Swizzle(a, _) | Dereference(a) | Unary(_, a) | Length(a) | Nonuniform(a) => visit(a),
            Index(a, b) | Binary(_, a, b) | Assign(a, b) | Update { target: a, operand: b, .. } => {
                [a, b].into_iter().for_each(visit);
            }
            Conditional(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Construct(list) | Call(_, list) | Builtin(_, list) => self.arguments(list).iter().copied().for_each(visit),
        }
    }

    /// Where the scalars of a constant, or of a special's default, start.
    pub fn value_offset(&self, id: ExprId) -> Option<u32> {
        match self[id].kind {
            ExprKind::Constant(offset) => Some(offset),
            ExprKind::Special(special) => Some(self[special].default),
            _ => None,
        }
    }

    /// The scalars of a constant, or of a special's default.
    pub fn value(&self, id: ExprId) -> Option<&[u64]> {
        let start = self.value_offset(id)? as usize;
        Some(&self.scalars[start..start + self.types.contents(self[id].ty).count as usize])
    }

    /// The value of an integer or `bool` that no specialization changes.
    pub fn integer(&self, id: ExprId) -> Option<i64> {
        match self[id] {
            Expr { kind: ExprKind::Constant(offset), ty, .. } if ty.as_scalar().is_some_and(|s| !s.is_float()) => {
                Some(self.scalars[offset as usize] as i64)
            }
            _ => None,
        }
    }

    /// What is left of an l-value without its members, indices and swizzles.
    pub fn root(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) = self[id].kind {
            id = base;
        }
        id
    }

    pub fn root_variable(&self, id: ExprId) -> Option<VariableId> {
        if let ExprKind::Variable(variable) = self[self.root(id)].kind { Some(variable) } else { None }
    }

    /// The global variable of one of these storages that has this location.
    pub fn at_location(&self, storages: &[Storage], location: u32) -> Option<VariableId> {
        let fits = |qualifiers: &Qualifiers| {
            storages.contains(&qualifiers.storage) && qualifiers.get(Key::Location) == Some(location)
        };
        self.globals.iter().copied().find(|&id| fits(&self[id].qualifiers))
    }

    /// The qualifiers of the block that a [`ExprKind::Dereference`] gives.
    pub fn dereferenced(&self, id: ExprId) -> Option<&Qualifiers> {
        self.types[self.types.structure(self[id].ty)?].block.as_ref()
    }

    pub fn local_size(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.layout.get(Key::LocalSize(axis)).unwrap_or(1))
    }
}
