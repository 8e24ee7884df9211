//! Reads the text form's declarations, types and constants.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::SCALARS;
use super::tokens::{Parsed, Tokens, integer};
use crate::{
    Bytes, Decoration, Effects, EntryPoint, Function, FunctionId, Global, GlobalId, GlobalKind, ImageType,
    InstructionSet, Intrinsic, Location, Member, Module, OpaqueType, PrintfFormat, Relocation, Space, SpecConstant,
    StructId, StructType, Type, TypeKind, TypeOperand, Value,
};

/// How deep types and constants may nest.
const MAX_DEPTH: u32 = 128;

impl FromStr for Module {
    type Err = String;

    /// The module as it is written, with nothing folded. [`verify`](crate::verify) says whether it makes sense.
    fn from_str(text: &str) -> Result<Self, String> {
        let (module, globals, functions) = Default::default();
        let mut parser =
            Parser { tokens: Tokens::new(text), module, globals, functions, structs: 0, opaques: 0, depth: 0 };
        parser.declare_names()?;
        while !parser.tokens.peek().is_empty() {
            parser.declaration()?;
            parser.tokens.expect("\n")?;
        }
        Ok(parser.module)
    }
}

pub(super) struct Parser<'a> {
    pub tokens: Tokens<'a>,
    pub module: Module,
    globals: FxHashMap<&'a str, GlobalId>,
    functions: FxHashMap<&'a str, FunctionId>,
    /// How many the whole text declares.
    structs: usize,
    opaques: usize,
    depth: u32,
}

