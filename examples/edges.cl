// Finds the edges in a picture with Sobel's operator. `out=zeros` takes its size from `in`.
//
//     tephrite run examples/edges.cl in=docs/spheres.png out=zeros --save out=edges.png

constant sampler_t clamped = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void edges(read_only image2d_t in, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float3 across = 0, down = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float3 pixel = read_imagef(in, clamped, at + (int2)(x, y)).xyz;
            across += x * (2 - y * y) * pixel;
            down += y * (2 - x * x) * pixel;
        }
    }
    write_imagef(out, at, (float4)(1 - hypot(across, down), 1));
}
