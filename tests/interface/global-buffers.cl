// A global pointer is a storage buffer. Two of them may be one, unless they are restrict.
// has: ArgumentStorageBuffer
// has: "shift::from"
// run: --global 1 to=0,0,0 from=1,2,3
// expect: to=0,1,2
// run: --global 1 to=1,2,3 from=same:to
// expect: to=1,1,1

kernel void shift(global int *to, global const int *from)
{
    to[1] = from[0];
    to[2] = from[1];
}
