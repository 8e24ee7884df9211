// Image filters, on images and on buffers of bytes.

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void blur(global float4 *out, read_only image2d_t in) {
    const float weights[5] = {1 / 16.0f, 4 / 16.0f, 6 / 16.0f, 4 / 16.0f, 1 / 16.0f};
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++)
            sum += weights[x + 2] * weights[y + 2] * read_imagef(in, nearest, at + (int2)(x, y));
    out[at.y * get_global_size(0) + at.x] = sum;
}

kernel void bilateral(global float4 *out, read_only image2d_t in, int radius, float sigma) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 centre = read_imagef(in, nearest, at), sum = 0;
    float total = 0;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            float4 pixel = read_imagef(in, nearest, at + (int2)(x, y)), difference = pixel - centre;
            float weight = exp(-0.1f * (x * x + y * y) - dot(difference, difference) / (2 * sigma * sigma));
            sum += weight * pixel;
            total += weight;
        }
    }
    out[at.y * get_global_size(0) + at.x] = sum / total;
}

kernel void sobel(global uchar *out, global const uchar *in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        return;
    global const uchar *row = in + y * width + x, *above = row - width, *below = row + width;
    int across = above[1] + 2 * row[1] + below[1] - above[-1] - 2 * row[-1] - below[-1];
    int down = below[-1] + 2 * below[0] + below[1] - above[-1] - 2 * above[0] - above[1];
    out[y * width + x] = convert_uchar_sat(abs(across) + abs(down));
}
