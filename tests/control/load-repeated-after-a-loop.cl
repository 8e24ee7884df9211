// The last load has a twin in the loop's test, which work-items pass for the last time in different rounds.
// run: --global 4 --local 4 out=zeros:4 data=1,1,1,1,1 counts=1,2,3,4
// expect: out=101,202,303,404

kernel void count(global uint *restrict out, global const uint *restrict data, global const uint *restrict counts)
{
    uint id = get_global_id(0), i = 0;
    while (i < counts[id] && data[i] != 0)
        i++;
    out[id] = 100 * counts[id] + i;
}
