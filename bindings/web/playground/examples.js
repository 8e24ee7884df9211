// A kernel is drawn if it writes RGBA bytes to its one buffer; `width` and `height` are filled in by name.
// A fragment shader is drawn over the whole picture, with coordinates from 0 to 1 at location 0.
export const examples = {
  "mandelbrot.cl": `// Each work-item colours one pixel. Change something, and all is compiled again.
float escape_time(float2 c)
{
    float2 z = 0;
    for (int step = 0; step < 100; step++) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        if (dot(z, z) > 256)
            return step - native_log2(native_log2(dot(z, z))) + 4;
    }
    return 0;
}

kernel void mandelbrot(global uchar4 *pixels, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 c = (float2)(x - 0.65f * width, y - 0.5f * height) * (2.4f / height);
    float heat = native_sqrt(escape_time(c) / 40);
    float4 colour = (float4)(heat, heat * heat * 0.7f, heat * (1 - heat) * 2, 1);
    pixels[y * width + x] = convert_uchar4_sat(255 * colour);
}
`,
  "pointers.cl": `// WGSL has no bytes, unions, 64-bit integers or goto. OpenCL C does.
typedef union { ulong whole; uchar bytes[8]; } Hash;

kernel void tiles(global uint *pixels, int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    Hash hash = { (y / 32 * 16 + x / 32 + 1) * 0x9e3779b97f4a7c15UL };
    uint pixel = 0xff202020;
    if (x % 32 < 2 || y % 32 < 2)
        goto store;
    for (uchar *channel = (uchar *)&pixel, *from = hash.bytes + 5; from != hash.bytes + 8;)
        *channel++ = *from++;
store:
    pixels[y * width + x] = pixel;
}
`,
  "rings.frag": `#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main()
{
    vec2 at = (uv - 0.5) * vec2(1.6, 1);
    float waves = cos(60 * distance(at, vec2(-0.3, 0))) + cos(60 * distance(at, vec2(0.3, 0)));
    colour = vec4(0.5 + 0.25 * waves * vec3(0.4, 0.8, 1), 1);
}
`,
};
