//! Global variables, their decorations and their bindings.

use tephrite_ir::{Decoration, Global, GlobalId, GlobalKind};
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::{Version, built_in, capability, decoration, storage_class};

use super::place::{Place, Root};
use super::{Lowering, location};
use crate::builtins::{self, VARIABLES};
use crate::options::Stage;
use crate::qualifiers::{Flags, Key, Qualifiers, Storage, flag};
use crate::table::Property;
use crate::tree::{ExprKind, Scope, SpirvId, SpirvOperand, Variable, VariableId};
use crate::types::{ImageClass, Member, Scalar, Type};

pub(super) struct Declared {
    pub id: GlobalId,
    /// Code that can run uses it.
    is_live: bool,
}

const VARYING_DECORATIONS: [(Flags, u32); 13] = [
    (flag::FLAT, decoration::Flat),
    (flag::NOPERSPECTIVE, decoration::NoPerspective),
    (flag::EXPLICIT_INTERPOLATION, decoration::ExplicitInterpAMD),
    (flag::PER_VERTEX, decoration::PerVertexKHR),
    (flag::CENTROID, decoration::Centroid),
    (flag::SAMPLE, decoration::Sample),
    (flag::PATCH, decoration::Patch),
    (flag::PER_PRIMITIVE, decoration::PerPrimitiveEXT),
    (flag::PER_VIEW, decoration::PerViewNV),
    (flag::PER_TASK, decoration::PerTaskNV),
    (flag::PASSTHROUGH, decoration::PassthroughNV),
    (flag::VIEWPORT_RELATIVE, decoration::ViewportRelativeNV),
    (flag::OVERRIDE_COVERAGE, decoration::OverrideCoverageNV),
];

