//! The typed syntax tree of a whole program, in arenas.
//!
//! Conversions are explicit nodes, but reading an l-value is not: a node of an l-value kind is read wherever a value
//! is wanted. Statements are numbered in the order in which they end, so those inside one statement are a range.

use std::ops::{Index, IndexMut};

use tephrite_ir::Hint;
use tephrite_source::{Name, Pos};

use crate::attribute::Attribute;
use crate::types::{Scalar, SignatureId, Type};

macro_rules! arenas {
    ($($id:ident => $field:ident: $item:ty, $add:ident;)*) => {
        $(
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub(crate) struct $id(pub u32);

            impl Index<$id> for Tree {
                type Output = $item;

                #[inline]
                fn index(&self, id: $id) -> &$item {
                    &self.$field[id.0 as usize]
                }
            }

            impl IndexMut<$id> for Tree {
                #[inline]
                fn index_mut(&mut self, id: $id) -> &mut $item {
                    &mut self.$field[id.0 as usize]
                }
            }
        )*

        #[derive(Default)]
        pub(crate) struct Tree {
            $(pub $field: Vec<$item>,)*
            /// Each [`List`] is its length and then its items.
            pub lists: Vec<u32>,
        }

        impl Tree {
            $(
                #[inline]
                pub fn $add(&mut self, item: $item) -> $id {
                    self.$field.push(item);
                    $id(self.$field.len() as u32 - 1)
                }
            )*
        }
    };
}

arenas! {
    ExprId => expressions: Expr, add_expression;
    StmtId => statements: Stmt, add_statement;
    LoopId => loops: Loop, add_loop;
    SwitchId => switches: Switch, add_switch;
    VariableId => variables: Variable, add_variable;
    DataId => data: Data, add_data;
    FunctionId => functions: Function, add_function;
}

/// A run of numbers, which are mostly ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct List(u32);

impl Tree {
    #[inline]
    pub fn add_list(&mut self, items: &[u32]) -> List {
        let list = List(self.lists.len() as u32);
        self.lists.push(items.len() as u32);
        self.lists.extend(items.iter().copied());
        list
    }

    #[inline]
    pub fn list(&self, list: List) -> &[u32] {
        &self.lists[list.0 as usize + 1..][..self.lists[list.0 as usize] as usize]
    }

