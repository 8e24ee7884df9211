//! The vertex stage for a fragment shader that comes alone: one triangle that covers the picture.
//!
//! Each floating-point input of the fragment shader gets `(u, v, 0, 1)`, where `u` and `v` run from 0 at the top left
//! corner to 1. Each integer input gets zero. So does each part of a matrix, an array, a structure or a block.

use tephrite_spirv::reflect::{Decorations, Reflection, Type, TypeId};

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

/// The parts of the vertex stage that depend on the fragment shader.
#[derive(Default)]
struct Outputs {
    interface: String,
    decorations: String,
    variables: String,
    stores: String,
    /// The types of the fragment shader that have a twin and a value here, each named by its position.
    mirrored: Vec<TypeId>,
}

impl Outputs {
    fn decorate(&mut self, instruction: &str, decorations: &Decorations) {
        for (kind, name) in [(decoration::Location, "Location"), (decoration::Component, "Component")] {
            self.decorations.extend(decorations.get(kind).map(|number| format!("{instruction} {name} {number}\n")));
        }
    }

    /// The names of a type like `ty` and of a value of it.
    fn mirror(&mut self, reflection: &Reflection, ty: TypeId) -> Option<(String, String)> {
        let vector = types::vector(reflection, ty);
        let own_name = match vector {
            Some((scalar @ (Scalar::Float | Scalar::Int | Scalar::Uint), 1)) => Some(format!("%{scalar}")),
            Some((scalar @ (Scalar::Float | Scalar::Int | Scalar::Uint), lanes @ 2..=4)) => {
                Some(format!("%{scalar}{lanes}"))
            }
            Some(_) => return None,
            None => None,
        };
        let known = self.mirrored.iter().position(|&it| it == ty);
        let id = known.unwrap_or(self.mirrored.len());
        let (name, value) = (own_name.unwrap_or(format!("%type{id}")), format!("%value{id}"));
        if known.is_some() {
            return Some((name, value));
        }
        self.mirrored.push(ty);
        let mut repeat = |part, count| self.mirror(reflection, part).map(|(name, value)| (name, vec![value; count]));
        let (declaration, parts) = match (vector, &reflection[ty]) {
            (Some((scalar, lanes)), _) => {
                self.variables
                    .extend(matches!(lanes, 2 | 3).then(|| format!("{name} = OpTypeVector %{scalar} {lanes}\n")));
                self.stores += &match lanes {
                    1 => format!("{value} = OpCompositeExtract {name} %{scalar}_value 0\n"),
                    _ => format!(
                        "{value} = OpVectorShuffle {name} %{scalar}_value %{scalar}_value {}\n",
                        &"0 1 2 3"[..2 * lanes - 1]
                    ),
                };
                return Some((name, value));
            }
            (_, &Type::Matrix { column, count }) => {
                repeat(column, count as usize).map(|it| (format!("OpTypeMatrix {} {count}", it.0), it.1))?
            }
            (_, &Type::Array { element, length, .. }) => {
                let count = length.elements().filter(|&count| count <= 256)?;
                let (element, parts) = repeat(element, count as usize)?;
                self.variables += &format!("%length{id} = OpConstant %uint {count}\n");
                (format!("OpTypeArray {element} %length{id}"), parts)
            }
            (_, Type::Struct(definition)) => {
                self.decorations.extend(
                    definition.decorations.has(decoration::Block).then(|| format!("OpDecorate {name} Block\n")),
                );
                for (index, member) in definition.members.iter().enumerate() {
                    self.decorate(&format!("OpMemberDecorate {name} {index}"), &member.decorations);
                }
                let members = definition.members.iter().map(|member| self.mirror(reflection, member.ty));
                let (types, parts): (Vec<_>, Vec<_>) = members.collect::<Option<_>>()?;
                (format!("OpTypeStruct {}", types.join(" ")), parts)
            }
            _ => return None,
        };
        self.variables += &format!("{name} = {declaration}\n");
        self.stores += &format!("{value} = OpCompositeConstruct {name} {}\n", parts.join(" "));
        Some((name, value))
    }
}

pub(super) fn vertex_shader(fragment: Stage<'_>) -> Result<Vec<u32>> {
    let (reflection, mut outputs) = (&fragment.program.reflection, Outputs::default());
    let inputs = reflection.variables_in(fragment.entry_point, storage_class::Input);
    for (id, input) in inputs.filter(|input| !input.decorations.has(decoration::BuiltIn)).enumerate() {
        let Some((ty, value)) = outputs.mirror(reflection, input.ty) else {
            fail!(Argument, "the input `{}` needs a vertex stage to write it", short_name(input))
        };
        outputs.interface += &format!(" %out{id}");
        outputs.decorate(&format!("OpDecorate %out{id}"), &input.decorations);
        outputs.variables +=
            &format!("%pointer{id} = OpTypePointer Output {ty}\n%out{id} = OpVariable %pointer{id} Output\n");
        outputs.stores += &format!("OpStore %out{id} {value}\n");
    }
    let Outputs { interface, decorations, variables, stores, .. } = outputs;
    let text = format!(
        "; Version: 1.0{HEAD}{interface}\n{decorations}{DECLARATIONS}{variables}{BODY}{stores}OpReturn\nOpFunctionEnd"
    );
    tephrite_spirv::assemble(text.as_bytes(), &Default::default()).map_err(|cause| Error::Module(cause.to_string()))
}
