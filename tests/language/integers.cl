// Promotions, conversions and operators on integers, folded and at run time.
// run: --global 1 line=-1 one=1
// expect: line=0
#include "support/checks.h"

#define BOTH(expression) { const int x = 1; CHECK(expression); } { int x = one; CHECK(expression); }

enum Small { FIRST, SECOND = 5, THIRD };
enum Signed { BELOW = -1 };

int checks(int one)
{
    BOTH((uchar)(200 * x) + (uchar)100 == 300)
    BOTH((char)(200 * x) == -56 && (short)(0x18000 * x) == -32768)
    BOTH(-x < 1 && !(-x < 1u) && -x < 1L && (long)-x < 1u)
    BOTH((ulong)-x == ULONG_MAX && (ulong)(uint)-x == UINT_MAX)
    BOTH(-7 * x / 2 == -3 && -7 * x % 2 == -1 && 7 * x % -2 == 1)
    BOTH(x << 33 * x == 2 && -8 * x >> 33 == -4 && (long)x << 33 == 0x200000000 && (uchar)x << 8 == 256)
    BOTH(~(uchar)x == -2 && -(ushort)x == -1 && !x == 0)
    BOTH((bool)(256 * x) && (bool)(0.5f * x) && (bool)x + (bool)x == 2)
    BOTH((int)(-2.75f * x) == -2 && (uint)(3e9f * x) == 3000000000u && (float)(16777217 * x) == 16777216.0f)
    BOTH((x > 0) + (x == 1) + (x && 2) + (0 || x) == 4 && ((x > 0) & (x < 0)) == 0)
    BOTH((x ? -1 : 1u) > 0 && sizeof(x ? 1 : 1L) == 8)

    CHECK(sizeof(2147483648) == 8 && sizeof(0x80000000) == 4 && sizeof('a') == 4 && '\xff' == -1 && 0b101 == 5);
    CHECK(THIRD == 6 && (enum Small)-one > 0 && (enum Signed)-one < 0);

    uchar byte = 250;
    byte += 10 * one;
    CHECK(byte == 4);
    byte >>= 8 + one;
    CHECK(byte == 0 && byte-- == 0 && byte == 255 && ++byte == 0);
    int scaled = 7;
    scaled *= 1.5f * one;
    CHECK(scaled == 10);
    scaled = -9;
    scaled /= 2u * one;
    CHECK(scaled == 2147483643);
    bool flags[2] = {one - 1, 4 * one};
    flags[one - 1] += 2;
    CHECK(flags[0] == 1 && flags[one] == 1);
    return 0;
}
