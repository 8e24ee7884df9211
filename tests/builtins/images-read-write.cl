// only: lavapipe
// flags: -cl-std=CL2.0
// run: reverse --global 4 --local 4 image=4x1:r:1,2,3,4
// expect: image=8,6,4,2
// run: depth --global 2 to=zeros:2x1:r from=2x1:r:0.25,0.5
// expect: to=0.5,1

kernel void reverse(read_write image2d_t image)
{
    int2 mine = (int2)(get_global_id(0), 0), other = (int2)(3 - mine.x, 0);
    write_imagef(image, mine, 2 * read_imagef(image, mine));
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    float4 texel = read_imagef(image, other);
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    write_imagef(image, mine, texel);
}

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

kernel void depth(write_only image2d_depth_t to, read_only image2d_depth_t from)
{
    int2 at = (int2)(get_global_id(0), 0);
    write_imagef(to, at, read_imagef(from, at) + read_imagef(from, nearest, at));
}
