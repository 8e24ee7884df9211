// Rounding to integers, and the remainders of exact division.

// The device's instructions, which promise nothing about infinities, NaNs and the sign of zero.
template <T: gen(FLOATS), (NAME, OP): (floor, Floor) (ceil, Ceil)> T __$NAME(T x) = glsl(OP);
template <T: gen(half) gen(float), (NAME, OP): (trunc, Trunc) (rint, RoundEven)> T __$NAME(T x) = glsl(OP);

// On a CPU without AVX-512, lavapipe's `Trunc` and `RoundEven` treat a `double` as if it had a `float`'s precision.
template <T: gen(double)> inline T __trunc(T x) { return copysign(__floor(fabs(x)), x); }
template <T: gen(double)> inline T __rint(T x) {
    T shift = fabs(x) < 0x1p52 ? copysign((T)0x1p52, x) : 0;
    return x + shift - shift;
}

template <T: gen(FLOATS), NAME: floor ceil trunc rint> inline T NAME(T x) {
#if no_signed_zeros
    T rounded = __$NAME(x);
#else
    T rounded = copysign(__$NAME(x), x);
#endif
#if finite_math
    return rounded;
#else
    return fabs(x) < (T)INFINITY ? rounded : x;
#endif
}

// Adding the number just under one half carries exactly the fractions from one half up.
template <T: gen(WIDE_FLOATS)>
inline T round(T x) { return trunc(x + copysign((T)by_precision(0x1.fffffep-2f, 0x1.fffffffffffffp-2), x)); }

template <T: FLOATS, A: WRITABLE> lanewise inline T modf(T x, A T *whole) {
    T truncated = trunc(x);
    *whole = truncated;
    return copysign(x == truncated ? (T)0 : x - truncated, x);
}

template <(T, BELOW_ONE): (float, 0x1.fffffep-1f) (double, 0x1.fffffffffffffp-1) (half, 0x1.ffcp-1f), A: WRITABLE>
lanewise inline T fract(T x, A T *whole) {
    T floored = floor(x), rest = x - floored;
    *whole = floored;
    rest = rest > (T)BELOW_ONE ? (T)BELOW_ONE : rest;
    return x == 0 || fabs(x) == (T)INFINITY ? copysign((T)0, x) : rest;
}

// x - q * y and the low seven bits of |q|, where q is x / y rounded to nearest or toward zero.
//
// Long division of the significands, by digits so short that their products with the divisor's halves are exact.
// A digit may be negative, so it need not be the nearest one.
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline V __remainder(T x, T y, bool to_nearest) {
    int exponent = __exponent(y), places = __exponent(x) - exponent;
    if (!(__is_ordinary(x) && __is_ordinary(y)) || places < -1)
        return (V)(fabs(x) < INFINITY && fabs(y) > 0 ? x : NAN, 0);

    T rest = __significand(x), divisor = __significand(y), head = __head(divisor), inverse = __reciprocal(divisor);
    int quotient = 0;
    do {
        int step = min(places, by_precision(10, 20));
        places -= step;
        rest *= __power_of_two(x, step);
        T digit = step < 0 ? 0 : __rint(rest * inverse);
        rest = mad(-digit, divisor - head, mad(-digit, head, rest));
        quotient = ((quotient & 127) << max(step, 0)) + __integer(digit);
    } while (places > 0);

    if (rest < 0) {
        rest += divisor;
        quotient--;
    }
    if (to_nearest && (2 * rest > divisor || 2 * rest == divisor && (quotient & 1))) {
        rest -= divisor;
        quotient++;
    }
    return (V)(__flip_sign(__scale(rest, exponent), __top(x)), (T)(quotient & 127));
}

template <T: WIDE_FLOATS> lanewise T fmod(T x, T y) { return __remainder(x, y, false).x; }
template <T: WIDE_FLOATS> lanewise T remainder(T x, T y) { return __remainder(x, y, true).x; }

template <T: WIDE_FLOATS, V = vector_of(T, 2), A: WRITABLE> lanewise T remquo(T x, T y, A int *quotient) {
    V parts = __remainder(x, y, true);
    *quotient = __integer(__flip_sign(parts.y, __top(x) ^ __top(y)));
    return parts.x;
}
