// Annotations choose sets and bindings, and the automatic ones skip those. Kernels do not disturb one another's.
// flags:
// flags: --set-per-kernel
// run: first out=zeros:1 a=1 b=20 c=300
// expect: out=321
// run: second x=7 out=zeros:1
// expect: out=7

#include <tephrite.h>

kernel void first(global int *out, global const int *a BINDING(0), global const int *b DESCRIPTOR_SET(2) BINDING(5),
                  constant int *c)
{
    *out = *a + *b + *c;
}

kernel void second(float x, global float *out)
{
    *out = x;
}
