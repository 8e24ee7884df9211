//! Declaration specifiers and type names (C99 6.7.1 to 6.7.6, OpenCL C 6.7 and 6.8).

use tephrite_source::{Name, Pos, Token, TokenKind};

use super::declarators::Naming;
use super::scope::Symbol;
use super::{Abandoned, Parsed, Parser};
use crate::attribute::{Attribute, AttributeKind};
use crate::types::{Access, Kind, Qualifiers, Scalar, Space, Type};
use crate::{Version, keywords as kw};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StorageClass {
    None,
    Typedef,
    Static,
    Extern,
}

pub(super) struct Specifiers {
    pub ty: Type,
    pub pos: Pos,
    pub storage: StorageClass,
    pub is_inline: bool,
    pub is_kernel: bool,
    /// `__auto_type`: the initializer gives the type, and `ty` only the qualifiers.
    pub is_deduced: bool,
    /// Whether a struct, union or enum was written out, rather than named by a typedef.
    pub has_tag: bool,
    pub type_name: Option<(Name, Type)>,
    pub attributes: Vec<Attribute>,
}

/// `const`, `volatile`, `restrict` and an address space, as written before a type or after a `*`.
#[derive(Clone, Copy)]
pub(super) struct Qualification {
    pub qualifiers: Qualifiers,
    pub space: Space,
}

impl Qualification {
    pub const NONE: Qualification = Qualification { qualifiers: Qualifiers::NONE, space: Space::Unspecified };
}

