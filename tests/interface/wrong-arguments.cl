// Mistakes in arguments show the kernel's signature.
// run: scale values=1,2
// fails: missing argument `factor`
// fails: kernel void scale(global float *values, int2 factor)
// run: scale values=1,2 factor=1.5,2
// fails: argument `factor`: `1.5` is not a number of type int
// run: scale values=1,2 factor=1,2,3,4
// fails: it takes one int2, and 2 were given
// run: scale values=1,2 factor=1,2 factro=3
// fails: there is no parameter `factro`
// run: scale values=1 values=2 factor=1,2
// fails: given twice
// run: scale values=missing.npy factor=1,2
// fails: missing.npy
// run: values=1
// fails: name one kernel
// fails: kernel void nothing()
// run: nothing
// fails: --global

kernel void scale(global float *values, int2 factor)
{
    values[get_global_id(0)] *= factor.x;
}

kernel void nothing(void) {}
