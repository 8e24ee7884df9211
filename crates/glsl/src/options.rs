//! What a caller can choose about a compilation.

use tephrite_spirv::Version;

/// A stage of the graphics, compute or ray-tracing pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
    Task,
    Mesh,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

impl Stage {
    /// The stage that a file extension (`frag`) or one of glslc's names (`fragment`) stands for.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "vert" | "vertex" => Self::Vertex,
            "tesc" | "tesscontrol" => Self::TessellationControl,
            "tese" | "tesseval" => Self::TessellationEvaluation,
            "geom" | "geometry" => Self::Geometry,
            "frag" | "fragment" => Self::Fragment,
            "comp" | "compute" => Self::Compute,
            "task" => Self::Task,
            "mesh" => Self::Mesh,
            "rgen" | "raygen" => Self::RayGeneration,
            "rint" | "intersect" => Self::Intersection,
            "rahit" | "anyhit" => Self::AnyHit,
            "rchit" | "closest" => Self::ClosestHit,
            "rmiss" | "miss" => Self::Miss,
            "rcall" | "callable" => Self::Callable,
            _ => return None,
        })
    }

    /// The stage's name in messages.
    pub fn description(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::TessellationControl => "tessellation control",
            Self::TessellationEvaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
            Self::Task => "task",
            Self::Mesh => "mesh",
            Self::RayGeneration => "ray generation",
            Self::Intersection => "intersection",
            Self::AnyHit => "any-hit",
            Self::ClosestHit => "closest-hit",
            Self::Miss => "miss",
            Self::Callable => "callable",
        }
    }

    pub(crate) fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }

    pub(crate) fn traces_rays(self) -> bool {
        self as u8 >= Self::RayGeneration as u8
    }
}

/// Numbers added to the bindings of each kind of resource, where automatic bindings also start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct BindingBases {
    pub image: u32,
    pub sampler: u32,
    pub texture: u32,
    pub uniform_buffer: u32,
    pub storage_buffer: u32,
}

/// How to compile a shader.
#[derive(Clone, Debug)]
pub struct Options {
    /// The stage. Without it the source must have a `#pragma shader_stage`.
    pub stage: Option<Stage>,
    /// The version of SPIR-V that the module will be written in.
    pub spirv_version: Version,
    /// A version that overrides `#version`, and whether it is one of ESSL.
    pub forced_version: Option<(u32, bool)>,
    /// The entry point's name in the module. In the source it is always `main`.
    pub entry_point: String,
    /// Gives the lowest free binding to each resource that is used and has none.
    pub auto_bind_uniforms: bool,
    /// Gives locations, in order of declaration, to inputs and outputs that have none.
    pub auto_map_locations: bool,
    /// Turns each texture into a combined image and sampler, and drops the samplers.
    pub auto_combined_image_sampler: bool,
    /// Where the bindings of each kind of resource start.
    pub binding_bases: BindingBases,
    /// Makes `min`, `max` and `clamp` prefer the operand that is not a NaN.
    pub nan_clamp: bool,
    /// Negates the Y of `gl_Position` as each vertex leaves the shader.
    pub invert_y: bool,
    /// Leaves out the resources, inputs and specialization constants that nothing uses, as `glslc -O` does.
    pub drop_unused: bool,
    /// Keeps unused resources in spite of `drop_unused`.
    pub preserve_bindings: bool,
    /// Lets a vector in a block start at any multiple of its component's size where it crosses no 16-byte boundary.
    pub hlsl_offsets: bool,
    /// Inlines the functions that are small or called once.
    pub optimize: bool,
    /// Names variables in the IR, for debuggers.
    pub describe_variables: bool,
    /// Values for `gl_Max…` constants, by their names without `gl_`.
    pub limits: Vec<(String, i32)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            stage: None,
            spirv_version: Version::V1_5,
            forced_version: None,
            entry_point: "main".into(),
            auto_bind_uniforms: false,
            auto_map_locations: false,
            auto_combined_image_sampler: false,
            binding_bases: BindingBases::default(),
            nan_clamp: false,
            invert_y: false,
            drop_unused: false,
            preserve_bindings: false,
            hlsl_offsets: false,
            optimize: false,
            describe_variables: false,
            limits: Vec::new(),
        }
    }
}