    pub fn operands(&self, list: List) -> impl ExactSizeIterator<Item = ExprId> + use<'_> {
        self.list(list).iter().map(|&id| ExprId(id))
    }

    /// The id that the next statement to end will have.
    pub fn next_statement(&self) -> StmtId {
        StmtId(self.statements.len() as u32)
    }

    /// The value of an expression that has been folded to a constant, in the form of [`crate::arithmetic`].
    #[inline]
    pub fn constant(&self, expr: ExprId) -> Option<u64> {
        match self[expr].kind {
            ExprKind::Constant(constant) => Some(constant.bits()),
            _ => None,
        }
    }

    /// Whether a scalar that has been folded to a constant is true.
    #[inline]
    pub fn truth(&self, condition: ExprId) -> Option<bool> {
        let bits = self.constant(condition)?;
        Some(self[condition].ty.as_scalar().map_or(bits != 0, |scalar| crate::arithmetic::is_true(scalar, bits)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    /// With its qualifiers and address space, for an l-value.
    pub ty: Type,
    pub pos: Pos,
}

const _: () = assert!(size_of::<Expr>() == 20);

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExprKind {
    /// Something that has been reported. A tree with one is never lowered.
    Error,
    /// The name of a function, until its call is parsed.
    Callee(Name),
    /// A scalar, a null pointer, an event or a sampler.
    Constant(Constant),

    Variable(VariableId),
    /// A compound literal: the variable is initialized, and is the result.
    Literal(VariableId, ExprId),
    /// The same but no l-value. It gives memory to an aggregate that a call or a conditional makes.
    Temporary(VariableId, ExprId),
    Dereference(ExprId),
    /// An array or a pointer, and an integer.
    Index(ExprId, ExprId),
    /// An `Index` of a variable by a constant, which is most of some programs, in one node.
    Element(VariableId, u32),
    /// A record, and the member's offset.
    Member(ExprId, u32),
    /// A vector that is not itself a swizzle, and the lanes. A lane past its end is undefined.
    Swizzle(ExprId, List),
    /// A vector and an integer.
    Lane(ExprId, ExprId),

    /// Also the pointer to an array's first element.
    AddressOf(ExprId),
    /// To this node's type, which has as many lanes or is `void`.
    Convert(ExprId),
    Reinterpret(ExprId),
    /// The vector with this scalar in every lane.
    Splat(ExprId),
    /// The vector of these scalars and vectors.
    Compose(List),
    /// Two vectors, and for each lane its index into both together.
    Shuffle(List),
    /// An array or a record as pairs of an offset and an expression, on top of zeros unless it is `complete`.
    Aggregate {
        parts: List,
        complete: bool,
    },

    Unary(UnaryOp, ExprId),
    /// The operands have one type, but for a pointer's offset.
    Binary(Operator, ExprId, ExprId),
    /// `&&` on scalars.
    And(ExprId, ExprId),
    /// `||` on scalars.
    Or(ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// The condition and both arms. With a vector as the condition, both arms are evaluated.
    Conditional(List),
    Assign(ExprId, ExprId),
    /// A compound assignment or an increment. The target is converted to lanes of `computed_in` for the operation.
    Update {
        operator: Operator,
        computed_in: Scalar,
        target: ExprId,
        operand: ExprId,
    },
    /// `x++` and `x--`: this `Update`, giving the old value.
    Postfix(ExprId),
    Call(FunctionId, List),
    /// An index into the program's overloads of built-in functions, and the arguments.
    Builtin(u32, List),
    /// A statement expression, which leaves its value in the variable unless it is `void`.
    Statements(StmtId, VariableId),
    /// `__builtin_unreachable()`.
    Unreachable,
}

/// 64 bits in two words, so that nodes need no more alignment than their ids.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constant([u32; 2]);

impl Constant {
    pub fn new(bits: u64) -> Constant {
        Constant([bits as u32, (bits >> 32) as u32])
    }

    pub fn bits(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1]) << 32
    }
}

impl ExprKind {
    pub fn constant(bits: u64) -> ExprKind {
        ExprKind::Constant(Constant::new(bits))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    /// `&&` on vectors.
    LogicalAnd,
    /// `||` on vectors.
    LogicalOr,
}

impl BinaryOp {
    /// Whether the result is true or false: 1 or 0 for scalars, and -1 or 0 in each lane for vectors.
    pub fn gives_truth(self) -> bool {
        self >= BinaryOp::Equal
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    pub fn needs_integers(self) -> bool {
        BinaryOp::Remainder <= self && self <= BinaryOp::ShiftRight
    }

    pub fn spelling(self) -> &'static str {
        "+ - * / % & | ^ << >> == != < > <= >= && ||".split(' ').nth(self as usize).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operator {
    pub op: BinaryOp,
    /// Whether `FP_CONTRACT` is on where it stands.
    pub contracts: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Stmt {
    Expr(ExprId),
    Initialize(VariableId, ExprId),
    Block(Block),
    /// A whole `else if` chain: pairs of a condition and a statement, and then the last `else` if there is one.
    If(List),
    Loop(LoopId),
    Switch(SwitchId),
    /// Where a `goto` or a `case` leads. It is always an item of a block.
    Label,
    Goto(StmtId, Pos),
    Break(Pos),
    Continue(Pos),
    Return(Option<ExprId>, Pos),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub items: List,
    /// Its own automatic variables, which exist from its start.
    pub variables: List,
    /// The first statement inside it.
    pub first: StmtId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
    /// False for `do`.
    pub tests_first: bool,
    pub has_break: bool,
    pub has_continue: bool,
    pub hint: Hint,
}

#[derive(Debug)]
pub(crate) struct Switch {
    pub selector: ExprId,
    pub body: StmtId,
    pub cases: Vec<Case>,
    pub has_break: bool,
    /// Whether the cases are items of the body, each with few values, and no `goto` leads into it.
    pub is_regular: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub label: StmtId,
    /// The first and last value, or none for `default`.
    pub values: Option<(u64, u64)>,
    pub pos: Pos,
}

/// A `goto`, or the way from a `switch` that is not regular to one of its cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Jump {
    pub to: StmtId,
    pub from: StmtId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Automatic,
    /// Lasts as long as the program or the work-group, and no other unit sees it.
    Internal,
    /// Defined here, for all units.
    External,
    /// Declared here, and defined elsewhere.
    Imported,
    /// The specialization constant with this id, whose default is the variable's `value`.
    Specialized(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    /// None for strings, compound literals and temporaries.
    pub name: Option<Name>,
    /// Always has an address space.
    pub ty: Type,
    pub pos: Pos,
    pub storage: Storage,
    /// The constant that a scalar or a sampler always holds.
    pub value: Option<Constant>,
    /// The initial value of a variable that is not automatic.
    pub data: Option<DataId>,
    pub address_is_taken: bool,
    /// Whether anything so far may have given it a value.
    pub is_set: bool,
    /// How many loops enclose its declaration.
    pub loop_depth: u16,
}

impl Variable {
    pub fn new(name: Option<Name>, ty: Type, pos: Pos, storage: Storage) -> Variable {
        Variable {
            name,
            ty,
            pos,
            storage,
            value: None,
            data: None,
            address_is_taken: false,
            is_set: true,
            loop_depth: 0,
        }
    }

    pub fn is_read_only(&self) -> bool {
        (self.ty.is_const() || self.ty.space().is_read_only()) && !self.ty.is_volatile()
    }
}

/// An initial value. Bytes past the end are zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub bytes: Vec<u8>,
    pub pointers: Vec<StoredPointer>,
}

/// The address `addend` bytes into `target`, stored `offset` bytes into some data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredPointer {
    pub offset: u32,
    pub target: VariableId,
    pub addend: i64,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    /// Of its definition, or else of its first declaration.
    pub pos: Pos,
    pub signature: SignatureId,
    pub is_static: bool,
    /// Every declaration says `inline` and none `extern`, so each unit may have a definition of its own.
    pub is_inline_only: bool,
    pub is_entry_point: bool,
    pub is_overloadable: bool,
    /// The overload that was declared before this one, and the first of all.
    pub previous_overload: Option<FunctionId>,
    pub first_overload: Option<FunctionId>,
    pub attributes: Vec<Attribute>,
    pub body: Option<Body>,
    /// Kept for entry points only.
    pub parameters: Vec<Parameter>,
}

#[derive(Debug)]
pub(crate) struct Body {
    pub block: StmtId,
    /// The parameters come first among the variables from this one on.
    pub first_variable: VariableId,
    pub variable_count: u32,
    /// Of `break`, `continue`, `goto` and case labels.
    pub branch_count: u32,
    /// In order.
    pub jumps: Vec<Jump>,
    /// What `aclspv_bratio` says of conditions.
    pub weights: Vec<(ExprId, Hint)>,
}

/// A parameter as it is declared.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: Option<Name>,
    pub pos: Pos,
    /// With its qualifiers, after an array has become a pointer.
    pub ty: Type,
    /// The array that was written, if one was.
    pub array: Option<Type>,
    /// The name of a type that its specifiers used, and that type.
    pub type_name: Option<(Name, Type)>,
    pub attributes: Vec<Attribute>,
}
