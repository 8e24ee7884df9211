//! The vertex stage for a fragment shader that comes alone: one triangle that covers the picture.
//!
//! Each floating-point input of the fragment shader gets `(u, v, 0, 1)`, where `u` and `v` run from 0 at the top left
//! corner to 1. Each integer input gets zero.

use std::collections::BTreeSet;

use tephrite_spirv::{decoration, storage_class};

use super::shader::short_name;
use super::{Stage, types};
use crate::data::Scalar;
use crate::error::{Error, Result, fail};

const HEAD: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %index %position"#;

const DECLARATIONS: &str = "
    OpDecorate %index BuiltIn VertexIndex
    OpDecorate %position BuiltIn Position
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %int4 = OpTypeVector %int 4
    %uint4 = OpTypeVector %uint 4
    %float4 = OpTypeVector %float 4
    %int_value = OpConstantNull %int4
    %uint_value = OpConstantNull %uint4
    %int_1 = OpConstant %int 1
    %int_2 = OpConstant %int 2
    %zero = OpConstant %float 0
    %one = OpConstant %float 1
    %two = OpConstant %float 2
    %shift = OpConstantComposite %float4 %one %one %zero %one
    %index_type = OpTypePointer Input %int
    %index = OpVariable %index_type Input
    %position_type = OpTypePointer Output %float4
    %position = OpVariable %position_type Output
";

/// The vertices 0, 1 and 2 have `(u, v)` of (0, 0), (2, 0) and (0, 2).
const BODY: &str = "
    %main = OpFunction %void None %signature
    %start = OpLabel
    %vertex = OpLoad %int %index
    %doubled = OpShiftLeftLogical %int %vertex %int_1
    %column = OpBitwiseAnd %int %doubled %int_2
    %row = OpBitwiseAnd %int %vertex %int_2
    %u = OpConvertSToF %float %column
    %v = OpConvertSToF %float %row
    %float_value = OpCompositeConstruct %float4 %u %v %zero %one
    %scaled = OpVectorTimesScalar %float4 %float_value %two
    %corner = OpFSub %float4 %scaled %shift
    OpStore %position %corner
";

pub(super) fn vertex_shader(fragment: Stage<'_>) -> Result<Vec<u32>> {
    let reflection = &fragment.program.reflection;
    let [mut interface, mut decorations, mut variables, mut stores] = [const { String::new() }; 4];
    let mut vectors = BTreeSet::new();
    for (id, input) in reflection.variables_in(fragment.entry_point, storage_class::Input).enumerate() {
        let is_built_in = input.decorations.has(decoration::BuiltIn);
        let (location, scalar, lanes) =
            match (input.decorations.get(decoration::Location), types::vector(reflection, input.ty)) {
                _ if is_built_in => continue,
                (Some(location), Some((scalar @ (Scalar::Float | Scalar::Int | Scalar::Uint), lanes @ 1..=4))) => {
                    (location, scalar, lanes)
                }
                _ => fail!(Argument, "the input `{}` needs a vertex stage to write it", short_name(input)),
            };
        let component = input.decorations.get(decoration::Component).unwrap_or(0);
        let (ty, value) = match lanes {
            1 => (format!("%{scalar}"), format!("OpCompositeExtract %{scalar} %{scalar}_value 0")),
            _ => {
                let picked = &"0 1 2 3"[..2 * lanes - 1];
                let value = format!("OpVectorShuffle %{scalar}{lanes} %{scalar}_value %{scalar}_value {picked}");
                (format!("%{scalar}{lanes}"), value)
            }
        };
        if matches!(lanes, 2 | 3) && vectors.insert(ty.clone()) {
            variables += &format!("{ty} = OpTypeVector %{scalar} {lanes}\n");
        }
        interface += &format!(" %out{id}");
        decorations += &format!("OpDecorate %out{id} Location {location}\nOpDecorate %out{id} Component {component}\n");
        variables += &format!("%type{id} = OpTypePointer Output {ty}\n%out{id} = OpVariable %type{id} Output\n");
        stores += &format!("%value{id} = {value}\nOpStore %out{id} %value{id}\n");
    }
    let text = format!(
        "; Version: 1.0{HEAD}{interface}\n{decorations}{DECLARATIONS}{variables}{BODY}{stores}OpReturn\nOpFunctionEnd"
    );
    tephrite_spirv::assemble(text.as_bytes(), &Default::default()).map_err(|cause| Error::Module(cause.to_string()))
}
