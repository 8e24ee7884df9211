// Division and the multiply-adds.

template <T: gen(FLOATS)> T mad(T a, T b, T c) = ir(Fma);

// 1 / y and x / y, for |y| within 2^±126. The reciprocal of a `double` is good to 2^-43, the rest to 2.5 ULP.
inline float __reciprocal(float y) { return 1 / y; }
inline double __reciprocal(double y) {
    double estimate = 1 / y;
    return mad(mad(-y, estimate, 1.0), estimate, estimate);
}

float __quotient(float x, float y) = ir(FDiv);
inline double __quotient(double x, double y) { return __close_quotient(x, y); }

// x / y within 1.5 ULP.
template <T: WIDE_FLOATS> inline T __close_quotient(T x, T y) {
    T inverse = __reciprocal(y), estimate = x * inverse;
    return mad(mad(-y, estimate, x), inverse, estimate);
}

// The correctly rounded quotient of any two numbers.
template <T: WIDE_FLOATS> noinline T __divide_significands(T x, T y) {
    if (!(__is_ordinary(x) && __is_ordinary(y)))
        return (__is_ordinary(x) ? copysign((T)1, x) : x) / (__is_ordinary(y) ? copysign((T)1, y) : y);

    T a = __significand(x), b = __significand(y), inverse = __reciprocal(b);
    int exponent = __exponent(x) - __exponent(y) - (a < b);
    a = a < b ? 2 * a : a;
    T quotient = a * inverse;
    quotient = mad(-__excess(quotient, b, a), inverse, quotient);
    T rest = -__excess(quotient, b, a);
    if (fabs(rest) > b * HALF_ULP_OF_ONE) {
        quotient += copysign(ULP_OF_ONE, rest);
        rest = -rest;
    }
    return __flip_sign(__scale_rounded(quotient, rest, exponent), __top(x) ^ __top(y));
}

// The operator `/`.
template <T: gen(FLOATS)> when (RELAXED) T __divide(T x, T y) = ir(FDiv);

// The device's quotient is usually the correctly rounded one, and its exact remainder tells.
template <T: WIDE_FLOATS> when (T == double || correctly_rounded_divide_sqrt) lanewise T __divide(T x, T y) {
    T quotient = x / y, below = quotient * (1 - HALF_ULP_OF_ONE);
    T half_ulp = __with_top((T)0, __top(below) & TOP_EXPONENT_MASK) * HALF_ULP_OF_ONE;
    bool is_nearest = fabs(__excess(quotient, y, x)) < fabs(y) * half_ulp;
    T least = EXACT_PRODUCT_LIMIT;
    bool is_exact = fabs(x) > least & fabs(y) > least & fabs(quotient) > least;
    if (!(is_nearest && is_exact || x == 0 && quotient == 0))
        quotient = __divide_significands(x, y);
    return quotient;
}

// Devices multiply by the reciprocal, which underflows above 2^126.
template <T: gen(float)> inline T __divide(T x, T y) {
    T scale = fabs(y) > 0x1p126f ? (T)0.25f : (T)1;
    return x * scale / (y * scale);
}

lanewise inline half __divide(half x, half y) { return (half)((float)x / (float)y); }

// `x`, the rounded value of x + error, moved a little toward it if it has so few bits that it could make a later
// rounding a tie. This serves as rounding to odd does in Boldo and Melquiond's "Emulation of FMA" (2008).
template <T: WIDE_FLOATS> inline T __sticky(T x, T error) {
    return error != 0 && __head(x) == x ? mad(copysign(x, error), (T)0x1p-20f, x) : x;
}

template <T: gen(WIDE_FLOATS)> when (fma_instruction) T fma(T a, T b, T c) = spirv(FmaKHR, capability(FMAKHR));
template <T: gen(FLOATS)> when (native_math || fused_fma && T in gen(WIDE_FLOATS))
T fma(T a, T b, T c) = ir(Fma);

// Sums the exact product and `c` without error. Operands near the ends of the range are first scaled to its middle.
template <T: WIDE_FLOATS> lanewise T fma(T a, T b, T c) {
    T least = fabs(a) < fabs(b) ? fabs(a) : fabs(b), size = fabs(a * b);
    T lowest = EXACT_PRODUCT_LIMIT, highest = by_precision(0x1p126f, 0x1p990);
    bool is_moderate = (least > lowest & size > lowest | least == 0) & (fabs(c) > lowest | c == 0)
                     & fabs(a) + fabs(b) + fabs(c) + size < highest;
    int exponent = 0;
    if (!is_moderate) {
        a = __is_negligible(a) ? copysign((T)0, a) : a;
        b = __is_negligible(b) ? copysign((T)0, b) : b;
        exponent = __exponent(a) + __exponent(b);
        int lead = __exponent(c) - exponent;
        if (!(__is_ordinary(a) && __is_ordinary(b)))
            return mad(a, b, c);
        if (!(fabs(c) < INFINITY) || c != 0 && lead > PRECISION + 3)
            return c;
        a = copysign(__significand(a), a);
        b = copysign(__significand(b), b);
        c = c == 0 ? c : copysign(__significand(c), c) * __power_of_two(c, max(lead, -2 * PRECISION - 4));
    }
    T product = a * b, product_error = __excess(a, b, product);
    T high = product + c, high_error = __sum_error(product, c, high);
    T low = high_error + product_error;
    low = __sticky(low, __sum_error(high_error, product_error, low));
    T result = low == 0 ? high : high + low;
    if (!is_moderate)
        result = __scale_rounded(result, high - result + low, exponent);
    return result;
}

// The product of two halves is exact in `float`. The sum is rounded to odd, so that the conversion rounds it rightly.
lanewise half fma(half a, half b, half c) {
    float product = (float)a * (float)b, sum = product + (float)c, error = __sum_error(product, (float)c, sum);
    int toward_zero = as_int(sum) + ((as_int(sum) ^ as_int(error)) >> 31);
    return (half)(fabs(error) > 0 ? as_float(toward_zero | 1) : sum);
}
