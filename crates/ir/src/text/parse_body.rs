//! Reads the text form's functions. A value or a construct may have any name, and is defined before it is used.

use rustc_hash::FxHashMap;

use super::FLAGS;
use super::parse::Parser;
use super::tokens::Parsed;
use crate::{
    AtomicOp, Body, Construct, Flags, Hint, Inline, Instruction, Linkage, List, Local, Location, MemoryAccess, Op,
    Query, Space, Type, Value,
};

#[derive(Default)]
struct Draft<'a> {
    body: Body,
    values: FxHashMap<&'a str, Value>,
    constructs: FxHashMap<&'a str, u32>,
    /// The results, carried values, breaks, continues and arms of each construct.
    members: Vec<[Vec<Value>; 5]>,
    open: Vec<u32>,
    last_closed: Option<u32>,
}

impl<'a> Parser<'a> {
    /// `@name(types) type [linkage] [inline] { instructions }`
    pub(super) fn function(&mut self) -> Parsed<()> {
        let (id, parameters, result) = (self.function_name()?, self.list(["(", ")"], Self::ty)?, self.ty()?);
        let linkage = self.tokens.variant(&[Linkage::Export, Linkage::Import]).unwrap_or_default();
        let inline = self.tokens.variant(&[Inline::Always, Inline::Never]).unwrap_or_default();
        self.tokens.expect("{")?;
        self.tokens.expect("\n")?;
        let mut draft = Draft::default();
        while !(draft.open.is_empty() && self.tokens.eat("}")) {
            self.instruction(&mut draft)?;
        }
        let Draft { mut body, members, .. } = draft;
        for (it, members) in body.constructs.iter_mut().zip(members) {
            [it.results, it.carried, it.breaks, it.continues, it.arms] =
                members.map(|values| List::append(&mut body.lists, &values));
        }
        let function = &mut self.module.functions[id.0 as usize];
        (function.parameters, function.result, function.body) = (parameters, result, body);
        (function.linkage, function.inline) = (linkage, inline);
        Ok(())
    }

    /// `[%name: type =] operation[immediate] arguments !flags`
    fn instruction(&mut self, draft: &mut Draft<'a>) -> Parsed<()> {
        let (this, mut name, mut ty) = (Value::from_index(draft.body.instructions.len()), None, Type::VOID);
        if self.tokens.eat("%") {
            name = Some(self.tokens.take("a new name", |name| (!draft.values.contains_key(name)).then_some(name))?);
            ty = self.within([":", "="], Self::ty)?;
        }
        let op =
            self.tokens.take("an operation", |token| Op::ALL[1..].iter().copied().find(|op| op.name() == token))?;
        let mut args = Vec::new();
        let immediate =
            if op.is_structure() { self.structure(draft, op, this, &mut args)? } else { self.immediate(draft, op)? };
        while !matches!(self.tokens.peek(), "!" | "\n") {
            if !args.is_empty() {
                self.tokens.expect(",")?;
            }
            args.push(match self.tokens.eat("%") {
                true => self.tokens.take("a value's name", |name| draft.values.get(name).copied())?,
                false => self.constant()?,
            });
        }
        let mut flags = Flags::NONE;
        while self.tokens.eat("!") {
            flags = flags | self.tokens.take("a flag", |token| FLAGS.iter().find(|flag| flag.1 == token))?.0;
        }
        let (args, location) = (List::append(&mut draft.body.lists, &args), Location(self.tokens.line() as u32));
        draft.body.push(Instruction { op, flags, available: false, ty, immediate, args, location });
        draft.values.extend(name.map(|name| (name, this)));
        self.tokens.expect("\n")
    }

    /// Finds the instruction's construct, and enters it in that construct's lists.
    fn structure(&mut self, draft: &mut Draft<'a>, op: Op, this: Value, args: &mut Vec<Value>) -> Parsed<u32> {
        if op.opens_construct() {
            let id = draft.body.constructs.len() as u32;
            let (name, hint) = self.within(["[", "]"], |p| Ok((p.tokens.take("a name", Some)?, p.hint()?)))?;
            draft.constructs.insert(name, id);
            draft.body.constructs.push(Construct { start: this.0, hint, ..Construct::default() });
            draft.members.push(Default::default());
            draft.open.push(id);
            return Ok(id);
        }
        let id = match op {
            Op::Break | Op::Continue => {
                let find = |name| draft.constructs.get(name).copied();
                Some(self.within(["[", "]"], |p| p.tokens.take("a construct's name", find))?)
            }
            Op::Result => draft.last_closed,
            _ => draft.open.last().copied(),
        };
        let Some(id) = id else { return self.tokens.expected(&format!("a construct before `{}`", op.name())) };
        if op == Op::End {
            draft.body.constructs[id as usize].end = this.0;
            draft.last_closed = draft.open.pop();
            return Ok(id);
        }
        let kind = [Op::Result, Op::Carried, Op::Break, Op::Continue].iter().position(|&listed| listed == op);
        let list = &mut draft.members[id as usize][kind.unwrap_or(4)];
        if matches!(op, Op::Result | Op::Carried) {
            args.push(self.module.pool.u32(list.len() as u32));
        }
        list.push(this);
        Ok(id)
    }

    fn hint(&mut self) -> Parsed<Hint> {
        if !self.tokens.eat(",") {
            Ok(Hint::None)
        } else if self.tokens.eat("Weights") {
            self.within(["(", ")"], |p| Ok(Hint::Weights(p.tokens.number()?, p.next_number()?)))
        } else {
            self.tokens.variant(&[Hint::Unroll, Hint::DriverUnroll, Hint::DontUnroll])
        }
    }

    fn immediate(&mut self, draft: &mut Draft, op: Op) -> Parsed<u32> {
        let read = |p: &mut Self| match op {
            Op::Call => p.function_name().map(|function| function.0),
            Op::Local => {
                draft.body.locals.push(Local { size: p.tokens.number()?, align: p.next_number()? });
                Ok(draft.body.locals.len() as u32 - 1)
            }
            Op::Load | Op::Store | Op::Copy | Op::Clear => {
                let align =
                    p.tokens.take("a power of two", |it| it.parse().ok().filter(|it: &u32| it.is_power_of_two()))?;
                let points_to = if p.tokens.eat(",") { p.tokens.variant(Space::ALL)? } else { Space::Generic };
                Ok(MemoryAccess { align, points_to }.pack())
            }
            Op::FromInteger => p.tokens.variant(Space::ALL).map(|it| it as u32),
            Op::Atomic => p.tokens.variant(AtomicOp::ALL).map(|it| it as u32),
            Op::Query => p.tokens.variant(Query::ALL).map(|it| it as u32),
            Op::Intrinsic => p.tokens.number_below(p.module.pool.intrinsics.len()),
            _ => p.tokens.number(),
        };
        match op {
            Op::Parameter => Ok(draft.body.instructions.len() as u32),
            _ if self.tokens.peek() == "[" || matches!(op, Op::Call | Op::Local | Op::Intrinsic) => {
                self.within(["[", "]"], read)
            }
            _ => Ok(0),
        }
    }
}
