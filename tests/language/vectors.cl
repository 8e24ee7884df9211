// Vector literals, components, and operators with their all-ones truth.
// run: --global 1 line=-1 one=1
// expect: line=0
#include "support/checks.h"

constant int4 folded = (int4)((int2)(1, 2).yx, 3, 4) * 2 + ((int4)(1, 5, 1, 5) > 2);

int checks(int one)
{
    int4 v = (int4)(one, 2, 3, 4);
    CHECK(all(v.wzyx == (int4)(4, 3, 2, 1)) && all(v.hi == v.zw) && all(v.odd == v.s13) && v.wzyx.hi.x == 2);
    CHECK(all((int4)(v.zw, v.x, 9) == (int4){3, 4, 1, 9}));
    v.wx = v.xw;
    v.even.y += 10;
    CHECK(all(v == (int4)(4, 2, 13, 1)));
    v[one] = 7;
    v.zw[one]--;
    CHECK(v.y == 7 && v[3 * one] == 0);

    int4 memory[2] = {v, 5};
    memory[one].yw = (int2)(1, 2);
    memory[one][2 * one] *= 3;
    CHECK(all(memory[1] == (int4)(5, 1, 15, 2)));

    float3 three = (float3)(one, 2, 3);
    three.hi = (float2)(8, 9);
    CHECK(all(three == (float3)(1, 2, 8)) && sizeof(three) == 16 && vec_step(three) == 4);

    char16 wide = (char16)((char8)(one), (char4)(2), 3, 4, 5, 6);
    CHECK(wide.sF == 6 && wide.hi.hi.x == 3 && wide.s08.y == 2 && wide.odd.s7 == 6);
    CHECK(((uchar2)(200 * one) + (uchar)100).x == 44 && ((uchar2)(one) << 9).x == 2);

    float2 f = (float2)(one, 0);
    CHECK(all((f > 0.5f) == (int2)(-1, 0)) && all(!f == (int2)(0, -1)) && all((f && 1.0f) == (int2)(-1, 0)));
    CHECK(sizeof((long2)(one) < 2) == 16 && ((short2)(one) == (short)1).x == -1);
    CHECK(all(((int2)(one, -one) ? (float2)(1, 2) : (float2)(3, 4)) == (float2)(3, 2)));
    CHECK(all((f < 0.5f ? 10 : 20) == (int2)(20, 10)));
    CHECK(((int2)(bool)one).y == -1 && ((int2)(one > 0)).y == 1);
    CHECK(folded[one] == 1 && folded.x == 4 && folded.w == 7);
    return 0;
}
