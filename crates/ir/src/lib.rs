//! The intermediate representation that both front ends produce, and its optimizer.
//!
//! # Shape
//!
//! A function's [`Body`] is one list of instructions in SSA form. Control flow is structured, as in
//! WebAssembly: `Block`, `Loop`, `If` and `Switch` open a [`Construct`], and `End` closes it. Every arm ends
//! in a terminator: a `Break` out of any enclosing construct, a `Continue` of any enclosing loop, a `Return`,
//! or a construct that nothing breaks from. There is no `goto` and no fall-through, so work-items reconverge
//! where the source says, and every pass is one sweep from front to back.
//!
//! A value is visible from its instruction to the end of the arm that holds it. Values leave a construct only
//! as its results, which each `Break` supplies, and go round a loop only as its carried values, which the
//! `Loop` and each `Continue` supply. Constants belong to the module's [`Pool`] and are visible everywhere.
//!
//! Nobody writes results by hand. The [`Builder`] has mutable [`Variable`]s and turns them into SSA as it goes;
//! it also folds constants, numbers values and drops unreachable code. A pass [`Replay`]s an old body into it.
//!
//! # Values and memory
//!
//! Operations mean what their SPIR-V namesakes mean, lane by lane on vectors. As in SPIR-V, integer operands
//! may differ from the result in signedness, but variables, selects, composites, stores and calls match types
//! exactly. Vectors may have 8 or 16 lanes, and every width of integer exists whatever the target has.
//!
//! There are two kinds of pointer. A [`Type::ADDRESS`] is C's: untyped, with byte offsets, in any address
//! space. Only scalars, vectors and addresses are loaded through it. Images and samplers are addresses too, and
//! loading an image or sampler type from one gives that view of it. A typed pointer
//! ([`TypeKind::Pointer`]) is SPIR-V's: it is stepped by access chains, and never merged by control flow or
//! stored, unless it is physical.
//!
//! Storage classes, decorations, execution modes, capabilities, scopes and semantics are SPIR-V's numbers.

mod body;
mod builder;
mod class;
mod constant;
mod debugging;
mod entry;
mod float_format;
mod fold;
mod intrinsic;
pub mod legalize;
mod liveness;
mod module;
mod op;
mod optimize;
mod pieces;
mod pool;
mod replay;
mod text;
mod types;
mod typing;
mod verify;

pub use body::{Body, Construct, ConstructId, Flags, Hint, Instruction, List, Local, Location, Value};
pub use builder::{Builder, Label, Switch, SwitchCase, Variable, too_many_merges};
pub use constant::{Constant, ConstantKind, SpecConstant};
pub use debugging::{Landmark, MAX_SHOWN_PARTS, SourceVariable, copy_variables};
pub use entry::{ArgumentInfo, EntryPoint, ExecutionMode, HostMember, Kernel, Parameter, ParameterKind};
pub use intrinsic::{InstructionSet, Intrinsic};
pub use liveness::Liveness;
pub use module::{Error, FloatControls, Function, FunctionId, Inline, Linkage, Module};
pub use op::{AtomicOp, Effects, MemoryAccess, Op, Query, Space};
pub use optimize::{OptimizeOptions, optimize};
pub use pool::{Bytes, Global, GlobalId, GlobalKind, Pool, PrintfFormat, Relocation};
pub use replay::{Mapping, Merges, Parts, Replay, ValueMap};
pub use types::{Decoration, ImageType, Member, OpaqueType, StructId, StructType, Type, TypeKind, TypeOperand};
pub use verify::verify;
