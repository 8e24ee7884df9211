// Buffers in the layouts of GLSL, and an initializer that keeps its bits.
// run: --global 1 packed=float:1,2,3,4 padded=float:10,0,0,0, 20,0,0,0, 30,0,0,0 spaced=float:0,0,0,0,0,0,0,0 bits=0
// expect: packed=2,4,6,4 spaced=0,0,0,0,54,0,0,0 bits=1082130432
#include <tephrite.h>

typedef struct STD430 { float3 direction; float length; } Ray;
typedef struct { float first; float rest[2]; } Weights;

kernel void layouts(global Ray *packed, STD140 global Weights *padded, STD140 global float *spaced, global int *bits)
{
    packed->direction *= 2;
    spaced[1] = padded->rest[0] + padded->rest[1] + packed->length;
    TEPHRITE_ANNOTATE(aclspv_btcast) int kept = packed->length;
    *bits = kept;
}
