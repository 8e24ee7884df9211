// Locals of several types whose addresses are all stored, and so share one root.
// run: --global 1 order=3,0,2,1 out=0*7
// expect: out=2,301,70001,5,11,1,0

kernel void stored(global const int *order, global int *out)
{
    char tiny = 1;
    short small = 300;
    _Alignas(16) int words[4] = { 70000, 2, 3, 4 };
    long large = 1L << 32 | 10;
    void *all[] = { &tiny, &small, words, &large };

    *(long *)all[order[0]] += 1;
    *(char *)all[order[1]] += 1;
    *(int4 *)all[order[2]] += 1;
    *(short *)all[order[3]] += 1;

    out[0] = tiny, out[1] = small, out[2] = words[0], out[3] = words[3], out[4] = large, out[5] = large >> 32;
    out[6] = all[order[1]] == all[order[3]];
}
