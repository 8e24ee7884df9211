// With physical addressing a buffer reaches the kernel as an address, which can be stored, and can be null.
// flags: -cl-std=CL2.0 --physical-addressing --constant-buffer-from 0
// only: lavapipe
// has: ArgumentPointerPushConstant
// run: --global 2 --local 2 pool=zeros:ulong2:6 count=3 extra=null
// prints: 10 after 1 launch
// run: --global 2 --local 2 pool=zeros:ulong2:6 count=2 extra=100,0
// prints: 105 after 2 launch

typedef struct Node {
    global struct Node *next;
    long value;
} Node;

constant int primes[] = {2, 3, 5};
global int launches;

kernel void sum_list(global Node *pool, int count, global const int *extra)
{
    // lavapipe may load through a pointer that is the same for all work-items even where none of them is active.
    pool += 3 * get_global_id(0);
    global Node *head = 0;
    for (int i = 0; i < count; i++) {
        pool[i] = (Node){head, primes[i]};
        head = &pool[i];
    }
    long sum = extra ? extra[get_global_id(0)] : 0;
    for (; head; head = head->next)
        sum += head->value;
    if (get_global_id(0) == 0)
        printf("%ld after %d launch\n", sum, ++launches);
}
