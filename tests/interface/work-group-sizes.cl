// One kernel requires its work-group size, and the other in the same module lets the host choose.
// has: PropertyRequiredWorkgroupSize
// run: required out=zeros:4
// expect: out=2,2,2,2
// run: required --local 4 out=zeros:4
// fails: must be 2x1x1
// run: free --local 3 out=zeros:3
// expect: out=3,3,3
// run: free --local 2 out=zeros:3
// fails: do not divide
// run: free --local 100000 out=zeros:100000
// fails: work-items in a work-group

kernel __attribute__((reqd_work_group_size(2, 1, 1))) void required(global uint *out)
{
    out[get_global_id(0)] = get_local_size(0);
}

kernel void free(global uint *out)
{
    out[get_global_id(0)] = get_local_size(0);
}
