// The last work-group of a non-uniform range is smaller than the size that was asked for.
// flags: -cl-std=CL2.0
// has: PushConstantEnqueuedLocalSize
// run: --local 4 out=zeros:5
// expect: out=4,4, 4,4, 4,4, 4,4, 4,1

kernel void sizes(global uint2 *out)
{
    out[get_global_id(0)] = (uint2)(get_enqueued_local_size(0), get_local_size(0));
}
