// In a kernel with barriers, the ids pass through an `Fma`. That changes none of them, and asks for no float modes.
// has: Fma
// lacks: SignedZeroInfNanPreserve
// run: any_size --global 6x2x2 --local 3x1x2 --offset 10x20x30 out=zeros:24
// expect: out@0=0x000a141e,0x010b141e,0x020c141e,0x000d141e,0x010e141e,0x020f141e,0x000a151e
// expect: out@23=0x120f151f
// run: one_size --global 10 out=zeros:10
// expect: out=4,3,2,1,0,9,8,7,6,5

kernel void any_size(global uint *out)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    uint local_ids = get_local_id(2) << 4 | get_local_id(1) << 2 | get_local_id(0);
    uint at = (get_global_id(2) - 30) * 12 + (get_global_id(1) - 20) * 6 + get_global_id(0) - 10;
    out[at] = local_ids << 24 | get_global_id(0) << 16 | get_global_id(1) << 8 | get_global_id(2);
}

__attribute__((reqd_work_group_size(5, 1, 1))) kernel void one_size(global uint *out)
{
    local uint ids[5];
    ids[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = ids[4 - get_local_id(0)];
}
