//! What the preprocessor needs to know of GLSL.

use tephrite_source::{GlslProfile, GlslVersion, Language, Predefined, WordTable};

use crate::dialect::Dialect;
use crate::options::{Options, Stage};
use crate::parse::keywords::VOCABULARY;

struct Glsl {
    stage: Option<Stage>,
    forced_version: Option<(u32, bool)>,
}

/// GLSL's keywords and predefined macros, for preprocessing without compiling.
pub fn language(options: &Options) -> impl Language + use<> {
    Glsl { stage: options.stage, forced_version: options.forced_version }
}

fn stage_macro(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "VERTEX_SHADER",
        Stage::TessellationControl => "TESSELLATION_CONTROL_SHADER",
        Stage::TessellationEvaluation => "TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GEOMETRY_SHADER",
        Stage::Fragment => "FRAGMENT_SHADER",
        Stage::Compute => "COMPUTE_SHADER",
        Stage::Task => "TASK_SHADER_EXT",
        Stage::Mesh => "MESH_SHADER_EXT",
        Stage::RayGeneration => "RAY_GENERATION_SHADER_EXT",
        Stage::Intersection => "INTERSECTION_SHADER_EXT",
        Stage::AnyHit => "ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "MISS_SHADER_EXT",
        Stage::Callable => "CALLABLE_SHADER_EXT",
    }
}

impl Language for Glsl {
    fn dialect(&self) -> tephrite_source::Dialect {
        tephrite_source::Dialect::Glsl
    }

    fn vocabulary(&self) -> &'static WordTable {
        &VOCABULARY
    }

    fn predefined(&self, name: &str, version: Option<GlslVersion>) -> Option<Predefined> {
        let stated = version.map(|version| (version.number, version.profile == Some(GlslProfile::Es)));
        let (number, es) = self.forced_version.or(stated).unwrap_or((110, false));
        let defined = match name {
            "VULKAN" => return Some(Predefined::Object("100".into())),
            "__VERSION__" => return Some(Predefined::Object(number.to_string().into())),
            "GL_ES" => es,
            "GL_core_profile" => !es && number >= 150,
            "GL_FRAGMENT_PRECISION_HIGH" => true,
            _ => {
                let name = name.strip_prefix("GL_")?;
                Dialect::announces(name, number, es)
                    || (!es && self.stage.is_some_and(|stage| stage_macro(stage) == name))
            }
        };
        defined.then(|| Predefined::Object("1".into()))
    }
}
