//! Expressions that name objects and their parts: `*`, `&`, subscripts, members and vector components.

use smallvec::SmallVec;
use tephrite_source::{Name, Pos};

use super::Parser;
use crate::tree::{Expr, ExprId, ExprKind, Storage};
use crate::types::{Kind, Member, Scalar, Type};
use crate::{arithmetic, warnings};

type Lanes = SmallVec<[u32; 16]>;

impl Parser<'_> {
    /// The object of which an expression is a part, without following pointers.
    #[inline]
    fn whole(&self, mut expr: ExprId) -> ExprId {
        loop {
            expr = match self.tree[expr].kind {
                ExprKind::Member(outer, _) | ExprKind::Swizzle(outer, _) | ExprKind::Lane(outer, _) => outer,
                ExprKind::Index(outer, _) if self.types.is_aggregate(self.tree[outer].ty) => outer,
                _ => return expr,
            };
        }
    }

    #[inline]
    pub(super) fn is_lvalue(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        matches!(self.tree[self.whole(expr)].kind, Variable(_) | Literal(..) | Dereference(_) | Index(..) | Element(..))
    }

    /// Notes that the variable behind an l-value may have been given a value.
    #[inline]
    pub(super) fn mark_set(&mut self, expr: ExprId) {
        if let ExprKind::Variable(variable) = self.tree[self.whole(expr)].kind {
            self.tree[variable].is_set = true;
        }
    }

    #[inline]
    pub(super) fn check_assignable(&mut self, target: ExprId, pos: Pos) -> bool {
        let Expr { kind, ty, .. } = self.tree[target];
        if ty.is_const() || ty.space().is_read_only() || ty.numeric().is_none() || ty.is(Type::HALF) {
            return self.check_any_assignable(target, pos);
        }
        match kind {
            ExprKind::Variable(variable) => self.tree[variable].is_set = true,
            ExprKind::Element(..) => {}
            _ => return self.check_any_assignable(target, pos),
        }
        true
    }

    #[inline(never)]
    fn check_any_assignable(&mut self, target: ExprId, pos: Pos) -> bool {
        let ty = self.tree[target].ty;
        let problem = match self.types.kind(ty) {
            Kind::Error => {
                self.refuse_callee(target);
                return false;
            }
            _ if !self.is_lvalue(target) => "this is a value, not a variable or a part of one",
            _ if ty.space().is_read_only() => "its address space is read-only",
            _ if ty.is_const() => "it is `const`",
            Kind::Scalar(Scalar::Half) if !self.has_half() => "writing a `half` needs cl_khr_fp16 or `vstore_half`",
            Kind::Vector(..) if self.repeats_lane(target) => "it names a component twice",
            Kind::Record(id) if self.types.record(id).has_const_member => "it has a `const` member",
            Kind::Record(id) if !self.types.record(id).is_complete => "its type is incomplete",
            Kind::Array(..) => "an array is assigned one element at a time",
            Kind::Atomic(_) => "it needs `atomic_store` or `atomic_init`",
            Kind::Void | Kind::Image(..) | Kind::Sampler | Kind::Function(_) => "its type does not allow it",
            _ => {
                self.mark_set(target);
                return true;
            }
        };
        let subject = match self.tree[target].kind {
            ExprKind::Variable(variable) if let Some(name) = self.tree[variable].name => {
                format!("`{}`", self.text(name))
            }
            _ => format!("this `{}`", self.spell(ty)),
        };
        self.error(pos, format!("cannot assign to {subject}: {problem}"));
        false
    }

    fn repeats_lane(&self, expr: ExprId) -> bool {
        let ExprKind::Swizzle(_, lanes) = self.tree[expr].kind else { return false };
        let lanes = self.tree.list(lanes);
        lanes.iter().fold(0_u32, |seen, lane| seen | 1 << lane).count_ones() as usize != lanes.len()
    }

    pub(super) fn address_of(&mut self, operand: ExprId, pos: Pos) -> ExprId {
        let Expr { kind, ty, .. } = self.tree[operand];
        let problem = match kind {
            _ if ty.is_error() => return self.rvalue(operand),
            ExprKind::Swizzle(..) | ExprKind::Lane(..) => "a component of a vector",
            _ if !self.is_lvalue(operand) => "a value",
            _ if ty.is_image() || ty.is(Type::SAMPLER) => "an image or a sampler",
            ExprKind::Variable(variable) if matches!(self.tree[variable].storage, Storage::Specialized(_)) => {
                "a specialization constant"
            }
            _ => {
                if let ExprKind::Variable(variable) | ExprKind::Literal(variable, _) = kind {
                    self.tree[variable].address_is_taken = true;
                }
                self.mark_set(operand);
                let pointer = self.types.pointer(ty);
                return self.node(ExprKind::AddressOf(operand), pointer, pos);
            }
        };
        self.invalid(pos, format!("{problem} has no address"))
    }

    pub(super) fn dereference(&mut self, operand: ExprId, pos: Pos) -> ExprId {
        let pointer = self.rvalue(operand);
        let ty = self.type_of(pointer);
        match self.types.pointee(ty) {
            Some(pointee) => self.node(ExprKind::Dereference(pointer), pointee, pos),
            None if ty.is_error() => pointer,
            None => self.invalid(pos, format!("`*` needs a pointer, and this is `{}`", self.spell(ty))),
        }
    }

    /// The left side of `->`.
    pub(super) fn pointed_record(&mut self, operand: ExprId, pos: Pos) -> ExprId {
        let ty = self.type_of(operand);
        if ty.numeric().is_none() && self.types.as_record(ty).is_none() {
            return self.dereference(operand, pos);
        }
        let message = format!("`->` needs a pointer, and this is `{}`", self.spell(ty));
        self.error(pos, message).help = ty.as_scalar().is_none().then(|| "use `.`".into());
        self.already_invalid(pos)
    }

    pub(super) fn subscript(&mut self, mut base: ExprId, mut index: ExprId, pos: Pos) -> ExprId {
        if self.type_of(base).is_integer() && self.type_of(index).numeric().is_none() {
            (base, index) = (index, base);
        }
        let index = self.integer_operand(index, "an index");
        let ty = self.tree[base].ty;
        match self.types.kind(ty) {
            Kind::Array(element, length) => {
                // A short last member often stands for a longer array.
                let is_open = length <= Some(1) && matches!(self.tree[base].kind, ExprKind::Member(..));
                if let Some(length) = length.filter(|_| !is_open) {
                    self.checked_index(index, length);
                }
                self.element(base, index, element.within(ty), pos)
            }
            Kind::Pointer(pointee) => {
                self.check_stride(pointee, pos);
                let base = self.rvalue(base);
                self.element(base, index, pointee, pos)
            }
            Kind::Vector(scalar, lanes) => match self.checked_index(index, lanes) {
                Some(lane) => self.swizzle(base, Lanes::from_slice(&[lane]), pos),
                None => self.node(ExprKind::Lane(base, index), Type::scalar(scalar).within(ty), pos),
            },
            Kind::Error => self.rvalue(base),
            _ => self.invalid(pos, format!("`{}` cannot be indexed", self.spell(ty.unqualified()))),
        }
    }

    #[inline(always)]
    fn element(&mut self, base: ExprId, index: ExprId, ty: Type, pos: Pos) -> ExprId {
        match (self.tree[base].kind, self.tree.constant(index)) {
            (ExprKind::Variable(variable), Some(constant @ ..=0x7fff_ffff)) => {
                self.reclaim(index);
                self.tree[base] = Expr { kind: ExprKind::Element(variable, constant as u32), ty, pos };
                base
            }
            _ => self.node(ExprKind::Index(base, index), ty, pos),
        }
    }

    /// An index, if it is a constant within the bounds. Warns of a constant outside them.
    #[inline]
    fn checked_index(&mut self, index: ExprId, length: u32) -> Option<u32> {
        let bits = self.tree.constant(index)?;
        if bits < length.into() {
            return Some(bits as u32);
        }
        let value = arithmetic::integer_value(self.type_of(index).as_scalar()?, bits);
        if self.unevaluated == 0 && !(value == length.into() && self.under_address_of) {
            let message = format!("the index {value} is out of range, since the length is {length}");
            self.warn(warnings::ARRAY_BOUNDS, self.tree[index].pos, message);
        }
        None
    }

    pub(super) fn member(&mut self, whole: ExprId, name: Name, pos: Pos) -> ExprId {
        let ty = self.tree[whole].ty;
        match self.types.kind(ty) {
            Kind::Record(_) => match self.named_member(ty, name, pos) {
                Some(member) => self.node(ExprKind::Member(whole, member.offset), member.ty, pos),
                None => self.already_invalid(pos),
            },
            Kind::Vector(_, count) => match components(self.text(name), count) {
                Ok(lanes) => self.swizzle(whole, lanes, pos),
                Err(reason) => {
                    let (ty, name) = (self.spell(ty.unqualified()), self.text(name));
                    self.invalid(pos, format!("`{ty}` has no component `{name}`{reason}"))
                }
            },
            Kind::Scalar(_) if self.in_library => whole,
            Kind::Error => self.rvalue(whole),
            _ => {
                let message = format!("`{}` has no members", self.spell(ty.unqualified()));
                let has_members = |target| matches!(self.types.kind(target), Kind::Record(_) | Kind::Vector(..));
                let help = self.types.pointee(ty).is_some_and(has_members).then(|| "use `->`".into());
                self.error(pos, message).help = help;
                self.already_invalid(pos)
            }
        }
    }

    /// A member of an object of type `ty`, with the object's qualifiers. Reports it if there is none.
    pub(super) fn named_member(&mut self, ty: Type, name: Name, pos: Pos) -> Option<Member> {
        let record = self.types.as_record(ty);
        let found = record.and_then(|record| record.by_name.get(&name).copied());
        if found.is_none() && !ty.is_error() {
            let names = record.iter().flat_map(|record| &record.members).filter_map(|member| member.name);
            let help = tephrite_source::suggestion(self.text(name), names.map(|name| self.text(name)));
            let why = if self.types.is_complete(ty) { "" } else { " is incomplete, so it" };
            let message = format!("`{}`{why} has no member `{}`", self.spell(ty.unqualified()), self.text(name));
            self.error(pos, message).help = help;
        }
        found.map(|member| Member { ty: member.ty.within(ty), ..member })
    }

    fn swizzle(&mut self, mut vector: ExprId, mut lanes: Lanes, pos: Pos) -> ExprId {
        let whole = self.tree[vector].ty;
        if let ExprKind::Swizzle(inner, inner_lanes) = self.tree[vector].kind {
            let inner_lanes = self.tree.list(inner_lanes);
            let undefined = self.type_of(inner).lanes();
            lanes.iter_mut().for_each(|lane| *lane = inner_lanes.get(*lane as usize).copied().unwrap_or(undefined));
            vector = inner;
        }
        let ty = whole.numeric().map_or(Type::ERROR, |(scalar, _)| Type::vector(scalar, lanes.len() as u32));
        let lanes = self.tree.add_list(&lanes);
        self.node(ExprKind::Swizzle(vector, lanes), ty.within(whole), pos)
    }
}

