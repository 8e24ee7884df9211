// Readable names for the annotations, and for what graphics stages can do. docs/annotations.md explains them.
// The compiler carries this file: `#include <tephrite.h>` needs no -I.
#pragma once

// Its arguments are expanded before they become text, so they may be macros for decimal numbers.
#define TEPHRITE_ANNOTATE(...) TEPHRITE_ANNOTATE_TEXT(__VA_ARGS__)
#define TEPHRITE_ANNOTATE_TEXT(...) __attribute__((annotate(#__VA_ARGS__)))

// Entry points.
#define VERTEX_SHADER TEPHRITE_ANNOTATE(aclspv_execmodel(0))
#define TESS_CONTROL_SHADER TEPHRITE_ANNOTATE(aclspv_execmodel(1))
#define TESS_EVALUATION_SHADER TEPHRITE_ANNOTATE(aclspv_execmodel(2))
#define GEOMETRY_SHADER TEPHRITE_ANNOTATE(aclspv_execmodel(3))
#define FRAGMENT_SHADER TEPHRITE_ANNOTATE(aclspv_execmodel(4))
#define COMPUTE_SHADER TEPHRITE_ANNOTATE(aclspv_execmodel(5))

// Execution modes. An operand of WORKGROUP_SIZE is a number, or `&n` for specialization constant n.
#define WORKGROUP_SIZE(x, y, z) TEPHRITE_ANNOTATE(aclspv_wrkgroup_size_id(x, y, z))
#define INVOCATIONS(count) TEPHRITE_ANNOTATE(aclspv_execmode1(0, count))
#define SPACING_EQUAL TEPHRITE_ANNOTATE(aclspv_execmode0(1))
#define SPACING_FRACTIONAL_EVEN TEPHRITE_ANNOTATE(aclspv_execmode0(2))
#define SPACING_FRACTIONAL_ODD TEPHRITE_ANNOTATE(aclspv_execmode0(3))
#define VERTEX_ORDER_CW TEPHRITE_ANNOTATE(aclspv_execmode0(4))
#define VERTEX_ORDER_CCW TEPHRITE_ANNOTATE(aclspv_execmode0(5))
#define EARLY_FRAGMENT_TESTS TEPHRITE_ANNOTATE(aclspv_execmode0(9))
#define POINT_MODE TEPHRITE_ANNOTATE(aclspv_execmode0(10))
#define DEPTH_GREATER TEPHRITE_ANNOTATE(aclspv_execmode0(14))
#define DEPTH_LESS TEPHRITE_ANNOTATE(aclspv_execmode0(15))
#define DEPTH_UNCHANGED TEPHRITE_ANNOTATE(aclspv_execmode0(16))
#define INPUT_POINTS TEPHRITE_ANNOTATE(aclspv_execmode0(19))
#define INPUT_LINES TEPHRITE_ANNOTATE(aclspv_execmode0(20))
#define INPUT_LINES_ADJACENCY TEPHRITE_ANNOTATE(aclspv_execmode0(21))
#define INPUT_TRIANGLES TEPHRITE_ANNOTATE(aclspv_execmode0(22))
#define INPUT_TRIANGLES_ADJACENCY TEPHRITE_ANNOTATE(aclspv_execmode0(23))
#define DOMAIN_TRIANGLES TEPHRITE_ANNOTATE(aclspv_execmode0(22))
#define DOMAIN_QUADS TEPHRITE_ANNOTATE(aclspv_execmode0(24))
#define DOMAIN_ISOLINES TEPHRITE_ANNOTATE(aclspv_execmode0(25))
#define OUTPUT_VERTICES(count) TEPHRITE_ANNOTATE(aclspv_execmode1(26, count))
#define OUTPUT_POINTS TEPHRITE_ANNOTATE(aclspv_execmode0(27))
#define OUTPUT_LINE_STRIP TEPHRITE_ANNOTATE(aclspv_execmode0(28))
#define OUTPUT_TRIANGLE_STRIP TEPHRITE_ANNOTATE(aclspv_execmode0(29))

