//! Global variables: their storage classes, declarations and first values.

use tephrite_ir::{Global, GlobalId, GlobalKind};
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::{Version, built_in, capability, decoration, storage_class};

use super::place::{Place, Root};
use super::{Lowering, location};
use crate::builtins::VARIABLES;
use crate::options::Stage;
use crate::qualifiers::{Key, Qualifiers, Storage, flag};
use crate::table::Property;
use crate::tree::{ExprKind, Scope, Variable, VariableId};
use crate::types::{Scalar, Type};

pub(super) struct Declared {
    pub id: GlobalId,
    /// Code that can run uses it.
    pub is_live: bool,
}

impl Lowering<'_> {
    pub(super) fn storage_class(&self, qualifiers: &Qualifiers, ty: Type) -> u32 {
        let has_new_buffers = self.has_version(Version::V1_3)
            || self.shader.requests.storage_buffer_class
            || self.module.vulkan_memory_model
            || self.shader.dialect.in_version("EXT_buffer_reference EXT_descriptor_heap")
            || self.shader.dialect.can_name(Scalar::U8);
        match qualifiers.storage {
            _ if qualifiers.has(flag::PUSH_CONSTANT) => storage_class::PushConstant,
            _ if qualifiers.has(flag::SHADER_RECORD) => storage_class::ShaderRecordBufferKHR,
            _ if qualifiers.has(flag::TILE_ATTACHMENT) => storage_class::TileAttachmentQCOM,
            Storage::ResourceHeap | Storage::SamplerHeap => storage_class::UniformConstant,
            Storage::In => storage_class::Input,
            Storage::Out => storage_class::Output,
            Storage::Uniform if self.shader.types.block(ty).is_none() => storage_class::UniformConstant,
            Storage::Buffer if has_new_buffers => storage_class::StorageBuffer,
            Storage::Uniform | Storage::Buffer => storage_class::Uniform,
            Storage::Shared => storage_class::Workgroup,
            Storage::TaskPayload => storage_class::TaskPayloadWorkgroupEXT,
            Storage::Payload => storage_class::RayPayloadKHR,
            Storage::PayloadIn => storage_class::IncomingRayPayloadKHR,
            Storage::HitAttribute => storage_class::HitAttributeKHR,
            Storage::CallableData => storage_class::CallableDataKHR,
            Storage::CallableDataIn => storage_class::IncomingCallableDataKHR,
            Storage::HitObjectAttribute => storage_class::HitObjectAttributeEXT,
            Storage::HitObjectAttributeNv => storage_class::HitObjectAttributeNV,
            Storage::TileImage => storage_class::TileImageEXT,
            Storage::Spirv(class) => class,
            Storage::None | Storage::Private | Storage::InOut => storage_class::Private,
        }
    }

    /// Whether a built-in input can change while the shader runs.
    fn is_volatile_builtin(&self, built_in: u32) -> bool {
        let stage = self.shader.dialect.stage;
        match built_in {
            built_in::HelperInvocation => {
                self.has_version(Version::V1_6) || self.shader.dialect.has("EXT_demote_to_helper_invocation")
            }
            built_in::RayTmaxKHR => stage == Stage::Intersection && !self.shader.dialect.has("NV_ray_tracing"),
            built_in::SubgroupSize
            | built_in::SubgroupLocalInvocationId
            | built_in::SubgroupEqMask..=built_in::SubgroupLtMask
            | built_in::WarpIDNV
            | built_in::SMIDNV => stage.traces_rays() && stage != Stage::AnyHit,
            _ => false,
        }
    }

    /// The variable for the same built-in under another name, such as `gl_DrawIDARB` for `gl_DrawID`.
    fn builtin_twin(&self, variable: &Variable) -> Option<Place> {
        let built_in = |variable: &Variable| {
            let row =
                variable.qualifiers.get(Key::BuiltIn).filter(|_| self.shader.types.block(variable.ty).is_none())?;
            Some((VARIABLES.row(row).word(2), variable.qualifiers.storage))
        };
        let own = built_in(variable)?;
        self.shader
            .globals
            .iter()
            .filter(|id| self.places[id.0 as usize].is_some())
            .find(|&&id| built_in(&self.shader[id]) == Some(own))
            .and_then(|id| self.places[id.0 as usize].clone())
    }

    pub(super) fn declare_global(&mut self, id: VariableId) -> Place {
        let variable = &self.shader[id];
        let (qualifiers, mut ty) = (&variable.qualifiers, variable.ty);
        if let Some(twin) = self.builtin_twin(variable) {
            return self.places[id.0 as usize].insert(twin).clone();
        }
        let outer = std::mem::replace(&mut self.b.location, location(variable.span));
        let (mut decorations, mut flags) = (self.variable_decorations(variable), qualifiers.flags);
        if let Some(row) = qualifiers.get(Key::BuiltIn).filter(|_| self.shader.types.block(ty).is_none()) {
            self.need_builtin(row);
            let row = VARIABLES.row(row);
            if row.is(Property::Ballot) || row.is(Property::Transposed) {
                ty = crate::type_names::parse(row.word(1)).unwrap_or(ty);
            }
            if self.is_volatile_builtin(Self::builtin_of(row.id).value()) {
                flags |= flag::VOLATILE;
                self.memory_decorations(flag::VOLATILE, &mut decorations);
                decorations.retain(|it| it.kind != decoration::Coherent || row.name != "gl_HelperInvocation");
            }
        }
        if qualifiers.storage.is_resource() && self.shader.types.is_unsized(ty) {
            self.need(capability::RuntimeDescriptorArray);
        }
        let (class, stored) = (self.storage_class(qualifiers, ty), self.variety(ty, self.variety_of(qualifiers)));
        if matches!(qualifiers.storage, Storage::HitObjectAttribute | Storage::HitObjectAttributeNv)
            || qualifiers.has(flag::TILE_ATTACHMENT)
        {
            self.need_enumerant(Kind::StorageClass, class);
        }
        let initializer = self.initial_values.get(&id).copied();
        if class == storage_class::Workgroup && initializer.is_some() {
            self.need_extension("SPV_KHR_zero_initialize_workgroup_memory");
        }
        let kind = GlobalKind::Typed { class, ty: stored, initializer, decorations };
        let global = Global { name: self.name(variable.name), location: self.b.location, kind };
        let global = self.b.add_global(global);
        self.globals.insert(id, Declared { id: global, is_live: false });
        self.b.location = outer;
        let invariant =
            matches!(qualifiers.storage, Storage::In | Storage::Uniform) || qualifiers.has(flag::SHADER_RECORD);
        let mut place = Place::new(Root::Pointer(self.b.global_pointer(global)), ty, stored, class);
        (place.qualifiers, place.invariant) = (flags, invariant);
        self.places[id.0 as usize].insert(place).clone()
    }

    /// Where a variable lives. A global is declared when it is first used.
    pub(super) fn variable(&mut self, id: VariableId) -> Place {
        if self.shader[id].qualifiers.has(flag::HEAP) {
            return self.heap_view(&self.shader[id]);
        }
        let place = self.places[id.0 as usize].clone().unwrap_or_else(|| self.declare_global(id));
        if self.shader[id].scope != Scope::Global {
            return place;
        }
        if self.options.auto_bind_uniforms && self.b.is_reachable() {
            self.globals.entry(id).and_modify(|declared| declared.is_live = true);
        }
        self.adapt_builtin(id, place)
    }

    /// Gives global variables their first values: in their declarations if they are constant, else before `main`.
    pub(super) fn initialize_globals(&mut self) {
        let is_static = |this: &Self, value| {
            this.shader.value(value).is_some()
                || matches!(this.shader[value].kind, ExprKind::Construct(list) if list.len == 0)
        };
        for &(id, initializer) in &self.shader.initializers {
            let variable = &self.shader[id];
            if !is_static(self, initializer) || (!variable.used && variable.qualifiers.storage == Storage::Private) {
                continue;
            }
            let value = self.value(initializer);
            if variable.written || variable.qualifiers.storage != Storage::Private {
                self.initial_values.insert(id, value);
            } else {
                self.places[id.0 as usize] = Some(self.temporary(value, variable.ty));
            }
        }
        for &(id, initializer) in &self.shader.initializers {
            if !is_static(self, initializer) {
                let (value, place) = (self.value(initializer), self.variable(id));
                self.store(&place, value);
            }
        }
    }
}
