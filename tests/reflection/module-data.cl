// Constant tables and program-scope variables are buffers that the host fills. The larger of them takes more than one
// instruction to describe.
// flags: -cl-std=CL2.0 --constant-buffer-from 0
// has: ConstantDataStorageBuffer
// has: ProgramScopeVariablesStorageBuffer
// run: out=zeros:2 at=0,39999
// expect: out=1,5, 2,6
// run: out=zeros:2 at=0,39999
// expect: out=1,6, 2,8

constant int table[40000] = {1, [39999] = 2};
global int totals[2] = {4, 4};
global int *global places[2] = {&totals[0], &totals[1]};

kernel void look_up(global int2 *out, global const int *at)
{
    size_t i = get_global_id(0);
    out[i] = (int2)(table[at[i]], *places[i] += table[at[i]]);
}
