// A function returns one of several string literals, which is then read up to its terminator.
// run: out=zeros:3 counts=1,0,7
// expect: out=3,101, 7,103, 4,121

constant char *amount(int count)
{
    if (count == 0)
        return "nothing";
    return count == 1 ? "one" : "many";
}

kernel void measure(global int2 *out, global const int *counts)
{
    constant char *start = amount(counts[get_global_id(0)]), *end = start;
    while (end[1])
        end++;
    out[get_global_id(0)] = (int2)((int)(end - start) + 1, *end);
}
