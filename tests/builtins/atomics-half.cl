// Atomics on `half` leave the other half of their word alone, while other work-items change it.
// flags: -cl-std=CL3.0
// run: --global 32 --local 32 cells=0,0,0,9,5 out=zeros:3
// expect: cells=8,-32,31,-31,1.5 out=16,64,5

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#if !__opencl_c_ext_fp16_global_atomic_load_store || !__opencl_c_ext_fp16_local_atomic_add
#error
#endif

kernel void halves(global half *cells, global float *out)
{
    global atomic_half *shared = (global atomic_half *)cells;
    local atomic_half sums[2];
    int id = get_global_id(0);
    if (id < 2)
        atomic_store(&sums[id], (half)0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(&shared[0], 0.25h);
    atomic_fetch_sub_explicit(&shared[1], 1.0h, memory_order_relaxed);
    atomic_fetch_max(&shared[2], (half)id);
    atomic_fetch_min(&shared[3], (half)-id);
    atomic_fetch_add(&sums[id & 1], id & 1 ? 4.0h : 1.0h);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 2)
        out[id] = atomic_load(&sums[id]);
    if (id == 2)
        out[2] = atomic_exchange(&shared[4], 1.5h);
}
