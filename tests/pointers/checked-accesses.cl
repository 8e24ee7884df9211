// Each access of the source reports its first fault, and is not carried out.
// flags: --check
// run: spaces --global 1 out=zeros:4 in=1,2 factors=3,4 far=5
// expect: out=0,0,0,3
// prints: checked-accesses.cl:21:17: write out of bounds of `shared`: index 5, length 4, work-item (0, 0, 0)
// prints: checked-accesses.cl:23:20: read out of bounds of `shared`: index -5, length 4, work-item (0, 0, 0)
// prints: checked-accesses.cl:24:17: read out of bounds of `own`: index 5, length 3, work-item (0, 0, 0)
// prints: checked-accesses.cl:25:21: read out of bounds of `factors`: index 5, length 2, work-item (0, 0, 0)
// prints: checked-accesses.cl:26:14: write out of bounds of `out`: index 5, length 4, work-item (0, 0, 0)
// prints: checked-accesses.cl:15:85: read out of bounds of `in`: index 2, length 2, work-item (0, 0, 0)
// run: lists --global 2 out=zeros:2 in=7,8
// expect: out=7,0
// prints: checked-accesses.cl:34:29: read through a null pointer, work-item (1, 0, 0)

__attribute__((noinline)) int fetch(global const int *from, int index) { return from[index]; }

kernel void spaces(global int *out, global const int *in, constant int *factors, int far)
{
    local int shared[4];
    int own[3] = {1, 2, 3};
    shared[far] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = shared[-far];
    out[1] = own[far];
    out[2] = factors[far];
    out[far] = 9;
    for (int i = 0; i < far; i++)
        out[3] += fetch(in, i);
}

kernel void lists(global int *out, global const int *in)
{
    global const int *next = get_global_id(0) ? 0 : in;
    out[get_global_id(0)] = *next;
}
