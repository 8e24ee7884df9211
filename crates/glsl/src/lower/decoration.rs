//! The decorations of global variables and of members, and the capabilities that go with them.

use tephrite_ir::Decoration;
use tephrite_spirv::grammar::Kind;
use tephrite_spirv::{Version, built_in, capability, decoration, storage_class};

use super::Lowering;
use crate::builtins::{self, VARIABLES};
use crate::options::Stage;
use crate::qualifiers::{Flags, Key, Qualifiers, Storage, flag};
use crate::tree::{ExprKind, SpirvId, SpirvOperand, Variable};
use crate::types::{Member, Scalar, Type};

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

    pub(super) fn builtin_of(row: u32) -> &'static tephrite_spirv::grammar::Entry {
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

    pub(super) fn memory_decorations(&self, flags: Flags, into: &mut Vec<Decoration>) {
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

    pub(super) fn variable_decorations(&mut self, variable: &Variable) -> Vec<Decoration> {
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
}
