// Pointers into several buffers, tables and variables pass through memory that is indexed at run time.
// flags: -cl-std=CL2.0
// run: --global 1 out=zeros:9 order=3,2,1,0,4 a=1,2,3 b=40,50
// expect: out=600,7000,50,3,-1,2,1,116,9

constant char *constant words[] = {"one", "two", "three"};
int counter = 9;
int *global remembered = &counter;

kernel void follow(global int *out, global const int *order, global int *a, global int *b)
{
    local int shared;
    int own = 600;
    shared = 7000;
    // One before the start and one past the end stay with their buffers.
    int *all[5] = {a + 3, b - 1, &shared, &own, 0};
    int steps[5] = {-1, 2, 0, 0, 0};
    for (int i = 0; i < 5; i++) {
        int *p = all[order[i]];
        out[i] = p ? p[steps[order[i]]] : -1;
    }
    out[5] = all[order[3]] - (a + 1);
    out[6] = to_local(all[order[1]]) != 0 && to_global(all[order[1]]) == 0;
    out[7] = words[order[1]][0];
    out[8] = *remembered;
}
