// A pointer that a long chain of branches chooses, which then goes round a loop, into a call and back out of one.
// run: --global 3 out=zeros:9 choice=0,21,37
// expect: out=100,1,102,121,22,123,137,38,139

#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define ALL(F) TEN(F, ) TEN(F, 1) TEN(F, 2) TEN(F, 3)
#define DECLARE(n) constant int table##n[] = {n + 100, n + 1, n + 102};
#define CHOOSE(n) if (wanted == n) chosen = table##n;

ALL(DECLARE)

__attribute__((noinline)) constant int *advance(constant int *pointer, int steps) { return pointer + steps; }

kernel void read(global int *out, global const int *choice)
{
    int wanted = choice[get_global_id(0)];
    constant int *chosen = table1;
    ALL(CHOOSE)
    out += 3 * get_global_id(0);
    for (int index = 0; index < get_global_size(0); index++) {
        out[index] = *chosen;
        chosen = wanted < 0 ? table2 : advance(chosen, 1);
    }
}
