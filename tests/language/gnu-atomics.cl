// GCC's two families of atomic functions.
// run: --global 8 --local 8 counts=0*4 flag=5 results=0*6
// expect: counts=8,255,16,8 flag=0 results=5,1,0,7,9,-1

kernel void atomics(global uint *counts, global int *flag, global int *results)
{
    __sync_fetch_and_add(&counts[0], 1);
    __sync_or_and_fetch(&counts[1], 1 << get_global_id(0));
    __atomic_fetch_add(&counts[2], 2, __ATOMIC_RELAXED);
    __atomic_add_fetch(&counts[3], 1, __ATOMIC_SEQ_CST);
    if (get_global_id(0) > 0)
        return;
    results[0] = __sync_val_compare_and_swap(flag, 5, 6);
    results[1] = __sync_bool_compare_and_swap(flag, 6, 7);
    results[2] = __sync_bool_compare_and_swap(flag, 6, 8);
    results[3] = __atomic_exchange_n(flag, 9, __ATOMIC_ACQ_REL);
    results[4] = __atomic_load_n(flag, __ATOMIC_ACQUIRE);
    results[5] = __sync_sub_and_fetch(flag, 10);
    __sync_lock_release(flag);
}
