#pragma something // warning: is ignored
__attribute__((shiny)) void f(void); // warning: unknown attribute `shiny`

int ends(int x) {
    if (x) return 1;
} // warning: can end without returning
int all_arms(int x) { if (x) return 1; else if (x < 0) return 2; else return 3; }
int all_cases(int x) { switch (x) { case 1: return 1; default: return 2; } }
int endless(int x) { for (;;) if (x++) return x; }
int wrapped(int x) { do { return x; } while (0); }

void values(global int *p, global const int *c, global float *q, int n) {
    int unset, later, maybe, by_address, array[4] = {0};
    p[0] = unset; // warning: `unset` is read before it is set
    p[1] = unset + sizeof(later);
    later += 1; // warning: `later` is read before it is set
    for (int i = 0; i < n; i++) {
        if (i) p[i] = maybe;
        maybe = i;
    }
    int sum, count, restarted;
    for (int i = 0; i < n; i++) {
        sum += p[i]; // warning: `sum` is read before it is set
        if (p[i]) count++; // warning: `count` is read before it is set
        if (i) restarted += i; else restarted = 0;
    }
    int *pointer = &by_address, *end = &array[4];
    p[2] = by_address + array[4]; // warning: index 4 is out of range
    p[3] = array[-1]; // warning: index -1 is out of range
    p[4] = 4 < 4 ? array[4] : 0;
    if (0) p[5] = array[9] / 0;
    p[6] = n / 0; // warning: divides by zero
    p = c; // warning: gets `global const int *`
    p = q; // warning: gets `global float *`
    p[7] = p == 1; // warning: mixes
    q[0] = 1e40f; // warning: becomes inf
    int pair[2] = { 1, 2, 3 }; // warning: one too many
    char text[2] = "abc"; // warning: longer than its array
}

void synchronize(void) { barrier(CLK_LOCAL_MEM_FENCE); }

kernel void branch(global int *p) {
    if (get_local_id(0) < 4)
        barrier(CLK_LOCAL_MEM_FENCE); // warning: may not reach this barrier
}
kernel void early_return(global int *p, int n) {
    if (get_global_id(0) >= n) return;
    synchronize(); // warning: may not reach this barrier
}
kernel void trip_count(global int *p) {
    for (int i = 0; i < p[get_local_id(0)]; i++)
        barrier(CLK_LOCAL_MEM_FENCE); // warning: may not reach this barrier
}
kernel void reduction(local int *p, int n) {
    int id = get_local_id(0), size = get_local_size(0);
    if (get_group_id(0) > n) return;
    for (int step = size / 2; step > 0; step /= 2) {
        if (id < step) p[id] += p[id + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = id; i < n * size; i += size)
        barrier(CLK_LOCAL_MEM_FENCE);
}