impl Lowering<'_> {
    /// A decoration, with the capability that it needs.
    pub(super) fn decoration(&mut self, kind: u32, operands: &[u32]) -> Decoration {
        if kind == decoration::PerPrimitiveEXT && !self.shader.dialect.has("NV_mesh_shader") {
            self.need(capability::MeshShadingEXT);
        }
        self.need_enumerant(Kind::Decoration, kind);
        Decoration::new(kind, operands)
    }

    fn builtin_of(row: u32) -> &'static tephrite_spirv::grammar::Entry {
        let row = VARIABLES.row(row);
        builtins::enumerant(Kind::BuiltIn, row.word(if row.word(0) == "field" { 3 } else { 2 }))
    }

    /// Declares what using a built-in variable needs. A block's members need nothing until then.
    pub(super) fn need_builtin(&mut self, row: u32) {
        let (entry, stage) = (Self::builtin_of(row), self.shader.dialect.stage);
        let before_geometry =
            matches!(stage, Stage::Vertex | Stage::TessellationControl | Stage::TessellationEvaluation);
        self.need_row(VARIABLES.row(row));
        match entry.value() {
            built_in::PointSize if stage == Stage::Geometry => self.need(capability::GeometryPointSize),
            built_in::PointSize if before_geometry && stage != Stage::Vertex => {
                self.need(capability::TessellationPointSize)
            }
            built_in::Layer | built_in::ViewportIndex if before_geometry && !self.has_version(Version::V1_5) => {
                self.need(capability::ShaderViewportIndexLayerEXT);
            }
            built_in::Layer if before_geometry => self.need(capability::ShaderLayer),
            built_in::ViewportIndex if before_geometry => self.need(capability::ShaderViewportIndex),
            built_in::DrawIndex => self.need(capability::DrawParameters),
            _ => self.need_entry(entry),
        }
    }

    fn memory_decorations(&self, flags: Flags, into: &mut Vec<Decoration>) {
        // The Vulkan memory model says these on each access instead.
        let on_declarations =
            if self.module.vulkan_memory_model { flags & !(flag::VOLATILE | flag::ANY_COHERENT) } else { flags };
        let pairs = [
            (flag::VOLATILE, decoration::Volatile),
            (flag::VOLATILE | flag::ANY_COHERENT, decoration::Coherent),
            (flag::RESTRICT, decoration::Restrict),
            (flag::READONLY, decoration::NonWritable),
            (flag::WRITEONLY, decoration::NonReadable),
        ];
        into.extend(pairs.iter().filter(|pair| on_declarations & pair.0 != 0).map(|pair| Decoration::new(pair.1, &[])));
    }

    /// Whether a location is part of the interface, rather than a way to name a variable in the source.
    fn has_location(&self, storage: Storage) -> bool {
        let dialect = &self.shader.dialect;
        storage.is_stage_interface()
            || matches!(storage, Storage::TileImage | Storage::Spirv(_))
            || (!storage.is_resource()
                && !dialect.in_version("EXT_ray_tracing EXT_shader_invocation_reorder NV_shader_invocation_reorder"))
    }

    /// The decorations that variables and members have in common.
    fn common_decorations(&mut self, qualifiers: &Qualifiers, flags: Flags, storage: Storage) -> Vec<Decoration> {
        let mut all = Vec::new();
        if qualifiers.precision.is_relaxed() {
            all.push(Decoration::new(decoration::RelaxedPrecision, &[]));
        }
        if flags & flag::INVARIANT != 0 {
            all.push(Decoration::new(decoration::Invariant, &[]));
        }
        for &(_, kind) in VARYING_DECORATIONS.iter().filter(|pair| storage.is_stage_interface() && flags & pair.0 != 0)
        {
            all.push(self.decoration(kind, &[]));
        }
        for &(key, value) in &qualifiers.values {
            let kind = match key {
                Key::Location if !self.has_location(storage) => continue,
                Key::Location => decoration::Location,
                Key::Component => decoration::Component,
                Key::Index => decoration::Index,
                Key::XfbOffset => decoration::Offset,
                Key::Attachment => decoration::InputAttachmentIndex,
                Key::BuiltIn if matches!(VARIABLES.row(value).word(0), "block" | "member") => continue,
                Key::BuiltIn => {
                    all.push(Decoration::new(decoration::BuiltIn, &[Self::builtin_of(value).value()]));
                    continue;
                }
                Key::SecondaryViewOffset => decoration::SecondaryViewportRelativeNV,
                Key::Bank => decoration::BankNV,
                Key::BankOffset => decoration::MemberOffsetNV,
                Key::Decoration => {
                    all.push(self.spirv_decoration(SpirvId(value)));
                    continue;
                }
                _ => continue,
            };
            // Those of plain shaders need no look at the grammar.
            all.push(if kind > decoration::InputAttachmentIndex {
                self.decoration(kind, &[value])
            } else {
                Decoration::new(kind, &[value])
            });
        }
        all
    }

    fn spirv_decoration(&mut self, id: SpirvId) -> Decoration {
        let mut made = Decoration::new(self.shader[id].number, &[]);
        for operand in &self.shader[id].operands {
            match *operand {
                SpirvOperand::Literal(value) => made.operands.extend(self.literal_words(value)),
                SpirvOperand::Id(value) if matches!(self.shader[value].kind, ExprKind::Variable(_)) => {
                    let place = self.place(value);
                    made.id = Some(self.pointer(&place)).filter(|pointer| pointer.is_constant());
                }
                SpirvOperand::Id(value) => made.id = Some(self.value(value)),
                SpirvOperand::Type(_) => {}
            }
        }
        made
    }

    pub(super) fn member_decorations(&mut self, member: &Member, block: Option<&Qualifiers>) -> Vec<Decoration> {
        let storage = block.map_or(Storage::None, |block| block.storage);
        let mut flags =
            member.qualifiers.flags | block.map_or(0, |block| block.flags & !(flag::PASSTHROUGH | flag::PER_VERTEX));
        if storage == Storage::Out && self.shader.requests.invariant_outputs {
            flags |= flag::INVARIANT;
        }
        let mut all = self.common_decorations(&member.qualifiers, flags, storage);
        if storage == Storage::Buffer {
            self.memory_decorations(flags, &mut all);
        }
        // These are no part of a plain shader, so the block that has them needs their capability at once.
        if let Some(row) =
            member.qualifiers.get(Key::BuiltIn).filter(|&row| Self::builtin_of(row).value() > built_in::InstanceIndex)
        {
            self.need_builtin(row);
        }
        all
    }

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

    fn variable_decorations(&mut self, variable: &Variable) -> Vec<Decoration> {
        let (qualifiers, storage) = (&variable.qualifiers, variable.qualifiers.storage);
        let block = self.shader.types.block(variable.ty);
        let mut flags = qualifiers.flags;
        if block.is_some() {
            flags &= !(flag::INTERPOLATION & !flag::PER_VERTEX | flag::AUXILIARY | flag::MESH);
        }
        let holds_integers =
            self.shader.types.contents(variable.ty).scalars & !(Scalar::F32.bit() | Scalar::Bool.bit()) != 0;
        if qualifiers.gives(Key::BuiltIn)
            && (self.shader.dialect.stage, storage) == (Stage::Fragment, Storage::In)
            && holds_integers
        {
            flags |= flag::FLAT;
        }
        if storage == Storage::Out && self.shader.requests.invariant_outputs && block.is_none() {
            flags |= flag::INVARIANT;
        }
        let mut all = self.common_decorations(qualifiers, flags, storage);
        if storage.is_resource() {
            self.memory_decorations(flags, &mut all);
        }
        if storage == Storage::Out {
            self.output_decorations(qualifiers, &mut all);
        }
        if storage == Storage::Shared && block.is_some() {
            self.need_explicit_workgroup_layout(variable.ty, &mut all);
        }
        if self.storage_class(qualifiers, variable.ty) == storage_class::Private
            && self.shader.types.reference(self.shader.types.innermost(variable.ty)).is_some()
        {
            all.push(Decoration::new(
                if flags & flag::RESTRICT != 0 { decoration::RestrictPointer } else { decoration::AliasedPointer },
                &[],
            ));
        }
        all
    }

    fn output_decorations(&mut self, qualifiers: &Qualifiers, into: &mut Vec<Decoration>) {
        if self.shader.requests.transform_feedback {
            let buffer = qualifiers.get(Key::XfbBuffer).unwrap_or(0);
            let stride = self.shader.xfb_strides.iter().find(|known| known.0 == buffer).map_or(0, |known| known.1);
            into.extend([
                Decoration::new(decoration::XfbBuffer, &[buffer]),
                Decoration::new(decoration::XfbStride, &[stride]),
            ]);
        }
        let emits_to_stream = || self.shader.signatures.iter().any(|signature| signature.row.name.contains("Stream"));
        let has_streams = || {
            emits_to_stream()
                || self.shader.globals.iter().any(|&id| self.shader[id].qualifiers.get(Key::Stream) > Some(0))
        };
        if self.shader.dialect.stage == Stage::Geometry && has_streams() {
            into.push(self.decoration(decoration::Stream, &[qualifiers.get(Key::Stream).unwrap_or(0)]));
        }
    }

    fn need_explicit_workgroup_layout(&mut self, ty: Type, decorations: &mut Vec<Decoration>) {
        let scalars = self.shader.types.contents(ty).scalars;
        self.need(capability::WorkgroupMemoryExplicitLayoutKHR);
        for scalar in Scalar::ALL.into_iter().filter(|scalar| scalars & scalar.bit() != 0) {
            match scalar.bits() {
                8 => self.need(capability::WorkgroupMemoryExplicitLayout8BitAccessKHR),
                16 => self.need(capability::WorkgroupMemoryExplicitLayout16BitAccessKHR),
                _ => {}
            }
        }
        if self.shader.globals.iter().filter(|&&id| self.shader[id].qualifiers.storage == Storage::Shared).count() > 1 {
            decorations.push(Decoration::new(decoration::Aliased, &[]));
        }
    }

    /// The variable for the same built-in under another name, such as `gl_HitTEXT` for `gl_RayTmaxEXT`.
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
