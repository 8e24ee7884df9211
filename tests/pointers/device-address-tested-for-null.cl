// In the second arm the driver knows that the address is null, and must not load through it with no work-item active.
// only: lavapipe
// flags: --physical-addressing
// run: --global 2 --local 2 out=1,2 in=10,20
// expect: out=1,1

kernel void tested(global int *out, global const int *in)
{
    global const int *own = in + get_local_id(0);
    int result = 1;
    if (own == 0)
        result += *own;
    out[get_local_id(0)] = result;
}
