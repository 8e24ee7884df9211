// The layout of `float` and `double`, and the steps on it that the math functions share.
//
// A function of this folder is written once for both types, and `half` is computed in `float`. The error bounds rest
// on what Vulkan promises, as docs/accuracy.md explains: `mad` may or may not be fused, a quotient is off by up to
// 2.5 ULP of a `float` whatever its type, and subnormal numbers may be flushed by any operation.

#define WIDE_FLOATS float double
#define RELAXED (relaxed_math || native_math)

#define PRECISION by_precision(24, 53)
#define MIN_EXPONENT by_precision(-126, -1022)
#define MAX_EXPONENT by_precision(127, 1023)
#define SMALLEST_NORMAL by_precision(FLT_MIN, DBL_MIN)
#define HALF_ULP_OF_ONE by_precision(0x1p-24f, 0x1p-53)

// The top word holds the sign, the exponent and this many bits of the fraction. Words keep 64-bit integers out.
#define TOP_FRACTION_BITS by_precision(23, 20)
#define TOP_EXPONENT_MASK by_precision(0x7f800000, 0x7ff00000)

int __top(float x) = ir(Bitcast);
inline int __top(double x) { return as_int2(x).y; }

inline float __with_top(float x, int top) { return as_float(top); }
inline double __with_top(double x, int top) { return as_double((int2)(as_int2(x).x, top)); }

// `x`, negated if `word` is negative.
template <T: WIDE_FLOATS> inline T __flip_sign(T x, int word) { return __with_top(x, __top(x) ^ word & INT_MIN); }

// 2^n in the type of `like`, for a normal result.
template <T: WIDE_FLOATS>
inline T __power_of_two(T like, int n) { return __with_top((T)0, n + MAX_EXPONENT << TOP_FRACTION_BITS); }

// x * 2^n, where n is within twice the range of exponents.
template <T: WIDE_FLOATS> inline T __scale(T x, int n) {
    int both = n + 2 * MAX_EXPONENT, first = both >> 1;
    return x * __with_top((T)0, first << TOP_FRACTION_BITS) * __with_top((T)0, both - first << TOP_FRACTION_BITS);
}

// The exponent field without its bias.
template <T: WIDE_FLOATS>
inline int __raw_exponent(T x) { return ((__top(x) & TOP_EXPONENT_MASK) >> TOP_FRACTION_BITS) - MAX_EXPONENT; }

// An `n` such that 2^-n is normal, and brings a normal `x` into [1, 4).
template <T: WIDE_FLOATS>
inline int __exponent_to_scale(T x) { return clamp(__raw_exponent(x), MIN_EXPONENT, MAX_EXPONENT - 1); }

// The fraction field as a number in [1, 2).
template <T: WIDE_FLOATS>
inline T __raw_significand(T x) { return __with_top(x, __top(x) & by_precision(0x7fffff, 0xfffff) | __top((T)1)); }

// A subnormal `x` times 2^-MIN_EXPONENT, by operations that no device flushes; any other `x` itself.
template <T: WIDE_FLOATS>
inline T __normalized(T x) { return fabs(x) < SMALLEST_NORMAL ? __raw_significand(x) - 1 : x; }

// For an ordinary `x`, |x| is __significand(x) * 2^__exponent(x), with the first in [1, 2).
template <T: WIDE_FLOATS> inline T __significand(T x) { return __raw_significand(__normalized(x)); }
template <T: WIDE_FLOATS>
inline int __exponent(T x) { return __raw_exponent(__normalized(x)) + (fabs(x) < SMALLEST_NORMAL ? MIN_EXPONENT : 0); }

// These read bits: a device may take a subnormal number for zero in one comparison and not in the next.
inline bool __is_zero(float x) { return as_int(x) << 1 == 0; }
inline bool __is_zero(double x) { return (as_int2(x).y << 1 | as_int2(x).x) == 0; }
template <T: WIDE_FLOATS> inline bool __has_sign(T x) { return __top(x) < 0; }

// `x + 0`, which a driver folds unless the module can ask it to keep the signs of zeros. Under clvk it cannot.
template <T: WIDE_FLOATS> inline T __unsigned_zero(T x) { return __is_zero(x) ? 0 : x; }

// Neither zero, infinite nor NaN.
template <T: WIDE_FLOATS> inline bool __is_ordinary(T x) { return fabs(x) < INFINITY && !__is_zero(x); }

// Zero, or a subnormal `float`, which OpenCL lets a function take for zero.
inline bool __is_negligible(float x) { return fabs(x) < FLT_MIN; }
inline bool __is_negligible(double x) { return __is_zero(x); }

// Whether `x` is an odd integer.
template <T: WIDE_FLOATS> inline bool __is_odd(T x) { return mad(__floor(fabs(x) * 0.5f), (T)-2, fabs(x)) == 1; }

// An integral `n` below 2^22 in magnitude, as an `int`. Unlike a conversion, this is defined for any other value too.
inline int __integer(float n) { return as_int(n + 0x1.8p23f) - 0x4b400000; }
inline int __integer(double n) { return as_int2(n + 0x1.8p52).x; }

// `x` held within [-bound, bound]. A NaN stays one.
template <T: WIDE_FLOATS> inline T __limit(T x, T bound) {
    x = x > bound ? bound : x;
    return x < -bound ? -bound : x;
}

// The leading half of the bits of `x`, so that the product of two heads, or of a head and a rest, is exact.
template <T: gen(float), I = signed_of(T)> inline T __head(T x) { return as_$T(as_$I(x) & ~0xfff); }
template <T: gen(double)> inline T __head(T x) {
    T spread = x * 0x1.0000002p27;
    return spread - (spread - x);
}

// Above this, the parts of an exact product are normal numbers.
#define EXACT_PRODUCT_LIMIT by_precision(0x1p-70f, 0x1p-900)

// a * b - c, exact where `c` is within an ULP or so of the product (Dekker, 1971).
template <T: gen(WIDE_FLOATS)> inline T __excess(T a, T b, T c) {
#if fused_fma
    return fma(a, b, -c);
#else
    T a_head = __head(a), a_rest = a - a_head, b_head = __head(b), b_rest = b - b_head;
    return mad(a_rest, b_rest, mad(a_rest, b_head, mad(a_head, b_rest, mad(a_head, b_head, -c))));
#endif
}

// What rounding took from `sum`, which is a + b (Knuth's two-sum).
template <T: WIDE_FLOATS> inline T __sum_error(T a, T b, T sum) {
    T b_share = sum - a;
    return (a - (sum - b_share)) + (b - b_share);
}