/// The words that name a type.
#[derive(Default)]
struct TypeWords {
    base: Option<Type>,
    /// Whether `base` came from a keyword, which `signed`, `short` and `long` may modify.
    base_is_keyword: bool,
    is_signed: Option<bool>,
    shorts: u32,
    longs: u32,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none() && !self.has_modifier()
    }

    fn has_modifier(&self) -> bool {
        self.is_signed.is_some() || self.shorts + self.longs > 0
    }

    fn combine(&self) -> Option<Type> {
        if !self.has_modifier() {
            return self.base;
        }
        let signed = match (self.base.unwrap_or(Type::INT), self.shorts, self.longs) {
            _ if self.base.is_some() && !self.base_is_keyword => return None,
            (Type::DOUBLE, 0, 1) if self.is_signed.is_none() => Scalar::Double,
            (Type::CHAR, 0, 0) => Scalar::Char,
            (Type::INT, 0, 0) => Scalar::Int,
            (Type::INT, 1, 0) => Scalar::Short,
            (Type::INT, 0, 1 | 2) => Scalar::Long,
            _ => return None,
        };
        Some(Type::scalar(if self.is_signed == Some(false) { signed.unsigned() } else { signed }))
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn starts_type(&mut self, token: Token) -> bool {
        token.name().is_some_and(|name| {
            if kw::is_keyword(name) { kw::starts_type(name) } else { matches!(self.symbol(name), Symbol::Type(_)) }
        })
    }

    /// declaration-specifiers: (storage-class | type-specifier | qualifier | function-specifier | attribute)+
    pub(super) fn specifiers(&mut self, attributes: Vec<Attribute>) -> Parsed<Specifiers> {
        let mut specifiers = Specifiers {
            ty: Type::ERROR,
            pos: self.token.pos,
            storage: StorageClass::None,
            is_inline: false,
            is_kernel: false,
            is_deduced: false,
            has_tag: false,
            type_name: None,
            attributes,
        };
        let (mut words, mut qualification, mut access) = (TypeWords::default(), Qualification::NONE, None);
        while let Some(name) = self.token.name() {
            let pos = self.token.pos;
            if !kw::is_keyword(name) {
                if !words.is_empty() {
                    break;
                }
                let Some(ty) = self.named_type(name) else { break };
                (words.base, specifiers.type_name) = (Some(ty), Some((name, ty)));
            } else if let Some(ty) = self.type_specifier(name, &mut specifiers)? {
                if words.base.replace(ty).is_some() {
                    self.error(pos, "this declaration already has a type");
                    words.base = Some(Type::ERROR);
                }
                words.base_is_keyword = name <= kw::DOUBLE;
            } else if !self.qualifier(&mut qualification, &mut specifiers.attributes)? {
                match name {
                    kw::SIGNED | kw::SIGNED_GNU | kw::UNSIGNED => {
                        if words.is_signed.replace(name != kw::UNSIGNED) == Some(name == kw::UNSIGNED) {
                            self.error(pos, "a type cannot be both signed and unsigned");
                        }
                    }
                    kw::SHORT => words.shorts += 1,
                    kw::LONG => words.longs += 1,
                    _ if (kw::READ_ONLY..=kw::READ_WRITE_LONG).contains(&name) => {
                        let chosen = Access::ALL[(name.index() - kw::READ_ONLY.index()) / 2];
                        if access.replace((chosen, pos)).is_some_and(|(earlier, _)| earlier != chosen) {
                            self.error(pos, "an image has only one access qualifier");
                        }
                    }
                    kw::ALIGNAS => {
                        self.alignment_specifier(&mut specifiers.attributes)?;
                        continue;
                    }
                    _ if self.storage_specifier(name, &mut specifiers) => {}
                    _ => break,
                }
                self.advance();
            }
        }
        let ty = match words.combine() {
            Some(ty) => ty,
            None if words.is_empty() => return Err(self.expected("a type")),
            None => self.invalid_type(specifiers.pos, "these words do not name a type of OpenCL C".into()),
        };
        let ty = self.check_available(ty, specifiers.pos);
        let ty = access.map_or(ty, |(access, pos)| self.with_access(ty, access, pos));
        specifiers.ty = self.qualify(ty, qualification, specifiers.pos);
        Ok(specifiers)
    }

    #[cold]
    pub(super) fn invalid_type(&mut self, pos: Pos, message: String) -> Type {
        self.error(pos, message);
        Type::ERROR
    }

    /// Takes the current identifier as a type if it is one, or if what follows shows that it was meant as one.
    fn named_type(&mut self, name: Name) -> Option<Type> {
        let ty = match self.symbol(name) {
            Symbol::Type(ty) => ty,
            symbol @ (Symbol::Undeclared | Symbol::Invalid)
                if matches!(self.peek().kind, TokenKind::Identifier | TokenKind::Star) =>
            {
                if matches!(symbol, Symbol::Undeclared) {
                    self.undeclared(name, self.token.pos, "unknown type");
                }
                Type::ERROR
            }
            _ => return None,
        };
        self.advance();
        Some(ty)
    }

    /// Parses a specifier that starts with a keyword and gives a whole type.
    fn type_specifier(&mut self, name: Name, specifiers: &mut Specifiers) -> Parsed<Option<Type>> {
        let ty = match name {
            kw::VOID => Type::VOID,
            kw::BOOL | kw::BOOL_C99 => Type::BOOL,
            kw::CHAR => Type::CHAR,
            kw::INT => Type::INT,
            kw::HALF | kw::FLOAT16 => Type::HALF,
            kw::FLOAT => Type::FLOAT,
            kw::DOUBLE => Type::DOUBLE,
            kw::AUTO_TYPE => {
                specifiers.is_deduced = true;
                Type::INT
            }
            kw::STRUCT | kw::UNION | kw::ENUM => {
                specifiers.has_tag = true;
                return self.nested(Self::tagged_type).map(Some);
            }
            kw::TYPEOF | kw::TYPEOF_SHORT | kw::TYPEOF_GNU => {
                self.advance();
                return self.nested(Self::parenthesized_type_or_expression).map(Some);
            }
            kw::ATOMIC => return self.nested(Self::atomic_type).map(Some),
            kw::COMPLEX => {
                self.error(self.token.pos, "OpenCL C has no complex types");
                return Err(Abandoned);
            }
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(ty))
    }

    /// `(` (type-name | expression) `)`. An automatic variable's type is given without its address space.
    fn parenthesized_type_or_expression(&mut self) -> Parsed<Type> {
        self.expect(TokenKind::LeftParen)?;
        let ty = if self.starts_type(self.token) {
            self.type_name()?
        } else {
            let ty = self.unevaluated_type(Self::expression)?;
            if ty.space() == Space::Private { ty.in_space(Space::Unspecified) } else { ty }
        };
        self.expect(TokenKind::RightParen)?;
        Ok(ty)
    }

    /// `_Atomic` `(` type-name `)`
    fn atomic_type(&mut self) -> Parsed<Type> {
        let pos = self.advance();
        let ty = self.parenthesized_type_or_expression()?;
        Ok(match ty.as_scalar() {
            Some(scalar) if scalar.can_be_atomic() => Type::atomic(scalar),
            _ => self.invalid_type(pos, format!("there is no atomic type for `{}`", self.spell(ty))),
        })
    }

    /// `_Alignas` `(` (type-name | constant-expression) `)`
    fn alignment_specifier(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<()> {
        let pos = self.advance();
        self.expect(TokenKind::LeftParen)?;
        let alignment = if self.starts_type(self.token) {
            let ty = self.nested(Self::type_name)?;
            Some(self.types.alignment(ty))
        } else {
            self.nested(Self::alignment)?
        };
        attributes.extend(alignment.map(|alignment| Attribute { pos, kind: AttributeKind::Aligned(alignment) }));
        self.expect(TokenKind::RightParen).map(drop)
    }

    fn storage_specifier(&mut self, name: Name, specifiers: &mut Specifiers) -> bool {
        let mut storage = StorageClass::None;
        match name {
            kw::TYPEDEF => storage = StorageClass::Typedef,
            kw::STATIC => storage = StorageClass::Static,
            kw::EXTERN => storage = StorageClass::Extern,
            kw::INLINE | kw::INLINE_SHORT | kw::INLINE_GNU => specifiers.is_inline = true,
            kw::KERNEL | kw::KERNEL_LONG => specifiers.is_kernel = true,
            kw::NORETURN | kw::EXTENSION => {}
            kw::AUTO | kw::REGISTER => {
                let message = format!("OpenCL C has no `{}` storage class", self.text(name));
                self.error(self.token.pos, message).help("remove it");
            }
            _ => return false,
        }
        if storage != StorageClass::None {
            if specifiers.storage != StorageClass::None && specifiers.storage != storage {
                self.error(self.token.pos, "this declaration already has a storage class");
            }
            specifiers.storage = storage;
        }
        true
    }

    /// Parses a qualifier, an address space or attributes, if one of those is current.
    pub(super) fn qualifier(&mut self, into: &mut Qualification, attributes: &mut Vec<Attribute>) -> Parsed<bool> {
        let Some(name) = self.token.name().filter(|&name| kw::starts_declaration(name)) else { return Ok(false) };
        let (qualifiers, space) = match name {
            kw::CONST | kw::CONST_SHORT | kw::CONST_GNU => (Qualifiers::CONST, None),
            kw::VOLATILE | kw::VOLATILE_SHORT | kw::VOLATILE_GNU => (Qualifiers::VOLATILE, None),
            kw::RESTRICT | kw::RESTRICT_SHORT | kw::RESTRICT_GNU => (Qualifiers::RESTRICT, None),
            kw::NONNULL | kw::NULLABLE => (Qualifiers::NONE, None),
            kw::GLOBAL | kw::GLOBAL_LONG => (Qualifiers::NONE, Some(Space::Global)),
            kw::LOCAL | kw::LOCAL_LONG => (Qualifiers::NONE, Some(Space::Local)),
            kw::CONSTANT | kw::CONSTANT_LONG => (Qualifiers::NONE, Some(Space::Constant)),
            kw::PRIVATE | kw::PRIVATE_LONG => (Qualifiers::NONE, Some(Space::Private)),
            kw::GENERIC | kw::GENERIC_LONG => (Qualifiers::NONE, Some(Space::Generic)),
            kw::ATTRIBUTE | kw::ATTRIBUTE_SHORT | kw::DECLSPEC => return self.attributes(attributes).map(|()| true),
            _ => return Ok(false),
        };
        let pos = self.advance();
        into.qualifiers = into.qualifiers.union(qualifiers);
        if let Some(space) = space {
            if space == Space::Generic && !self.has_generic_space() {
                self.error(pos, "the generic address space needs OpenCL C 2.0 or 3.0").help("pass -cl-std=CL2.0");
            }
            self.check_one_space(into.space, space, pos);
            into.space = space;
        }
        Ok(true)
    }

    fn check_one_space(&mut self, earlier: Space, later: Space, pos: Pos) {
        if earlier != Space::Unspecified && earlier != later {
            self.error(pos, format!("a type cannot be both `{}` and `{}`", earlier.name(), later.name()));
        }
    }

    pub(super) fn qualify(&mut self, ty: Type, Qualification { qualifiers, space }: Qualification, pos: Pos) -> Type {
        if qualifiers.contains(Qualifiers::RESTRICT)
            && !ty.is_error()
            && !self.types.is_pointer(self.types.innermost_element(ty))
        {
            self.error(pos, format!("`restrict` needs a pointer, and this is `{}`", self.spell(ty)));
        }
        if space == Space::Unspecified {
            return ty.qualified(qualifiers);
        }
        self.check_one_space(ty.space(), space, pos);
        ty.qualified(qualifiers).in_space(space)
    }

    fn with_access(&mut self, ty: Type, access: Access, pos: Pos) -> Type {
        match self.types.kind(ty) {
            Kind::Error => ty,
            Kind::Image(..) if access == Access::ReadWrite && self.version() < Version::V2_0 => {
                self.invalid_type(pos, "`read_write` images need OpenCL C 2.0 or 3.0".into())
            }
            Kind::Image(shape, _) => ty.replaced(Type::image(shape, access)),
            _ => self.invalid_type(pos, format!("`{}` qualifies only images", access.name())),
        }
    }

    /// Refuses a type that the target lacks.
    fn check_available(&mut self, ty: Type, pos: Pos) -> Type {
        let features = self.options.features;
        let feature = match ty.numeric() {
            _ if self.in_library => return ty,
            Some((Scalar::Double, _)) if !features.fp64 => "cl_khr_fp64",
            Some((Scalar::Half, 2..)) if !features.fp16 => "cl_khr_fp16",
            None if !features.images && (ty.is_image() || ty.is(Type::SAMPLER)) => "images",
            _ => return ty,
        };
        self.invalid_type(pos, format!("the type `{}` needs {feature}, which the target lacks", self.spell(ty)))
    }

    /// Specifiers where only those of a type are allowed, as in a parameter or a member.
    pub(super) fn type_specifiers(&mut self, what: &str) -> Parsed<Specifiers> {
        let specifiers = self.specifiers(Vec::new())?;
        if specifiers.storage != StorageClass::None || specifiers.is_inline || specifiers.is_kernel {
            self.error(specifiers.pos, format!("{what} cannot be `static`, `extern`, `typedef`, `inline` or `kernel`"));
        } else if specifiers.is_deduced {
            self.error(specifiers.pos, format!("{what} cannot use `__auto_type`"));
        }
        Ok(specifiers)
    }

    /// type-name: specifier-qualifier-list abstract-declarator?
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let specifiers = self.type_specifiers("a type name")?;
        if self.at(TokenKind::RightParen) && specifiers.attributes.is_empty() {
            return Ok(specifiers.ty);
        }
        Ok(self.declarator(&specifiers, Naming::Abstract)?.ty)
    }
}
