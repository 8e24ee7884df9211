// Square and cube roots.

// 1 / sqrt(x) for `x` in [2^-104, 2^126], and finite for zero. Vulkan promises no more of a `double` root than of a
// `float` one, which costs GPUs far less.
template <T: WIDE_FLOATS> inline T __rsqrt(T x) { return native_rsqrt((float)x + 0x1p-126f); }

// Newton's step from an estimate of 1 / sqrt(x).
inline double __improve_rsqrt(double x, double estimate) {
    return mad(mad(-x * estimate, estimate, 1.0), 0.5 * estimate, estimate);
}

// sqrt(x) within 0.86 ULP, for zero and for `x` in [2^-104, 2^126].
template <T: WIDE_FLOATS> inline T __root(T x) {
    T inverse = __rsqrt(x);
#if T == double
    inverse = __improve_rsqrt(x, inverse);
#endif
    T root = x * inverse;
    return mad(mad(-root, root, x), 0.5f * inverse, root);
}

// An `n` such that x / 4^n is below 4, and at least 1 if `x` is normal; and that quotient.
template <T: WIDE_FLOATS> inline int __root_exponent(T x) { return __exponent_to_scale(x) >> 1; }
template <T: WIDE_FLOATS> inline T __radicand(T x) { return x * __power_of_two(x, -2 * __root_exponent(x)); }

// `root` if `x` is positive and finite, or else the square root of `x`.
template <T: WIDE_FLOATS> inline T __sqrt_or(T x, T root) {
#if !finite_math
    root = x < INFINITY ? root : x;
    root = __has_sign(x) ? NAN : root;
#endif
    return __is_negligible(x) ? copysign((T)0, x) : root;
}

template <T: gen(WIDE_FLOATS)> when (RELAXED) T sqrt(T x) = glsl(Sqrt);

// The exact remainder points to a neighbour of the estimate, and tells whether that is nearer (Tuckerman's test).
template <T: WIDE_FLOATS> when (T == double || correctly_rounded_divide_sqrt) lanewise T sqrt(T x) {
    T radicand = __radicand(x), root = __root(radicand), excess = __excess(root, root, radicand);
    T step = mad(excess * __rsqrt(radicand), (T)-0.75f, root) - root;
    root += (step > 0) == (mad(root, step, excess) < 0) ? step : 0;
    return __sqrt_or(x, root * __power_of_two(x, __root_exponent(x)));
}

// The device's root may be 6.5 ULP off. Heron's step, with a weight just under one half, brings that within 3 ULP
// and leaves a correctly rounded root as it is.
lanewise inline float sqrt(float x) {
    float root = native_sqrt(x);
    return __sqrt_or(x, mad(x / root - root, 0.4375f, root));
}

template <T: gen(WIDE_FLOATS)> when (RELAXED) T rsqrt(T x) = glsl(InverseSqrt);

template <T: WIDE_FLOATS> lanewise inline T rsqrt(T x) {
#if T == float
    T result = native_rsqrt(x);
    bool is_zero = __is_negligible(x);
#else
    T radicand = __radicand(x), result = __improve_rsqrt(radicand, __improve_rsqrt(radicand, __rsqrt(radicand)));
    result *= __power_of_two(x, -__root_exponent(x));
    bool is_zero = radicand == 0;
#endif
#if !finite_math
#if T == float
    result = x > 0 ? result : NAN;
#else
    result = __has_sign(x) | x != x ? NAN : result;
#endif
    result = x == INFINITY ? 0 : result;
    result = is_zero ? copysign((T)INFINITY, x) : result;
#endif
    return result;
}

// Newton's step from an estimate of the cube root.
template <T: WIDE_FLOATS> inline T __improve_cbrt(T x, T estimate) {
    T square = estimate * estimate;
    return estimate + __quotient(mad(-square, estimate, x), 3 * square);
}

template <T: WIDE_FLOATS> lanewise T cbrt(T x) {
    int exponent = __exponent(x), third = ((exponent + 3072) * 21846 >> 16) - 1024, odd = exponent - 3 * third;
    T significand = __significand(x), radicand = significand * __power_of_two(x, odd);
    T root = __cbrt_polynomial(significand) * (odd == 0 ? 1 : odd == 1 ? CBRT_2 : CBRT_2 * CBRT_2);
    root = __improve_cbrt(radicand, root);
#if T == double
    root = __improve_cbrt(radicand, root);
#endif
    return __is_ordinary(x) ? copysign(root * __power_of_two(x, third), x) : x + x;
}

template <T: WIDE_FLOATS> lanewise T hypot(T x, T y) {
    int exponent = max(__exponent_to_scale(x), __exponent_to_scale(y));
    T a = x * __power_of_two(x, -exponent), b = y * __power_of_two(x, -exponent), square = mad(a, a, b * b);
    T result = __root(square) * __power_of_two(x, exponent);
    result = x == 0 || y == 0 ? fabs(x) + fabs(y) : result;
    return fabs(x) == INFINITY || fabs(y) == INFINITY ? INFINITY : result;
}
