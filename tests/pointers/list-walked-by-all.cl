// Every work-item follows the same list and tree, so the driver may take their loads for uniform ones.
// only: lavapipe
// flags: --physical-addressing
// run: --global 1 out=0,0 arena=zeros:16
// expect: out=6,2

typedef struct Node { global struct Node *next, *other; int value; } Node;

kernel void walk(global int *out, global ulong *arena)
{
    global Node *nodes = (global Node *)arena;
    for (int i = 0; i < 3 + out[0]; i++)
        nodes[i] = (Node){i < 2 ? nodes + i + 1 : 0, i ? 0 : nodes + 2, i + 1};
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    int sum = 0, depth = 0;
    for (global Node *node = nodes; node; node = node->next)
        sum += node->value;
    for (global Node *node = nodes; node; depth++)
        node = node->value & 1 ? node->other : node->next;
    out[0] = sum;
    out[1] = depth;
}
