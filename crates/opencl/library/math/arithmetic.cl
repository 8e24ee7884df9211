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

// The correctly rounded quotient of any two numbers. The exact remainder of a close one gives its error to many bits.
// Taking off a little less and a little more than that gives two results, which differ only next to a tie, where their
// own remainders decide.
template <T: WIDE_FLOATS> noinline T __nearest_quotient(T x, T y) {
    int above = __exponent_to_scale(x), below = __exponent_to_scale(y);
    T a = fabs(x) * __power_of_two(x, -above), b = fabs(y) * __power_of_two(x, -below);
    T close = __close_quotient(a, b), excess = __excess(close, b, a), error = excess * __reciprocal(b);
    T doubt = by_precision(0x1p-18f, 0x1p-38), near = mad(error, doubt - 1, close), far = mad(error, -doubt - 1, close);
    bool is_far = fabs(mad(far - close, b, excess)) < fabs(mad(near - close, b, excess));
    T quotient = is_far ? far : near;
    quotient = __scale_rounded(quotient, mad(close - quotient, b, -excess), above - below);
    T extreme = a > b ? INFINITY : a < b ? 0 : NAN;
    return __flip_sign(b > 0 & a + b < INFINITY ? quotient : extreme, __top(x) ^ __top(y));
}

// The operator `/`.
template <T: gen(FLOATS)> when (RELAXED) T __divide(T x, T y) = ir(FDiv);

// The same correction of the device's quotient, which holds for moderate operands. A zero may lose its sign.
#define LITTLE_LESS (1 - 0x1p-18f)
#define LITTLE_MORE (1 + 0x1p-18f)
template <T: gen(WIDE_FLOATS)>
inline T __corrected_quotient(T x, T y, T share) { return mad(__excess(x / y, y, x), -share * (1 / y), x / y); }

template <T: gen(WIDE_FLOATS), E = scalar_of(T), M = mask_of(T)> inline M __is_moderate_division(T x, T y) {
    // Next to the largest number, the product of two rounded heads can overflow.
    E least = by_precision(0x1p-30f, 0x1p-126), most = by_precision(0x1p126f, 0x1p1022);
    return fabs(x) < most & fabs(y) > least & fabs(y) < (E)0x1p125f & (fabs(x / y) > EXACT_PRODUCT_LIMIT / least | x == 0);
}

#define NEAREST_DIVISION (E == double || correctly_rounded_divide_sqrt)

template <E: WIDE_FLOATS> when (NEAREST_DIVISION) E __divide(E x, E y) {
    E quotient = x / y, far = __corrected_quotient(x, y, (E)LITTLE_MORE);
    bool is_moderate = __is_moderate_division(x, y);
    if (!is_moderate | far != quotient)
        quotient = is_moderate & far == __corrected_quotient(x, y, (E)LITTLE_LESS) ? far : __nearest_quotient(x, y);
    return quotient;
}

// A driver copies a function for each call, so the lanes share one.
template <E: WIDE_FLOATS, N: WIDTHS> when (NEAREST_DIVISION) $E$N __divide($E$N x, $E$N y) {
    $E$N far = __corrected_quotient(x, y, ($E$N)LITTLE_MORE), quotient = x == 0 ? x / y : far;
    if (!all(__is_moderate_division(x, y) & far == __corrected_quotient(x, y, ($E$N)LITTLE_LESS))) {
        __attribute__((opencl_unroll_hint(1)))
        for (int lane = 0; lane < N; lane++)
            quotient[lane] = __nearest_quotient(x[lane], y[lane]);
    }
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
