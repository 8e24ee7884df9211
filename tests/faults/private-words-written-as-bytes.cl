// An array of words is filled through a byte pointer, from a position that only the run knows.
// run: out=zeros:2 starts=1,4
// expect: out=0xa2a1a0ff,0xffffffa3, 0xffffffff,0xa3a2a1a0

void stamp(uchar *bytes, int count)
{
    for (int k = 0; k < count; k++)
        *bytes++ = 0xa0 + k;
}

kernel void patch(global uint2 *out, global const int *starts)
{
    uint words[2] = {~0u, ~0u};
    stamp((uchar *)words + starts[get_global_id(0)], 4);
    out[get_global_id(0)] = (uint2)(words[0], words[1]);
}