impl Parser<'_> {
    /// Lets a declaration name those after it.
    fn declare_names(&mut self) -> Parsed<()> {
        while !self.tokens.peek().is_empty() {
            let keyword = self.tokens.take("a declaration", Some)?;
            self.structs += usize::from(keyword == "struct");
            self.opaques += usize::from(keyword == "opaque");
            if matches!(keyword, "global" | "function") && self.tokens.eat("@") {
                let is_new = |name: &&str| !self.globals.contains_key(name) && !self.functions.contains_key(name);
                let name = self.tokens.take("a new name", |name| Some(name).filter(is_new))?;
                if keyword == "global" {
                    let global =
                        Global { name: name.into(), location: Location::default(), kind: GlobalKind::Argument };
                    self.globals.insert(name, self.module.pool.add_global(global));
                } else {
                    self.functions.insert(name, self.module.add_function(Function::new(name, Vec::new(), Type::VOID)));
                }
            }
            while !matches!(self.tokens.take("a line", Some)?, "\n" | "") {}
        }
        self.tokens.position = 0;
        Ok(())
    }

    /// `open item, item... close`
    pub(super) fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.tokens.expect(open)?;
        let mut items = Vec::new();
        while !self.tokens.eat(close) {
            if !items.is_empty() {
                self.tokens.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `open item close`
    pub(super) fn within<T>(
        &mut self,
        [open, close]: [&str; 2],
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.tokens.expect(open)?;
        let item = item(self)?;
        self.tokens.expect(close).map(|()| item)
    }

    /// `, number`
    pub(super) fn next_number(&mut self) -> Parsed<u32> {
        self.tokens.expect(",")?;
        self.tokens.number()
    }

    fn nested<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self.tokens.expected(&format!("at most {MAX_DEPTH} levels of nesting"));
        }
        self.depth += 1;
        item(self).inspect(|_| self.depth -= 1)
    }

    pub(super) fn function_name(&mut self) -> Parsed<FunctionId> {
        self.tokens.expect("@")?;
        self.tokens.take("a function's name", |name| self.functions.get(name).copied())
    }

    /// `@name`, or `@name[offset]`
    fn global_place(&mut self) -> Parsed<(GlobalId, i32)> {
        self.tokens.expect("@")?;
        let id = self.tokens.take("a global's name", |name| self.globals.get(name).copied())?;
        Ok((id, if self.tokens.peek() == "[" { self.within(["[", "]"], |p| p.tokens.number())? } else { 0 }))
    }

    fn declaration(&mut self) -> Parsed<()> {
        const KEYWORDS: [&str; 10] = [
            "address_bits",
            "spec",
            "opaque",
            "struct",
            "intrinsic",
            "format",
            "global",
            "entry",
            "callback",
            "function",
        ];
        match self.tokens.take("a declaration", |token| KEYWORDS.contains(&token).then_some(token))? {
            "address_bits" => {
                let read = |token: &str| token.parse().ok().filter(|bits| matches!(bits, 32 | 64));
                self.module.pool.address_bits = self.tokens.take("32 or 64", read)?;
            }
            "spec" => {
                let (name, id, default) = (self.tokens.string()?, self.tokens.number()?, self.tokens.number()?);
                self.module.pool.spec_constants.push(SpecConstant { id, default, name });
            }
            "opaque" => {
                let operand = |p: &mut Self| {
                    if p.tokens.eat("type") {
                        p.ty().map(TypeOperand::Type)
                    } else if p.tokens.eat("decoration") {
                        Ok(TypeOperand::Decoration(p.tokens.number()?, p.constant()?))
                    } else {
                        p.constant().map(TypeOperand::Value)
                    }
                };
                let (opcode, operands) = (self.tokens.number()?, self.list(["{", "}"], operand)?);
                self.module.pool.opaque_types.push(OpaqueType { opcode, operands });
            }
            "struct" => {
                let member =
                    |p: &mut Self| Ok(Member { name: String::new(), ty: p.ty()?, decorations: p.decorations()? });
                let (name, members) = (self.tokens.string()?, self.list(["{", "}"], member)?);
                let decorations = self.decorations()?;
                self.module.pool.structs.push(StructType { name, members, decorations });
            }
            "intrinsic" => self.intrinsic()?,
            "format" => {
                let (text, argument_sizes) = (self.tokens.string()?, self.list(["{", "}"], |p| p.tokens.number())?);
                self.module.pool.printf_formats.push(PrintfFormat { text, argument_sizes });
            }
            "global" => {
                let (id, _) = self.global_place()?;
                self.module.pool.globals[id.0 as usize].kind = self.global_kind()?;
            }
            "entry" => {
                let (name, model, function) = (self.tokens.string()?, self.tokens.number()?, self.function_name()?);
                let (location, modes, interface, kernel) = Default::default();
                self.module.entry_points.push(EntryPoint { name, location, model, function, modes, interface, kernel });
            }
            "callback" => self.function_name().map(|id| self.module.callbacks.push(id))?,
            _ => self.function()?,
        }
        Ok(())
    }

    /// `!kind(operands)...`
    fn decorations(&mut self) -> Parsed<Vec<Decoration>> {
        let mut decorations = Vec::new();
        while self.tokens.eat("!") {
            let kind = self.tokens.number()?;
            decorations.push(match self.tokens.eat("id") {
                true => Decoration::with_id(kind, self.nested(Self::constant)?),
                false => Decoration::new(kind, &self.list(["(", ")"], |p| p.tokens.number())?),
            });
        }
        Ok(decorations)
    }

    /// `set opcode effects [lanewise]`
    fn intrinsic(&mut self) -> Parsed<()> {
        use Effects::*;
        let set = match () {
            _ if self.tokens.eat("core") => InstructionSet::Core,
            _ if self.tokens.eat("glsl") => InstructionSet::Glsl,
            // Front ends name sets in their code, so the name must last as long.
            _ => InstructionSet::Named(self.tokens.string()?.leak()),
        };
        let (opcode, effects) =
            (self.tokens.number()?, self.tokens.variant(&[Trivial, Pure, Reads, Writes, Terminates])?);
        let intrinsic = Intrinsic { set, lanewise: self.tokens.eat("lanewise"), ..Intrinsic::core(opcode, effects) };
        let pool = &mut self.module.pool;
        // Two may differ only in their capabilities, which the text leaves out.
        if pool.intrinsics.len() > pool.intern_intrinsic(intrinsic) as usize {
            pool.intrinsics.push(intrinsic);
        }
        Ok(())
    }

    fn global_kind(&mut self) -> Parsed<GlobalKind> {
        if self.tokens.eat("typed") {
            let (class, ty, decorations) = (self.tokens.number()?, self.ty()?, self.decorations()?);
            let initializer = self.tokens.eat("=").then(|| self.constant()).transpose()?;
            return Ok(GlobalKind::Typed { class, ty, initializer, decorations });
        }
        if self.tokens.eat("sampler") {
            return self.tokens.number().map(GlobalKind::Sampler);
        }
        if !self.tokens.eat("bytes") {
            return self.tokens.expect("argument").map(|()| GlobalKind::Argument);
        }
        let (space, size, align) = (self.tokens.variant(Space::ALL)?, self.tokens.number()?, self.tokens.number()?);
        let data = self.tokens.take("hexadecimal bytes in quotes", |token| {
            let digits = token.strip_prefix('"')?.strip_suffix('"')?;
            (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()).collect()
        })?;
        let mut relocations = Vec::new();
        while self.tokens.peek() == "," {
            let offset = self.next_number()?;
            self.tokens.expect("=")?;
            let (target, addend) = self.global_place()?;
            relocations.push(Relocation { offset, target, addend });
        }
        Ok(GlobalKind::Bytes(Bytes { space, size, align, data, relocations }))
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let keyword = self.tokens.peek();
        if !matches!(keyword, "matrix" | "array" | "struct" | "pointer" | "image" | "sampled" | "opaque") {
            return self.tokens.take("a type", |token| {
                let (name, lanes) = token.split_once('x').map_or((token, Ok(1)), |(name, lanes)| (name, lanes.parse()));
                match (SCALARS.iter().find(|scalar| scalar.1 == name)?.0, lanes.ok()?) {
                    (scalar, 1) => Some(scalar),
                    (scalar, lanes @ (2..=4 | 8 | 16)) if scalar.is_numeric() => Some(scalar.with_lanes(lanes)),
                    _ => None,
                }
            });
        }
        self.tokens.position += 1;
        let kind = self.nested(|p| p.within(["<", ">"], |p| p.type_kind(keyword)))?;
        Ok(self.module.pool.intern_type(kind))
    }

    fn type_kind(&mut self, keyword: &str) -> Parsed<TypeKind> {
        Ok(match keyword {
            "matrix" => TypeKind::Matrix { column: self.ty()?, columns: self.next_number()? },
            "array" => {
                let (element, stride) = (self.ty()?, self.next_number()?);
                TypeKind::Array { element, stride, length: self.tokens.eat(",").then(|| self.constant()).transpose()? }
            }
            "struct" => TypeKind::Struct(StructId(self.tokens.number_below(self.structs)?)),
            "opaque" => TypeKind::Opaque(self.tokens.number_below(self.opaques)?),
            "sampled" => TypeKind::SampledImage(self.ty()?),
            "pointer" => {
                let class = self.tokens.number()?;
                self.tokens.expect(",")?;
                TypeKind::Pointer { class, pointee: self.ty()? }
            }
            _ => TypeKind::Image(ImageType {
                texel: self.ty()?,
                dim: self.next_number()?,
                depth: self.next_number()? != 0,
                arrayed: self.next_number()? != 0,
                multisampled: self.next_number()? != 0,
                storage: self.next_number()? != 0,
                format: self.next_number()?,
            }),
        })
    }

    /// `:type`, without which it is `u32`.
    fn type_suffix(&mut self) -> Parsed<Type> {
        if self.tokens.eat(":") { self.ty() } else { Ok(Type::U32) }
    }

    pub(super) fn constant(&mut self) -> Parsed<Value> {
        let members = |p: &mut Self| p.nested(|p| p.list(["{", "}"], Self::constant));
        let token = self.tokens.peek();
        if token == "@" {
            let (id, offset) = self.global_place()?;
            let pool = &mut self.module.pool;
            return Ok(if offset == 0 { pool.global_pointer(id) } else { pool.global_address(id, offset) });
        }
        if token.starts_with('"') {
            return self.tokens.string().map(|text| self.module.pool.string(&text));
        }
        if token == "{" {
            let (members, ty) = (members(self)?, self.type_suffix()?);
            return Ok(self.module.pool.composite(ty, &members));
        }
        let start = self.tokens.position;
        self.tokens.position += 1;
        match token {
            "true" | "false" => Ok(self.module.pool.bool(token == "true")),
            "#" => self.tokens.number().map(|word| self.module.pool.literal(word)),
            "null" => self.type_suffix().map(|ty| self.module.pool.zero(ty)),
            "undefined" => self.type_suffix().map(|ty| self.module.pool.undefined(ty)),
            "spec" => {
                let count = self.module.pool.spec_constants.len();
                let (index, ty) = (self.within(["[", "]"], |p| p.tokens.number_below(count))?, self.type_suffix()?);
                Ok(self.module.pool.intern(ty, crate::ConstantKind::Spec(index)))
            }
            "type" => self.nested(Self::ty).map(|ty| self.module.pool.type_operand(ty)),
            "size_of" => self.nested(Self::ty).map(|ty| self.module.pool.descriptor_size(ty)),
            "opaque_scalar" => {
                let (bits, ty) = (self.within(["[", "]"], |p| p.tokens.number())?, self.type_suffix()?);
                Ok(self.module.pool.opaque_scalar(ty, bits))
            }
            "function" => self.function_name().map(|id| self.module.pool.function_operand(id)),
            "spec_op" => {
                let (opcode, operands) = (self.within(["[", "]"], |p| p.tokens.number())?, members(self)?);
                self.type_suffix().map(|ty| self.module.pool.spec_operation(ty, opcode, &operands))
            }
            _ => {
                let ty = self.type_suffix()?;
                let bits = match ty.is_float() && !token.starts_with("0x") {
                    true if ty.bits() == 32 => token.parse().ok().map(|number: f32| number.to_bits().into()),
                    true => token.parse().ok().map(|number| ty.encode_float(number)),
                    false => integer(token).filter(|_| ty.is_numeric()).map(|number| number as u64),
                };
                let Some(bits) = bits else {
                    self.tokens.position = start;
                    return self.tokens.expected("a value");
                };
                Ok(self.module.pool.number(ty, bits))
            }
        }
    }
}
