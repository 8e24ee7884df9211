// A list is linked in one launch's buffer and followed, beside pointers to private and local memory.
// only: lavapipe
// flags: --physical-addressing -cl-std=CL2.0
// flags: --physical-addressing -cl-std=CL2.0 --disable storage8
// run: --global 1 out=zeros:4 arena=zeros:32 bytes=1,2,3,4,5
// expect: out=321,1,12,0
// expect: bytes=1,2,9,4,5

typedef struct Node { struct Node *next; int value; } Node;

kernel void list(global int *out, global ulong *arena, global uchar *bytes)
{
    global Node *nodes = (global Node *)arena;
    local Node shared;
    Node own = {&shared, 5};
    shared = (Node){0, 7};
    for (int i = 0; i < 3; i++)
        nodes[i] = (Node){i ? &nodes[i - 1] : 0, i + 1};
    int digits = 0;
    for (Node *node = &nodes[2]; node; node = node->next)
        digits = 10 * digits + node->value;
    out[0] = digits;
    out[1] = (ulong)nodes[1].next == (ulong)arena;
    nodes[0].next = &own;
    int sum = 0;
    for (Node *node = nodes[0].next; node; node = node->next)
        sum += node->value;
    out[2] = sum;
    out[3] = (global void *)out == (global void *)arena;
    bytes[out[1] + 1] = 9;
}
