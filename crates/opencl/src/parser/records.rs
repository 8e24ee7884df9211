//! Structs, unions and enumerations, and the layout of their members (C99 6.7.2.1 to 6.7.2.3).

use rustc_hash::FxHashMap;
use tephrite_source::{Name, Pos, TokenKind};

use super::declarators::Naming;
use super::scope::{Tag, TagKind};
use super::{Abandoned, MAX_NESTING, Parsed, Parser};
use crate::attribute::{Attribute, AttributeKind, Layout, find_attribute, has_attribute, requested_alignment};
use crate::types::{Kind, MAX_OBJECT_SIZE, Member, Record, RecordId, Scalar, Space, Type};
use crate::{arithmetic, keywords as kw, warnings};

/// A member before it has an offset.
struct Field {
    name: Option<Name>,
    pos: Pos,
    ty: Type,
    is_packed: bool,
    alignment: Option<u32>,
}

/// What a record's attributes say of its layout.
#[derive(Clone, Copy, Default)]
struct Rules {
    is_packed: bool,
    alignment: Option<u32>,
    layout: Option<Layout>,
    /// From `#pragma pack`.
    member_limit: Option<u32>,
}

/// The types that one `aclspv_layout` has already rebuilt.
type Rebuilt = FxHashMap<RecordId, Type>;

