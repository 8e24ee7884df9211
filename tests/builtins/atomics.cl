// C11 atomics, with each form of orders and scopes, on global, local and generic pointers.
// flags: -cl-std=CL3.0
// run: updates --global 64 --local 16 ints=0,0,100,-100,-1,0,0 uints=5,5 order=4
// expect: ints=2016,-64,-32,31,-65536,65535,64 uints=0,4294967295
// run: floats --global 64 --local 16 values=0,0,5,-50,1
// expect: values=32,-128,-3,60,7
// run: exchanges --global 64 --local 16 total=0 winners=0 flag=int:0
// expect: total=128 winners=1 flag=1
// run: shared --global 32 --local 16 out=zeros:4
// expect: out=125,0,125,0

kernel void updates(global atomic_int *ints, global atomic_uint *uints, int order)
{
    int id = get_global_id(0);
    atomic_fetch_add(&ints[0], id);
    atomic_fetch_sub_explicit(&ints[1], 1, memory_order_relaxed);
    atomic_fetch_min_explicit(&ints[2], id - 32, memory_order_acquire, memory_scope_device);
    atomic_fetch_max_explicit(&ints[3], id - 32, memory_order_release, memory_scope_all_devices);
    atomic_fetch_and_explicit(&ints[4], ~(1 << id % 16), (memory_order)order);
    generic atomic_int *anywhere = &ints[5];
    atomic_fetch_or(anywhere, 1 << id % 16);
    atomic_fetch_xor(&ints[6], id + 1);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_relaxed, memory_scope_device);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE, memory_order_seq_cst, memory_scope_work_item);
    mem_fence(0);
    atomic_fetch_min(&uints[0], id - 32);
    atomic_fetch_max(&uints[1], id - 32);
}

kernel void floats(global atomic_float *values)
{
    float id = get_global_id(0);
    atomic_fetch_add(&values[0], 0.5f);
    atomic_fetch_sub_explicit(&values[1], 2, memory_order_relaxed, memory_scope_device);
    atomic_fetch_min(&values[2], id - 3);
    atomic_fetch_max(&values[3], id - 3);
    float expected = 1;
    atomic_compare_exchange_strong(&values[4], &expected, 7);
}

kernel void exchanges(global atomic_uint *total, global atomic_int *winners, global atomic_flag *flag)
{
    uint seen = atomic_load_explicit(total, memory_order_acquire);
    while (!atomic_compare_exchange_weak_explicit(total, &seen, seen + 2, memory_order_acq_rel, memory_order_relaxed)) {}
    if (!atomic_flag_test_and_set(flag)) atomic_fetch_add(winners, 1);
}

kernel void shared(global int *out)
{
    local atomic_int sum;
    local atomic_flag flag;
    if (get_local_id(0) == 0) {
        atomic_init(&sum, 1);
        atomic_store(&sum, atomic_exchange(&sum, 9) + 4);
        atomic_flag_clear_explicit(&flag, memory_order_release, memory_scope_work_group);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    atomic_fetch_add_explicit(&sum, get_local_id(0), memory_order_relaxed, memory_scope_work_group);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        out[2 * get_group_id(0)] = atomic_load(&sum);
        out[2 * get_group_id(0) + 1] = atomic_flag_test_and_set_explicit(&flag, memory_order_acquire);
    }
}