/// OpenCL C 6.3.7: the lanes that a name selects from a vector of `count`. The error ends a sentence.
fn components(name: &str, count: u32) -> Result<Lanes, &'static str> {
    let half = count.div_ceil(2);
    let letters = |alphabet: &[u8]| -> Option<Lanes> {
        name.bytes().map(|letter| alphabet.iter().position(|&it| it == letter).map(|lane| lane as u32)).collect()
    };
    let lanes = match name.as_bytes() {
        b"lo" => return Ok((0..half).collect()),
        b"hi" => return Ok((half..2 * half).collect()),
        b"even" => return Ok((0..half).map(|lane| 2 * lane).collect()),
        b"odd" => return Ok((0..half).map(|lane| 2 * lane + 1).collect()),
        [b's' | b'S', digits @ ..] => digits.iter().map(|&digit| char::from(digit).to_digit(16)).collect(),
        _ => letters(b"xyzw").or_else(|| letters(b"rgba")),
    };
    match lanes.filter(|lanes| lanes.iter().all(|&lane| lane < count)) {
        Some(lanes) if matches!(lanes.len(), 1..=4 | 8 | 16) => Ok(lanes),
        Some(_) => Err(": a selection has 1, 2, 3, 4, 8 or 16 components"),
        None => Err(""),
    }
}