impl Parser<'_> {
    /// (`struct` | `union` | `enum`) attribute* (tag | tag? (`:` type)? `{` ... `}` attribute*)
    pub(super) fn tagged_type(&mut self) -> Parsed<Type> {
        let kind = match self.token.name() {
            Some(kw::STRUCT) => TagKind::Struct,
            Some(kw::UNION) => TagKind::Union,
            _ => TagKind::Enum,
        };
        let (mut pos, mut attributes) = (self.advance(), Vec::new());
        self.attributes(&mut attributes)?;
        let name = self.identifier();
        if name.is_some() {
            pos = self.advance();
        }
        let fixed = if kind == TagKind::Enum { self.underlying_type()? } else { None };
        let defines = self.at(TokenKind::LeftBrace);
        if name.is_none() && !defines {
            return Err(self.expected("a name or `{`"));
        }
        let declares = defines || self.at(TokenKind::Semicolon);
        let earlier = name.and_then(|name| self.scopes.tag(name)).filter(|&(_, is_own)| is_own || !declares);
        let mut tag = match earlier {
            Some((tag, _)) if tag.kind != kind || defines && tag.is_defined => {
                let name = name.map_or("", |name| self.text(name));
                let message = format!("`{} {name}` is already declared in this scope", tag.kind.keyword());
                self.error(pos, message).note(tag.pos, "the earlier declaration");
                self.new_tag(kind, None, pos)
            }
            Some((tag, _)) if !defines => return Ok(tag.ty),
            Some((tag, _)) => tag,
            None => self.new_tag(kind, name, pos),
        };
        (tag.is_defined, tag.pos, tag.ty) = (defines, pos, fixed.map_or(tag.ty, Type::scalar));
        if let Some(name) = name {
            self.scopes.declare_tag(name, tag);
        }
        if defines && kind == TagKind::Enum {
            tag.ty = self.enumerators(attributes, fixed)?;
            if let Some(name) = name {
                self.scopes.declare_tag(name, tag);
            }
        } else if let (true, Kind::Record(id)) = (defines, self.types.kind(tag.ty)) {
            self.record_body(id, attributes, pos)?;
        }
        Ok(tag.ty)
    }

    fn new_tag(&mut self, kind: TagKind, name: Option<Name>, pos: Pos) -> Tag {
        let mut ty = Type::UINT;
        if kind != TagKind::Enum {
            let spelling = format!("{} {}", kind.keyword(), name.map_or(Record::UNNAMED, |name| self.text(name)));
            ty = self.types.add_record(Record { spelling, is_union: kind == TagKind::Union, ..Record::default() }).1;
        }
        Tag { kind, ty, pos, is_defined: false }
    }

    /// (`:` specifier-qualifier-list)?
    fn underlying_type(&mut self) -> Parsed<Option<Scalar>> {
        let next = if self.at(TokenKind::Colon) { self.peek() } else { return Ok(None) };
        if !self.starts_type(next) {
            return Ok(None);
        }
        self.advance();
        let specifiers = self.type_specifiers("the type of an enumeration")?;
        let scalar = specifiers.ty.as_scalar().filter(|scalar| scalar.is_integer());
        if scalar.is_none() && !specifiers.ty.is_error() {
            self.error(specifiers.pos, "the type of an enumeration must be an integer");
        }
        Ok(scalar)
    }

    /// `{` enumerator (`,` enumerator)* `,`? `}`. Gives the underlying type.
    fn enumerators(&mut self, mut attributes: Vec<Attribute>, fixed: Option<Scalar>) -> Parsed<Type> {
        let opening = self.open_brace()?;
        let (mut value, mut lowest, mut highest) = (0_i128, 0, 0);
        loop {
            let (name, pos) = self.expect_identifier("an enumerator")?;
            self.attributes(&mut Vec::new())?;
            if self.eat(TokenKind::Equal) {
                value = self.integer_constant("the value of an enumerator")?.unwrap_or(value);
            }
            (lowest, highest) = (value.min(lowest), value.max(highest));
            let scalar = fixed.unwrap_or(smallest_integer(&[Scalar::Int, Scalar::UInt, Scalar::Long], value, value));
            if fixed.is_some() && !holds(scalar, value) {
                self.error(pos, format!("`{}` cannot hold the value {value}", scalar.name()));
            }
            let symbol = self.scopes.add_enumerator(Type::scalar(scalar), value as u64);
            self.declare_once(name, pos, symbol);
            value += 1;
            if !self.eat(TokenKind::Comma) || self.at(TokenKind::RightBrace) {
                break;
            }
        }
        self.close_brace(opening)?;
        self.attributes(&mut attributes)?;
        let choices = {
            use Scalar::*;
            [UChar, Char, UShort, Short, UInt, Int, ULong, Long]
        };
        let first = if has_attribute(&attributes, &AttributeKind::Packed) { 0 } else { 4 };
        Ok(Type::scalar(fixed.unwrap_or(smallest_integer(&choices[first..], lowest, highest))))
    }

    /// `{` member-declaration* `}` attribute*
    fn record_body(&mut self, id: RecordId, mut attributes: Vec<Attribute>, pos: Pos) -> Parsed<()> {
        let (member_limit, opening) = (self.packing.limit, self.open_brace()?);
        let mut fields = Vec::new();
        while !self.at(TokenKind::RightBrace) && !self.at_end() {
            self.recovering(|this| this.member_declaration(&mut fields));
        }
        self.close_brace(opening)?;
        self.attributes(&mut attributes)?;
        if let Some(open) = fields.iter().rev().skip(1).find(|field| !self.types.is_complete(field.ty)) {
            self.error(open.pos, "only the last member can be an array without a length");
        }
        let rules = Rules {
            is_packed: has_attribute(&attributes, &AttributeKind::Packed),
            alignment: requested_alignment(&attributes),
            layout: find_attribute!(attributes, AttributeKind::Layout(layout) => layout),
            member_limit,
        };
        self.lay_out(id, &fields, rules, pos, &mut Rebuilt::default());
        if self.types.record(id).depth > MAX_NESTING {
            return Err(self.too_deep(pos));
        }
        Ok(())
    }

    /// member-declaration: specifier-qualifier-list (declarator (`,` declarator)*)? `;` | static-assertion
    fn member_declaration(&mut self, fields: &mut Vec<Field>) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        } else if self.token.is(kw::STATIC_ASSERT) {
            return self.static_assertion();
        }
        let specifiers = self.type_specifiers("a member")?;
        let field = |name, pos, ty, attributes: &[Attribute]| {
            let is_packed = has_attribute(attributes, &AttributeKind::Packed);
            Field { name, pos, ty, is_packed, alignment: requested_alignment(attributes) }
        };
        if self.eat(TokenKind::Semicolon) {
            if specifiers.has_tag && self.types.as_record(specifiers.ty).is_some_and(Record::is_unnamed) {
                fields.push(field(None, specifiers.pos, specifiers.ty, &specifiers.attributes));
            } else {
                self.warn(warnings::MISSING_DECLARATIONS, specifiers.pos, "this declares no member".into());
            }
            return Ok(());
        }
        loop {
            if !self.at(TokenKind::Colon) {
                let declarator = self.declarator(&specifiers, Naming::Named)?;
                let ty = self.member_type(declarator.ty, declarator.pos);
                fields.push(field(declarator.name, declarator.pos, ty, &declarator.attributes));
            }
            if self.at(TokenKind::Colon) {
                self.error(self.token.pos, "OpenCL C has no bit-fields");
                return Err(Abandoned);
            }
            if !self.eat(TokenKind::Comma) {
                return self.semicolon();
            }
        }
    }

    fn member_type(&mut self, ty: Type, pos: Pos) -> Type {
        let problem = match self.types.kind(self.types.innermost_element(ty)) {
            Kind::Error => return ty,
            Kind::Image(..) | Kind::Sampler | Kind::Event | Kind::Function(_) => "",
            _ if !self.types.is_complete(ty) && self.types.element(ty).is_none() => ", which is incomplete",
            _ if ty.space() != Space::Unspecified => ": it lies in the address space of its struct or union",
            _ => return ty,
        };
        self.invalid_type(pos, format!("a member cannot have the type `{}`{problem}", self.spell(ty)))
    }

    /// Makes a member, or all those of an anonymous one, known by name.
    fn name_member(&mut self, record: &mut Record, member: Member, pos: Pos) {
        let inner = self.types.as_record(member.ty).filter(|_| member.name.is_none());
        let moved = |inner: &Member| Member {
            ty: inner.ty.within(member.ty),
            offset: member.offset.wrapping_add(inner.offset),
            ..*inner
        };
        let members = inner.iter().flat_map(|inner| inner.by_name.values()).map(moved).chain([member]);
        let repeated = members.filter_map(|member| record.by_name.insert(member.name?, member)?.name).min();
        if let Some(name) = repeated {
            let message = format!("there is already a member named `{}`", self.text(name));
            self.error(pos, message);
        }
    }

    fn lay_out(&mut self, id: RecordId, fields: &[Field], rules: Rules, pos: Pos, rebuilt: &mut Rebuilt) {
        let mut record = std::mem::take(self.types.record_mut(id));
        record.alignment = rules.alignment.unwrap_or(1).max(if rules.layout == Some(Layout::Std140) { 16 } else { 1 });
        record.by_name.reserve(fields.len());
        let mut size = 0_u64;
        for field in fields {
            let mut ty = rules.layout.map_or(field.ty, |layout| self.rebuild(field.ty, layout, field.pos, rebuilt));
            let natural = if rules.is_packed || field.is_packed { 1 } else { self.types.alignment(ty) };
            let alignment = natural.max(field.alignment.unwrap_or(1)).min(rules.member_limit.unwrap_or(u32::MAX));
            let offset = if record.is_union { 0 } else { size.next_multiple_of(alignment.into()) };
            let mut end = offset + self.types.size(ty);
            if let Some((scalar, 3)) = ty.numeric().filter(|_| rules.layout.is_some()) {
                // In the layouts of GLSL, a scalar may follow a vector of three at once.
                (ty, end) = (ty.without_padding(), end - u64::from(scalar.size()));
            }
            size = size.max(end);
            let inner = self.types.as_record(self.types.innermost_element(ty));
            record.alignment = record.alignment.max(alignment);
            record.has_const_member |= ty.is_const() || inner.is_some_and(|inner| inner.has_const_member);
            record.depth = record.depth.max(1 + inner.map_or(0, |inner| inner.depth));
            let member = Member { name: field.name, ty, offset: offset as u32 };
            record.members.push(member);
            self.name_member(&mut record, member, field.pos);
        }
        size = size.next_multiple_of(record.alignment.into());
        if size > MAX_OBJECT_SIZE {
            self.too_large("type", pos);
            for member in record.members.iter_mut().chain(record.by_name.values_mut()) {
                (member.ty, member.offset) = (Type::ERROR, 0);
            }
            size = 0;
        }
        (record.size, record.is_complete, record.layout) = (size as u32, true, rules.layout);
        *self.types.record_mut(id) = record;
    }

    /// The type, or what it points to, as `aclspv_layout` lays it out.
    pub(super) fn with_layout(&mut self, ty: Type, layout: Layout, pos: Pos) -> Type {
        let rebuilt = &mut Rebuilt::default();
        match self.types.pointee(ty) {
            Some(pointee) => {
                let element = self.rebuild_element(pointee, layout, pos, rebuilt);
                ty.replaced(self.types.pointer(element))
            }
            None => self.rebuild(ty, layout, pos, rebuilt),
        }
    }

    fn rebuild_element(&mut self, ty: Type, layout: Layout, pos: Pos, rebuilt: &mut Rebuilt) -> Type {
        let element = self.rebuild(ty, layout, pos, rebuilt);
        if layout == Layout::Std140 && !self.types.size(element).is_multiple_of(16) {
            element.padded()
        } else {
            element
        }
    }

    fn rebuild(&mut self, ty: Type, layout: Layout, pos: Pos, rebuilt: &mut Rebuilt) -> Type {
        let result = self.nested(|this| {
            Ok(match this.types.kind(ty) {
                Kind::Array(element, length) => {
                    let element = this.rebuild_element(element, layout, pos, rebuilt);
                    this.declared_array(element, length, pos)
                }
                Kind::Record(id) => this.rebuild_record(id, layout, pos, rebuilt).unwrap_or(ty),
                _ => ty,
            })
        });
        ty.replaced(result.unwrap_or(Type::ERROR))
    }

    /// A new record with the members of another, unless they would have the same offsets.
    fn rebuild_record(&mut self, id: RecordId, layout: Layout, pos: Pos, rebuilt: &mut Rebuilt) -> Option<Type> {
        let old = self.types.record(id);
        if old.layout.is_some_and(|own| own != layout) {
            let message = format!("`{}` already has another layout", old.spelling);
            return Some(self.invalid_type(pos, message));
        } else if old.layout.is_some() || !old.is_complete {
            return None;
        } else if let Some(&known) = rebuilt.get(&id) {
            return Some(known);
        }
        let field =
            |member: &Member| Field { name: member.name, pos, ty: member.ty, is_packed: false, alignment: None };
        let fields: Vec<Field> = old.members.iter().map(field).collect();
        let spelling = format!("{} {}", if layout == Layout::Std140 { "std140" } else { "std430" }, old.spelling);
        let (new_id, ty) = self.types.add_record(Record { spelling, is_union: old.is_union, ..Record::default() });
        self.lay_out(new_id, &fields, Rules { layout: Some(layout), ..Rules::default() }, pos, rebuilt);
        let (old, new) = (self.types.record(id), self.types.record(new_id));
        if (old.size, old.alignment, &old.members) == (new.size, new.alignment, &new.members) {
            return None;
        }
        rebuilt.insert(id, ty);
        Some(ty)
    }
}

fn holds(scalar: Scalar, value: i128) -> bool {
    arithmetic::integer_value(scalar, arithmetic::wrap(scalar, value as u64)) == value
}

/// The first of `choices` that holds both values, or else `ulong`.
pub(super) fn smallest_integer(choices: &[Scalar], lowest: i128, highest: i128) -> Scalar {
    choices.iter().copied().find(|&scalar| holds(scalar, lowest) && holds(scalar, highest)).unwrap_or(Scalar::ULong)
}
