// Exponentials and hyperbolic functions. Each splits its argument into n * ln(2) + r, with |r| at most ln(2) / 2.

// Beyond these, e^x and 2^x are zero or infinite.
#define EXP_LIMIT by_precision(110.0f, 750.0)
#define EXP2_LIMIT by_precision(160.0f, 1090.0)
// Beyond this, 1 + e^-x is 1.
#define EXPM1_LIMIT 40.0f
// Below this, the odd functions equal their argument.
#define LINEAR_LIMIT 0x1p-60f

// e^r * 2^n and 2^r * 2^n
template <T: WIDE_FLOATS>
inline T __exp_reduced(T r, T n) { return __scale(mad(r * r, __exp_polynomial(r), r) + 1, __integer(n)); }
template <T: WIDE_FLOATS>
inline T __exp2_reduced(T r, T n) { return __scale(mad(r, __exp2_polynomial(r), (T)1), __integer(n)); }

template <T: gen(float), NAME: exp exp2 exp10> when (native_math || relaxed_math && NAME == exp10)
inline T NAME(T x) { return native_$NAME(x); }

// Vulkan lets its instructions err by 3 + 2|x| ULP, and OpenCL's relaxed bound rounds that down. At the ends of the
// clamp, the exponent field makes the power zero or infinite.
when (relaxed_math && finite_math) lanewise inline float exp2(float x) {
    x = clamp(x, -127.0f, 128.0f);
    float n = __floor(x), r = x - n;
    return mad(r, __rough_exp2_polynomial(r), 1.0f) * __power_of_two(x, __integer(n));
}
template <T: gen(float)> when (relaxed_math && finite_math) inline T exp(T x) { return exp2(x * LOG2_E); }

template <T: WIDE_FLOATS> lanewise T exp(T x) {
    x = __limit(x, EXP_LIMIT);
    T n = __rint(x * LOG2_E);
    return __exp_reduced(mad(n, -LN_2_REST, mad(n, -LN_2_HEAD, x)), n);
}

template <T: WIDE_FLOATS> lanewise T exp2(T x) {
    x = __limit(x, EXP2_LIMIT);
    T n = __rint(x);
    return __exp2_reduced(x - n, n);
}

template <T: WIDE_FLOATS> lanewise T exp10(T x) {
    x = __limit(x, by_precision(48.0f, 328.0));
    T n = __rint(x * LOG2_10);
    return __exp_reduced(mad(n, -LOG10_2_REST, mad(n, -LOG10_2_HEAD, x)) * LN_10, n);
}

// (e^x - 1) / 2, which cannot overflow too soon. The exact part of r is added first, as that sum may cancel.
template <T: WIDE_FLOATS> inline T __half_expm1(T x) {
    T n = __rint(x * LOG2_E), head = mad(n, -LN_2_HEAD, x), rest = n * -LN_2_REST, r = head + rest;
    T scale = __power_of_two(x, __integer(n) - 1);
    return mad(scale, mad(r * r, __exp_polynomial(r), rest), mad(scale, head, scale - 0.5f));
}

template <T: gen(float)> when (RELAXED) inline T expm1(T x) { return exp(x) - 1; }

template <T: WIDE_FLOATS> lanewise T expm1(T x) {
    T bounded = x < -EXPM1_LIMIT ? -EXPM1_LIMIT : __limit(x, by_precision(89.0f, 710.0));
    return fabs(x) < LINEAR_LIMIT ? x : 2 * __half_expm1(bounded);
}

// (e^a + sign * e^-a) / 2 for a >= 0, by the addition theorem. It is computed at half its size, which cannot overflow.
template <T: WIDE_FLOATS> inline T __hyperbolic(T a, T sign) {
    a = __limit(a, by_precision(89.6f, 710.6));
    T n = __rint(a * LOG2_E), r = mad(n, -LN_2_REST, mad(n, -LN_2_HEAD, a)), square = r * r;
    T rising = __power_of_two(a, __integer(n) - 2), falling = sign * __power_of_two(a, -2 - min(__integer(n), 64));
    T even = square * __cosh_polynomial(square), odd = mad(r * square, __sinh_polynomial(square), r);
    return 2 * (mad(rising - falling, odd, (rising + falling) * even) + (rising + falling));
}

template <T: gen(float)> when (RELAXED) inline T cosh(T x) { return 0.5f * (native_exp(x) + native_exp(-x)); }
template <T: WIDE_FLOATS> lanewise T cosh(T x) { return __hyperbolic(fabs(x), (T)1); }

template <T: gen(float)> when (RELAXED)
inline T sinh(T x) { return fabs(x) <= 0x1p-10f ? x : 0.5f * (native_exp(x) - native_exp(-x)); }
template <T: WIDE_FLOATS>
lanewise T sinh(T x) { return fabs(x) < LINEAR_LIMIT ? x : copysign(__hyperbolic(fabs(x), (T)-1), x); }

template <T: gen(float)> when (RELAXED) inline T tanh(T x) {
    T power = native_exp(2 * fmin(x, 20.0f));
    return fabs(x) <= 0x1p-10f ? x : (power - 1) / (power + 1);
}

// With h = (e^2x - 1) / 2 this is h / (1 + h): either h or 1, less a correction that dilutes the division's error.
template <T: WIDE_FLOATS> lanewise T tanh(T x) {
    T a = 2 * fabs(x), h = __half_expm1(a > EXPM1_LIMIT ? EXPM1_LIMIT : a), base = h > 1 ? 1 : h;
    return copysign(base - __quotient(base * base, 1 + h), x);
}
