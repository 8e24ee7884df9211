// Reductions, scans, sorting and atomics.

#define GROUP 128

kernel void reduce(global float *sums, global const float *values, uint count, local float *scratch) {
    uint id = get_local_id(0);
    float sum = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        sum += values[i];
    scratch[id] = sum;
    for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            scratch[id] += scratch[id + step];
    }
    if (id == 0)
        sums[get_group_id(0)] = scratch[0];
}

kernel void scan(global uint *out, global const uint *in) {
    local uint sums[GROUP];
    uint id = get_local_id(0);
    sums[id] = in[get_global_id(0)];
    for (uint step = 1; step < GROUP; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = id >= step ? sums[id - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[id] += before;
    }
    out[get_global_id(0)] = sums[id];
}

kernel void bitonic(global uint *out, global const uint *in) {
    local uint keys[2 * GROUP];
    uint id = get_local_id(0), base = get_group_id(0) * 2 * GROUP;
    keys[id] = in[base + id];
    keys[id + GROUP] = in[base + id + GROUP];
    for (uint size = 2; size <= 2 * GROUP; size *= 2) {
        for (uint stride = size / 2; stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint low = 2 * id - (id & (stride - 1)), a = keys[low], b = keys[low + stride];
            if ((a > b) == ((low & size) == 0)) {
                keys[low] = b;
                keys[low + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + id] = keys[id];
    out[base + id + GROUP] = keys[id + GROUP];
}

kernel void histogram(global uint *bins, global const uchar *bytes, uint count) {
    local uint counts[256];
    for (uint i = get_local_id(0); i < 256; i += GROUP)
        counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_inc(&counts[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < 256; i += GROUP)
        atomic_add(&bins[i], counts[i]);
}
