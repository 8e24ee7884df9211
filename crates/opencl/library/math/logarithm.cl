// Logarithms and inverse hyperbolic functions. Each splits its argument into (1 + f) * 2^n, with f in [-1/4, 1/2).

// (m, n) such that a positive `x` is m * 2^n, with `m` in [lowest, 2 * lowest). A subnormal `float` gives nonsense.
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline V __split(T x, T lowest) {
#if T == double
    int bias = x < DBL_MIN ? MIN_EXPONENT : 0;
    x = __normalized(x);
#else
    int bias = 0;
#endif
    int n = __top(x) - __top(lowest) >> TOP_FRACTION_BITS;
    return (V)(__with_top(x, __top(x) - (n << TOP_FRACTION_BITS)), (T)(n + bias));
}

// ln(1 + f) - f
inline float __log_curve(float f) { return f * f * __log_polynomial(f); }

// With s = f / (2 + f), the logarithm is 2 * atanh(s), whose series is far shorter than the one in f.
inline double __log_curve(double f) {
    double s = __quotient(f, 2 + f), square = s * s, half_f_square = 0.5 * f * f;
    return mad(s, mad(square, __atanh_polynomial(square), half_f_square), -half_f_square);
}

// n * ln(2) + ln(1 + f)
template <T: WIDE_FLOATS>
inline T __log_reduced(T f, T n) { return mad(n, LN_2_HEAD, f + mad(n, LN_2_REST, __log_curve(f))); }

// `result` if `x` is positive and finite, or else the logarithm of `x`.
template <T: WIDE_FLOATS> inline T __log_or(T x, T result) {
#if !finite_math
    result = x < INFINITY ? result : x;
    result = __has_sign(x) ? NAN : result;
#endif
    return __is_negligible(x) ? -INFINITY : result;
}

// SwiftShader's `Log` is up to 3.5 ULP off, where Vulkan and OpenCL allow 3. Targets as small as it keep the polynomial.
template <T: gen(float), NAME: log log2> when (native_math || relaxed_math && (int64 || NAME == log2))
inline T NAME(T x) { return native_$NAME(x); }

template <T: WIDE_FLOATS, V = vector_of(T, 2)> lanewise T log(T x) {
    V parts = __split(x, (T)0.75f);
    return __log_or(x, __log_reduced(parts.x - 1, parts.y));
}

// In both, `f` is multiplied by a power of two, which is exact, and by the small rest of the factor.
template <T: WIDE_FLOATS, V = vector_of(T, 2)> lanewise T log2(T x) {
    V parts = __split(x, (T)0.75f);
    T f = parts.x - 1;
    return __log_or(x, parts.y + f + mad(f, LOG2_E_LESS_ONE, __log_curve(f) * LOG2_E));
}

template <T: WIDE_FLOATS, V = vector_of(T, 2)> lanewise T log10(T x) {
    V parts = __split(x, (T)0.75f);
    T f = parts.x - 1, small = mad(f, LOG10_E_LESS_HALF, mad(__log_curve(f), LOG10_E, parts.y * LOG10_2_REST));
    return __log_or(x, mad(parts.y, LOG10_2_HEAD, 0.5f * f) + small);
}

// ln(1 + x) + doublings * ln(2), for a finite x > -1. While 1 + x is small, `f` is taken from `x` without rounding.
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline T __log1p_finite(T x, T doublings) {
    V parts = __split(1 + x, (T)0.75f);
    T scale = __power_of_two(x, -__integer(parts.y));
    return __log_reduced(parts.y > 16 ? parts.x - 1 : mad(x, scale, scale - 1), parts.y + doublings);
}

template <T: gen(float)> when (RELAXED) inline T log1p(T x) { return native_log(1 + x); }
template <T: WIDE_FLOATS> lanewise T log1p(T x) { return x == 0 ? x : __log_or(1 + x, __log1p_finite(x, (T)0)); }

// Above this, asinh and acosh are ln(2 * x).
#define AREA_LIMIT 0x1p60f

template <T: gen(float)> when (RELAXED)
inline T asinh(T x) { return copysign(native_log(fabs(x) + native_sqrt(mad(x, x, (T)1))), x); }

template <T: WIDE_FLOATS> lanewise T asinh(T x) {
    T a = fabs(x), square = a * a, argument = a + __quotient(square, 1 + __root(1 + square));
    T result = __log1p_finite(a > AREA_LIMIT ? a : argument, a > AREA_LIMIT ? (T)1 : 0);
    return a < INFINITY ? copysign(result, x) : x;
}

template <T: gen(float)> when (RELAXED) inline T acosh(T x) { return native_log(x + native_sqrt(mad(x, x, (T)-1))); }

template <T: WIDE_FLOATS> lanewise T acosh(T x) {
    T over = x - 1, argument = over + __root(mad(over, over, 2 * over));
    T result = __log1p_finite(x > AREA_LIMIT ? x : argument, x > AREA_LIMIT ? (T)1 : 0);
    return x < 1 ? NAN : x < INFINITY ? result : x;
}

template <T: gen(float)> when (RELAXED)
inline T atanh(T x) { return fabs(x) <= 0x1p-10f ? x : 0.5f * native_log((1 + x) / (1 - x)); }

template <T: WIDE_FLOATS> lanewise T atanh(T x) {
    T a = fabs(x), result = 0.5f * __log1p_finite(2 * (a + __quotient(a * a, 1 - a)), (T)0);
    return copysign(a < 1 ? result : a == 1 ? INFINITY : NAN, x);
}
