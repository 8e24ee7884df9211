// By-value parameters that pass the limit of push constants go to a buffer.
// flags: --max-push-constant-size 4
// flags: --by-value uniform
// has: ArgumentPodUniform
// run: out=zeros:2 a=3 b=0.5
// expect: out=3,3.5

kernel void line(global float *out, int a, float b)
{
    out[get_global_id(0)] = a + b * get_global_id(0);
}
