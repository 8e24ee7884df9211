// A triangle from a vertex and a fragment entry point that share a module, and a function, with a kernel.
// run: corners shade --size 4x4 place=-1,-1, 1.2,-1, -1,1.2 depth=0.5 gain=2 palette=0.25,0.125
// expect: brightness=1,1,1,1, 0.5,0.5,0.5,0, 1,1,0,0, 0.5,0,0,0
// expect: interpolated@1,0=-0.25,-0.75 interpolated@0,2=-0.75,0.25 within 0.01
// run: tabulate out=zeros:2
// expect: out=0,2

#include <tephrite.h>

float twice(float x) { return 2 * x; }

VERTEX_SHADER void corners(INPUT(0) const float2 *place, float depth, BUILT_IN_OUTPUT(POSITION) float4 *position,
                           OUTPUT(0) float2 *where)
{
    *position = (float4)(*place, depth, 1);
    *where = *place;
}

FRAGMENT_SHADER void shade(INPUT(0) const float2 *where, BUILT_IN_INPUT(FRAG_COORD) const float4 *pixel, float depth,
                           float gain, global const float *palette, OUTPUT(0) float *brightness,
                           OUTPUT(1) float2 *interpolated)
{
    *brightness = gain * twice(palette[(int)pixel->y % 2]) + (pixel->z - depth);
    *interpolated = *where;
}

kernel void tabulate(global float *out)
{
    out[get_global_id(0)] = twice(get_global_id(0));
}
