// An image of integers that is read through a sampler and asked for its size.
// run: --global 1 out=zeros:4 image=2x1:r:uint:7,9
// expect: out=7,9,9,2

constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void edges(global uint *out, read_only image2d_t image)
{
    for (int x = 0; x < 3; x++)
        out[x] = read_imageui(image, edge, (int2)(2 * x - 1, 0)).x;
    out[3] = get_image_width(image);
}
