//! Calls of texture and image functions (GLSL 8.9 and 8.12).

use tephrite_source::Span;
use tephrite_spirv::op;

use super::builtin_call::{Checked, demand};
use crate::builtins::texture::{Action, Role, Variant};
use crate::builtins::{LAYOUTS, Mode};
use crate::parse::Parser;
use crate::qualifiers::{Key, flag};
use crate::tree::{ExprId, ExprKind, SignatureId};
use crate::types::{Dimension, Image, ImageClass, Scalar, Size, Type};

impl Parser<'_> {
    fn image_argument(&self, arguments: &[ExprId]) -> Result<Image, String> {
        arguments
            .first()
            .and_then(|&first| self.ty(first).image())
            .ok_or_else(|| "starts with a texture or image".into())
    }

    /// The row of the format that an image was declared with.
    fn image_format(&self, image: ExprId) -> Option<u32> {
        match self.shader[image].kind {
            ExprKind::Index(array, _) | ExprKind::Nonuniform(array) => self.image_format(array),
            ExprKind::Member(base, index) => {
                let types = &self.shader.types;
                types[types.structure(self.ty(base))?].members[index as usize].qualifiers.get(Key::Format)
            }
            ExprKind::Variable(id) => self.shader[id].qualifiers.get(Key::Format),
            _ => None,
        }
    }

    pub(super) fn check_image_atomic(&mut self, id: SignatureId, arguments: &mut [ExprId], span: Span) -> Checked {
        let (image, opcode) = (self.image_argument(arguments)?, self.shader[id].opcode());
        demand(image.class == ImageClass::Storage, "starts with an image")?;
        let flags = self.access_flags(arguments[0]);
        demand(opcode == op::AtomicLoad || flags & flag::READONLY == 0, "cannot write a `readonly` image")?;
        demand(opcode == op::AtomicStore || flags & flag::WRITEONLY == 0, "cannot read a `writeonly` image")?;
        let floats = !matches!(opcode, op::AtomicAnd | op::AtomicOr | op::AtomicXor | op::AtomicCompareExchange);
        demand(floats || image.scalar.is_integer(), "needs an image of integers")?;
        let format = self.image_format(arguments[0]).map(|row| LAYOUTS.row(row).name);
        let texel = match format {
            Some("r32f" | "r32i" | "r32ui" | "r64i" | "r64ui") => Type::scalar(image.scalar),
            Some(name @ ("rg16f" | "rgba16f"))
                if self.shader.dialect.has("NV_shader_atomic_fp16_vector")
                    && !matches!(opcode, op::AtomicLoad | op::AtomicStore) =>
            {
                Type::vector(Scalar::F16, name.len() as u32 - 3)
            }
            _ => return Err("needs an image whose format is one channel of 32 or 64 bits".into()),
        };
        let (values, ordering) = match opcode {
            op::AtomicLoad => (0, 3),
            op::AtomicCompareExchange => (2, 5),
            _ => (1, 3),
        };
        let mut parameters = vec![(Type::vector(Scalar::I32, image.coordinates()), Mode::In)];
        parameters.extend(image.multisampled.then_some((Type::INT, Mode::In)));
        parameters.extend(std::iter::repeat_n((texel, Mode::In), values));
        let plain = parameters.len();
        if arguments.len() > plain + 1 || matches!(opcode, op::AtomicLoad | op::AtomicStore) {
            parameters.extend(std::iter::repeat_n((Type::INT, Mode::Constant), ordering));
        }
        self.pass_all(arguments, &parameters, parameters.len())?;
        let core_type = if opcode == op::AtomicExchange && texel == Type::FLOAT { Type::INT } else { texel };
        self.check_atomic_operation(opcode, core_type, &arguments[plain + 1..], span)?;
        Ok(if opcode == op::AtomicStore { Type::VOID } else { texel })
    }

    pub(super) fn check_texture_call(&mut self, id: SignatureId, arguments: &mut [ExprId], span: Span) -> Checked {
        let (image, variant) = (self.image_argument(arguments)?, Variant::parse(self.shader[id].recipe));
        if image.class == ImageClass::Texture && variant.needs_sampler() {
            let combined = self.spell(Type::from_image(Image { class: ImageClass::Combined, ..image }));
            return Err(format!("needs a sampler too, as in `{}(texture, sampler)`", combined.trim_matches('`')));
        }
        let prototype = variant
            .prototype(image, arguments.get(1).map(|&coordinate| self.ty(coordinate)))
            .ok_or_else(|| format!("does not take a {}", self.spell(self.ty(arguments[0]))))?;
        let moves_freely = (variant.action == Action::Gather
            && self.shader.dialect.allows("400 320es ARB_gpu_shader5 EXT_gpu_shader5 NV_gpu_shader5"))
            || variant.pattern.is_some()
            || self.shader.dialect.has("EXT_texture_offset_non_const");
        let parameters = prototype.parameters.iter().map(|&(role, ty)| match role {
            Role::Offsets => (self.shader.types.array_of(ty, Size::Fixed(4)), Mode::Constant),
            Role::Offset if !moves_freely => (ty, Mode::Constant),
            Role::Component => (ty, Mode::Constant),
            Role::Texel if variant.sparse => (ty, Mode::Out),
            _ => (ty, Mode::In),
        });
        let parameters: smallvec::SmallVec<[_; 8]> = parameters.collect();
        self.pass_all(arguments, &parameters, prototype.required)?;
        for (&(role, _), &argument) in prototype.parameters.iter().zip(&arguments[1..]) {
            self.check_texture_operand(image, variant.action, role, argument)?;
        }
        if image.class == ImageClass::Texture && (image.dimension, variant.action) != (Dimension::Buffer, Action::Fetch)
        {
            self.require(span, "using a texture without a sampler", "EXT_samplerless_texture_functions");
        }
        let flags = if image.class == ImageClass::Storage { self.access_flags(arguments[0]) } else { 0 };
        demand(variant.action != Action::Load || flags & flag::WRITEONLY == 0, "cannot read a `writeonly` image")?;
        demand(variant.action != Action::Store || flags & flag::READONLY == 0, "cannot write a `readonly` image")?;
        Ok(match variant.action {
            _ if variant.sparse => Type::INT,
            Action::Store => Type::VOID,
            _ => prototype.texel,
        })
    }

    fn check_texture_operand(
        &mut self,
        image: Image,
        action: Action,
        role: Role,
        argument: ExprId,
    ) -> Result<(), String> {
        let span = self.shader[argument].span;
        let layered_shadow = image.shadow && image.arrayed && image.dimension != Dimension::One;
        match role {
            Role::Bias | Role::Lod if action == Action::Gather => {
                _ = self.require(span, "a level for a gather", "AMD_texture_gather_bias_lod")
            }
            Role::Lod if action == Action::Size => {}
            Role::Bias | Role::Lod
                if layered_shadow || (role == Role::Lod && image.shadow && image.dimension == Dimension::Cube) =>
            {
                self.require(span, "a level for this shadow sampler", "EXT_texture_shadow_lod");
            }
            Role::Component => demand(
                self.shader.value(argument).is_some_and(|value| value[0] < 4),
                "gathers a component from 0 to 3",
            )?,
            Role::Offset if action != Action::Gather => {
                let range = self.limit("gl_MinProgramTexelOffset", 0)..=self.limit("gl_MaxProgramTexelOffset", 0);
                if !self.shader.value(argument).unwrap_or(&[]).iter().all(|&offset| range.contains(&(offset as i32))) {
                    return Err(format!("takes offsets from {} to {}", range.start(), range.end()));
                }
            }
            _ => {}
        }
        if role == Role::Bias {
            self.require(span, "a bias", "frag comp task mesh");
        }
        Ok(())
    }
}
