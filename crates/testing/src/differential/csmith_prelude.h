// What csmith's programs expect of their run-time library. Arithmetic that C leaves undefined gives its first operand.
#ifndef CSMITH_PRELUDE
#define CSMITH_PRELUDE

#define SAFE(T, WIDE, S) \
    static T safe_unary_minus_func_##T##_##S(T a) { return -(WIDE)a; } \
    static T safe_add_func_##T##_##S##_##S(T a, T b) { return (WIDE)a + (WIDE)b; } \
    static T safe_sub_func_##T##_##S##_##S(T a, T b) { return (WIDE)a - (WIDE)b; } \
    static T safe_mul_func_##T##_##S##_##S(T a, T b) { return (WIDE)a * (WIDE)b; } \
    static T safe_div_func_##T##_##S##_##S(T a, T b) { return b == 0 || b == (T)-1 ? a : a / b; } \
    static T safe_mod_func_##T##_##S##_##S(T a, T b) { return b == 0 || b == (T)-1 ? a : a % b; } \
    static T safe_lshift_func_##T##_##S##_s(T a, int b) { return (WIDE)a << b; } \
    static T safe_lshift_func_##T##_##S##_u(T a, uint b) { return (WIDE)a << b; } \
    static T safe_rshift_func_##T##_##S##_s(T a, int b) { return a >> b; } \
    static T safe_rshift_func_##T##_##S##_u(T a, uint b) { return a >> b; }
#define INTEGERS_OF(BITS, T, WIDE) \
    typedef T int##BITS##_t; \
    typedef u##T uint##BITS##_t; \
    SAFE(int##BITS##_t, WIDE, s) \
    SAFE(uint##BITS##_t, WIDE, u)

INTEGERS_OF(8, char, uint)
INTEGERS_OF(16, short, uint)
INTEGERS_OF(32, int, uint)
INTEGERS_OF(64, long, ulong)

#define transparent_crc(value, name, verbose) (hash = (hash ^ (uint)(value) ^ (uint)((ulong)(value) >> 32)) * 16777619u)

#endif
