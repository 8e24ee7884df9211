// Addresses go where the by-value arguments go.
// flags: --physical-addressing --by-value uniform
// only: lavapipe
// has: ArgumentPointerUniform
// run: out=zeros:2 in=1,2 step=10
// expect: out=11,12

kernel void add(global int *out, constant int *in, int step)
{
    out[get_global_id(0)] = in[get_global_id(0)] + step;
}
