//! Qualifiers (GLSL 4.3 to 4.10) and attributes.

use tephrite_ir::Hint;
use tephrite_source::{Span, TokenKind, Warning};
use tephrite_spirv::execution_mode;

use super::keywords::{self, Word};
use super::{Parse, Parser};
use crate::builtins::LAYOUTS;
use crate::qualifiers::{Flags, Key, Precision, Qualifiers, Storage, flag};
use crate::table::Property;
use crate::tree::ExprId;

const UNKNOWN_ATTRIBUTE: Warning = Warning::on("unknown-attributes");

fn layout_flag(name: &str) -> Flags {
    match name {
        "std140" => flag::STD140,
        "std430" => flag::STD430,
        "scalar" => flag::SCALAR,
        "row_major" => flag::ROW_MAJOR,
        "column_major" => flag::COLUMN_MAJOR,
        "push_constant" => flag::PUSH_CONSTANT,
        "buffer_reference" => flag::BUFFER_REFERENCE,
        "shaderrecordext" | "shaderrecordnv" => flag::SHADER_RECORD,
        "hitobjectshaderrecordext" | "hitobjectshaderrecordnv" => flag::HIT_OBJECT_RECORD,
        "descriptor_heap" => flag::HEAP,
        "buffer_type" => flag::BUFFER_TYPE,
        "tile_attachmentqcom" => flag::TILE_ATTACHMENT,
        "passthrough" => flag::PASSTHROUGH,
        "viewport_relative" => flag::VIEWPORT_RELATIVE,
        _ => flag::OVERRIDE_COVERAGE,
    }
}

