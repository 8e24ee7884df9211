// Vulkan has none of these functions for doubles. The expected values are correctly rounded.
// only: lavapipe
// run: out=zeros:2 x=2,10
// expect: out=7.38905609893065, 0.6931471805599453, -0.4161468365471424, 5.656854249492381,
//   22026.465794806718, 2.302585092994046, -0.8390715290764524, 316.22776601683796 within 16 ulp

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void functions(global double4 *out, global const double *x)
{
    double v = x[get_global_id(0)];
    out[get_global_id(0)] = (double4)(exp(v), log(v), cos(v), pow(v, 2.5));
}
