// options: CL2.0
int counter;
local int shared; // error: must be `global` or `constant`
global int *global started = &counter;

void spaces(global int *g, constant int *c, int *any, volatile global atomic_int *a) {
    static int calls;
    any = g;
    g = (global int *)any;
    g = any; // error: needs `global int *`, and gets `generic int *`
    any = c; // error: needs `generic int *`
    any = (int *)c; // error: cannot be cast
    int **nested = &g; // error: needs `generic int *generic *`
    *a = 1; // error: `atomic_store`
    calls = *a + 1; // error: cannot be applied
}
