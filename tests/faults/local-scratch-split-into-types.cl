// One local allocation holds ints, then shorts, then bytes. Neighbours write parts of one word at the same time.
// run: --local 4 out=zeros:4 pool=2
// expect: out=3211,2322,1033,104

kernel void carve(global int *out, local float4 *pool)
{
    int i = get_local_id(0);
    local int *thousands = (local int *)pool;
    local short *hundreds = (local short *)&thousands[4];
    local char *units = (local char *)&hundreds[4];
    thousands[i] = 1000 * i;
    hundreds[i] = 100 * i;
    units[i] = 10 * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = thousands[3 - i] + hundreds[(i + 2) % 4] + units[(i + 1) % 4] + i + 1;
}
