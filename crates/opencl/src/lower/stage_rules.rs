//! What Vulkan allows of each stage's inputs, outputs and execution modes.
//!
//! The tables hold the core built-ins and modes. Those of most extensions are passed on unchecked.

use std::ops::RangeInclusive;

use tephrite_ir::{self as ir, Decoration, ExecutionMode};
use tephrite_spirv::{built_in, capability, decoration, execution_mode as mode, execution_model};

/// Sets of stages, with a bit for each execution model.
const VERTEX: u32 = 1 << execution_model::Vertex;
const CONTROL: u32 = 1 << execution_model::TessellationControl;
const EVALUATION: u32 = 1 << execution_model::TessellationEvaluation;
const GEOMETRY: u32 = 1 << execution_model::Geometry;
const FRAGMENT: u32 = 1 << execution_model::Fragment;
const COMPUTE: u32 = 1 << execution_model::GLCompute;
const TESSELLATION: u32 = CONTROL | EVALUATION;
const READS_VERTICES: u32 = TESSELLATION | GEOMETRY;
const WRITES_VERTICES: u32 = VERTEX | READS_VERTICES;

fn stage_name(model: u32) -> &'static str {
    ["vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"][model as usize]
}

/// The stages that read a built-in, those that write it, and its type. `int` stands for `uint` too.
fn built_in_rule(id: u32) -> Option<(u32, u32, &'static str)> {
    use built_in::*;
    #[allow(non_upper_case_globals)]
    Some(match id {
        Position => (READS_VERTICES, WRITES_VERTICES, "float4"),
        PointSize => (READS_VERTICES, WRITES_VERTICES, "float"),
        ClipDistance | CullDistance => (READS_VERTICES | FRAGMENT, WRITES_VERTICES, "float[]"),
        PrimitiveId => (READS_VERTICES | FRAGMENT, GEOMETRY, "int"),
        InvocationId => (CONTROL | GEOMETRY, 0, "int"),
        Layer | ViewportIndex => (FRAGMENT, VERTEX | EVALUATION | GEOMETRY, "int"),
        TessLevelOuter => (EVALUATION, CONTROL, "float[4]"),
        TessLevelInner => (EVALUATION, CONTROL, "float[2]"),
        TessCoord => (EVALUATION, 0, "float3"),
        PatchVertices => (TESSELLATION, 0, "int"),
        FragCoord => (FRAGMENT, 0, "float4"),
        PointCoord | SamplePosition => (FRAGMENT, 0, "float2"),
        FrontFacing | HelperInvocation => (FRAGMENT, 0, "bool"),
        SampleId => (FRAGMENT, 0, "int"),
        SampleMask => (FRAGMENT, FRAGMENT, "int[]"),
        FragDepth => (0, FRAGMENT, "float"),
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => (COMPUTE, 0, "int3"),
        LocalInvocationIndex => (COMPUTE, 0, "int"),
        VertexIndex | InstanceIndex | BaseVertex | BaseInstance | DrawIndex => (VERTEX, 0, "int"),
        ViewIndex => (WRITES_VERTICES | FRAGMENT, 0, "int"),
        // Vulkan lacks these, or the work-item and subgroup functions give them.
        VertexId
        | InstanceId
        | WorkgroupSize
        | WorkDim..=SubgroupLocalInvocationId
        | SubgroupEqMask..=SubgroupLtMask => (0, 0, ""),
        _ => return None,
    })
}

/// An input or an output.
pub(super) struct Port<'a> {
    pub model: u32,
    pub output: bool,
    pub element: ir::Type,
    pub dimensions: &'a [u32],
}

