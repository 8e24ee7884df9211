// Many accesses in a row through pointers with seven possible roots. As so many switches, they exhaust the memory of
// SwiftShader's compiler.
// run: --global 1 out=zeros:7 order=0..7,6,4,2,0,6
// expect: out=2,1,2,1,2,1,3

#define BUMP(k) ++*cells[order[k]];
#define BUMP4(k) BUMP(k) BUMP(k + 1) BUMP(k + 2) BUMP(k + 3)

kernel void count(global int *out, global const int *order)
{
    int a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0;
    int *cells[] = {&a, &b, &c, &d, &e, &f, &g};
    for (int round = 0; round < order[1]; round++) {
        BUMP4(0) BUMP4(4) BUMP4(8)
        if (a == 99)
            break;
        for (int k = 0; k <= order[6]; k++)
            out[k] = *cells[k];
    }
}
