// A kernel with more accesses than slots for their faults still names the right one, with its own length.
// flags: --check
// run: --global 1 near=zeros:80 wide=zeros:3 at=0
// expect: near@34=1
// prints: checked-many-accesses.cl:14:19: write out of bounds of `wide`: index 3, length 3, work-item (0, 0, 0)

kernel void many(global int *near, global float4 *wide, int at)
{
    near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1;
    near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1;
    near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1;
    near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1;
    near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1; near[at++] = 1;
    wide[at - 32] = 2;
}
