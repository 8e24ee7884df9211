// Two local arrays trade places in a loop with a barrier. Each step adds every cell's right neighbour to it.
// run: --local 4 cells=1,0,0,0, 1,2,3,4 steps=3
// expect: cells=1,1,3,3, 20,24,20,16
// run: --local 4 cells=1,0,0,0 steps=2
// expect: cells=1,0,1,2

kernel void spread(global int *cells, int steps)
{
    local int even[4], odd[4];
    local int *now = even, *next = odd;
    uint me = get_local_id(0);
    now[me] = cells[get_global_id(0)];
    while (steps--) {
        barrier(CLK_LOCAL_MEM_FENCE);
        next[me] = now[me] + now[(me + 1) % 4];
        local int *old = now;
        now = next;
        next = old;
    }
    cells[get_global_id(0)] = now[me];
}
