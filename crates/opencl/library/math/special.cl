// The error and gamma functions.

// From 1 up, a polynomial fits the eighth root of erfc, which takes neither an exponential nor a division.
template <T: WIDE_FLOATS> lanewise T erf(T x) {
    T a = fabs(x), inner = a * __erf_polynomial(a * a), tail = __erf_tail_polynomial(a - 2);
    tail *= tail;
    tail *= tail;
    T outer = mad(-tail, tail, (T)1);
    return copysign(a > by_precision(4.0f, 6.0) ? 1 : a < 1 ? inner : outer, x);
}

// erfc(a) * e^(a * a) * (a + 2) is smooth in a / (a + 2). The square is kept in two parts, since e^x magnifies errors.
template <T: WIDE_FLOATS> lanewise T erfc(T x) {
    T a = __limit(fabs(x), by_precision(10.5f, 27.5)), head = __head(a), inverse = __quotient((T)1, a + 2);
    T n = __rint(a * a * -LOG2_E), r = mad(n, -LN_2_HEAD, -head * head) + mad(n, -LN_2_REST, (head - a) * (head + a));
    T tail = __erfc_polynomial(mad(a, inverse, (T)-0.5f)) * inverse * __exp_reduced(r, n);
    return a < LINEAR_LIMIT ? 1 : x < 0 ? 2 - tail : tail;
}

// Whether gamma(x) is negative, away from its poles.
template <T: WIDE_FLOATS> inline bool __has_negative_gamma(T x) { return x < 0 && __is_odd(__floor(x)); }
template <T: WIDE_FLOATS> inline bool __is_gamma_pole(T x) { return x <= 0 && __floor(x) == x || x == -INFINITY; }

// Steps from gamma(1 + r) to `x` by the recurrence, which makes factorials exact where they can be. The product keeps
// its rounding errors, and each factor is scaled by 2^-6 so that it stays in range.
template <T: WIDE_FLOATS> lanewise T tgamma(T x) {
    T limit = by_precision(44.0f, 190.0), bounded = __limit(x, limit), n = __rint(bounded), r = bounded - n;
    T count = n > 0 ? n - 1 : -n, product = 1, error = 0;
    for (T step = 1; step <= count; step++) {
        T factor = (n > 0 ? r + step : r - step) * 0x1p-6f, next = product * factor;
        error = mad(error, factor, __excess(product, factor, next));
        product = next;
    }
    product += error;
    T inverse = mad(r, __gamma_polynomial(r), (T)1);
    T result = __divide(n > 0 ? product : 1, n > 0 ? inverse : inverse * r * product);
    result = ldexp(result, 6 * __integer(n > 0 ? count : n));
    result = x <= -limit ? (__has_negative_gamma(x) ? -0.0f : 0.0f) : result;
    return x == 0 ? copysign((T)INFINITY, x) : __is_gamma_pole(x) ? NAN : result;
}

// The recurrence below 8, Stirling's series above, and the reflection formula for negative arguments.
template <T: WIDE_FLOATS> lanewise T lgamma(T x) {
    T a = x < -0.5f ? -x : x, result;
    if (a < 8) {
        T n = __rint(a), r = a - n, product = n == 0 ? fabs(r) : 1;
        for (T step = 1; step < n; step++)
            product *= r + step;
        result = (n == 0 ? (T)-1 : 1) * log(product) - __log1p_finite(r * __gamma_polynomial(r), (T)0);
    } else {
        T inverse = __quotient((T)1, __limit(a, (T)0x1p100f));
        result = mad(a - 0.5f, log(a) - 1, mad(inverse, __stirling_polynomial(inverse * inverse), STIRLING_OFFSET));
    }
    if (x < -0.5f)
        result = -log(fabs(sinpi(a)) * a * ONE_OVER_PI) - result;
    return __is_gamma_pole(x) ? INFINITY : result;
}

template <T: WIDE_FLOATS, A: WRITABLE> lanewise inline T lgamma_r(T x, A int *sign) {
    *sign = __is_gamma_pole(x) ? 0 : __has_negative_gamma(x) ? -1 : 1;
    return lgamma(x);
}
