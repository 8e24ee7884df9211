// Halves are only stored, at odd positions of arrays that are declared as ushort.
// run: --local 2 --global 2 out=zeros:4 in=0,1,2,3,4,5
// expect: out=8.5,10.5,2.5,4.5

kernel void relay(global half *out, global const half *in)
{
    local ushort shared[7];
    ushort own[3];
    int i = get_local_id(0);
    vstore_half3(2 * vload_half3(i, in), i, (local half *)shared + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore_half2(vload_half2(0, (local half *)shared + 5 - 3 * i), 0, (half *)own + 1);
    for (int k = 0; k < 2; k++)
        vstore_half(vload_half(k + 1, (half *)own) + 0.5f, 2 * i + k, out);
}
