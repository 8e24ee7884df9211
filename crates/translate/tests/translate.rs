//! Modules from glslc, which must be on the `PATH`. What kernels compute as WGSL is tested in `bindings/launch`.

use std::io::Write;
use std::process::{Command, Stdio};
use tephrite_translate::{Language, Options, translate};

fn glslc(stage: &str, source: &str) -> Vec<u32> {
    let mut command = Command::new("glslc");
    command.args([&format!("-fshader-stage={stage}"), "--target-env=vulkan1.3", "-", "-o", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("glslc is installed");
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    tephrite_spirv::from_bytes(&child.wait_with_output().unwrap().stdout).unwrap()
}

/// The text or the error, with single spaces for all white space.
fn result(stage: &str, body: &str, language: Language, options: &Options) -> String {
    let text =
        translate(&glslc(stage, &format!("#version 460\n{body}")), language, options).unwrap_or_else(|error| error.0);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

const FRAGMENT: &str = "layout(binding = 2) uniform sampler2D albedo;
    layout(push_constant) uniform Push { float cutoff; layout(offset = 16) float gain; } push;
    layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
    void main() { color = texture(albedo, uv) * push.gain; if (color.a < push.cutoff || isnan(color.r)) discard; }";

const COMPUTE: &str = "layout(local_size_x_id = 0) in; layout(constant_id = 1) const float GAIN = 2;
    layout(constant_id = 2) const int ROWS = 4; shared float tile[ROWS * 2];
    layout(binding = 0) writeonly buffer Out { float values[]; }; layout(binding = 1) writeonly uniform image2D picture;
    void main() { tile[1] = -1.0 / 0.0; values[gl_WorkGroupSize.x] = tile[ROWS] * GAIN; imageStore(picture, ivec2(0), vec4(1)); }";

#[test]
fn resources_that_webgpu_lacks_take_the_next_bindings() {
    assert_holds(
        &result("frag", FRAGMENT, Language::Wgsl, &Options::default()),
        &[
            "@binding(2) var albedo: texture_2d<f32>",
            "@binding(3) var albedo_sampler: sampler",
            "@binding(4) var<uniform> push",
            "@size(16) cutoff: f32, gain: f32",
            "discard;",
        ],
    );
}

#[test]
fn constants_that_give_sizes_are_fixed_and_others_are_overrides() {
    let constants = vec![("ROWS".into(), "5".into()), ("1".into(), "0.5".into())];
    let image_format = Some(tephrite_spirv::image_format::Rgba8);
    let options = Options { workgroup_size: Some([32, 1, 1]), constants, image_format, ..Options::default() };
    assert_holds(
        &result("comp", COMPUTE, Language::Wgsl, &options),
        &[
            "@workgroup_size(32, 1, 1)",
            "array<f32, 10>",
            "@id(1) override GAIN: f32 = 0.5f",
            "rgba8unorm",
            "4286578688u",
        ],
    );
}

#[test]
fn texel_buffers_are_folded_into_rows() {
    let body = "layout(binding = 0) uniform utextureBuffer from; layout(binding = 1, r32ui) writeonly uniform uimageBuffer to;
        layout(binding = 2) uniform sampler any;
        void main() { imageStore(to, imageSize(to) - 1, texelFetch(usamplerBuffer(from, any), int(gl_WorkGroupID.x))); }";
    let text = result("comp", body, Language::Wgsl, &Options::default());
    assert_holds(&text, &["texture_2d<u32>", "texture_storage_2d<r32uint,write>", " % ", " / ", " * "]);
}

#[test]
fn aggregates_between_stages_take_a_variable_for_each_location() {
    let body = "layout(location = 2) in mat2 turn; layout(location = 4) in float weights[2];
        out Out { layout(location = 3) flat vec3 a; layout(location = 0) noperspective mat2 b; } result;
        void main() { result.a = vec3(weights[1]); result.b = turn; gl_Position = vec4(0); }";
    let text = result("vert", body, Language::Wgsl, &Options::default());
    assert_holds(
        &text,
        &[
            "@location(3) @interpolate(flat) member: vec3<f32>",
            "@location(1) @interpolate(linear) member_2: vec2<f32>",
            "@location(5) param_1: f32",
            "@location(3) param_3: vec2<f32>",
            "weights[1u] = ",
            " = result.b[1];",
        ],
    );
}

#[test]
fn wrong_options_are_refused() {
    let setting =
        |key: &str, value: &str| Options { constants: vec![(key.into(), value.into())], ..Options::default() };
    for (options, cause) in [
        (Options { entry_point: Some("other".into()), ..Options::default() }, "the module has `main`"),
        (Options { workgroup_size: Some([8, 8, 1]), ..Options::default() }, "requires another work-group size"),
        (setting("COLUMNS", "1"), "no specialization constant `COLUMNS`"),
        (setting("ROWS", "1.5"), "`1.5` is not a value of `ROWS`"),
    ] {
        assert_holds(&result("comp", COMPUTE, Language::Wgsl, &options), &[cause]);
    }
}

#[test]
fn what_webgpu_lacks_is_named() {
    for (stage, body, what) in [
        ("tesc", "layout(vertices = 3) out; void main() {}", "TessellationControl stage"),
        ("comp", "layout(binding = 0) buffer B { double x; }; void main() { x = 1; }", "64-bit floats"),
        (
            "comp",
            "layout(std140, binding = 0) buffer B { float x[2]; }; void main() { x[1] = 1; }",
            "arrays of 4-byte elements with a stride of 16",
        ),
        (
            "comp",
            "layout(binding = 0, row_major) buffer B { float x; mat4 m[2]; }; void main() { m[1] = mat4(x); }",
            "row-major matrices, and the shader writes one",
        ),
        ("comp", "shared uvec2 s; void main() { atomicMax(s.y, 3); }", "atomic operations on a component of a vector"),
        (
            "comp",
            "layout(constant_id = 0) const int N = 2; shared int s[N * 2]; void main() { s[4] = 1; }",
            "arrays whose length is set at launch, and one of length 4 is indexed at 4; \
             give its specialization constant a value",
        ),
        ("frag", "layout(location = 0) out vec2 c; void main() { c = gl_SamplePosition; }", "built-in SamplePosition"),
    ] {
        assert_eq!(result(stage, body, Language::Wgsl, &Options::default()), format!("WebGPU has no {what}"));
    }
}

#[cfg(feature = "spirv-cross")]
#[test]
fn the_other_languages_come_from_spirv_cross() {
    let control = "layout(vertices = 3) out; void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position; gl_TessLevelOuter[2] = 4; }";
    let options = Options::default();
    assert_holds(
        &result("tesc", control, Language::Metal, &options),
        &["kernel void main0", "edgeTessellationFactor[2]"],
    );
    assert_holds(&result("frag", FRAGMENT, Language::Hlsl, &options), &["Texture2D<float4> albedo : register(t2"]);
    let glsl = translate(&glslc("frag", &format!("#version 460\n{FRAGMENT}")), Language::Glsl, &options).unwrap();
    let again = tephrite_spirv::reflect(&glslc("frag", &glsl)).unwrap();
    assert_eq!(again.push_constant_size(&again.entry_points[0]), 20);
}

#[cfg(feature = "spirv-cross")]
#[test]
fn glsl_keeps_a_work_group_size_that_code_uses() {
    let text = "OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint GLCompute %main \"main\" %shared
        OpDecorate %x SpecId 7  OpDecorate %size BuiltIn WorkgroupSize
        %uint = OpTypeInt 32 0  %triple = OpTypeVector %uint 3  %one = OpConstant %uint 1  %x = OpSpecConstant %uint 1
        %size = OpSpecConstantComposite %triple %x %one %one
        %pointer = OpTypePointer Workgroup %uint  %shared = OpVariable %pointer Workgroup
        %void = OpTypeVoid  %type = OpTypeFunction %void
        %main = OpFunction %void None %type  %entry = OpLabel  OpStore %shared %x  OpReturn  OpFunctionEnd";
    let words = tephrite_spirv::assemble(text, &Default::default()).unwrap();
    let options = Options { workgroup_size: Some([64, 1, 1]), ..Options::default() };
    let again = tephrite_spirv::reflect(&glslc("comp", &translate(&words, Language::Glsl, &options).unwrap())).unwrap();
    let [x, ..] = again.entry_points[0].workgroup_size.unwrap();
    assert_eq!((x.spec_id, x.default), (Some(7), Some(64)));
}
