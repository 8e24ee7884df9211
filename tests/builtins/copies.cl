// Asynchronous copies, with more and fewer elements than work-items, strides, and vectors of three.
// run: strided --global 4 --local 4 out=zeros:13 in=1..15
// expect: out=13,0,11,0,9,0,7,0,5,0,3,0,1
// run: triples --global 3 --local 3 out=zeros:8 in=1..9
// expect: out=1,2,3,4,5,6,7,8

kernel void strided(global short *out, global const short *in)
{
    local short tile[7], reversed[7];
    prefetch(in, 14);
    event_t event = async_work_group_strided_copy(tile, in, 7, 2, 0);
    wait_group_events(1, &event);
    for (int i = get_local_id(0); i < 7; i += 4) reversed[i] = tile[6 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_strided_copy(out, reversed, 7, 2, 0);
    wait_group_events(1, &event);
}

kernel void triples(global float *out, global const float *in)
{
    local float3 tile[2];
    event_t event = async_work_group_copy(tile, (global const float3 *)in, 1, 0);
    event = async_work_group_copy(tile + 1, (global const float3 *)in + 1, 1, event);
    wait_group_events(1, &event);
    event = async_work_group_copy((global float3 *)out, tile, 2, 0);
    wait_group_events(1, &event);
}