impl Parser<'_> {
    /// qualifiers: (storage | precision | interpolation | memory | layout | …)*
    pub(super) fn qualifiers(&mut self) -> Parse<Qualifiers> {
        let mut all = Qualifiers::default();
        loop {
            let at = self.token.pos;
            match self.word() {
                Word::Storage(storage) => {
                    all.storage = match (all.storage, storage) {
                        (Storage::In, Storage::Out) | (Storage::Out, Storage::In) => Storage::InOut,
                        (earlier, _) => {
                            self.ensure(earlier == Storage::None, at, "there is already a storage qualifier");
                            storage
                        }
                    };
                }
                Word::Precision(precision) => {
                    self.ensure(all.precision == Precision::None, at, "there is already a precision qualifier");
                    all.precision = precision;
                }
                Word::Flag(bit) => {
                    let groups = [flag::INTERPOLATION, flag::AUXILIARY, flag::ANY_COHERENT];
                    let group = groups.into_iter().find(|group| group >> bit & 1 != 0).unwrap_or(1 << bit);
                    self.ensure(!all.has(group), at, "there is already a qualifier of this kind");
                    all.flags |= 1 << bit;
                    self.note_flag(1 << bit);
                }
                Word::QualifierStart if self.token.is(keywords::LAYOUT) => {
                    self.advance();
                    self.expect(TokenKind::LeftParen)?;
                    self.separated(|parser| parser.layout_word(&mut all))?;
                    self.expect(TokenKind::RightParen)?;
                    continue;
                }
                Word::QualifierStart => {
                    self.spirv_qualifier(&mut all)?;
                    continue;
                }
                _ => return Ok(all),
            }
            self.advance();
        }
    }

    /// layout_word: name (`=` conditional)?
    fn layout_word(&mut self, all: &mut Qualifiers) -> Parse<()> {
        let (name, span) = self.any_word()?;
        let value = if self.eat(TokenKind::Equal) { Some(self.nested(Self::conditional)?) } else { None };
        let mut lower_case = smallvec::SmallVec::<[u8; 48]>::from_slice(self.text(name).as_bytes());
        lower_case.make_ascii_lowercase();
        let word = str::from_utf8(&lower_case).unwrap_or("");
        let Some(row) = self.available_row(&LAYOUTS, word, span) else {
            if LAYOUTS.id(word).is_none() {
                let problem = match word {
                    "shared" | "packed" | "pixel_center_integer" => "is not part of GLSL for Vulkan",
                    _ => "is not a layout qualifier",
                };
                self.error(span, format!("{} {problem}", self.quoted(name)));
            }
            return Ok(());
        };
        match (row.word(0), value) {
            ("number", Some(value)) if word == "heap_offset" => {
                all.set(Key::HeapOffset, self.check_heap_offset(value).0)
            }
            ("number", Some(value)) => self.layout_number(all, row.name, value, span),
            ("number", None) => self.reject(span, format!("`{word}` needs a value, as in `{word} = 0`")),
            (_, Some(_)) => self.reject(span, format!("`{word}` takes no value")),
            ("flag", None) => {
                let new = layout_flag(row.name);
                let replaced = [flag::PACKING, flag::MATRIX_ORDER].into_iter().find(|group| group & new != 0);
                all.flags = all.flags & !replaced.unwrap_or(0) | new;
            }
            ("format", None) => {
                self.ensure(
                    !self.shader.dialect.es || row.is(Property::Es),
                    span,
                    "ESSL does not have this image format",
                );
                all.set(Key::Format, row.id);
            }
            (_, None) => all.set(Key::Mode, row.id),
        }
        Ok(())
    }

    fn layout_number(&mut self, all: &mut Qualifiers, word: &str, value: ExprId, span: Span) {
        let (key, range) = match word {
            "location" => (Key::Location, 0..=4094),
            "component" => (Key::Component, 0..=3),
            "index" => (Key::Index, 0..=1),
            "binding" => (Key::Binding, 0..=i32::MAX),
            "set" => (Key::Set, 0..=i32::MAX),
            "offset" => (Key::Offset, 0..=i32::MAX),
            "align" => (Key::Align, 1..=i32::MAX),
            "constant_id" => (Key::ConstantId, 0..=i32::MAX),
            "input_attachment_index" => (Key::Attachment, 0..=254),
            "xfb_buffer" => (Key::XfbBuffer, 0..=self.limit("gl_MaxTransformFeedbackBuffers", 0).saturating_sub(1)),
            "xfb_offset" => (Key::XfbOffset, 0..=8190),
            "xfb_stride" => {
                (Key::XfbStride, 0..=self.limit("gl_MaxTransformFeedbackInterleavedComponents", 0).saturating_mul(4))
            }
            "stream" => (Key::Stream, 0..=254),
            "buffer_reference_align" => (Key::ReferenceAlign, 1..=i32::MAX),
            "descriptor_stride" => (Key::DescriptorStride, 1..=i32::MAX),
            "descriptor_size" => (Key::DescriptorSize, 1..=i32::MAX),
            "bank" => (Key::Bank, 0..=i32::MAX),
            "member_offset" => (Key::BankOffset, 0..=i32::MAX),
            "shading_rate_xqcom" => (Key::TileShadingRate(0), 1..=i32::MAX),
            "shading_rate_yqcom" => (Key::TileShadingRate(1), 1..=i32::MAX),
            "shading_rate_zqcom" => (Key::TileShadingRate(2), 1..=i32::MAX),
            "secondary_view_offset" => (Key::SecondaryViewOffset, 0..=i32::MAX),
            "num_views" => (Key::Views, 1..=i32::MAX),
            "vertices" => (Key::Vertices, 1..=self.limit("gl_MaxPatchVertices", 0)),
            "invocations" => (Key::Invocations, 1..=i32::MAX),
            "max_vertices" => (Key::MaxVertices, 0..=self.stage_limit(Key::MaxVertices)),
            "max_primitives" => (Key::MaxPrimitives, 0..=self.stage_limit(Key::MaxPrimitives)),
            _ => match word.as_bytes()["local_size_".len()] - b'x' {
                axis if word.ends_with("_id") => (Key::LocalSizeId(axis), 0..=i32::MAX),
                axis => (Key::LocalSize(axis), 1..=self.stage_limit(Key::LocalSize(axis))),
            },
        };
        let Some(number) = self.constant_integer(value, "a layout qualifier's value") else { return };
        if !i32::try_from(number).is_ok_and(|number| range.contains(&number)) {
            let bounds = match range.into_inner() {
                (least, i32::MAX) if number < least.into() => format!("at least {least}"),
                (least, most) => format!("from {least} to {most}"),
            };
            self.error(span, format!("`{word}` must be {bounds}, not {number}"));
        } else if matches!(key, Key::Align | Key::ReferenceAlign | Key::DescriptorStride | Key::TileShadingRate(0 | 1))
            && number.count_ones() != 1
        {
            self.error(span, format!("`{word}` must be a power of two"));
        } else {
            self.shader.requests.transform_feedback |= word.starts_with("xfb");
            all.set(key, number as u32);
        }
    }

    /// attributes: (`[[` name (`(` conditional `)`)? (`,` …)* `]]`)*
    ///
    /// Those that give a driver more than a wish to unroll or flatten are checked and dropped.
    pub(super) fn attributes(&mut self) -> Parse<Hint> {
        let mut hint = Hint::None;
        while self.eat(TokenKind::LeftBracket) {
            self.expect(TokenKind::LeftBracket)?;
            self.separated(|parser| parser.attribute(&mut hint))?;
            self.expect(TokenKind::RightBracket)?;
            self.expect(TokenKind::RightBracket)?;
        }
        Ok(hint)
    }

    fn attribute(&mut self, hint: &mut Hint) -> Parse<()> {
        const CONTROL_FLOW: &str = "EXT_control_flow_attributes EXT_control_flow_attributes2";
        let (name, span) = self.any_word()?;
        if self.eat(TokenKind::LeftParen) {
            let argument = self.conditional()?;
            self.constant_integer(argument, "an attribute's argument");
            self.expect(TokenKind::RightParen)?;
        }
        let (wish, mode, availability) = match self.text(name) {
            "unroll" | "flatten" => (Hint::Unroll, None, CONTROL_FLOW),
            "dont_unroll" | "loop" | "dont_flatten" | "branch" => (Hint::DontUnroll, None, CONTROL_FLOW),
            "dependency_infinite"
            | "dependency_length"
            | "min_iterations"
            | "max_iterations"
            | "iteration_multiple"
            | "peel_count"
            | "partial_count" => (*hint, None, CONTROL_FLOW),
            "multiple_wait_queuesQCOM" => (*hint, None, "QCOM_multiple_wait_queues"),
            "inline" | "noinline" => {
                let wish = if self.text(name) == "inline" { Hint::Unroll } else { Hint::DontUnroll };
                self.ensure(*hint == Hint::None || *hint == wish, span, "`inline` and `noinline` exclude each other");
                (wish, None, "EXT_function_control_attributes")
            }
            "subgroup_uniform_control_flow" => {
                (*hint, Some(execution_mode::SubgroupUniformControlFlowKHR), "EXT_subgroup_uniform_control_flow")
            }
            "maximally_reconverges" => {
                (*hint, Some(execution_mode::MaximallyReconvergesKHR), "EXT_maximal_reconvergence")
            }
            unknown => {
                let message = format!("the attribute `{unknown}` is not known, and has no effect");
                self.warn(UNKNOWN_ATTRIBUTE, span, message);
                return Ok(());
            }
        };
        self.require(span, "this attribute", availability);
        self.shader.requests.modes.extend(mode);
        *hint = wish;
        Ok(())
    }
}
