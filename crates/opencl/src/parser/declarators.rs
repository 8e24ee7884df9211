//! Declarators and parameter lists (C99 6.7.5).
//!
//! A declarator is read as a list of derivations, which are then applied to the specifiers' type.

use smallvec::SmallVec;
use tephrite_source::{Name, Pos, TokenKind};

use super::specifiers::{Qualification, Specifiers};
use super::{Abandoned, Parsed, Parser};
use crate::attribute::{Attribute, AttributeKind, find_attribute, has_attribute};
use crate::keywords as kw;
use crate::tree::Parameter;
use crate::types::{Kind, MAX_OBJECT_SIZE, Scalar, Signature, Space, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Named,
    Abstract,
    Either,
}

pub(super) struct Declarator {
    pub name: Option<Name>,
    pub pos: Pos,
    pub ty: Type,
    /// Its own and those of the specifiers.
    pub attributes: Vec<Attribute>,
    /// Those of the function that it declares, if they are written here.
    pub parameters: Option<Vec<Parameter>>,
    pub is_variadic: bool,
    /// What stands in the brackets of an array parameter.
    pub array_qualification: Qualification,
}

enum Derivation {
    Pointer(Qualification),
    Array(Option<u32>, Qualification),
    Function(Vec<Parameter>),
    /// An array whose length has been reported.
    Invalid,
}

