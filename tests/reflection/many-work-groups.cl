// A range with more work-groups than one dispatch may have is split into regions.
// flags: -cl-std=CL2.0
// run: --global 70000 --local 1 out=zeros:70000
// expect: out@65534=65534,65535,65536 out@69999=69999

kernel void groups(global uint *out)
{
    out[get_global_id(0)] = get_group_id(0);
}