// Address spaces beside `global`, `constant` and `local`.
#define STAGE_INPUT TEPHRITE_ANNOTATE(aclspv_storage_class(1))
#define STAGE_OUTPUT TEPHRITE_ANNOTATE(aclspv_storage_class(3))
#define PUSH_CONSTANT TEPHRITE_ANNOTATE(aclspv_storage_class(9))

// Parameters and variables.
#define DESCRIPTOR_SET(set) TEPHRITE_ANNOTATE(aclspv_set(set))
#define BINDING(binding) TEPHRITE_ANNOTATE(aclspv_bind_idx(binding))
#define SPEC_ID(id) TEPHRITE_ANNOTATE(aclspv_specid(id))
#define STD430 TEPHRITE_ANNOTATE(aclspv_layout(0))
#define STD140 TEPHRITE_ANNOTATE(aclspv_layout(1))
#define INPUT(location) STAGE_INPUT TEPHRITE_ANNOTATE(aclspv_location(location))
#define OUTPUT(location) STAGE_OUTPUT TEPHRITE_ANNOTATE(aclspv_location(location))
#define BUILT_IN_INPUT(built_in) STAGE_INPUT TEPHRITE_ANNOTATE(aclspv_bltin(built_in))
#define BUILT_IN_OUTPUT(built_in) STAGE_OUTPUT TEPHRITE_ANNOTATE(aclspv_bltin(built_in))
#define FLAT TEPHRITE_ANNOTATE(aclspv_flat)
#define NO_PERSPECTIVE TEPHRITE_ANNOTATE(aclspv_noperspective)
#define PATCH TEPHRITE_ANNOTATE(aclspv_patch)

// Built-ins, with the types that they point to.
#define POSITION 0 // float4
#define POINT_SIZE 1 // float
#define CLIP_DISTANCE 3 // float[n]
#define CULL_DISTANCE 4 // float[n]
#define PRIMITIVE_ID 7 // int
#define INVOCATION_ID 8 // int
#define LAYER 9 // int
#define VIEWPORT_INDEX 10 // int
#define TESS_LEVEL_OUTER 11 // float[4]
#define TESS_LEVEL_INNER 12 // float[2]
#define TESS_COORD 13 // float3
#define PATCH_VERTICES 14 // int
#define FRAG_COORD 15 // float4
#define POINT_COORD 16 // float2
#define FRONT_FACING 17 // bool
#define SAMPLE_ID 18 // int
#define SAMPLE_POSITION 19 // float2
#define SAMPLE_MASK 20 // int[1]
#define FRAG_DEPTH 22 // float
#define HELPER_INVOCATION 23 // bool
#define VERTEX_INDEX 42 // int
#define INSTANCE_INDEX 43 // int
#define BASE_VERTEX 4424 // int
#define BASE_INSTANCE 4425 // int
#define DRAW_INDEX 4426 // int
#define VIEW_INDEX 4440 // int

// Fragment shaders.
#define dfdx(value) __builtin_dfdx(value)
#define dfdy(value) __builtin_dfdy(value)
#define fwidth(value) __builtin_fwidth(value)
#define dfdx_fine(value) __builtin_dfdx_fine(value)
#define dfdy_fine(value) __builtin_dfdy_fine(value)
#define fwidth_fine(value) __builtin_fwidth_fine(value)
#define dfdx_coarse(value) __builtin_dfdx_coarse(value)
#define dfdy_coarse(value) __builtin_dfdy_coarse(value)
#define fwidth_coarse(value) __builtin_fwidth_coarse(value)
#define discard() __builtin_discard()
// (image, sampler, coordinates), and optionally a bias: the derivatives choose the level of detail.
#define sample_imagef(...) __builtin_sample(__VA_ARGS__)
#define sample_imagei(...) __builtin_samplei(__VA_ARGS__)
#define sample_imageui(...) __builtin_sampleui(__VA_ARGS__)

// Tessellation control shaders: waits until the patch's other invocations have written their outputs.
#define patch_barrier() aclspv_ctlbar(2, 4, 0)

// Geometry shaders.
#define emit_vertex() __builtin_emit_vertex()
#define end_primitive() __builtin_end_primitive()
