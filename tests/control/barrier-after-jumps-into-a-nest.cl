// Work-items go back a different number of times, and must all be done with that before the barrier.
// run: --global 4 --local 4 out=zeros:4
// expect: out=2,3,4,1

kernel void rounds(global int *out)
{
    local int counts[4];
    int id = get_local_id(0), count = 0;
    if (id >= 0) {
    again:
        count++;
    }
    if (count <= id)
        goto again;
    counts[id] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = counts[(id + 1) % 4];
}
