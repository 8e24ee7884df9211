// Counts bytes in local memory, then adds each work-group's counts to the total.
//
//     tephrite run examples/histogram.cl bytes=random:1048576 counts=zeros:16 --global 1048576

kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void histogram(global const uchar *bytes, global uint *counts)
{
    local uint bins[16];
    size_t me = get_local_id(0);
    if (me < 16)
        bins[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    atomic_inc(&bins[bytes[get_global_id(0)] / 16]);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (me < 16)
        atomic_add(&counts[me], bins[me]);
}
