// What a work-item loaded in its last round must outlast the rounds that its neighbours still run.
// run: --global 4 --local 4 digits=zeros:4 last=zeros:4 found=zeros:4 a=5,6,7,8 ends=1,2,3,4
// expect: digits=5,56,567,5678
// expect: last=5,6,7,8
// expect: found=5,10,6,12,7,14,8,16

kernel void loops(global uint *digits, global uint *last, global float2 *found, global const uint *a, global const uint *ends)
{
    uint id = get_global_id(0), number = 0, next = 0, value;
    for (uint i = 0; i < ends[id]; i++)
        number = number * 10 + a[i];
    digits[id] = number;

    do
        value = a[next++];
    while (next <= id);
    last[id] = value;

    float2 pair;
    for (uint i = 0;; i++)
        if (i == id) {
            pair = (float2)(1, 2) * a[i];
            break;
        }
    found[id] = pair;
}
