//! GNU and OpenCL attributes (OpenCL C 6.13).

use tephrite_ir::Hint;
use tephrite_source::{Pos, TokenKind, WordTable, word_table};

use super::{Parsed, Parser};
use crate::attribute::{Attribute, AttributeKind};
use crate::types::{Space, Type};
use crate::{keywords as kw, warnings};

/// The largest alignment that can be asked for.
const MAX_ALIGNMENT: u32 = 1 << 16;

static EFFECTIVE: WordTable = word_table!(
    "aligned packed ext_vector_type vector_size overloadable always_inline noinline weak visibility dllexport
     opencl_unroll_hint reqd_work_group_size work_group_size_hint vec_type_hint intel_reqd_sub_group_size annotate
     address_space opencl_global opencl_local opencl_constant opencl_private opencl_generic mode"
);

/// Attributes that are not supported, and that would change results if they were ignored.
static REFUSED: WordTable = word_table!("cleanup constructor destructor matrix_type");

/// Attributes that change nothing here.
static HARMLESS: WordTable = word_table!(
    "alloc_size artificial assume_aligned cold const convergent deprecated dllimport endian fallthrough flatten format
     gnu_inline hot internal_linkage leaf malloc may_alias maybe_unused minsize nodebug noduplicate nonnull noreturn
     nosvm nothrow optnone pure returns_nonnull unused used warn_unused_result"
);

pub(crate) fn is_known_attribute(name: &str) -> bool {
    EFFECTIVE.find(bare(name)).or(HARMLESS.find(bare(name))).is_some()
}

