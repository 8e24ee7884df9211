// only: lavapipe
// flags: -cl-std=CL3.0
// run: --global 32 --local 8 longs=0,0,7 doubles=0,0
// expect: longs=137438953472,-133143986176,8589934592 doubles=8,31

kernel void wide(global atomic_long *longs, global atomic_double *doubles)
{
    long id = get_global_id(0), expected = 7;
    atomic_fetch_add(&longs[0], 1L << 32);
    atomic_fetch_min_explicit(&longs[1], -id << 32, memory_order_relaxed);
    atomic_compare_exchange_strong(&longs[2], &expected, 2L << 32);
    atomic_fetch_add(&doubles[0], 0.25);
    atomic_fetch_max(&doubles[1], id);
}
