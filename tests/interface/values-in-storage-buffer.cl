// By-value parameters in a storage buffer, by option.
// flags: --by-value storage
// has: ArgumentPodStorageBuffer
// run: out=zeros:2 a=3 b=0.5
// expect: out=3,3.5

kernel void line(global float *out, int a, float b)
{
    out[get_global_id(0)] = a + b * get_global_id(0);
}
