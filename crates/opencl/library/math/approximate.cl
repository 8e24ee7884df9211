// The functions that trade accuracy for speed: `native_*` are the device's instructions, and `half_*` are good to
// 8192 ULP with all special values.

template <T: gen(float), (NAME, OP): (cos, Cos) (exp, Exp) (exp2, Exp2) (log, Log) (log2, Log2) (rsqrt, InverseSqrt)
                                     (sin, Sin) (sqrt, Sqrt) (tan, Tan)>
T native_$NAME(T x) = glsl(OP);

template <T: gen(float)> T native_divide(T x, T y) = ir(FDiv);
template <T: gen(float)> T native_powr(T x, T y) = glsl(Pow);
template <T: gen(float)> inline T native_recip(T x) { return 1 / x; }
template <T: gen(float)> inline T native_exp10(T x) { return native_exp2(x * LOG2_10); }
template <T: gen(float)> inline T native_log10(T x) { return native_log2(x) * (LOG10_2_HEAD + LOG10_2_REST); }

lanewise inline float half_exp2(float x) {
    float result = x < -126 ? 0 : native_exp2(x);
    return x < 128 ? result : x + INFINITY;
}

template <T: gen(float)> inline T half_exp(T x) { return half_exp2(x * LOG2_E); }
template <T: gen(float)> inline T half_exp10(T x) { return half_exp2(x * LOG2_10); }
template <T: gen(float)> inline T half_divide(T x, T y) { return __divide(x, y); }
template <T: gen(float)> inline T half_recip(T x) { return __divide((T)1, x); }
lanewise inline float half_sqrt(float x) { return __sqrt_or(x, native_sqrt(x)); }

// Near the zeros of these, Vulkan bounds only the absolute error of its instructions.
template <T: gen(float), NAME: cos log log2 log10 rsqrt sin tan> inline T half_$NAME(T x) { return NAME(x); }
template <T: gen(float)> inline T half_powr(T x, T y) { return powr(x, y); }