impl Port<'_> {
    /// Checks it, and adds a `Patch` that its built-in implies.
    pub fn check(&self, decorations: &mut Vec<Decoration>) -> Result<(), String> {
        let (stage, name) = (1 << self.model, stage_name(self.model));
        let direction = if self.output { "output" } else { "input" };
        let id = decorations.iter().find(|it| it.kind == decoration::BuiltIn).map(|it| it.operands[0]);
        let has = |kind| decorations.iter().any(|it: &Decoration| it.kind == kind);
        let is_level = matches!(id, Some(built_in::TessLevelOuter | built_in::TessLevelInner));
        let is_patch = has(decoration::Patch);
        if is_patch && stage != if self.output { CONTROL } else { EVALUATION } {
            return Err(format!("an {direction} of a {name} shader cannot belong to a patch"));
        }
        let is_interpolated = stage & if self.output { WRITES_VERTICES } else { READS_VERTICES | FRAGMENT } != 0;
        if !is_interpolated && (has(decoration::Flat) || has(decoration::NoPerspective)) {
            return Err(format!("an {direction} of a {name} shader is not interpolated"));
        }
        let is_per_vertex = stage & if self.output { CONTROL } else { READS_VERTICES } != 0
            && !is_patch
            && id.is_none_or(|id| id <= built_in::CullDistance);
        let dimensions = self.dimensions.get(usize::from(is_per_vertex)..);
        match (id.map(built_in_rule), dimensions) {
            (None, _) if stage == COMPUTE => Err(format!("a compute shader has no {direction}s but built-in inputs")),
            (Some(Some((readers, writers, _))), _) if stage & if self.output { writers } else { readers } == 0 => {
                Err(format!("this built-in is not an {direction} of a {name} shader"))
            }
            (_, None) => Err(format!("an {direction} of a {name} shader is an array, with an element for each vertex")),
            (Some(Some((.., ty))), Some(dimensions)) if !self.has_type(ty, dimensions) => {
                Err(format!("this built-in has the type `{ty}`{}", if is_per_vertex { " for each vertex" } else { "" }))
            }
            (None, _) if self.element.bits() < 16 => Err(format!("an {direction} has components of at least 16 bits")),
            _ => {
                decorations.extend((is_level && !is_patch).then(|| Decoration::new(decoration::Patch, &[])));
                Ok(())
            }
        }
    }

    fn has_type(&self, wanted: &str, dimensions: &[u32]) -> bool {
        let scalar = match self.element.scalar() {
            ir::Type::BOOL => "bool",
            ir::Type::F32 => "float",
            ir::Type::I32 | ir::Type::U32 => "int",
            _ => return false,
        };
        match (self.element.lanes(), dimensions) {
            (1, []) => wanted == scalar,
            (1, [length]) => wanted == format!("{scalar}[]") || wanted == format!("{scalar}[{length}]"),
            (lanes, []) => wanted == format!("{scalar}{lanes}"),
            _ => false,
        }
    }
}

/// The capability that a parameter needs for its stage alone: only geometry shaders choose a layer without one.
pub(super) fn capability_for(model: u32, parameter: &ir::Parameter) -> Option<u32> {
    let ir::ParameterKind::Stage { decorations, .. } = &parameter.kind else { return None };
    let is_layer = |it: &Decoration| {
        it.kind == decoration::BuiltIn && matches!(it.operands[0], built_in::Layer | built_in::ViewportIndex)
    };
    (1 << model & (VERTEX | EVALUATION) != 0 && decorations.iter().any(is_layer))
        .then_some(capability::ShaderViewportIndexLayerEXT)
}

/// The stages that may have a mode.
fn mode_stages(id: u32) -> u32 {
    match id {
        mode::SpacingEqual..=mode::VertexOrderCcw | mode::PointMode | mode::Quads | mode::Isolines => TESSELLATION,
        mode::Triangles | mode::OutputVertices => READS_VERTICES,
        mode::Invocations | mode::InputPoints..=mode::OutputTriangleStrip => GEOMETRY,
        mode::OriginUpperLeft | mode::EarlyFragmentTests | mode::DepthReplacing..=mode::DepthUnchanged => FRAGMENT,
        mode::PixelCenterInteger
        | mode::OriginLowerLeft
        | mode::LocalSizeHint
        | mode::VecTypeHint..=mode::LocalSizeHintId => 0,
        _ => u32::MAX,
    }
}

/// Modes that exclude one another, what they say, and the stages that must say it.
const CHOICES: [(RangeInclusive<u32>, &str, u32); 6] = [
    (mode::SpacingEqual..=mode::SpacingFractionalOdd, "spacing", 0),
    (mode::VertexOrderCw..=mode::VertexOrderCcw, "vertex order", 0),
    (mode::DepthGreater..=mode::DepthUnchanged, "depth condition", 0),
    (mode::InputPoints..=mode::Isolines, "input primitive", GEOMETRY),
    (mode::OutputPoints..=mode::OutputTriangleStrip, "output primitive", GEOMETRY),
    (mode::OutputVertices..=mode::OutputVertices, "number of output vertices", GEOMETRY),
];

pub(super) fn check_modes(model: u32, modes: &[ExecutionMode]) -> Result<(), String> {
    let (stage, name) = (1 << model, stage_name(model));
    if let Some(foreign) = modes.iter().find(|it| mode_stages(it.mode) & stage == 0) {
        return Err(format!("a {name} shader cannot have execution mode {} on Vulkan", foreign.mode));
    }
    for (choices, subject, required_in) in CHOICES {
        match modes.iter().filter(|it| choices.contains(&it.mode)).count() {
            0 if stage & required_in != 0 => return Err(format!("a {name} shader must state its {subject}")),
            2.. => return Err(format!("this {name} shader states more than one {subject}")),
            _ => {}
        }
    }
    Ok(())
}
