//! Writes the text form. Values and constructs are numbered in the order in which they are shown.

use std::fmt::{self, Display, Formatter, from_fn};

use rustc_hash::FxHashSet;

use super::{FLAGS, SCALARS};
use crate::{
    AtomicOp, Body, ConstantKind, Decoration, Function, GlobalKind, Hint, Inline, Instruction, InstructionSet, Linkage,
    MemoryAccess, Module, Op, Pool, Query, Space, Type, TypeKind, TypeOperand, Value,
};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let printer = Printer::new(self);
        printer.declarations(f)?;
        printer.globals(f)?;
        for entry in &self.entry_points {
            writeln!(f, "entry {:?} {} @{}", entry.name, entry.model, printer.functions[entry.function.0 as usize])?;
        }
        self.callbacks.iter().try_for_each(|id| writeln!(f, "callback @{}", printer.functions[id.0 as usize]))?;
        let mut reached = self.callees_first();
        reached.sort_unstable();
        for id in reached {
            printer.function(f, self.function(id), &printer.functions[id.0 as usize])?;
        }
        Ok(())
    }
}

/// One instruction as the text of its function shows it.
pub(crate) fn describe_instruction(module: &Module, body: &Body, index: usize) -> String {
    let (printer, numbers) = (Printer::new(module), Numbers::of(body));
    from_fn(|f| printer.instruction(f, body, &numbers, index)).to_string()
}

struct Printer<'a> {
    pool: &'a Pool,
    globals: Vec<String>,
    functions: Vec<String>,
}

/// The instructions of a body in the order shown, and the number of each value and construct.
struct Numbers {
    order: Vec<usize>,
    values: Vec<u32>,
    constructs: Vec<u32>,
}

impl Numbers {
    fn of(body: &Body) -> Self {
        let mut order = Vec::new();
        for (index, instruction) in body.instructions.iter().enumerate() {
            if !matches!(instruction.op, Op::Nop | Op::Carried) {
                order.push(index);
            }
            if instruction.op == Op::Loop {
                order.extend(body.listed(body.construct(instruction.construct()).carried).map(|(index, _)| index));
            }
        }
        let (mut values, mut constructs) = (vec![u32::MAX; body.instructions.len()], vec![0; body.constructs.len()]);
        let (mut value_count, mut construct_count) = (0, 0);
        for &index in &order {
            let instruction = &body.instructions[index];
            if instruction.op.opens_construct() {
                constructs[instruction.immediate as usize] = construct_count;
                construct_count += 1;
            } else if instruction.ty != Type::VOID {
                values[index] = value_count;
                value_count += 1;
            }
        }
        Self { order, values, constructs }
    }
}

fn separated<T: Display>(items: impl Iterator<Item = T> + Clone) -> impl Display {
    from_fn(move |f| {
        items.clone().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", if index > 0 { ", " } else { "" }))
    })
}

impl<'a> Printer<'a> {
    fn decorated(&self, decorations: &[Decoration]) -> impl Display {
        from_fn(move |f| {
            decorations.iter().try_for_each(|it| match it.id {
                Some(id) => write!(f, " !{} id {}", it.kind, self.constant(id)),
                None => write!(f, " !{}({})", it.kind, separated(it.operands.iter())),
            })
        })
    }

    fn new(module: &'a Module) -> Self {
        let mut taken = FxHashSet::default();
        let mut unique = |name: &String| {
            let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
            while name.is_empty() || !taken.insert(name.clone()) {
                name = format!("{name}.{}", taken.len());
            }
            name
        };
        let globals = module.pool.globals.iter().map(|global| unique(&global.name)).collect();
        let functions = module.functions.iter().map(|function| unique(&function.name)).collect();
        Self { pool: &module.pool, globals, functions }
    }

    fn declarations(&self, f: &mut Formatter) -> fmt::Result {
        let pool = self.pool;
        if pool.address_bits != 32 {
            writeln!(f, "address_bits {}", pool.address_bits)?;
        }
        for spec in &pool.spec_constants {
            writeln!(f, "spec {:?} {} {}", spec.name, spec.id, spec.default)?;
        }
        for opaque in &pool.opaque_types {
            let operand = |&operand| {
                from_fn(move |f| match operand {
                    TypeOperand::Type(ty) => write!(f, "type {}", self.ty(ty)),
                    TypeOperand::Value(value) => self.constant(value).fmt(f),
                    TypeOperand::Decoration(kind, value) => write!(f, "decoration {kind} {}", self.constant(value)),
                })
            };
            writeln!(f, "opaque {} {{{}}}", opaque.opcode, separated(opaque.operands.iter().map(operand)))?;
        }
        for definition in &pool.structs {
            let members = definition.members.iter();
            let members =
                members.map(|it| from_fn(move |f| write!(f, "{}{}", self.ty(it.ty), self.decorated(&it.decorations))));
            writeln!(
                f,
                "struct {:?} {{{}}}{}",
                definition.name,
                separated(members),
                self.decorated(&definition.decorations)
            )?;
        }
        for intrinsic in &pool.intrinsics {
            match intrinsic.set {
                InstructionSet::Core => f.write_str("intrinsic core")?,
                InstructionSet::Glsl => f.write_str("intrinsic glsl")?,
                InstructionSet::Named(name) => write!(f, "intrinsic {name:?}")?,
            }
            let lanewise = if intrinsic.lanewise { " lanewise" } else { "" };
            writeln!(f, " {} {:?}{lanewise}", intrinsic.opcode, intrinsic.effects)?;
        }
        for format in &pool.printf_formats {
            writeln!(f, "format {:?} {{{}}}", format.text, separated(format.argument_sizes.iter()))?;
        }
        Ok(())
    }

