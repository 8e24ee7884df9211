// Local parameters: an array of fixed length, one whose length is a specialization constant with a default, and
// pointers whose lengths the host gives in elements, or in bytes for void.
// has: ArgumentWorkgroup
// run: fixed --local 4 out=zeros:4
// expect: out=3,2,1,0
// run: adjustable --local 2 out=zeros:2
// expect: out=1,0
// run: adjustable --local 6 out=zeros:6 cells=6
// expect: out=5,4,3,2,1,0
// run: pointers --local 3 out=zeros:3 bytes=3 anything=12
// expect: out=4,2,0
// run: pointers --local 3 out=zeros:3 bytes=3 anything=99999999
// fails: bytes of local memory

#include <tephrite.h>

#define REVERSE(cells)                        \
    size_t me = get_local_id(0);              \
    (cells)[get_local_size(0) - 1 - me] = me; \
    barrier(CLK_LOCAL_MEM_FENCE);             \
    out[me] += (cells)[me];

kernel void fixed(global int *out, local int cells[4]) { REVERSE(cells) }

kernel void adjustable(global int *out, local short cells[2] SPEC_ID(9)) { REVERSE(cells) }

kernel void pointers(global int *out, local uchar *bytes, local void *anything)
{
    { REVERSE(bytes) }
    { REVERSE((local int *)anything) }
}
