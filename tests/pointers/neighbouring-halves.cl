// A block of quantized weights is read as words only, and its scale needs no 16-bit integers.
// only: lavapipe
// lacks: Int16
// lacks: StorageBuffer16BitAccess
// run: --global 2 out=zeros:2 in=ushort:14336,0x0201,0x0403,0x0605,0x0807,0x0a09,49152,0x0101,0x0101,0x0101,0x0101,0x0101
// expect: out=27.5,-20

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef struct {
    half scale;
    uchar weights[10];
} Block;

kernel void sum(global float *out, global const Block *in)
{
    global const Block *block = in + get_global_id(0);
    int sum = 0;
    for (int i = 0; i < 10; i++)
        sum += block->weights[i];
    out[get_global_id(0)] = sum * (float)block->scale;
}
