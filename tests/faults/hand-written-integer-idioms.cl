// Patterns that optimizers turn into operations which Vulkan does not have.
// run: --global 2 out=zeros:2 a=0x11223344,0xf0000005 b=8,0x20000000
// expect: out=0x44332211, 0x22334411, 0x1122334c, 0x1122333c, 0, 1, 2278, 10,
//   0x050000f0, 0xf0000005, 0xffffffff, 0xd0000005, 1, 1, 10, 6

kernel void idioms(global uint8 *out, global const uint *a, global const uint *b)
{
    uint x = a[get_global_id(0)], y = b[get_global_id(0)];
    uint swapped = (x >> 24) | ((x >> 8) & 0xff00) | ((x << 8) & 0xff0000) | (x << 24);
    uint rotated = (x << (y & 31)) | (x >> (-y & 31));
    uint sum = x + y, triangle = 0, ones = 0;
    for (uint k = 0; k < (uchar)x; k++)
        triangle += k;
    for (uint rest = x; rest; rest &= rest - 1)
        ones++;
    out[get_global_id(0)] = (uint8)(swapped, rotated, sum < x ? ~0u : sum, x < y ? 0 : x - y,
                                    (uint)(((ulong)x * y >> 32) != 0), (uint)((x > y) - (x < y)), triangle, ones);
}
