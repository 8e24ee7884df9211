// Variables outside functions are global, and keep their values from one launch to the next.
// flags: -cl-std=CL2.0
// flags: -cl-std=CL3.0
// run: out=zeros:3
// expect: out=11,22,33
// run: out=zeros:3
// expect: out=12,24,36

const char steps[] = {1, 2, 3};
int totals[] = {10, 20, 30};

kernel void accumulate(global int *out)
{
    size_t i = get_global_id(0);
    out[i] = totals[i] += steps[i];
}
