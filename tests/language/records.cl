// Layout, copies, and structs as arguments and results.
// run: --global 1 line=-1 one=1
// expect: line=0
#include "support/checks.h"

typedef struct { char c; float3 v; short s; } Padded;
typedef struct { int a, b; } Pair;
typedef struct __attribute__((packed)) { char c; Pair pair; long wide; } Packed;
typedef struct { char c; int x __attribute__((aligned(32))); } Aligned;
#pragma pack(push, 2)
typedef struct { char c; int x; } Limited;
#pragma pack(pop)
typedef struct { int values[3]; } Triple;

Pair swapped(Pair p) { return (Pair){ p.b, p.a }; }
int spoil(Pair p, Pair *same) { same->a = 100; p.b++; return p.a + p.b; }
Triple count(int from) { Triple t = { { from, from + 1, from + 2 } }; return t; }

int checks(int one)
{
    CHECK(sizeof(Padded) == 48 && __builtin_offsetof(Padded, s) == 32 && _Alignof(Padded) == 16);
    CHECK(sizeof(Packed) == 17 && sizeof(Aligned) == 64 && sizeof(Limited) == 6);
    CHECK((size_t)&((Packed *)0)->pair.b == 5);

    Pair p = { one, 2 }, q, r;
    p = swapped(p);
    CHECK(p.a == 2 && p.b == 1);
    p = (Pair){ p.b, p.a };
    CHECK(p.a == 1 && p.b == 2 && spoil(p, &p) == 4 && p.a == 100 && p.b == 2);
    r = q = one ? swapped(p) : p;
    CHECK(r.a == 2 && q.b == 100 && (!one ? p : q).a == 2 && (q, p).a == 100);
    CHECK(count(one).values[2 * one] == 3);

    Packed packed[2] = { { 1, swapped(p), 3 } };
    packed[one].pair = swapped(packed[one - 1].pair);
    packed[one].wide = -one;
    CHECK(packed[1].pair.a == 100 && packed[1].c == 0 && packed[0].wide == 3 && packed[1].wide == -1);

    union { float f; uint u; uchar bytes[4]; } bits = { one };
    CHECK(bits.u == 0x3f800000 && bits.bytes[3 * one] == 0x3f);
    return 0;
}
