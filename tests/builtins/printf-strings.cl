// A `%s` may choose among literals, and narrow and wide arguments keep their values.
// run: --global 2 x=-3
// prints in any order: even -3,-3 fffffffffffffffd -3.0 0%
// prints in any order: odd -3,-3 fffffffffffffffd -3.0 1%

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void print(int x)
{
    int id = get_global_id(0);
    printf("%s %v2hhd %lx %.1f %d%%\n", id % 2 ? "odd" : "even", (char2)x, (long)x, (half)x, id == 1);
}
