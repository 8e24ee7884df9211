// Each work-item reports where it is, in a range with an offset and with smaller work-groups at two edges.
// flags: -cl-arm-non-uniform-work-group-size
// flags: -cl-std=CL2.0
// has: PushConstantGlobalOffset
// has: PushConstantGlobalSize
// has: PushConstantRegionOffset
// has: PushConstantNumWorkgroups
// has: PushConstantRegionGroupOffset
// has: SpecConstantWorkgroupSize
// has: SpecConstantWorkDim
// run: --global 5x3 --local 2x2 --offset 10x20 out=zeros:5x3
// expect: out@0,0=10,20, 0,0, 0,0, 2,2, 5,3, 3,2, 10,20, 2,1
// expect: out@3,1=13,21, 1,1, 1,0, 2,2, 5,3, 3,2, 10,20, 2,1
// expect: out@4,1=14,21, 0,1, 2,0, 1,2, 5,3, 3,2, 10,20, 2,1
// expect: out@1,2=11,22, 1,0, 0,1, 2,1, 5,3, 3,2, 10,20, 2,1
// expect: out@4,2=14,22, 0,0, 2,1, 1,1, 5,3, 3,2, 10,20, 2,1

#define BOTH(query) (uint)query(0), (uint)query(1)

kernel void where(global uint16 *out)
{
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    out[y * get_global_size(0) + x] =
        (uint16)(BOTH(get_global_id), BOTH(get_local_id), BOTH(get_group_id), BOTH(get_local_size),
                 BOTH(get_global_size), BOTH(get_num_groups), BOTH(get_global_offset), get_work_dim(),
                 (uint)get_global_size(2));
}
