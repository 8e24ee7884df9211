// Division.

// 1 / y and x / y, for |y| within 2^±126. The reciprocal of a `double` is good to 2^-42, the rest to 2.5 ULP.
// Vulkan promises no more of a `double` division than of a `float` one, which costs GPUs far less.
inline float __reciprocal(float y) { return 1 / y; }
inline double __reciprocal(double y) {
    double estimate = 1 / (float)y;
    return mad(mad(-y, estimate, 1.0), estimate, estimate);
}

float __quotient(float x, float y) = ir(FDiv);
inline double __quotient(double x, double y) { return __close_quotient(x, y); }

// x / y within 1.5 ULP.
template <T: WIDE_FLOATS> inline T __close_quotient(T x, T y) {
    T inverse = __reciprocal(y), estimate = x * inverse;
    return mad(mad(-y, estimate, x), inverse, estimate);
}

// The leading part of x / y, plus `share` of the rest. With a share of 1 that is nearly always the rounded quotient.
template <T: WIDE_FLOATS> inline T __quotient_in_parts(T x, T y, T share) {
    T inverse = __reciprocal(y);
#if fused_fma
    T first = x * inverse, rest = -__excess(first, y, x);
#else
    T first = __head(x * inverse), y_head = __head(y), rest = mad(-first, y - y_head, mad(-first, y_head, x));
#endif
    return mad(rest, inverse * share, first);
}

// A quotient beyond this, or below its reciprocal, is scaled by it, so that its remainders are in range.
#define FAR by_precision(0x1p60f, 0x1p500)

// The correctly rounded quotient of any two numbers. Exact remainders choose between a close one and its neighbour.
// Where the result is subnormal, `shift` is the least normal number, so that sums with it round as the result must.
template <T: WIDE_FLOATS> noinline T __nearest_quotient(T x, T y) {
    T unit = __power_of_two(y, -__exponent_to_scale(y)), b = fabs(y) * unit, size = fabs(x) * unit;
    T a = fabs(x) * (size < 1 / FAR ? FAR : size > FAR ? 1 / FAR : 1) * unit;
    T shift = a < b * (SMALLEST_NORMAL * FAR) ? SMALLEST_NORMAL * FAR : 0;
    // Half the least subnormal number must not round up here: its remainder would be too large to be exact.
    T close = mad(shift, -HALF_ULP_OF_ONE / 8, __quotient_in_parts(a, b, (T)1)) + shift;
    T excess = __excess(close - shift, b, a);
    T step = mad(excess * __reciprocal(b), (T)-1.5f, close) - close, beyond = fabs(mad(step, b, excess));
    T quotient = mad(step, beyond < fabs(excess) ? (T)1 : beyond > fabs(excess) ? 0 : 0.5f, close) - shift;
    T most = by_precision(0x1p100f, 0x1p900);
    quotient = b > 0 & b < most & a < most ? quotient : a > b ? INFINITY : a < b ? 0 : NAN;
    quotient *= size < 1 / FAR ? 1 / FAR : size > FAR ? FAR : 1;
    return (__top(x) ^ __top(y)) < 0 ? -quotient : quotient;
}

// More than the relative error of the rest in __quotient_in_parts.
#define DOUBT by_precision(0x1p-20f, 0x1p-40)

// The correctly rounded quotient, if `is_sure`: the operands are moderate, and it is not next to a tie.
template <T: WIDE_FLOATS, A: private> lanewise inline T __quick_quotient(T x, T y, A int *is_sure) {
    T estimate = x * __reciprocal(y), quotient = __quotient_in_parts(x, y, 1 - DOUBT);
    T least = by_precision(0x1p-30f, 0x1p-126), most = by_precision(0x1p90f, 0x1p860);
    *is_sure = fabs(y) > least & fabs(y) < (T)0x1p125f & fabs(x) < most
             & (fabs(estimate) > EXACT_PRODUCT_LIMIT / least | x == 0) & quotient == __quotient_in_parts(x, y, 1 + DOUBT);
    return x == 0 ? estimate : quotient;
}

// The operator `/`.
template <T: gen(FLOATS)> when (RELAXED) T __divide(T x, T y) = ir(FDiv);

#define NEAREST_DIVISION (E == double || correctly_rounded_divide_sqrt)

template <E: WIDE_FLOATS> when (NEAREST_DIVISION) E __divide(E x, E y) {
    int is_sure;
    E quotient = __quick_quotient(x, y, &is_sure);
    if (!is_sure)
        quotient = __nearest_quotient(x, y);
    return quotient;
}

// A driver copies a function for each call, so the lanes share one.
template <E: WIDE_FLOATS, N: WIDTHS> when (NEAREST_DIVISION) $E$N __divide($E$N x, $E$N y) {
    int$N is_sure;
    $E$N quotient = __quick_quotient(x, y, &is_sure);
    if (any(is_sure == 0)) {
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
