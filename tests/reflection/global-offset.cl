// By default the global offset is three specialization constants.
// has: SpecConstantGlobalOffset
// run: --global 2 --offset 5 out=zeros:2
// expect: out=5,6

kernel void ids(global uint *out)
{
    out[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
}
