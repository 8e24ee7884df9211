// By-value parameters of every shape give the same results wherever they are placed. One is written, and one is indexed
// at run time.
// flags: --argument-layouts
// flags: --argument-layouts --pack-values
// flags: --argument-layouts --by-value uniform
// flags: --argument-layouts --by-value storage
// flags: --argument-layouts --max-push-constant-size 16
// flags: --argument-layouts -cl-arm-non-uniform-work-group-size
// run: out=zeros:2 tiny=-3 wide=0x100000002 small=1,2,3 real=0.5,1.5,2.5 table=9,10,20,30,0.25 last=65535
// expect: out=-3,1,2,3,5,19,25,65535, -2,1,2,3,5,29,25,65535

typedef struct {
    char bias;
    short steps[3];
    float gain;
} Table;

kernel void shapes(global int8 *out, char tiny, ulong wide, uchar3 small, float3 real, Table table, ushort last)
{
    int i = get_global_id(0);
    tiny += i;
    out[i] = (int8)(tiny, (int)(wide >> 32), (int)wide, small.z, (int)(2 * real.z), table.bias + table.steps[i],
                    (int)(100 * table.gain), last);
}
