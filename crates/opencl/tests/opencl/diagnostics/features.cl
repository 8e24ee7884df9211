// options: no-fp16 no-fp64 no-images
#if defined(cl_khr_fp16) || defined(cl_khr_fp64) || defined(__IMAGE_SUPPORT__)
#error the macros must tell the truth
#endif
#pragma OPENCL EXTENSION cl_khr_fp64 : enable // warning: the target lacks it
_Static_assert(sizeof(1.0) == 4, "without double, a literal is a float");

kernel void k(global half *h, global float *f, image2d_t image) { // error: needs images
    double d; // error: needs cl_khr_fp64
    half x; // error: needs cl_khr_fp16
    half2 y; // error: needs cl_khr_fp16
    f[0] = h[0]; // error: needs cl_khr_fp16
    h[0] = f[0]; // error: needs cl_khr_fp16
    f[1] = vload_half(1, h + 1);
}
