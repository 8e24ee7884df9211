// Lanes that need the slow division stand beside lanes that do not.
// flags: -cl-fp32-correctly-rounded-divide-sqrt
// run: --global 1 out=zeros:1 x=1,3e38,-0,1,1e-30,inf,0,10 y=3,1.5e38,5,0,-1e-32,2,0,4
// expect: out=0.33333334,2,-0,inf,-100,inf,nan,2.5

kernel void divide(global float8 *out, global const float8 *x, global const float8 *y) { *out = *x / *y; }
