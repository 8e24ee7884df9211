// Each work-item owns one byte of a shared word, in a buffer and in a workgroup array that also takes atomics.
// run: --global 8 --local 8 out=0*8 words=zeros:3
// expect: out=1,2,3,4,5,6,7,8
// expect: words=0x04030201,0x08070605,8

kernel void bytes(global uchar *out, global uint *words)
{
    local uint shared[3];
    int i = get_local_id(0);
    shared[2] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ((local uchar *)shared)[i] = i + 1;
    atomic_inc(shared + 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = ((local uchar *)shared)[i];
    if (i < 3)
        words[i] = shared[i];
}
