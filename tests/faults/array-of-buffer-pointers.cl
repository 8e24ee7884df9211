// A private table of pointers into different buffers, indexed at run time, both to read and to write.
// run: --global 4 a=10,11,12,13 b=20,21,22,23 c=30,31,32,33 from=2,0,1,2 to=0,1,2,1
// expect: a=130,11,12,13 b=20,111,22,133 c=30,31,122,33

kernel void route(global short *a, global short *b, global short *c, global const int *from, global const int *to)
{
    size_t i = get_global_id(0);
    global short *lanes[] = {a, b, c};
    lanes[to[i]][i] = lanes[from[i]][i] + 100;
}