    fn globals(&self, f: &mut Formatter) -> fmt::Result {
        for (global, name) in self.pool.globals.iter().zip(&self.globals) {
            write!(f, "global @{name} ")?;
            match &global.kind {
                GlobalKind::Typed { class, ty, initializer, decorations } => {
                    write!(f, "typed {class} {}{}", self.ty(*ty), self.decorated(decorations))?;
                    initializer.iter().try_for_each(|&value| write!(f, " = {}", self.constant(value)))?;
                }
                GlobalKind::Bytes(bytes) => {
                    write!(f, "bytes {:?} {} {} \"", bytes.space, bytes.size, bytes.align)?;
                    bytes.data.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
                    f.write_str("\"")?;
                    for stored in &bytes.relocations {
                        write!(f, ", {} = {}", stored.offset, self.address(stored.target.0, stored.addend))?;
                    }
                }
                GlobalKind::Sampler(mask) => write!(f, "sampler {mask}")?,
                GlobalKind::Argument => f.write_str("argument")?,
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn ty(&self, ty: Type) -> impl Display {
        from_fn(move |f| self.write_type(f, ty))
    }

    fn write_type(&self, f: &mut Formatter, ty: Type) -> fmt::Result {
        match self.pool.kind(ty) {
            TypeKind::Vector => write!(f, "{}x{}", self.ty(ty.scalar()), ty.lanes()),
            TypeKind::Void | TypeKind::Address | TypeKind::Sampler | TypeKind::Scalar => {
                f.write_str(SCALARS.iter().find(|scalar| scalar.0 == ty).ok_or(fmt::Error)?.1)
            }
            TypeKind::Matrix { column, columns } => write!(f, "matrix<{}, {columns}>", self.ty(column)),
            TypeKind::Array { element, length, stride } => {
                write!(f, "array<{}, {stride}", self.ty(element))?;
                length.iter().try_for_each(|&length| write!(f, ", {}", self.constant(length)))?;
                f.write_str(">")
            }
            TypeKind::Struct(id) => write!(f, "struct<{}>", id.0),
            TypeKind::Pointer { class, pointee } => write!(f, "pointer<{class}, {}>", self.ty(pointee)),
            TypeKind::Image(image) => {
                let [depth, arrayed, multisampled, storage] =
                    [image.depth, image.arrayed, image.multisampled, image.storage].map(u32::from);
                let operands = [image.dim, depth, arrayed, multisampled, storage, image.format];
                write!(f, "image<{}, {}>", self.ty(image.texel), separated(operands.iter()))
            }
            TypeKind::SampledImage(image) => write!(f, "sampled<{}>", self.ty(image)),
            TypeKind::Opaque(index) => write!(f, "opaque<{index}>"),
        }
    }

    fn address(&self, global: u32, offset: i32) -> impl Display {
        let name = &self.globals[global as usize];
        from_fn(move |f| if offset == 0 { write!(f, "@{name}") } else { write!(f, "@{name}[{offset}]") })
    }

    fn constant(&self, value: Value) -> impl Display {
        from_fn(move |f| self.write_constant(f, value))
    }

    fn write_constant(&self, f: &mut Formatter, value: Value) -> fmt::Result {
        let constant = self.pool.constant(value).ok_or(fmt::Error)?;
        let members = |list| separated(self.pool.members(list).iter().map(|&member| self.constant(member)));
        let ty = constant.ty;
        match (constant.kind, self.pool.splat_bits(value)) {
            (_, Some(bits)) if ty == Type::BOOL => return write!(f, "{}", bits != 0),
            (_, Some(bits)) if ty.is_float() && ty.decode_float(bits).is_finite() => match ty.decode_float(bits) {
                number if ty.bits() == 32 => write!(f, "{:?}", number as f32)?,
                number => write!(f, "{number:?}")?,
            },
            (_, Some(bits)) if ty.is_float() || bits > 0xFFFF => write!(f, "{bits:#x}")?,
            (_, Some(bits)) | (ConstantKind::Scalar(bits), _) => write!(f, "{bits}")?,
            (ConstantKind::Composite(list), _) => write!(f, "{{{}}}", members(list))?,
            (ConstantKind::OpaqueScalar(bits), _) => write!(f, "opaque_scalar[{bits}]")?,
            (ConstantKind::Type(operand), _) => return write!(f, "type {}", self.ty(operand)),
            (ConstantKind::Function(function), _) => {
                return write!(f, "function @{}", self.functions[function.0 as usize]);
            }
            (ConstantKind::SizeOf(operand), _) => return write!(f, "size_of {}", self.ty(operand)),
            (ConstantKind::Null, _) => f.write_str("null")?,
            (ConstantKind::Undefined, _) => f.write_str("undefined")?,
            (ConstantKind::Spec(index), _) => write!(f, "spec[{index}]")?,
            (ConstantKind::SpecOp(opcode, list), _) => write!(f, "spec_op[{opcode}]{{{}}}", members(list))?,
            (ConstantKind::Global { id, offset }, _) => return self.address(id.0, offset).fmt(f),
            (ConstantKind::Literal(word), _) => return write!(f, "#{word}"),
            (ConstantKind::String(index), _) => return write!(f, "{:?}", self.pool.strings[index as usize]),
        }
        if ty == Type::U32 { Ok(()) } else { write!(f, ":{}", self.ty(ty)) }
    }

    fn function(&self, f: &mut Formatter, function: &Function, name: &str) -> fmt::Result {
        let parameters = separated(function.parameters.iter().map(|&ty| self.ty(ty)));
        write!(f, "\nfunction @{name}({parameters}) {}", self.ty(function.result))?;
        if function.linkage != Linkage::Internal {
            write!(f, " {:?}", function.linkage)?;
        }
        if function.inline != Inline::Auto {
            write!(f, " {:?}", function.inline)?;
        }
        writeln!(f, " {{")?;
        let numbers = Numbers::of(&function.body);
        let mut depth = 1usize;
        for &index in &numbers.order {
            let op = function.body.instructions[index].op;
            depth = depth.saturating_sub(matches!(op, Op::Else | Op::Case | Op::End).into());
            // Without a limit the text of deep nesting would grow quadratically.
            write!(f, "{:1$}", "", 2 * depth.min(64))?;
            self.instruction(f, &function.body, &numbers, index)?;
            writeln!(f)?;
            depth += usize::from(op.opens_construct() || matches!(op, Op::Else | Op::Case));
        }
        writeln!(f, "}}")
    }

    fn instruction(&self, f: &mut Formatter, body: &Body, numbers: &Numbers, index: usize) -> fmt::Result {
        let value = |value: Value| {
            from_fn(move |f| match value.index().map(|index| numbers.values.get(index)) {
                Some(Some(&number)) if number != u32::MAX => write!(f, "%{number}"),
                Some(_) => f.write_str("%?"),
                None => self.constant(value).fmt(f),
            })
        };
        let instruction = &body.instructions[index];
        if instruction.ty != Type::VOID {
            write!(f, "{}: {} = ", value(Value::from_index(index)), self.ty(instruction.ty))?;
        }
        f.write_str(instruction.op.name())?;
        self.immediate(f, body, numbers, instruction)?;
        if !instruction.args.is_empty() && !matches!(instruction.op, Op::Result | Op::Carried) {
            write!(f, " {}", separated(body.args(instruction).iter().map(|&arg| value(arg))))?;
        }
        FLAGS.iter().filter(|flag| instruction.flags.contains(flag.0)).try_for_each(|flag| write!(f, " !{}", flag.1))
    }

    fn immediate(&self, f: &mut Formatter, body: &Body, numbers: &Numbers, instruction: &Instruction) -> fmt::Result {
        let immediate = instruction.immediate as usize;
        match instruction.op {
            Op::Block | Op::Loop | Op::If | Op::Switch => match body.constructs[immediate].hint {
                Hint::None => write!(f, "[{}]", numbers.constructs[immediate]),
                hint => write!(f, "[{}, {hint:?}]", numbers.constructs[immediate]),
            },
            Op::Break | Op::Continue => write!(f, "[{}]", numbers.constructs[immediate]),
            Op::Else | Op::Case | Op::End | Op::Result | Op::Carried | Op::Parameter => Ok(()),
            Op::Call => write!(f, "[@{}]", self.functions[immediate]),
            Op::Local => write!(f, "[{}, {}]", body.locals[immediate].size, body.locals[immediate].align),
            Op::Load | Op::Store | Op::Copy | Op::Clear if immediate != 0 => {
                match MemoryAccess::unpack(instruction.immediate) {
                    MemoryAccess { align, points_to: Space::Generic } => write!(f, "[{align}]"),
                    MemoryAccess { align, points_to } => write!(f, "[{align}, {points_to:?}]"),
                }
            }
            Op::FromInteger => write!(f, "[{:?}]", Space::ALL[immediate]),
            Op::Atomic => write!(f, "[{:?}]", AtomicOp::ALL[immediate]),
            Op::Query => write!(f, "[{:?}]", Query::ALL[immediate]),
            Op::Intrinsic
            | Op::Extract
            | Op::Insert
            | Op::Offset
            | Op::Printf
            | Op::Describe
            | Op::Report
            | Op::Landmark => {
                write!(f, "[{immediate}]")
            }
            _ => Ok(()),
        }
    }
}
