// A float member is updated through an integer pointer, beside an integer member that has atomics of its own.
// run: --global 8 --local 4 best=int+float:0,-100 scores=1.5,-2,7.25,3,7,-9,0,2
// expect: best=8,7.25

typedef struct {
    int visits;
    float score;
} Best;

kernel void highest(global Best *best, global const float *scores)
{
    volatile global int *bits = (volatile global int *)&best->score;
    int seen = atomic_add(bits, 0), assumed;
    do {
        assumed = seen;
        seen = atomic_cmpxchg(bits, assumed, as_int(fmax(as_float(assumed), scores[get_global_id(0)])));
    } while (seen != assumed);
    atomic_inc(&best->visits);
}
