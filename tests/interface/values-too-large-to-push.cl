// A struct of more than 128 bytes is a buffer, bound after the other arguments.
// flags: --argument-layouts
// lacks: ArgumentPodPushConstant
// run: out=zeros:3 big=100..140 at=0,39,17
// expect: out=100,139,117

typedef struct {
    int values[40];
} Big;

kernel void pick(Big big, global int *out, global const int *at)
{
    out[get_global_id(0)] = big.values[at[get_global_id(0)]];
}