/// In the order in which they apply.
type Derivations = SmallVec<[(Derivation, Pos); 2]>;

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let mut declarator = Declarator {
            name: None,
            pos: self.token.pos,
            ty: specifiers.ty,
            attributes: if specifiers.attributes.is_empty() { Vec::new() } else { specifiers.attributes.clone() },
            parameters: None,
            is_variadic: false,
            array_qualification: Qualification::NONE,
        };
        let mut derivations = Derivations::new();
        self.derivations(&mut declarator, naming, &mut derivations)?;
        self.attributes(&mut declarator.attributes)?;
        if !declarator.attributes.is_empty() {
            declarator.ty = self.apply_type_attributes(declarator.ty, &declarator.attributes, derivations.is_empty());
        }
        for (derivation, pos) in derivations {
            (declarator.parameters, declarator.array_qualification) = (None, Qualification::NONE);
            declarator.ty = match derivation {
                Derivation::Pointer(qualification) => {
                    let pointer = self.declared_pointer(declarator.ty, pos);
                    self.qualify(pointer, qualification, pos)
                }
                Derivation::Array(length, qualification) => {
                    declarator.array_qualification = qualification;
                    self.declared_array(declarator.ty, length, pos)
                }
                Derivation::Function(parameters) => {
                    let function = self.declared_function(declarator.ty, &parameters, pos);
                    declarator.parameters = Some(parameters);
                    function
                }
                Derivation::Invalid => Type::ERROR,
            };
        }
        if !declarator.attributes.is_empty() {
            declarator.ty = self.apply_type_annotations(declarator.ty, &declarator.attributes, declarator.pos);
        }
        Ok(declarator)
    }

    /// declarator: (`*` qualifier*)* (identifier | `(` declarator `)`)? (`[` length? `]` | `(` parameters `)`)*
    fn derivations(&mut self, declarator: &mut Declarator, naming: Naming, into: &mut Derivations) -> Parsed<()> {
        let nesting = self.nesting;
        self.attributes(&mut declarator.attributes)?;
        while self.at(TokenKind::Star) {
            self.descend()?;
            let (pos, mut qualification) = (self.advance(), Qualification::NONE);
            while self.qualifier(&mut qualification, &mut declarator.attributes)? {}
            into.push((Derivation::Pointer(qualification), pos));
        }
        let suffixes_at = into.len();
        if let Some(name) = self.identifier().filter(|_| naming != Naming::Abstract) {
            (declarator.name, declarator.pos) = (Some(name), self.advance());
        } else if self.at(TokenKind::LeftParen) && (naming == Naming::Named || !self.at_parameters()) {
            self.advance();
            self.nested(|this| this.derivations(declarator, naming, into))?;
            self.expect(TokenKind::RightParen)?;
        } else if self.at(TokenKind::Caret) {
            return Err(self.refuse_block());
        } else if naming == Naming::Named {
            return Err(self.expected("a name"));
        }
        while matches!(self.token.kind, TokenKind::LeftBracket | TokenKind::LeftParen) {
            self.descend()?;
            let (is_array, pos) = (self.at(TokenKind::LeftBracket), self.advance());
            let suffix =
                if is_array { self.array_suffix()? } else { Derivation::Function(self.parameters(declarator)?) };
            into.insert(suffixes_at, (suffix, pos));
        }
        self.nesting = nesting;
        Ok(())
    }

    #[cold]
    pub(super) fn refuse_block(&mut self) -> Abandoned {
        self.error(self.token.pos, "blocks belong to device-side enqueue, which is not supported");
        Abandoned
    }

    /// Whether the current `(` opens a parameter list rather than a nested declarator.
    fn at_parameters(&mut self) -> bool {
        let next = self.peek();
        next.kind == TokenKind::RightParen || self.starts_type(next)
    }

    /// (`static` | qualifier)* constant-expression? `]`
    fn array_suffix(&mut self) -> Parsed<Derivation> {
        let mut qualification = Qualification::NONE;
        while self.eat_word(kw::STATIC) || self.qualifier(&mut qualification, &mut Vec::new())? {}
        if self.eat(TokenKind::RightBracket) {
            return Ok(Derivation::Array(None, qualification));
        }
        let pos = self.token.pos;
        let length = self.integer_constant("the length of an array")?;
        self.expect(TokenKind::RightBracket)?;
        let Some(length) = length else { return Ok(Derivation::Invalid) };
        if length < 0 {
            self.error(pos, format!("the length of an array cannot be negative, and this is {length}"));
            return Ok(Derivation::Invalid);
        }
        Ok(Derivation::Array(Some(length.try_into().unwrap_or(u32::MAX)), qualification))
    }

    /// (`void` | parameter (`,` parameter)*)? `)`
    fn parameters(&mut self, function: &mut Declarator) -> Parsed<Vec<Parameter>> {
        if function.name.is_some() && self.at_identifier_list() {
            return self.old_style_parameters();
        }
        let mut parameters = Vec::new();
        while !(parameters.is_empty() && self.at(TokenKind::RightParen)) {
            if self.at(TokenKind::Ellipsis) {
                let pos = self.advance();
                function.is_variadic = function.name.is_some_and(|name| self.text(name) == "printf");
                if !function.is_variadic {
                    self.error(pos, "OpenCL C has no functions with a variable number of arguments");
                }
                break;
            }
            let specifiers = self.type_specifiers("a parameter")?;
            let parameter = self.parameter(&specifiers)?;
            if !parameter.ty.is_void() {
                parameters.push(parameter);
            } else if parameter.name.is_some() || !parameters.is_empty() || !self.at(TokenKind::RightParen) {
                self.error(parameter.pos, "a parameter cannot have the type `void`");
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RightParen)?;
        Ok(parameters)
    }

    /// The declarator or abstract declarator of a parameter.
    pub(super) fn parameter(&mut self, specifiers: &Specifiers) -> Parsed<Parameter> {
        let Declarator { name, pos, mut ty, attributes, array_qualification, .. } =
            self.declarator(specifiers, Naming::Either)?;
        let mut array = None;
        if let Some(element) = self.types.element(ty) {
            array = Some(ty);
            let pointer = self.declared_pointer(element, pos);
            ty = self.qualify(pointer, array_qualification, pos);
        } else if matches!(self.types.kind(ty), Kind::Function(_)) {
            ty = self.declared_pointer(ty, pos);
        } else if !matches!(ty.space(), Space::Unspecified | Space::Private) && !ty.is_error() {
            let message = format!("a parameter is private, so it cannot be `{}`", ty.space().name());
            self.error(pos, message).help("only what a pointer points to can be in another address space");
        }
        Ok(Parameter { name, pos, ty: ty.in_space(Space::Private), array, type_name: specifiers.type_name, attributes })
    }

    fn declared_pointer(&mut self, pointee: Type, pos: Pos) -> Type {
        match self.types.kind(pointee) {
            Kind::Function(_) => self.invalid_type(pos, "OpenCL C has no pointers to functions".into()),
            Kind::Image(..) | Kind::Sampler => {
                self.invalid_type(pos, format!("there are no pointers to `{}`", self.spell(pointee)))
            }
            _ if pointee.space() == Space::Unspecified && self.has_generic_space() => {
                self.types.pointer(pointee.in_space(Space::Generic))
            }
            _ => self.types.pointer(pointee),
        }
    }

    pub(super) fn declared_array(&mut self, element: Type, length: Option<u32>, pos: Pos) -> Type {
        if !self.types.is_complete(element) || element.is_image() || element.is(Type::SAMPLER) {
            return self.invalid_type(pos, format!("there are no arrays of `{}`", self.spell(element)));
        }
        let array = self.types.array(element, length);
        if self.types.size(array) > MAX_OBJECT_SIZE || length > Some(MAX_OBJECT_SIZE as u32) {
            return self.too_large("array", pos);
        }
        array
    }

    #[cold]
    pub(super) fn too_large(&mut self, what: &str, pos: Pos) -> Type {
        self.invalid_type(pos, format!("this {what} has more than {MAX_OBJECT_SIZE} bytes, which is the limit"))
    }

    fn declared_function(&mut self, mut result: Type, parameters: &[Parameter], pos: Pos) -> Type {
        if matches!(self.types.kind(result), Kind::Array(..) | Kind::Function(_) | Kind::Image(..) | Kind::Sampler) {
            result = self.invalid_type(pos, format!("a function cannot return `{}`", self.spell(result)));
        } else if result.space() != Space::Unspecified {
            self.error(pos, "the result of a function cannot have an address space");
        }
        let parameters = parameters.iter().map(|parameter| parameter.ty.unqualified()).collect();
        self.types.function(Signature { result: result.unqualified(), parameters })
    }

    /// Applies the attributes that change the specifiers' type, even where they follow the declarator.
    fn apply_type_attributes(&mut self, mut ty: Type, attributes: &[Attribute], is_plain: bool) -> Type {
        for attribute in attributes {
            ty = match attribute.kind {
                AttributeKind::VectorLanes(lanes) => self.declared_vector(ty, lanes, attribute.pos),
                AttributeKind::VectorBytes(bytes) => {
                    let size = self.types.size(ty).max(1) as u32;
                    self.declared_vector(ty, if bytes % size == 0 { bytes / size } else { 0 }, attribute.pos)
                }
                AttributeKind::IntegerBytes(bytes) => self.resized_integer(ty, bytes, is_plain, attribute.pos),
                AttributeKind::StorageClass(space) => match self.types.pointee(ty) {
                    Some(pointee) if is_plain => ty.replaced(self.types.pointer(pointee.in_space(space))),
                    _ => ty.in_space(space),
                },
                _ => ty,
            };
        }
        ty
    }

    /// Applies the annotations that change the declarator's whole type.
    fn apply_type_annotations(&mut self, mut ty: Type, attributes: &[Attribute], pos: Pos) -> Type {
        if has_attribute(attributes, &AttributeKind::Vector) {
            ty = match self.types.kind(ty) {
                Kind::Array(element, Some(lanes)) => self.declared_vector(element.within(ty), lanes, pos),
                _ => self.invalid_type(pos, "`aclspv_vec` needs an array with a length".into()),
            };
        }
        match find_attribute!(attributes, AttributeKind::Layout(layout) => layout) {
            Some(layout) => self.with_layout(ty, layout, pos),
            None => ty,
        }
    }

    fn resized_integer(&mut self, ty: Type, bytes: u32, is_plain: bool, pos: Pos) -> Type {
        let Some(old) = ty.as_scalar().filter(|&old| is_plain && old.is_integer() && old != Scalar::Bool) else {
            return self.invalid_type(pos, "`mode` applies only to integer types here".into());
        };
        let fits = |new: &&Scalar| new.is_integer() && new.is_signed() == old.is_signed() && new.size() == bytes;
        Scalar::ALL[1..].iter().find(fits).map_or(ty, |&new| ty.replaced(Type::scalar(new)))
    }

    fn declared_vector(&mut self, element: Type, lanes: u32, pos: Pos) -> Type {
        match element.as_scalar().filter(|&scalar| scalar != Scalar::Bool).map(|scalar| Type::vector(scalar, lanes)) {
            Some(Type::ERROR) => self.invalid_type(pos, "a vector has 2, 3, 4, 8 or 16 components".into()),
            Some(vector) => element.replaced(vector),
            None if element.is_error() => element,
            None => self.invalid_type(pos, format!("there are no vectors of `{}`", self.spell(element))),
        }
    }
}
