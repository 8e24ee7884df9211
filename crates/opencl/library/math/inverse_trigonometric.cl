// Arc sine, arc cosine and arc tangent.

// asin(a) up to one half, and acos(a) / 2 above it, which is asin(sqrt((1 - a) / 2)).
template <T: WIDE_FLOATS> inline T __arc(T a) {
    T gap = mad(a, (T)-0.5f, (T)0.5f), root = __root(gap);
    T square = a > 0.5f ? gap : a * a, sine = a > 0.5f ? root : a;
    T angle = mad(sine * square, __asin_polynomial(square), sine);
    return a > 1 ? NAN : angle;
}

template <T: WIDE_FLOATS> lanewise T asin(T x) {
    T angle = __arc(fabs(x));
    return copysign(fabs(x) > 0.5f ? mad(angle, (T)-2, HALF_PI) : angle, x);
}

template <T: WIDE_FLOATS> lanewise T acos(T x) {
    T angle = __arc(fabs(x));
    return x > 0.5f ? 2 * angle : x < -0.5f ? 2 * (HALF_PI - angle) : HALF_PI - copysign(angle, x);
}

// atan(x) for `x` in [0, 1]. Devices have no instruction for it: the relaxed one only has a shorter polynomial.
when (RELAXED) inline float __atan_reduced(float x) { return mad(x * (x * x), __rough_atan_polynomial(x * x), x); }
template <T: WIDE_FLOATS> inline T __atan_reduced(T x) { return mad(x * (x * x), __atan_polynomial(x * x), x); }

template <T: WIDE_FLOATS> lanewise T atan(T x) {
    T a = fabs(x), inverse = __quotient((T)1, a > 0x1p100f ? 0x1p100f : a), angle = __atan_reduced(a > 1 ? inverse : a);
    return copysign(a > 1 ? HALF_PI + (HALF_PI_REST - angle) : angle, x);
}

template <T: WIDE_FLOATS> lanewise T atan2(T y, T x) {
    bool is_steep = fabs(y) > fabs(x);
    T rise = is_steep ? fabs(x) : fabs(y), run = is_steep ? fabs(y) : fabs(x);
    T angle = __atan_reduced(__divide(rise, run));
#if !finite_math
    angle = rise == run ? HALF_PI / 2 : angle;
#endif
    angle = __is_negligible(run) ? (isnan(rise) ? rise : 0) : angle;
    angle = is_steep ? HALF_PI - angle : angle;
    return copysign(__has_sign(x) ? 2 * HALF_PI - angle : angle, y);
}

template <T: gen(WIDE_FLOATS), NAME: asin acos atan> inline T ${NAME}pi(T x) { return NAME(x) * ONE_OVER_PI; }
template <T: gen(WIDE_FLOATS)> inline T atan2pi(T y, T x) { return atan2(y, x) * ONE_OVER_PI; }
