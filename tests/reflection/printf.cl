// Records of printf are decoded with the formats in the reflection.
// has: PrintfInfo
// has: PrintfBufferStorageBuffer
// run: scalars --global 1 n=-42 x=1.5
// prints: -42|  -42|-42  |-0042|4294967254|ffffffd6|0XFFFFFFD6|+7| 7|007
// prints: 1.500000|1.50|1.500e+00|1.5|0x1.8p+0|    -1.5|150000|1.5e+06
// prints: A|-42|214|text|te|100%
// run: vectors --global 1 n=1
// prints: 1,2,3,4 1.0,2.5 1,ff,10
// run: everyone --global 3
// prints in any order: item 2
// prints in any order: item 0
// prints in any order: item 1

kernel void scalars(int n, float x)
{
    printf("%d|%5d|%-5d|%05d|%u|%x|%#X|%+d|% d|%.3d\n", n, n, n, n, n, n, n, 7, 7, 7);
    printf("%f|%.2f|%.3e|%g|%a|%8.1f|%g|%g\n", x, x, x, x, x, -x, x * 1e5f, x * 1e6f);
    printf("%c|%hhd|%hhu|%s|%.2s|100%%\n", 'A', n, n, "text", "text");
}

kernel void vectors(int n)
{
    printf("%v4hld %.1v2hlf %v3hhx\n", (int4)(n, 2, 3, 4), (float2)(n, 2.5f), (uchar3)((uchar)n, 255, 16));
}

kernel void everyone(void)
{
    printf("item %u\n", (uint)get_global_id(0));
}
