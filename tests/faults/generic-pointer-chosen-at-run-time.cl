// The data decides whether a generic pointer is global, local or private.
// flags: -cl-std=CL2.0
// flags: -cl-std=CL3.0
// run: --local 3 out=zeros:3 far=1,1,1 choice=2,0,1
// expect: out=1,2,-3, -1,2,3, 1,-2,3

void negate(int *value) { *value = -*value; }

kernel void choose(global int3 *out, global int *far, global const int *choice)
{
    local int near[3];
    int i = get_local_id(0), mine = 3;
    near[i] = 2;
    int *places[] = {far + i, near + i, &mine};
    negate(places[choice[i]]);
    out[i] = (int3)(far[i], near[i], mine);
}
