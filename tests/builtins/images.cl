// Samplers on arrays and volumes, whose unnormalized coordinates Vulkan does not take, and the queries.
// flags: -cl-std=CL2.0
// flags: -cl-std=CL2.0 --disable full-samplers
// run: volume --global 1 out=zeros:6 image=3x1x2:r:1,2,3,4,5,6
// expect: out=5,6,0,3.5,4,3 within 0.01
// run: layers --global 1 out=zeros:5 image=3x1x2:r:1,2,3,4,5,6 given=linear
// expect: out=6,2,4.5,5,5 within 0.01
// run: rows --global 1 out=zeros:3 image=3x2:r:1,2,3,4,5,6
// expect: out=3,5,4 within 0.01
// run: both --global 1 out=zeros:2 flat=2x1:r:1,2 solid=2x1x1:r:3,4 given=nearest
// expect: out=1,3
// run: sizes --global 1 out=zeros:12 solid=zeros:4x3x2:r planes=zeros:5x6x7:r lines=zeros:8x9:r texels=zeros:10:r
// expect: out=4,3,2,0,5,6,7,8,9,10,2,3
// run: integers --global 1 out=zeros:4 flat=2x1:uchar4:1..9 solid=2x1x2:r:int:-1,-2,-3,-4
// expect: out=2,6,-4,2
// run: halves --global 1 to=zeros:1x1:r from=1x1:r:0.25
// expect: to=0.75

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t mirrored = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;

kernel void volume(global float *out, read_only image3d_t image)
{
    out[0] = read_imagef(image, nearest, (float4)(1, 0, 1, 0)).x;
    out[1] = read_imagef(image, nearest, (int4)(9, 0, 1, 0)).x;
    out[2] = read_imagef(image, bordered, (int4)(-1, 0, 1, 0)).x;
    out[3] = read_imagef(image, linear, (float4)(1.5f, 0.5f, 1, 0)).x;
    out[4] = read_imagef(image, repeating, (float4)(1.1f, 0.5f, -0.25f, 0)).x;
    out[5] = read_imagef(image, mirrored, (float4)(1.1f, 0.5f, -0.25f, 0)).x;
}

kernel void layers(global float *out, read_only image2d_array_t image, sampler_t given)
{
    out[0] = read_imagef(image, nearest, (int4)(2, 0, 1, 0)).x;
    out[1] = read_imagef(image, nearest, (float4)(1, 0, 0.4f, 0)).x;
    out[2] = read_imagef(image, given, (float4)(1, 0.5f, 0.6f, 0)).x;
    out[3] = read_imagef(image, repeating, (float4)(1.5f, 0, 7, 0)).x;
    out[4] = read_imagef(image, (int4)(1, 0, 1, 0)).x;
}

kernel void rows(global float *out, read_only image1d_array_t image)
{
    out[0] = read_imagef(image, nearest, (int2)(5, 0)).x;
    out[1] = read_imagef(image, linear, (float2)(1.5f, 1)).x;
    out[2] = read_imagef(image, (int2)(0, 1)).x;
}

kernel void both(global float *out, read_only image2d_t flat, read_only image3d_t solid, sampler_t given)
{
    out[0] = read_imagef(flat, given, (float2)(0.75f, 0)).x;
    out[1] = read_imagef(solid, given, (float4)(0.75f, 0, 0, 0)).x;
}

kernel void sizes(global int *out, image3d_t solid, write_only image2d_array_t planes, image1d_array_t lines, image1d_buffer_t texels)
{
    vstore4(get_image_dim(solid), 0, out);
    vstore2(get_image_dim(planes), 2, out);
    out[6] = get_image_array_size(planes);
    out[7] = get_image_width(lines);
    out[8] = get_image_array_size(lines);
    out[9] = get_image_width(texels);
    out[10] = get_image_depth(solid);
    out[11] = get_image_height(solid);
}

kernel void halves(write_only image2d_t to, read_only image2d_t from)
{
    write_imageh(to, (int2)0, read_imageh(from, nearest, (int2)0) * 3.0h);
}

kernel void integers(global int *out, read_only image2d_t flat, read_only image3d_t solid)
{
    out[0] = get_image_width(flat);
    out[1] = read_imageui(flat, nearest, (int2)(1, 0)).y;
    out[2] = read_imagei(solid, nearest, (int4)(1, 0, 1, 0)).x;
    out[3] = get_image_depth(solid);
}
