#include <tephrite.h>
kernel void set_on_value(DESCRIPTOR_SET(1) int x) {} // error: needs a buffer
kernel void id_on_buffer(SPEC_ID(1) global int *p) {} // error: needs a `local` array
kernel void no_length(local int a[0]) {} // error: must be positive
WORKGROUP_SIZE(&9, 1, 1) kernel void no_constant(void) {} // error: `&9` needs
WORKGROUP_SIZE(2, 1, 1) __attribute__((reqd_work_group_size(3, 1, 1))) // error: another work-group size
kernel void two_sizes(void) {}
struct Pair { float a, b; };
VERTEX_SHADER void record(INPUT(0) struct Pair *p) {} // error: not `struct Pair`
VERTEX_SHADER void unsized(INPUT(0) float p[]) {} // error: needs a length
VERTEX_SHADER void shared(local int *p) {} // error: only a compute kernel
FRAGMENT_SHADER void both(FLAT NO_PERSPECTIVE INPUT(0) float *p) {} // error: cannot be both
FRAGMENT_SHADER void placed(INPUT(0) BUILT_IN_INPUT(FRAG_COORD) float4 *p) {} // error: has no location
FRAGMENT_SHADER void unknown(BUILT_IN_INPUT(999) float4 *p) {} // error: no built-in 999
FRAGMENT_SHADER TEPHRITE_ANNOTATE(aclspv_execmode0(26)) void count(void) {} // error: needs `aclspv_execmode1`
VERTEX_SHADER void wrong_stage(BUILT_IN_INPUT(FRAG_COORD) float4 *p) {} // error: not an input of a vertex shader
VERTEX_SHADER void wrong_type(BUILT_IN_OUTPUT(POSITION) float3 *p) {} // error: has the type `float4`
VERTEX_SHADER void not_varying(FLAT INPUT(0) int *p) {} // error: is not interpolated
VERTEX_SHADER void narrow(INPUT(0) uchar4 *p) {} // error: at least 16 bits
VERTEX_SHADER OUTPUT_POINTS void foreign_mode(void) {} // error: cannot have execution mode 27
TESS_CONTROL_SHADER void single(INPUT(0) float *p) {} // error: an element for each vertex
TESS_CONTROL_SHADER void patched(PATCH INPUT(0) float *p) {} // error: cannot belong to a patch
TESS_EVALUATION_SHADER DOMAIN_QUADS DOMAIN_ISOLINES void domains(void) {} // error: more than one input primitive
GEOMETRY_SHADER INPUT_POINTS OUTPUT_POINTS void unbounded(void) {} // error: number of output vertices
kernel void located(OUTPUT(0) float *p) {} // error: has no outputs
