// error: only a fragment shader can take derivatives
// error: only a fragment shader can discard
// error: only a geometry shader can emit vertices
// error: only a compute kernel can order the memory of a work-group
// error: can wait at a barrier
// error: `slope` reaches this

#include <tephrite.h>

float change(float x) { return dfdx(x); }

kernel void slope(global float *values)
{
    values[0] = change(values[1]);
    if (values[2] > 0) discard();
}

FRAGMENT_SHADER void shade(OUTPUT(0) float4 *pixel)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    patch_barrier();
    emit_vertex();
    *pixel = 1;
}
