//! The descriptor sets and bindings of resources.

use tephrite_ir::{Decoration, GlobalKind};
use tephrite_spirv::decoration;

use super::Lowering;
use crate::qualifiers::{Key, Storage, flag};
use crate::tree::{Variable, VariableId};
use crate::types::ImageClass;

impl Lowering<'_> {
    fn binding_base(&self, variable: &Variable) -> u32 {
        let (bases, element) = (self.options.binding_bases, self.shader.types.innermost(variable.ty));
        match element.image().map(|image| image.class) {
            Some(ImageClass::Storage) => bases.image,
            Some(_) => bases.texture,
            None if element.is_sampler() => bases.sampler,
            None if element.is_opaque() => 0,
            None if variable.qualifiers.storage == Storage::Buffer => bases.storage_buffer,
            None => bases.uniform_buffer,
        }
    }

    /// Decorates each resource with its set and binding. As in glslang, automatic bindings go first to those that
    /// name a set, then in order of declaration, and a resource that is never used keeps binding 0.
    pub(super) fn assign_bindings(&mut self) {
        let is_bound = |variable: &Variable| {
            variable.qualifiers.storage.is_resource()
                && !variable.qualifiers.has(flag::PUSH_CONSTANT | flag::SHADER_RECORD | flag::HEAP)
        };
        let mut resources: Vec<VariableId> =
            self.shader.globals.iter().copied().filter(|&id| is_bound(&self.shader[id])).collect();
        resources.sort_by_key(|&id| [Key::Binding, Key::Set].map(|key| !self.shader[id].qualifiers.gives(key)));
        let mut taken = rustc_hash::FxHashSet::default();
        let mut lowest_free = rustc_hash::FxHashMap::default();
        for id in resources {
            let (variable, declared) = (&self.shader[id], self.globals.get(&id));
            let (set, base) = (variable.qualifiers.get(Key::Set).unwrap_or(0), self.binding_base(variable));
            let binding =
                variable.qualifiers.get(Key::Binding).map(|binding| binding.saturating_add(base)).or_else(|| {
                    declared.filter(|declared| declared.is_live)?;
                    let next = lowest_free.entry((set, base)).or_insert(base);
                    *next = (*next..=u32::MAX).find(|&binding| !taken.contains(&(set, binding)))?;
                    Some(*next)
                });
            if self.options.auto_bind_uniforms {
                taken.extend(binding.map(|binding| (set, binding)));
            }
            if let Some(GlobalKind::Typed { decorations, .. }) =
                declared.map(|declared| &mut self.b.globals[declared.id.0 as usize].kind)
            {
                decorations.push(Decoration::new(decoration::DescriptorSet, &[set]));
                decorations.push(Decoration::new(decoration::Binding, &[binding.unwrap_or(0)]));
            }
        }
    }
}
