// A member that is a buffer reference gets the address of a buffer of its own.
// run: values=1,2,3
// expect: values=1,4,9
// only: lavapipe
#version 460
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, std430) buffer Values { int at[]; };
layout(push_constant) uniform Push { Values values; };

void main() {
    values.at[gl_GlobalInvocationID.x] *= values.at[gl_GlobalInvocationID.x];
}
