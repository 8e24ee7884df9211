//! Type specifiers (GLSL 4.1).

use smallvec::SmallVec;
use tephrite_source::{Name, Span, TokenKind};

use super::expression::ADDITIVE;
use super::keywords::{self, Word};
use super::{MAX_NESTING, Parse, Parser, Stop};
use crate::qualifiers::{Key, Qualifiers, flag};
use crate::tree::{ExprId, SpirvId, SpirvOperand};
use crate::types::{Kind, Member, Size, Struct, Type};

impl Parser<'_> {
    pub(super) fn at_type(&mut self) -> bool {
        match (self.word(), self.token.name()) {
            (Word::Identifier, Some(name)) => self.scopes.type_named(name).is_some(),
            (word, _) => matches!(word, Word::Type(_) | Word::TypeStart),
        }
    }

    /// type_specifier: (type_name | struct_specifier | family `<` parameters `>`) array_sizes
    pub(super) fn type_specifier(&mut self) -> Parse<Type> {
        let ty = match (self.word(), self.token.name()) {
            (Word::TypeStart, Some(keywords::STRUCT)) => self.nested(Self::struct_specifier)?,
            (Word::TypeStart, Some(keywords::SPIRV_TYPE)) => self.nested(Self::spirv_type)?,
            (Word::TypeStart, Some(family)) => self.nested(|parser| parser.parametric_type(family))?,
            (Word::Type(ty), _) => {
                self.advance();
                ty
            }
            (Word::Identifier, Some(name)) => {
                let at = self.advance().pos;
                self.scopes.type_named(name).ok_or_else(|| {
                    self.report_unknown(name, at.into(), "is not a type");
                    Stop
                })?
            }
            _ => return Err(self.expected("a type")),
        };
        self.array_sizes(ty)
    }

    /// array_sizes: (`[` conditional? `]`)*
    #[inline]
    pub(super) fn array_sizes(&mut self, element: Type) -> Parse<Type> {
        if self.at(TokenKind::LeftBracket) { self.array_type(element) } else { Ok(element) }
    }

    fn array_type(&mut self, element: Type) -> Parse<Type> {
        let start = self.token.pos;
        let mut sizes = SmallVec::<[Size; 4]>::new();
        // `[[` opens an attribute.
        while self.at(TokenKind::LeftBracket) && self.peek().kind != TokenKind::LeftBracket {
            self.advance();
            let size = if self.at(TokenKind::RightBracket) { None } else { Some(self.nested(Self::conditional)?) };
            sizes.push(size.map_or(Size::Unsized, |size| self.check_size(size, 1, "an array's size")));
            self.expect(TokenKind::RightBracket)?;
        }
        let span = self.since(start);
        if self.shader.types.contents(element).depth as usize + sizes.len() > MAX_NESTING as usize {
            return Err(self.too_deep(span));
        }
        if sizes.len() + usize::from(self.shader.types.is_array(element)) > 1 {
            self.require(span, "an array of arrays", "430 310es");
        }
        self.ensure(element != Type::VOID, span, "there are no arrays of `void`");
        Ok(sizes.into_iter().rev().fold(element, |element, size| self.shader.types.array_of(element, size)))
    }

    /// family `<` (type `,`)? parameter (`,` parameter)* `>`
    fn parametric_type(&mut self, family: Name) -> Parse<Type> {
        let start = self.advance().pos;
        self.expect(TokenKind::Less)?;
        let mut component = None;
        if matches!(family, keywords::COOPMAT | keywords::COOPVEC | keywords::VECTOR | keywords::TENSOR) {
            component = Some(self.type_specifier()?);
            self.expect(TokenKind::Comma)?;
        }
        let mut parameters = SmallVec::<[ExprId; 8]>::new();
        self.separated(|parser| parser.binary(ADDITIVE).map(|parameter| parameters.push(parameter)))?;
        self.expect(TokenKind::Greater)?;
        Ok(self.check_parametric_type(family, component, &parameters, self.since(start)))
    }

    /// struct_specifier: `struct` name? members
    fn struct_specifier(&mut self) -> Parse<Type> {
        let keyword = Span::from(self.advance().pos);
        let name = if self.at(TokenKind::LeftBrace) { None } else { Some(self.identifier()?) };
        let members = self.members()?;
        let span = name.map_or(keyword, |name| name.1);
        let ty = self.declare_struct(name.map(|name| name.0), members, span);
        if self.shader.types.contents(ty).depth > MAX_NESTING { Err(self.too_deep(span)) } else { Ok(ty) }
    }

    /// members: `{` (qualifiers type_specifier name array_sizes (`,` name array_sizes)* `;`)+ `}`
    pub(super) fn members(&mut self) -> Parse<Vec<Member>> {
        self.expect(TokenKind::LeftBrace)?;
        let mut members = Vec::with_capacity(8);
        loop {
            let read = self.recovering(|parser| parser.member_declaration(&mut members));
            if self.eat(TokenKind::RightBrace) {
                return Ok(members);
            }
            if read.is_none() && self.is_finished() {
                return Err(Stop);
            }
        }
    }

    /// The members of a `buffer_reference` that is defined where it is used.
    fn unnamed_reference(&mut self, qualifiers: Qualifiers) -> Parse<Type> {
        let span = Span::from(self.token.pos);
        self.require(span, "a block inside another", "EXT_structured_descriptor_heap");
        let members = self.members()?;
        let id = self.shader.types.add_struct(Struct { name: None, members: Vec::new(), block: None });
        self.close_block(id, qualifiers, members, span);
        Ok(self.shader.types.intern(Kind::Reference(id)))
    }

    fn member_declaration(&mut self, members: &mut Vec<Member>) -> Parse<()> {
        let mut qualifiers = self.qualifiers()?;
        let start = self.token.pos;
        let takes_id = |id| matches!(self.shader[SpirvId(id)].operands[..], [SpirvOperand::Id(_)]);
        self.ensure(!qualifiers.all(Key::Decoration).any(takes_id), start, "a member cannot be decorated with an id");
        self.ensure(!self.token.is(keywords::STRUCT), start, "a structure cannot be defined inside another");
        let base = match qualifiers.has(flag::BUFFER_REFERENCE) && self.at(TokenKind::LeftBrace) {
            true => self.nested(|parser| parser.unnamed_reference(std::mem::take(&mut qualifiers)))?,
            false => self.type_specifier()?,
        };
        qualifiers.precision = self.precision_of(base, qualifiers.precision, self.since(start));
        self.separated(|parser| {
            let (name, span) = parser.identifier()?;
            let ty = parser.array_sizes(base)?;
            members.push(Member { name, ty, qualifiers: qualifiers.clone(), span, implied_length: 0 });
            Ok(())
        })?;
        self.expect(TokenKind::Semicolon)
    }
}
