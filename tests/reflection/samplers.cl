// Samplers as literals and as arguments. Vulkan reads 3D images only at normalized coordinates, so there the kernel is
// told the sampler's true mask.
// has: LiteralSampler
// has: ArgumentSampler
// has: NormalizedSamplerMaskPushConstant
// run: flat --global 1 out=zeros:2 image=2x1:r:10,20 given=nearest,clamp x=2.5
// expect: out=20,0
// run: flat --global 1 out=zeros:2 image=2x1:r:10,20 given=normalized,repeat x=1.25
// expect: out=17.5,10
// run: solid --global 1 out=zeros:1 image=2x1x1:r:10,20 given=nearest x=0.75
// expect: out=10
// run: solid --global 1 out=zeros:1 image=2x1x1:r:10,20 given=nearest,normalized x=0.75
// expect: out=20
// run: flat --global 1 out=zeros:2 image=2x1:r:10,20 given=repeat x=0
// fails: needs normalized coordinates

constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void flat(global float *out, read_only image2d_t image, sampler_t given, float x)
{
    out[0] = read_imagef(image, smooth, (float2)(x, 0.5f)).x;
    out[1] = read_imagef(image, given, (float2)(x, 0.5f)).x;
}

kernel void solid(global float *out, read_only image3d_t image, sampler_t given, float x)
{
    out[0] = read_imagef(image, given, (float4)(x, 0.5f, 0.5f, 0)).x;
}
