// The arms of a branch read different buffers, which invites a compiler to choose between pointers instead.
// run: out=zeros:5 left=1,2,3,4,5 right=-1,-2,-3,-4,-5 take_left=1,0,0,1,0
// expect: out=1,-4,-3,4,-1

kernel void weave(global float *out, global const float *left, global const float *right, global const uchar *take_left)
{
    int i = get_global_id(0);
    if (take_left[i])
        out[i] = left[i];
    else
        out[i] = right[4 - i];
}
