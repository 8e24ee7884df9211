// error: the call `min(int, uint)` is ambiguous
// error: there is no `dot(float2, float4)`
// error: `clamp` takes 3 arguments, not 2
// error: `as_int` must keep the size: `short` has 2 bytes, but `int` has 4
// error: there is no `vstore4(float4, int, constant float *)`
// error: __highest_bit
// error: `as_char` cannot reinterpret a `bool`

kernel void wrong(global float *out, constant float *table, short s)
{
    out[0] = min(1, 2u);
    out[1] = dot((float2)1, (float4)2);
    out[2] = clamp(1, 2);
    out[3] = as_int(s);
    vstore4((float4)0, 0, table);
    out[4] = __highest_bit(1u);
    out[5] = as_char((bool)s);
}
