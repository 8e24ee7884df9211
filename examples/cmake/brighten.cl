#include "curve.h"

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void brighten(global float4 *pixels, uint count, float4 gain) {
    size_t i = get_global_id(0);
    if (i < count)
        pixels[i] = compress(pixels[i] * gain);
}
