// A variable that is a specialization constant keeps its initializer unless the host sets it.
// run: out=zeros:1
// expect: out=1.5
// run: --spec 12=-4 out=zeros:1
// expect: out=-4

#include <tephrite.h>

kernel void tell(global float *out)
{
    const float gain SPEC_ID(12) = 1.5f;
    *out = gain;
}
