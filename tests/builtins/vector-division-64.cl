// Division of doubles is correctly rounded, in vectors too, and needs no 64-bit integers.
// only: lavapipe
// run: --global 2 out=zeros:2 x=1,-0,2, 1e300,0,1 y=3,5,4, 1e200,0,-0
// expect: out=0.3333333333333333,-0,0.5, 1e100,nan,-inf
// lacks: Int64

kernel void divide(global double3 *out, global const double3 *x, global const double3 *y)
{
    out[get_global_id(0)] = x[get_global_id(0)] / y[get_global_id(0)];
}
