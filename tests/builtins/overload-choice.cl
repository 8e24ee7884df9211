// Calls whose arguments need conversions pick what clang picks.
// run: --global 1 out=zeros:7 c=-3 x=2.5
// expect: out=1,4,4,16,4,4,16

kernel void sizes(global uint *out, char c, float x)
{
    out[0] = sizeof(min(c, c));
    out[1] = sizeof(mul24(c, c));
    out[2] = sizeof(pow(x, 2));
    out[3] = sizeof(clamp((float4)x, 0, 1));
    out[4] = sizeof(atomic_add(out, 1));
    out[5] = sizeof(select(x, x, x > 0));
    out[6] = sizeof(mad((float4)x, 2, x));
}
