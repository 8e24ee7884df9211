// flags: -g
// has: OpString "weighted"
// has: OpString "total"
// run: --global 2 out=zeros:2 in=1,2,3,4
// expect: out=14,20

float weighted(global const float *values, const float *weights, char count)
{
    float total = 0;
    for (long i = 0; i < count; i++)
        total += values[i] * weights[i];
    return total;
}

kernel void sums(global float *out, global const float *in)
{
    float weights[3] = {1, 2, 3};
    float8 wide = weighted(in + get_global_id(0), weights, 3);
    out[get_global_id(0)] = wide.s7;
}