/// `__packed__` is `packed`.
fn bare(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

impl Parser<'_> {
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Vec<Attribute>) -> Parsed<()> {
        while matches!(self.token.name(), Some(kw::ATTRIBUTE | kw::ATTRIBUTE_SHORT | kw::DECLSPEC)) {
            self.attribute_list(into)?;
        }
        Ok(())
    }

    /// `__attribute__` `(` `(` attribute? (`,` attribute?)* `)` `)` | `__declspec` `(` attribute `)`
    #[inline(never)]
    fn attribute_list(&mut self, into: &mut Vec<Attribute>) -> Parsed<()> {
        let parentheses = if self.token.is(kw::DECLSPEC) { 1 } else { 2 };
        self.advance();
        for _ in 0..parentheses {
            self.expect(TokenKind::LeftParen)?;
        }
        loop {
            if let Some(name) = self.token.name() {
                let (text, pos) = (self.preprocessor.context.names.text(name), self.token.pos);
                let effective = EFFECTIVE.find(bare(text)).map(|index| EFFECTIVE.word(index));
                if REFUSED.find(bare(text)).is_some() {
                    self.error(pos, format!("the attribute `{text}` is not supported"));
                } else if !is_known_attribute(text) {
                    self.warn(warnings::UNKNOWN_ATTRIBUTES, pos, format!("the unknown attribute `{text}` is ignored"));
                }
                self.advance();
                match effective {
                    Some(word) => {
                        let kind = self.nested(|this| this.attribute(word, pos))?;
                        self.add_attribute(into, kind, pos);
                    }
                    None => self.skip_arguments()?,
                }
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        for _ in 0..parentheses {
            self.expect(TokenKind::RightParen)?;
        }
        Ok(())
    }

    fn add_attribute(&mut self, into: &mut Vec<Attribute>, kind: Option<AttributeKind>, pos: Pos) {
        let Some(kind) = kind else { return };
        let may_repeat = matches!(
            kind,
            AttributeKind::Aligned(_)
                | AttributeKind::ExecutionMode(..)
                | AttributeKind::Visible(_)
                | AttributeKind::Unroll(_)
        );
        let same_kind = |other: &&Attribute| std::mem::discriminant(&other.kind) == std::mem::discriminant(&kind);
        match if may_repeat { None } else { into.iter().find(same_kind) } {
            Some(earlier) if earlier.kind != kind => {
                self.error(pos, "this contradicts an earlier attribute").note(earlier.pos, "the earlier one");
            }
            Some(_) => {}
            None => into.push(Attribute { pos, kind }),
        }
    }

    fn skip_arguments(&mut self) -> Parsed<()> {
        let mut depth = u32::from(self.eat(TokenKind::LeftParen));
        while depth > 0 {
            match self.token.kind {
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                TokenKind::End | TokenKind::Semicolon => return Err(self.missing(TokenKind::RightParen)),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }

    /// The arguments of the attribute `word`. Gives nothing if they are wrong, or if it has no effect.
    fn attribute(&mut self, word: &str, pos: Pos) -> Parsed<Option<AttributeKind>> {
        let has_arguments = self.at(TokenKind::LeftParen);
        let plain = match word {
            "aligned" if !has_arguments => AttributeKind::Aligned(16),
            "opencl_unroll_hint" if !has_arguments => AttributeKind::Unroll(Hint::Unroll),
            "packed" => AttributeKind::Packed,
            "overloadable" => AttributeKind::Overloadable,
            "always_inline" => AttributeKind::AlwaysInline,
            "noinline" => AttributeKind::NoInline,
            "weak" => AttributeKind::Weak,
            "dllexport" => AttributeKind::Visible(true),
            "opencl_global" => AttributeKind::StorageClass(Space::Global),
            "opencl_local" => AttributeKind::StorageClass(Space::Local),
            "opencl_constant" => AttributeKind::StorageClass(Space::Constant),
            "opencl_private" => AttributeKind::StorageClass(Space::Private),
            "opencl_generic" => AttributeKind::StorageClass(Space::Generic),
            _ => {
                self.expect(TokenKind::LeftParen)?;
                let kind = self.attribute_arguments(word, pos)?;
                self.expect(TokenKind::RightParen)?;
                return Ok(kind);
            }
        };
        Ok(Some(plain))
    }

    fn attribute_arguments(&mut self, word: &str, pos: Pos) -> Parsed<Option<AttributeKind>> {
        Ok(match word {
            "aligned" => self.alignment()?.map(AttributeKind::Aligned),
            "ext_vector_type" => self.positive_argument(word)?.map(AttributeKind::VectorLanes),
            "vector_size" => self.positive_argument(word)?.map(AttributeKind::VectorBytes),
            "intel_reqd_sub_group_size" => self.positive_argument(word)?.map(AttributeKind::RequiredSubgroupSize),
            "opencl_unroll_hint" => self.positive_argument(word)?.map(|count| AttributeKind::Unroll(unrolling(count))),
            "reqd_work_group_size" => self.size_arguments(word)?.map(AttributeKind::RequiredSize),
            "work_group_size_hint" => self.size_arguments(word)?.map(AttributeKind::SizeHint),
            "address_space" => {
                // The numbers of SPIR.
                let spaces = [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic];
                let number = self.integer_constant("an address space")?.unwrap_or(0);
                let space = usize::try_from(number).ok().and_then(|number| spaces.get(number));
                if space.is_none() {
                    self.error(pos, format!("there is no address space {number}"));
                }
                space.map(|&space| AttributeKind::StorageClass(space))
            }
            "mode" => {
                let (name, pos) = self.expect_identifier("the name of a mode")?;
                let word = self.types.size(self.types.size_t()) as u32;
                let sizes =
                    [("QI", 1), ("byte", 1), ("HI", 2), ("SI", 4), ("DI", 8), ("word", word), ("pointer", word)];
                let size = sizes.iter().find(|size| size.0 == bare(self.text(name)));
                if size.is_none() {
                    self.error(pos, "the supported modes are `QI`, `HI`, `SI`, `DI`, `byte`, `word` and `pointer`");
                }
                size.map(|size| AttributeKind::IntegerBytes(size.1))
            }
            "vec_type_hint" => {
                let ty = self.type_name()?;
                if (ty.numeric().is_none() || ty.is(Type::BOOL)) && !ty.is_error() {
                    self.error(pos, "`vec_type_hint` needs a scalar or a vector type");
                }
                Some(AttributeKind::TypeHint(ty.unqualified()))
            }
            "visibility" => Some(AttributeKind::Visible(!matches!(&self.string_text()?[..], "hidden" | "internal"))),
            _ => {
                let (pos, text) = (self.token.pos, self.string_text()?);
                while self.eat(TokenKind::Comma) {
                    self.unevaluated_type(Self::assignment)?;
                }
                self.annotation(&text, pos)
            }
        })
    }

    fn positive_argument(&mut self, word: &str) -> Parsed<Option<u32>> {
        let pos = self.token.pos;
        let Some(value) = self.integer_constant("the argument of an attribute")? else { return Ok(None) };
        let positive = u32::try_from(value).ok().filter(|&value| value > 0);
        if positive.is_none() {
            self.error(pos, format!("`{word}` needs a positive number of 32 bits, and this is {value}"));
        }
        Ok(positive)
    }

    fn size_arguments(&mut self, word: &str) -> Parsed<Option<[u32; 3]>> {
        let x = self.positive_argument(word)?;
        self.expect(TokenKind::Comma)?;
        let y = self.positive_argument(word)?;
        self.expect(TokenKind::Comma)?;
        let z = self.positive_argument(word)?;
        Ok(x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]))
    }

    pub(super) fn alignment(&mut self) -> Parsed<Option<u32>> {
        let pos = self.token.pos;
        let Some(value) = self.integer_constant("an alignment")? else { return Ok(None) };
        let alignment = u32::try_from(value).ok().filter(|value| value.is_power_of_two() && *value <= MAX_ALIGNMENT);
        if alignment.is_none() {
            self.error(pos, format!("an alignment is a power of two up to {MAX_ALIGNMENT}, and this is {value}"));
        }
        Ok(alignment)
    }
}

/// What it means to ask that a loop be unrolled `count` times.
pub(super) fn unrolling(count: u32) -> Hint {
    if count <= 1 { Hint::DontUnroll } else { Hint::Unroll }
}
