// only: swiftshader
// flags: -cl-std=CL3.0
// error: `sub_group_reduce_add` needs subgroups
// error: subgroups-missing.cl:8

kernel void sum(global int *values)
{
    values[0] = sub_group_reduce_add(values[1]);
}
