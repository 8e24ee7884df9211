// Runs of narrow loads are read as words, at each alignment, with their last bytes by themselves.
// run: unaligned --global 5 out=zeros:5 in=11,48,85,122,159,196,233,14,51,88,125,162,199,236,17,54,91,128,165,202
// expect: out=16232,15888,16056,16736,17928
// run: blocks --global 4 out=zeros:4
//   in=uchar:11,48,85,122,159,196,233,14,51,88,125,162,199,236,17,54,91,128,165,202,239,20,57,94,
//   131,168,205,242,23,60,97,134,171,208,245,26,63,100,137,174,211,248,29,66,103,140,177,214,
//   251,32,69,106,143,180,217,254,35,72,109,146,183,220,1,38,75,112,149,186,223,4,41,78
// expect: out=12739,-15827,24215,769
// run: vector --global 4 out=zeros:64 in=11,48,85,122,159,196,233,14,51,88,125,162,199,236,17,54,91,128,165,202,239,20
// expect: out=122,159,196,233,14,51,88,125,162,199,236,17,54,91,128,165,
//   159,196,233,14,51,88,125,162,199,236,17,54,91,128,165,202,
//   196,233,14,51,88,125,162,199,236,17,54,91,128,165,202,239,
//   233,14,51,88,125,162,199,236,17,54,91,128,165,202,239,20
// run: aligned --global 3 out=zeros:3
//   in=11,48,85,122,159,196,233,14,51,88,125,162,199,236,17,54,91,128,165,202,239,20,57,94,131,168
// expect: out=4400,4304,4464
// run: rewritten --global 1 out=1,2,3,4,5,6,7,8,9,10,11,12 in=same:out
// expect: out=1,2,3,4,5,6,7,8,9,36,71,12

kernel void unaligned(global int *out, global const uchar *in)
{
    int sum = 0;
    for (int i = 0; i < 16; i++)
        sum += (i + 1) * in[get_global_id(0) + i];
    out[get_global_id(0)] = sum;
}

typedef struct {
    short scale;
    char weights[16];
} Block;

kernel void blocks(global int *out, global const Block *in)
{
    global const Block *block = in + get_global_id(0);
    int sum = 0;
    for (int i = 0; i < 16; i++)
        sum += (i + 1) * block->weights[i];
    out[get_global_id(0)] = sum + block->scale;
}

kernel void vector(global uchar *out, global const uchar *in)
{
    vstore16(vload16(0, in + get_global_id(0) + 3), get_global_id(0), out);
}

kernel void aligned(global int *out, global const uchar *in)
{
    in += 8 * get_global_id(0);
    out[get_global_id(0)] = in[1] + 2 * in[2] + 3 * in[3] + 4 * in[4] + 5 * in[5] + 6 * in[6] + 7 * in[7] + 8 * in[9];
}

// The two arguments are one buffer, so the second sum must see the first.
kernel void rewritten(global uchar *out, global const uchar *in)
{
    in += 4 * get_global_id(0);
    out[9] = in[0] + in[1] + in[2] + in[3] + in[4] + in[5] + in[6] + in[7];
    out[10] = in[4] + in[5] + in[6] + in[7] + in[8] + in[9];
}
