// SwiftShader's compile time doubles with each `if` in a loop whose arms are equally long.
// run: --global 1 a=0*48 b=0*48 rounds=3
// expect: a=2*48 b=1*48

#define TWICE(step) step step
#define SIXTEEN_TIMES(step) TWICE(TWICE(TWICE(TWICE(step))))

kernel void choose(global int *a, global int *b, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        global int *p = round % 2 ? b : a;
        SIXTEEN_TIMES(*p++ += 1; *p++ += 1; *p++ += 1;)
    }
}
