// A host must enable the standard layout of uniform buffers, so no target assumes it.
// flags: --target vulkan1.3 --disable maintenance4
// only: lavapipe
// has: ArrayStride 16
// run: --global 1 out=0 table=1,2,3,4,5,6
// expect: out=6

kernel void pick(global int *out, constant int *table) { *out = table[5 + *out]; }
