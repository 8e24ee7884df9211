// A compound literal outside functions is a program-scope variable, if a pointer leads to it.
// flags: -cl-std=CL2.0
// run: --global 1 out=0*3
// expect: out=12,7,5

typedef struct { int a, b; } Pair;

Pair *pair = &(Pair){ 1, 2 };
int *list = (int[]){ 3, 4 };
constant Pair copied = (Pair){ 5, 6 };

kernel void literals(global int *out)
{
    pair->b += 10;
    list[1] += list[0];
    out[0] = pair->b, out[1] = list[1], out[2] = copied.a;
}
