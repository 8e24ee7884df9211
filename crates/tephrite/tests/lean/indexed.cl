kernel void axpy(global float4 *y, global const float *x, float a)
{
    size_t i = get_global_id(0);
    y[i] += a * ((global const float4 *)x)[i];
}
