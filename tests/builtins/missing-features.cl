// only: swiftshader
// error: `sub_group_reduce_add` needs subgroups
// error: missing-features.cl:8
// error: `atom_inc` needs 64-bit atomics

kernel void sum(global int *values, global long *count)
{
    values[0] = sub_group_reduce_add(values[1]);
    atom_inc(count);
}
