// Loops over a work list, whose skipped rounds become a loop of their own. The last item may be a skipped one.
// run: walk --global 4 out=zeros:4 sizes=0,1,6,15
// expect: out=0,1, 0,3, 15,13, 105,31
// run: lagging --global 3 out=zeros:3 sizes=0,1,3
// expect: out=1,1,1

kernel void walk(global uint2 *out, global const uint *sizes)
{
    uint stack[8], depth = 1, size = sizes[get_global_id(0)], sum = 0, taken = 0;
    stack[0] = 0;
    while (depth > 0) {
        uint node = stack[--depth];
        taken++;
        if (node >= size)
            continue;
        sum += node;
        stack[depth++] = 2 * node + 1;
        stack[depth++] = 2 * node + 2;
    }
    out[get_global_id(0)] = (uint2)(sum, taken);
}

// `before` is the same whether a round is skipped or not.
kernel void lagging(global uint *out, global const uint *sizes)
{
    uint stack[8] = {0}, depth = 1, before = 9, size = sizes[get_global_id(0)];
    while (depth > 0) {
        before = depth;
        uint node = stack[--depth];
        if (node >= size)
            continue;
        stack[depth++] = 2 * node + 1;
        stack[depth++] = 2 * node + 2;
    }
    out[get_global_id(0)] = before;
}
