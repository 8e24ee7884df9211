//! Samplers, images and other resources that descriptors provide (GLSL 4.4.6, as Vulkan has it).

use crate::builtins::LAYOUTS;
use crate::parse::Parser;
use crate::qualifiers::{Key, Storage, flag};
use crate::tree::{ExprId, ExprKind, List, Scope, Variable};
use crate::type_names;
use crate::types::{ImageClass, Kind, Type};

impl Parser<'_> {
    pub(super) fn check_descriptor(&mut self, variable: &Variable) {
        let Variable { ty, ref qualifiers, span, .. } = *variable;
        let element = self.shader.types.innermost(ty);
        if !element.is_descriptor() && !matches!(self.shader.types.kind(element), Some(Kind::Spirv(_))) {
            self.error(span, "Vulkan has no uniforms outside blocks, other than samplers, images and the like")
                .help("put it in a block: `layout(binding = 0) uniform Name { … };`");
            return;
        }
        let class = element.image().map(|image| image.class);
        if qualifiers.storage == Storage::TileImage || class == Some(ImageClass::Attachment) {
            let fits = qualifiers.storage == Storage::TileImage && class == Some(ImageClass::Attachment);
            self.ensure(
                fits && qualifiers.gives(Key::Location),
                span,
                "a `tileImageEXT` is an attachment with a location",
            );
            return;
        }
        if element != Type::ACCELERATION_STRUCTURE && element.tensor().is_none() {
            self.require_binding(variable);
        }
        if class == Some(ImageClass::Subpass) {
            let is_optional = element == ty && self.shader.dialect.has("EXT_optional_input_attachment_index");
            self.ensure(
                qualifiers.gives(Key::Attachment) || is_optional,
                span,
                "a subpass input needs an `input_attachment_index`",
            );
            self.ensure(
                !self.shader.dialect.has("EXT_shader_tile_image"),
                span,
                "`GL_EXT_shader_tile_image` excludes subpass inputs",
            );
        }
        let Some(image) = element.image().filter(|image| image.class == ImageClass::Storage) else { return };
        match qualifiers.get(Key::Format).map(|row| LAYOUTS.row(row)) {
            Some(format) => {
                let texel = type_names::parse(format.word(2)).and_then(Type::as_scalar);
                self.ensure(texel == Some(image.scalar), span, "this format is for another type of image");
                let one_way = qualifiers.has(flag::READONLY | flag::WRITEONLY) || format.name.starts_with("r32");
                self.ensure(
                    one_way || !self.shader.dialect.es,
                    span,
                    "in ESSL an image of this format must be `readonly` or `writeonly`",
                );
            }
            None if qualifiers.has(flag::WRITEONLY) => {}
            None => {
                _ = self.require(span, "an image that is read and has no format", "EXT_shader_image_load_formatted")
            }
        }
    }

    /// As in glslang, a texture is declared as one of depths if its first use that can run is with a `samplerShadow`.
    pub(super) fn mark_depth_textures(&mut self) {
        if self.checks.compared_textures.is_empty() {
            return;
        }
        let mut bodies: Vec<_> = self.shader.reachable.iter().map(|&id| self.shader[id].expressions).collect();
        bodies.sort_by_key(|body| body.start);
        let mut is_used = vec![false; self.shader.variables.len()];
        for node in bodies.into_iter().flat_map(List::range).map(|index| ExprId(index as u32)) {
            if let ExprKind::Variable(id) = self.shader[node].kind
                && !std::mem::replace(&mut is_used[id.0 as usize], true)
                && self.shader[id].scope == Scope::Global
                && self.checks.compared_textures.contains(&node)
            {
                self.shader[id].qualifiers.flags |= flag::DEPTH;
            }
        }
    }

    pub(super) fn require_binding(&mut self, variable: &Variable) {
        if !variable.qualifiers.gives(Key::Binding)
            && !self.options.auto_bind_uniforms
            && !self.shader.dialect.has("EXT_descriptor_heap")
        {
            self.error(variable.span, "a resource needs a binding")
                .help("add `layout(binding = …)`, or use `-fauto-bind-uniforms`");
        }
        let inner = self.shader.types.array(variable.ty).map(|array| array.0);
        self.ensure(
            !inner.is_some_and(|inner| self.shader.types.is_array(inner)),
            variable.span,
            "Vulkan's arrays of resources have one dimension",
        );
    }
}
