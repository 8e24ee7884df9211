// The multiply-adds.

template <T: gen(FLOATS)> T mad(T a, T b, T c) = ir(Fma);

// `x`, the rounded value of x + error, moved a little toward it if it has so few bits that it could make a later
// rounding a tie. This serves as rounding to odd does in Boldo and Melquiond's "Emulation of FMA" (2008).
template <T: WIDE_FLOATS> inline T __sticky(T x, T error) {
    return error != 0 && __head(x) == x ? mad(copysign(x, error), (T)0x1p-20f, x) : x;
}

// (x + rest) * 2^n rounded once, where `x` is that sum rounded. If the result is subnormal and `x` lies halfway
// between two, the sign of `rest` decides.
template <T: WIDE_FLOATS> inline T __scale_rounded(T x, T rest, int n) {
    T normal = __power_of_two(x, clamp(MIN_EXPONENT - n, -110, 110));
    T shift = copysign(normal, x), lost = x - (x + shift - shift);
    bool is_tie = fabs(x) < normal && fabs(lost) == normal * HALF_ULP_OF_ONE;
    return ldexp(is_tie && rest != 0 && (rest > 0) == (lost > 0) ? x + lost : x, n);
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
