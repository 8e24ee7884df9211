//! Initializers and compound literals (C99 6.7.8).
//!
//! A list in braces becomes a flat list of offsets and values. A stack of cursors follows the current object down
//! through the aggregates whose braces are left out, and designators replace that stack.

use smallvec::{SmallVec, smallvec};
use tephrite_source::{Pos, TokenKind};

use super::conversions::Purpose;
use super::{Abandoned, Parsed, Parser};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Kind, MAX_OBJECT_SIZE, Scalar, Space, Type};
use crate::{arithmetic, warnings};

/// The most bytes that the ranges of one designator may cover.
const MAX_RANGE: u64 = 1 << 22;

/// A position among the members or elements of an aggregate.
#[derive(Clone, Copy)]
struct Cursor {
    ty: Type,
    offset: u32,
    index: u32,
}

type Cursors = SmallVec<[Cursor; 4]>;

impl Parser<'_> {
    /// initializer: assignment-expression | `{` initializer-list `}`. An array's length is filled in.
    pub(super) fn initializer(&mut self, ty: Type) -> Parsed<ExprId> {
        if self.at(TokenKind::LeftBrace) {
            return self.nested(|this| this.braced_initializer(ty));
        }
        let value = self.assignment()?;
        Ok(self.initial_value(value, ty))
    }

    fn initial_value(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self.types.element(ty).is_some() {
            return self.array_value(value, ty);
        }
        let value = self.rvalue(value);
        self.assigned(value, ty, Purpose::Initialization)
    }

    /// Whether an expression is a string that can initialize this array.
    fn is_string_for(&self, value: ExprId, array: Type) -> bool {
        let unit = |ty| self.types.element(ty).filter(|unit| unit.is_integer()).map(|unit| self.types.size(unit));
        matches!(self.tree[value].kind, ExprKind::Variable(variable) if self.tree[variable].name.is_none())
            && unit(array).is_some()
            && unit(array) == unit(self.tree[value].ty)
    }

    fn array_value(&mut self, value: ExprId, array: Type) -> ExprId {
        let pos = self.tree[value].pos;
        let (ExprKind::Variable(string), Kind::Array(element, length), true) =
            (self.tree[value].kind, self.types.kind(array), self.is_string_for(value, array))
        else {
            return match self.tree[value].kind {
                ExprKind::Error => value,
                _ => self.invalid(pos, "an array is initialized by a list in braces, or by a string"),
            };
        };
        let (bytes, start) = (self.tree[string].data.map(|data| self.tree[data].bytes.clone()), self.scratch.len());
        let (bytes, scalar) = (bytes.unwrap_or_default(), element.as_scalar().unwrap_or(Scalar::Char));
        let units = bytes.chunks(scalar.size() as usize);
        let length = length.unwrap_or(units.len() as u32 + 1);
        if units.len() > length as usize {
            self.warn(warnings::EXCESS_INITIALIZERS, pos, "this string is longer than its array".into());
        }
        for (index, unit) in (0..length).zip(units) {
            let bits = unit.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let unit = self.constant(arithmetic::wrap(scalar, bits), Type::scalar(scalar), pos);
            self.scratch.extend([index * self.types.stride(element) as u32, unit.0]);
        }
        let (parts, ty) = (self.take_list(start), self.types.array(element, Some(length)));
        self.node(ExprKind::Aggregate { parts, complete: false }, ty, pos)
    }

    fn braced_initializer(&mut self, ty: Type) -> Parsed<ExprId> {
        let opening = self.open_brace()?;
        let value = if self.types.is_aggregate(ty) || ty.is_error() {
            self.aggregate_list(ty, opening)?
        } else {
            self.scalar_list(ty.unqualified(), opening)?
        };
        self.close_brace(opening)?;
        Ok(value)
    }

    /// The list for a scalar or a vector.
    fn scalar_list(&mut self, ty: Type, pos: Pos) -> Parsed<ExprId> {
        let start = self.scratch.len();
        while !self.at(TokenKind::RightBrace) {
            let value = match ty.numeric() {
                Some((scalar, 2..)) if self.at(TokenKind::LeftBrace) => self.initializer(Type::scalar(scalar))?,
                Some((_, 2..)) => self.assignment_value()?,
                _ => self.initializer(ty)?,
            };
            self.scratch.push(value.0);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        let first = self.scratch.get(start).copied().map(ExprId);
        let first = first.unwrap_or_else(|| self.constant(0, Type::INT, pos));
        let count = self.scratch.len() - start;
        if ty.is_vector() && (count > 1 || self.tree.constant(first) != Some(0)) {
            return Ok(self.compose(ty, start, pos));
        }
        if count > 1 {
            self.warn(warnings::EXCESS_INITIALIZERS, pos, "a scalar takes only one value".into());
        }
        self.scratch.truncate(start);
        Ok(self.assigned(first, ty, Purpose::Initialization))
    }

    /// initializer-list: (designation? initializer `,`)* (designation? initializer)?
    fn aggregate_list(&mut self, mut ty: Type, pos: Pos) -> Parsed<ExprId> {
        let start = self.scratch.len();
        let mut cursors: Cursors = smallvec![Cursor { ty, offset: 0, index: 0 }];
        let (mut complete, mut length, mut has_excess) = (true, 0, ty.is_error());
        let mut copies = SmallVec::<[u32; 1]>::new();
        while !self.at(TokenKind::RightBrace) {
            let item_pos = self.token.pos;
            copies.clear();
            if matches!(self.token.kind, TokenKind::Dot | TokenKind::LeftBracket) {
                complete = false;
                self.designation(&mut cursors, &mut copies)?;
            } else if self.identifier().is_some() && self.peek().kind == TokenKind::Colon && !ty.is_error() {
                // GNU's older form of a designator: `member: value`.
                complete = false;
                cursors.truncate(1);
                self.designate_member(&mut cursors)?;
                self.advance();
            }
            let current = self.current(&cursors);
            let item = if self.at(TokenKind::LeftBrace) {
                let value = self.initializer(current.map_or(Type::ERROR, |(ty, _)| ty))?;
                current.map(|(_, offset)| (offset, value))
            } else {
                let value = self.assignment()?;
                if self.scratch.len() == start && complete && self.is_string_for(value, ty) {
                    self.eat(TokenKind::Comma);
                    return Ok(self.array_value(value, ty));
                }
                self.descend_to_fit(&mut cursors, value).map(|(ty, offset)| (offset, self.initial_value(value, ty)))
            };
            if let Some((offset, value)) = item {
                self.scratch.extend([offset, value.0]);
                self.scratch.extend(copies.iter().flat_map(|&distance| [offset - distance, value.0]));
                length = length.max(cursors[0].index + 1);
                complete &= self.step(&mut cursors);
            } else if !std::mem::replace(&mut has_excess, true) {
                let message = format!("this value is one too many for `{}`", self.spell(ty.unqualified()));
                self.warn(warnings::EXCESS_INITIALIZERS, item_pos, message);
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        if let Kind::Array(element, None) = self.types.kind(ty) {
            ty = self.declared_array(element, Some(length), pos);
        } else {
            complete &= self.current(&cursors).is_none();
        }
        let parts = self.take_list(start);
        Ok(self.node(ExprKind::Aggregate { parts, complete: complete && cursors.len() == 1 }, ty.unqualified(), pos))
    }

    /// The type and offset of the object under the innermost cursor, unless that is past the end.
    #[inline]
    fn current(&self, cursors: &[Cursor]) -> Option<(Type, u32)> {
        let &Cursor { ty, offset, index } = cursors.last()?;
        match self.types.kind(ty) {
            Kind::Array(element, length) => {
                let start = u64::from(index) * self.types.stride(element);
                // Only the outermost array can take its length from the list.
                let is_inside = length.map_or(cursors.len() == 1 && start < MAX_OBJECT_SIZE, |length| index < length);
                is_inside.then(|| (element, offset + start as u32))
            }
            Kind::Record(id) => {
                let member = self.types.record(id).members.get(index as usize)?;
                let is_flexible = matches!(self.types.kind(member.ty), Kind::Array(_, None));
                (!is_flexible).then_some((member.ty, offset + member.offset))
            }
            _ => None,
        }
    }

    /// Enters the aggregates whose braces are left out, down to the object that `value` initializes.
    #[inline]
    fn descend_to_fit(&self, cursors: &mut Cursors, value: ExprId) -> Option<(Type, u32)> {
        loop {
            let (ty, offset) = self.current(cursors)?;
            let given = self.type_of(value);
            if !self.types.is_aggregate(ty)
                || given.is(ty) && self.types.as_record(ty).is_some()
                || self.types.size(ty) == 0
                || self.is_string_for(value, ty)
            {
                return Some((ty, offset));
            }
            cursors.push(Cursor { ty, offset, index: 0 });
        }
    }

    /// Moves past the current object, and out of the aggregates that end there. Returns false after part of a union.
    #[inline]
    fn step(&self, cursors: &mut Cursors) -> bool {
        let mut is_whole = true;
        while let Some(cursor) = cursors.last_mut() {
            let is_union = self.types.as_record(cursor.ty).is_some_and(|record| record.is_union);
            cursor.index = if is_union { u32::MAX - 1 } else { cursor.index + 1 };
            is_whole &= !is_union;
            if cursors.len() == 1 || self.current(cursors).is_some() {
                break;
            }
            cursors.pop();
        }
        is_whole
    }

    /// designation: (`.` member | `[` constant-expression (`...` constant-expression)? `]`)+ `=`
    ///
    /// The cursors stop at the last element of a range, and `copies` gets the distances back to the others.
    #[cold]
    fn designation(&mut self, cursors: &mut Cursors, copies: &mut SmallVec<[u32; 1]>) -> Parsed<()> {
        let mut next = cursors.first().map(|root| (root.ty, 0));
        cursors.clear();
        while matches!(self.token.kind, TokenKind::Dot | TokenKind::LeftBracket) {
            let (is_member, pos) = (self.at(TokenKind::Dot), self.advance());
            let (ty, offset) = next.filter(|(ty, _)| !ty.is_error()).ok_or(Abandoned)?;
            cursors.push(Cursor { ty, offset, index: 0 });
            if is_member {
                self.designate_member(cursors)?;
            } else {
                let index = self.designate_elements(ty, pos, copies)?;
                cursors.last_mut().ok_or(Abandoned)?.index = index;
            }
            next = self.current(cursors);
            if next.is_none() {
                self.error(pos, format!("this lies outside `{}`", self.spell(ty.unqualified())));
                return Err(Abandoned);
            }
        }
        self.expect(TokenKind::Equal).map(drop)
    }

    fn designate_member(&mut self, cursors: &mut Cursors) -> Parsed<()> {
        let (name, pos) = self.expect_identifier("the name of a member")?;
        self.named_member(cursors.last().ok_or(Abandoned)?.ty, name, pos).ok_or(Abandoned)?;
        while let Some(cursor) = cursors.last_mut() {
            let members = &self.types.as_record(cursor.ty).ok_or(Abandoned)?.members;
            let holds_it = |ty| self.types.as_record(ty).is_some_and(|inner| inner.by_name.contains_key(&name));
            let index = members.iter().position(|it| it.name.map_or_else(|| holds_it(it.ty), |own| own == name));
            cursor.index = index.ok_or(Abandoned)? as u32;
            let (member, offset) = (members[cursor.index as usize], cursor.offset);
            if member.name.is_some() {
                break;
            }
            cursors.push(Cursor { ty: member.ty, offset: offset + member.offset, index: 0 });
        }
        Ok(())
    }

    /// Gives the last index.
    fn designate_elements(&mut self, array: Type, pos: Pos, copies: &mut SmallVec<[u32; 1]>) -> Parsed<u32> {
        let first = self.integer_constant("an index in a designator")?;
        let last =
            if self.eat(TokenKind::Ellipsis) { self.integer_constant("an index in a designator")? } else { first };
        self.expect(TokenKind::RightBracket)?;
        let (first, last) = first.zip(last).ok_or(Abandoned)?;
        let problem = match self.types.element(array) {
            None => format!("`{}` is not an array", self.spell(array.unqualified())),
            _ if first < 0 || last < first || last > MAX_OBJECT_SIZE.into() => "this names no element".into(),
            Some(element)
                if last > first
                    && ((last - first + 1) as u64 * (copies.len() as u64 + 1))
                        .saturating_mul(self.types.stride(element).max(1))
                        > MAX_RANGE =>
            {
                format!("this designator covers more than {MAX_RANGE} bytes, which is the limit")
            }
            Some(element) => {
                let (outer, stride) = (copies.clone(), self.types.stride(element) as u32);
                for distance in (1..=(last - first) as u32).map(|count| count.wrapping_mul(stride)) {
                    copies.extend(outer.iter().chain([&0]).map(|outer| outer.wrapping_add(distance)));
                }
                return Ok(last as u32);
            }
        };
        self.error(pos, problem);
        Err(Abandoned)
    }

    /// `(` type-name `)` `{` initializer-list `}`, at the `{`.
    pub(super) fn compound_literal(&mut self, mut ty: Type, pos: Pos) -> Parsed<ExprId> {
        let is_opaque = ty.is_image() || ty.is(Type::SAMPLER);
        if is_opaque || !self.types.is_complete(ty) && self.types.element(ty).is_none() {
            ty = self.invalid_type(pos, format!("there are no literals of type `{}`", self.spell(ty)));
        }
        let value = self.initializer(ty)?;
        if self.types.element(ty).is_some() {
            ty = ty.replaced(self.type_of(value));
        }
        let is_pointed_at = self.under_address_of || self.types.element(ty).is_some();
        let may_be_global = self.function.id.is_none() && self.options.has_program_scope_variables();
        if may_be_global && is_pointed_at && ty.space() == Space::Unspecified {
            ty = ty.in_space(Space::Global);
        }
        Ok(match ty.space() {
            _ if ty.is_error() || self.type_of(value).is_error() => self.already_invalid(pos),
            Space::Unspecified | Space::Private if self.function.id.is_some() => {
                let variable = self.add_temporary(ty, pos);
                self.node(ExprKind::Literal(variable, value), self.tree[variable].ty, pos)
            }
            // Otherwise it is only read outside functions, so that it can be part of a constant expression.
            Space::Unspecified | Space::Constant => {
                let data = self.constant_data(value);
                self.add_table(ty.in_space(Space::Constant), data, pos)
            }
            Space::Global if may_be_global => {
                let data = self.constant_data(value);
                self.add_table(ty, data, pos)
            }
            space => self.invalid(pos, format!("a literal cannot be `{}` here", space.name())),
        })
    }
}
