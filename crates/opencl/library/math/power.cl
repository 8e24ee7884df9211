// Powers, as 2^(y * log2(x)) with the logarithm and the product in about one and a half times the precision.

// From here on, a power of anything but 1 is zero or infinite.
#define HUGE_POWER 0x1p70f

// x^(y_head + y_rest), for a positive finite `x` and a `y_head` that is a __head.
//
// x is 2^n * (5/4)^steps * (1 + s) / (1 - s). Then |s| < 1/16, so only the first term of the series of the logarithm
// needs the extra precision.
template <T: WIDE_FLOATS, V = vector_of(T, 2)> inline T __power(T x, T y_head, T y_rest) {
    V parts = __split(x, (T)0.8828125f);
    T m = parts.x, steps = m > 1.3975f ? 2.0f : m > 1.118f ? 1.0f : 0.0f;
    T centre = m > 1.3975f ? 1.5625f : m > 1.118f ? 1.25f : 1.0f;
    T f = m - centre, f_head = __head(f), inverse = __reciprocal(m + centre), s_head = __head(f * inverse);
    T s_rest = mad(-s_head, f - f_head, mad(-s_head, f_head, mad(-s_head, 2 * centre, f))) * inverse;
    T s = s_head + s_rest, square = s * s;

    T whole = mad(steps, LOG2_STEP_HEAD, parts.y), high = s_head * TWO_LOG2_E_HEAD;
    T low = mad(s_rest, 2 * LOG2_E, mad(s_head, TWO_LOG2_E_REST, steps * LOG2_STEP_REST));
    low = mad(s * square, __power_polynomial(square), low);
    T log_head = __head(whole + high + low), log_rest = whole - log_head + high + low;

    T head = y_head * log_head, rest = mad(y_rest, log_head, (y_head + y_rest) * log_rest);
    T n = __rint(__limit(head + rest, EXP2_LIMIT));
    return __exp2_reduced(__limit(head - n + rest, (T)1), n);
}

// Whether __power is all that x^y takes.
template <T: WIDE_FLOATS>
inline bool __is_plain_power(T x, T y) { return x >= SMALLEST_NORMAL & x < INFINITY & fabs(y) < HUGE_POWER; }

// Turns `result`, which __power gave for |x|, into x^y for any `x` and `y` that have a real power.
template <T: WIDE_FLOATS> inline T __power_edges(T x, T y, bool is_odd, T result) {
    T a = fabs(x), extreme = (a > 1) == (y > 0) ? INFINITY : 0;
    result = __is_negligible(a) | a == INFINITY | fabs(y) >= HUGE_POWER ? extreme : result;
    result = a == 1 ? 1 : result;
    result = x != x | y != y ? NAN : result;
    result = x == 1 | y == 0 ? 1 : result;
    return is_odd ? copysign(result, x) : result;
}

// The second to fourth powers are products, which are exact where they can be. With a constant exponent, nothing else
// is left of the call.
template <T: WIDE_FLOATS> inline bool __is_small_power(T y) { return y == 2 | y == 3 | y == 4; }
template <T: WIDE_FLOATS> inline T __small_power_or(T x, T y, T result) {
    T square = x * x, product = square * (y == 2 ? 1 : y == 3 ? x : square);
    return __is_small_power(y) ? product : result;
}

// The relaxed |x|^y. Vulkan leaves the logarithm of zero undefined.
inline float __relaxed_power(float x, float y) {
    float result = native_powr(fabs(x), y);
    return x == 0 ? (y == 0 ? 1.0f : 0.0f) : result;
}

when (RELAXED) lanewise inline float pow(float x, float y) {
    float result = __flip_sign(__relaxed_power(x, y), __is_odd(y) ? __top(x) : 0);
    return y == 2 ? x * x : result;
}

template <T: WIDE_FLOATS> lanewise T pow(T x, T y) {
    T head = __head(y), result = __power(fabs(x), head, y - head);
    if (!__is_plain_power(x, y) | __is_small_power(y)) {
        bool is_complex = __has_sign(x) & x > -INFINITY & !__is_negligible(x) & __floor(y) < y;
        result = __power_edges(x, y, __is_odd(y), result);
        result = __small_power_or(x, y, is_complex ? NAN : result);
    }
    return result;
}

when (RELAXED) lanewise inline float powr(float x, float y) { return __relaxed_power(x, y); }

template <T: WIDE_FLOATS> lanewise T powr(T x, T y) {
    T head = __head(y), result = __power(x, head, y - head);
    if (!__is_plain_power(x, y)) {
        bool is_zero = __is_negligible(x);
        bool is_indeterminate = y == 0 & (is_zero | x == INFINITY) | x == 1 & fabs(y) == INFINITY;
        result = __power_edges(x, y, false, result);
        result = __has_sign(x) & !is_zero | x != x | y != y | is_indeterminate ? NAN : result;
    }
    return result;
}

when (RELAXED) lanewise inline float pown(float x, int n) {
    return __small_power_or(x, (float)n, __flip_sign(__relaxed_power(x, (float)n), __top(x) & n << 31));
}

// `n` may have more bits than a `float`.
template <T: WIDE_FLOATS> lanewise T pown(T x, int n) {
    T head = __head((T)n), rest = (T)(n & ~255) - head + (T)(n & 255);
    return __small_power_or(x, (T)n, __power_edges(x, (T)n, n & 1, __power(fabs(x), head, rest)));
}

when (RELAXED) lanewise inline float rootn(float x, int n) {
    return __flip_sign(__relaxed_power(x, 1 / (float)n), __top(x) & n << 31);
}

template <T: WIDE_FLOATS> lanewise T rootn(T x, int n) {
    T inverse = __reciprocal((T)n), head = __head(inverse), rest = mad(-head, (T)n, (T)1) * inverse;
    T result = __power_edges(x, head, n & 1, __power(fabs(x), head, rest));
    return n == 0 | __has_sign(x) & !__is_negligible(x) & !(n & 1) ? NAN : result;
}
