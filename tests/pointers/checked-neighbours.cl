// Bytes that are read as words are still checked one by one, and those in bounds keep their values.
// flags: --check
// run: --global 1 out=zeros:16 in=1,2,3,4,5,6,7,8,9,10,11,12 first=-1
// expect: out=0,1,2,3,4,5,6,7,8,9,10,11,12,0,0,0
// prints: checked-neighbours.cl:11:22: read out of bounds of `in`: index -1, length 12, work-item (0, 0, 0)

kernel void copy(global uchar *out, global const uchar *in, int first)
{
    uchar bytes[16];
    for (int i = 0; i < 16; i++)
        bytes[i] = in[first + i];
    for (int i = 0; i < 16; i++)
        out[i] = bytes[i];
}
