// run: bits --global 1 out=zeros:12 x=0x12345600
// expect: out=3,9,9,1,10,0x00563412,0x34560012,0x00123456,35,0x5634,0x006a2c48,1
// run: overflows --global 1 out=zeros:6 x=0x40000000
// expect: out=1,-2147483648,0,-2147483648,1,0
// run: memory --global 1 bytes=1..13 size=3
// expect: bytes=1,1,2,3,9,9,9,8,1,1,2,3
// run: math --global 1 out=zeros:4 x=-2.5
// expect: out=2.5,-3,6.25,0 within 4 ulp

kernel void bits(global uint *out, uint x)
{
    out[0] = __builtin_clz(x);
    out[1] = __builtin_ctz(x);
    out[2] = __builtin_popcount(x);
    out[3] = __builtin_parity(x);
    out[4] = __builtin_ffs(x);
    out[5] = __builtin_bswap32(x);
    out[6] = __builtin_rotateleft32(x, 8);
    out[7] = __builtin_rotateright32(x, 8);
    out[8] = __builtin_clzl(x);
    out[9] = __builtin_bswap16(x >> 8);
    out[10] = __builtin_bitreverse32(x);
    out[11] = __builtin_expect(__builtin_bswap64(x) == 0x0056341200000000, 0);
}

kernel void overflows(global int *out, int x)
{
    out[0] = __builtin_add_overflow(x, x, &out[1]);
    out[2] = __builtin_sub_overflow(-x, x, &out[3]);
    out[4] = __builtin_mul_overflow(x, 4, &out[5]);
}

kernel void memory(global uchar *bytes, uint size)
{
    __builtin_memmove(bytes + 1, bytes, size);
    __builtin_memset(bytes + 4, 9, size);
    uint word;
    __builtin_memcpy(&word, bytes, 4);
    __builtin_memcpy(bytes + 8, &word, size + 1);
}

kernel void math(global float *out, float x)
{
    out[0] = __builtin_fabsf(x);
    out[1] = __builtin_elementwise_floor((float2)x).y;
    out[2] = __builtin_powf(x, 2);
    out[3] = __builtin_isnan(x);
}
