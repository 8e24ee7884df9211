// A byte pointer is rounded down to a word by way of an integer. Buffers are aligned, so the result is known.
// run: out=zeros:3 bytes=0..16 positions=3,4,14
// expect: out=0x03020100,3, 0x07060504,0, 0x0f0e0d0c,2

kernel void containing_word(global uint2 *out, global const uchar *bytes, global const int *positions)
{
    uintptr_t address = (uintptr_t)&bytes[positions[get_global_id(0)]];
    global const uint *word = (global const uint *)(address - address % 4);
    out[get_global_id(0)] = (uint2)(*word, (uint)(address - (uintptr_t)word));
}
