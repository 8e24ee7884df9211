// The extensions of GNU C and Clang.
// run: --global 1 line=-1 one=1
// expect: line=0
#include "support/checks.h"

typedef float Lanes __attribute__((ext_vector_type(4)));
typedef int Bytes __attribute__((vector_size(8)));
typedef struct { int a, b; } Pair;

#define MAXIMUM(a, b) ({ __typeof__(a) left = (a); __auto_type right = (b); left > right ? left : right; })
#define FIRST_EVEN(from) ({ __label__ done; int n = (from); for (;; n++) if (n % 2 == 0) goto done; done: n; })
#define KIND(x) _Generic((x), int: 1, float: 2, float4: 3, default: 4)
#define OVERLOADED __attribute__((overloadable))

OVERLOADED int which(int x) { return 1; }
OVERLOADED int which(float x) { return 2; }
OVERLOADED int which(float2 x) { return 3; }
OVERLOADED int which(private int *x) { return 4; }
OVERLOADED int which(constant char *x) { return 5; }
OVERLOADED int max(Pair p) { return max(p.a, p.b); }

enum Small : uchar { LAST = 255 };
typedef unsigned Short __attribute__((mode(HI)));
typedef struct { char tag; Pair pairs[4]; } Table;

int old_style(pointer, scale, offset) char offset, scale; int *_Nonnull pointer; { return *pointer * scale + offset; }

_Static_assert(sizeof(enum Small) == 1 && sizeof(LAST) == 1 && (Short)-1 == 65535, "narrow types");
_Static_assert(__builtin_offsetof(Table, pairs[2].b) == 24, "a constant offset");
_Static_assert(__builtin_types_compatible_p(Lanes, float4), "the same type");

int checks(int one)
{
    int n = one;
    CHECK(MAXIMUM(n++, 0.5f) == 1.0f && n == 2);
    CHECK(FIRST_EVEN(one) + FIRST_EVEN(7 * one) == 10);
    CHECK(({ Pair p = { one, 5 }; p; }).b == 5);
    for (n = 0; n < 9; n++)
        one += ({ if (n == 3) break; 0; });
    CHECK(n == 3);

    Lanes lanes = { one, 2, 3, 4 };
    CHECK(KIND(n) == 1 && KIND(1.0f) == 2 && KIND(lanes) == 3 && KIND(&n) == 4 && sizeof(Bytes) == 8);
    CHECK(all(__builtin_shufflevector(lanes, -lanes, 7, 0) == (float2)(-4, 1)));
    CHECK(__builtin_convertvector(lanes * 1.5f, int4).z == 4 && __builtin_astype(lanes.x, int) == 0x3f800000);
    CHECK(__builtin_choose_expr(sizeof(n) == 4, 10, lanes) == 10 && __builtin_constant_p(2 + 2));

    CHECK(which((char)one) == 1 && which(lanes.x) == 2 && which(lanes.lo) == 3 && which(&n) == 4 && which("") == 5);
    CHECK(max((Pair){ one, 8 }) == 8 && max(one, 3) == 3);
    CHECK(__func__[one] == 'h' && sizeof(__func__) == 7);

    CHECK(old_style(__builtin_addressof(n), 256 + 2, one) == 7 && __builtin_offsetof(Table, pairs[one].b) == 16);
    CHECK(__builtin_bit_cast(int, lanes.x) == 0x3f800000 && __builtin_clrsb(-one) == 31 && __builtin_powif(2, 3 * one) == 8);
    char word[] = { 'a', 'a' + one, 0 };
    CHECK(__builtin_strlen(word) == 2 && !__builtin_memcmp(word, "ab", 3) && __builtin_memcmp(word, "a\xff", 2) < 0);
    uint sum, carry;
    CHECK(__builtin_sadd_overflow(INT_MAX, one, &n) && !__builtin_uadd_overflow(INT_MAX, one, &sum) && sum == 1u << 31);
    CHECK(__builtin_addc(UINT_MAX, 0, one, &carry) == 0 && carry == 1 && __builtin_subc(5, 2, one, &carry) == 2 && !carry);
    return 0;
}
