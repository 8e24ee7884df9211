// Sine, cosine and tangent. Each splits the size of its argument into n * pi / 2 + r, with |r| at most pi / 4.

// (r, n mod 4) for a large `a`, after Payne and Hanek (1983): the significand times that window of the bits of 2 / pi
// which gives two bits before the point, and enough after it to survive the worst cancellation. From one half up, the
// fraction is taken from the next quadrant.
noinline float2 __reduce_large(float a) {
    uint position = (as_uint(a) >> 23) - 120, shift = position & 31, significand = as_uint(a) & 0x7fffff | 0x800000;
    uint4 words = __two_over_pi_words(position >> 5);
    uint3 window = words.xyz << shift | words.yzw >> 1 >> 31 - shift;
    uint carry = mul_hi(window.z, significand), low = window.y * significand + carry;
    uint high = window.x * significand + mul_hi(window.y, significand) + (low < carry);
    int sign = (int)(high << 2) >> 31;
    uint upper = (high << 2 | low >> 30) ^ sign, lower = low << 2 ^ sign;
    int zeros = clz(upper);
    int scaled = mul_hi(upper << zeros | lower >> 32 - zeros, QUARTER_PI_WORD >> 1);
    float r = scaled * __power_of_two(a, -30 - zeros);
    return (float2)(a < INFINITY ? __flip_sign(r, sign) : NAN, (int)(high + 0x20000000 >> 30));
}

template <T: double> noinline double2 __reduce_large(T a) {
    int position = __raw_exponent(a) - 22, first = position >> 5, shift = position & 31;
    uint high = __top(a) & 0xfffff | 0x100000, low = as_uint2(a).x, later = 0, carry = 0, second_carry = 0;
    uint4 words = 0;
    __attribute__((opencl_unroll_hint(1)))
    for (int index = first + 6; index >= first; index--) {
        uint word = __two_over_pi_word(index), window = word << shift | later >> 1 >> 31 - shift;
        uint product = window * low + carry, upper = mul_hi(window, low) + (product < carry);
        uint middle = window * high + upper;
        later = word;
        carry = middle + second_carry;
        second_carry = mul_hi(window, high) + (middle < upper) + (carry < middle);
        words = (uint4)(product, words.xyz);
    }
    uint quadrant = words.x + 0x20000000 >> 30;
    int sign = (int)(words.x << 2) >> 31;
    words ^= (uint)sign;
    T upper = (T)(words.x & 0x3fffffff) * 0x1p-30, lower = (T)words.y * 0x1p-62, head = upper + lower;
    T rest = upper - head + lower + mad((T)words.z, 0x1p-94, (T)words.w * 0x1p-126), r = head * HALF_PI;
    r += __excess(head, HALF_PI, r) + mad(rest, HALF_PI, head * HALF_PI_REST);
    return (double2)(a < INFINITY ? __flip_sign(r, sign) : NAN, (T)quadrant);
}

// Above this, an argument is large.
#define REDUCTION_LIMIT by_precision(6400.0f, 0x1p22)

// (r, n) for an `a` from zero to the limit. As `n` is small, its products with the first three parts of pi / 2 are
// exact, and so are the first two differences (Cody and Waite). `r` is then rounded twice, or once if `is_tight`.
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline V __reduce(T a, bool is_tight) {
    T n = __rint(a * TWO_OVER_PI), exact = mad(n, -HALF_PI_2, mad(n, -HALF_PI_1, a)), r = mad(n, -HALF_PI_3, exact);
    r = is_tight ? r + mad(n, -HALF_PI_4, mad(n, -HALF_PI_3, exact - r)) : mad(n, -HALF_PI_4, r);
    return (V)(r, n);
}

// (r, n) for any a >= 0.
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline V __reduce_any(T a, bool is_tight) {
    V parts = __reduce(a, is_tight);
    if (a > REDUCTION_LIMIT)
        parts = __reduce_large(a);
    return parts;
}

// As a function of its own, it is called once for the sine and the cosine of one angle.
template <T: WIDE_FLOATS, V = vector_of(T, 2)>
noinline V __reduce_for_sine(T a) { return __reduce_any(a, false); }

// (r, n) for the angle a * pi, where a >= 0.
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline V __reduce_half_turns(T a) {
    a = mad(__floor(a * 0.5f), (T)-2, a);
    T n = __rint(2 * a);
    return (V)(mad(n, (T)-0.5f, a) * (2 * HALF_PI), n);
}

// sin((n + ahead) * pi / 2 + r)
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline T __sine(V parts, int ahead) {
    int n = __integer(parts.y) + ahead;
    T r = parts.x, square = r * r;
    T sine = mad(r * square, __sin_polynomial(square), r), cosine = mad(square, __cos_polynomial(square), (T)1);
    return __flip_sign(n & 1 ? cosine : sine, n << 30);
}

// tan(n * pi / 2 + r)
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline T __tangent(V parts) {
    T r = parts.x, square = r * r, tangent = mad(r * square, __tan_polynomial(square), r);
    T inverse = __close_quotient((T)-1, tangent);
    return __integer(parts.y) & 1 ? inverse : tangent;
}

template <T: gen(float), NAME: sin cos tan> when (RELAXED) inline T NAME(T x) { return native_$NAME(x); }
template <T: gen(float), NAME: sin cos tan> when (RELAXED) inline T ${NAME}pi(T x) { return native_$NAME(x * M_PI_F); }

template <A: WRITABLE> when (RELAXED) lanewise inline float sincos(float x, A float *cosine) {
    *cosine = native_cos(x);
    return native_sin(x);
}

template <T: WIDE_FLOATS> lanewise T sin(T x) { return __flip_sign(__sine(__reduce_for_sine(fabs(x)), 0), __top(x)); }
template <T: WIDE_FLOATS> lanewise T cos(T x) { return __sine(__reduce_for_sine(fabs(x)), 1); }

template <T: WIDE_FLOATS> lanewise T tan(T x) { return __flip_sign(__tangent(__reduce_any(fabs(x), true)), __top(x)); }

template <T: WIDE_FLOATS, V = vector_of(T, 2), A: WRITABLE> lanewise T sincos(T x, A T *cosine) {
    V parts = __reduce_for_sine(fabs(x));
    *cosine = __sine(parts, 1);
    return __flip_sign(__sine(parts, 0), __top(x));
}

// Adding zero makes a negative zero positive.
template <T: WIDE_FLOATS>
lanewise T sinpi(T x) { return __flip_sign(__unsigned_zero(__sine(__reduce_half_turns(fabs(x)), 0)), __top(x)); }
template <T: WIDE_FLOATS> lanewise T cospi(T x) { return __unsigned_zero(__sine(__reduce_half_turns(fabs(x)), 1)); }

template <T: WIDE_FLOATS, V = vector_of(T, 2)> lanewise T tanpi(T x) {
    V parts = __reduce_half_turns(fabs(x));
    int n = __integer(parts.y);
    T tangent = __tangent(parts), on_axis = __flip_sign(n & 1 ? (T)INFINITY : 0, n << 30);
    return __flip_sign(parts.x == 0 ? on_axis : tangent, __top(x));
}
