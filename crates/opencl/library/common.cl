// Common and geometric functions (6.15.4, 6.15.5).

template <T: gen(FLOATS)> T min(T a, T b) = glsl(FMin);
template <T: gen(FLOATS)> T max(T a, T b) = glsl(FMax);
template <NAME: min max, T: vectors(FLOATS), E = scalar_of(T)> T NAME(T a, E b) = call(NAME);

template <T: gen(FLOATS)> T clamp(T x, T low, T high) = glsl(NClamp);
template <T: vectors(FLOATS), E = scalar_of(T)> T clamp(T x, E low, E high) = call(clamp);

// The constants are written for each type, so that only `double` needs `double`.
template <(NAME, FACTOR): (degrees, 57.295779513082321) (radians, 0.017453292519943295),
          (E, SUFFIX): (float, f) (half, h) (double, _), T: gen(E)>
inline T NAME(T x) { return x * $FACTOR$SUFFIX; }

template <T: gen(FLOATS)> inline T mix(T x, T y, T a) { return mad(y - x, a, x); }
template <T: vectors(FLOATS), E = scalar_of(T)> T mix(T x, T y, E a) = call(mix);

template <T: gen(FLOATS)> inline T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }
template <T: vectors(FLOATS), E = scalar_of(T)> T step(E edge, T x) = call(step);

template <T: gen(FLOATS)> inline T smoothstep(T from, T to, T x) {
#if T in gen(double)
    T t = clamp(__divide(x - from, to - from), (T)0, (T)1);
#else
    T t = clamp((x - from) / (to - from), (T)0, (T)1);
#endif
    return t * t * mad((T)-2, t, (T)3);
}
template <T: vectors(FLOATS), E = scalar_of(T)> T smoothstep(E from, E to, T x) = call(smoothstep);

template <T: gen(FLOATS)> inline T sign(T x) { return isnan(x) ? (T)0 : x == (T)0 ? x : copysign((T)1, x); }

template <E: FLOATS> E dot(E a, E b) = ir(FMul);
template <E: float double, N: 2 3 4> E dot($E$N a, $E$N b) = spirv(Dot, whole);
template <N: 2 3 4> inline half dot(half$N a, half$N b) { return dot(convert_float$N(a), convert_float$N(b)); }

template <E: FLOATS, T: ${E}3> inline T cross(T a, T b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
template <E: FLOATS, T: ${E}4> inline T cross(T a, T b) { return (T)(cross(a.xyz, b.xyz), (E)0); }

template <E: FLOATS> inline E length(E p) { return fabs(p); }
template <N: 2 3 4> inline half length(half$N p) { return fast_length(convert_float$N(p)); }
template <N: 2 3 4> when (relaxed_math) float length(float$N p) = call(fast_length);

// Where the sum of squares is below SMALL it has lost bits, and above LARGE it may have overflowed. Scaling the point
// by UP or by DOWN, its inverse, brings it into range.
#define SQUARE_RANGES (float, 0x1p-100f, 0x1p120f, 0x1p90f, 0x1p-90f) (double, 0x1p-900, 0x1p1000, 0x1p600, 0x1p-600)

template <(E, SMALL, LARGE, UP, DOWN): SQUARE_RANGES, T: ${E}2 ${E}3 ${E}4> E length(T p) {
    E squares = dot(p, p), scale = 1;
    if (squares < SMALL || squares > LARGE) {
        scale = squares < SMALL ? DOWN : UP;
        p *= squares < SMALL ? UP : DOWN;
        squares = dot(p, p);
    }
    return sqrt(squares) * scale;
}

template <E: FLOATS> inline E normalize(E p) { return isnan(p) ? p : sign(p); }
template <N: 2 3 4> inline half$N normalize(half$N p) { return convert_half$N(normalize(convert_float$N(p))); }
template <N: 2 3 4> when (relaxed_math) float$N normalize(float$N p) = call(fast_normalize);

template <(E, SMALL, LARGE, UP, DOWN): SQUARE_RANGES, T: ${E}2 ${E}3 ${E}4> T normalize(T p) {
    E squares = dot(p, p);
    if (squares < SMALL || squares > LARGE) {
        p *= squares < SMALL ? UP : DOWN;
        if (any(isinf(p))) p = copysign(isinf(p) ? (T)1 : (T)0, p);
        squares = dot(p, p);
        if (squares == 0) return p;
    }
    return p * rsqrt(squares);
}

template <E: FLOATS, T: E ${E}2 ${E}3 ${E}4> inline E distance(T a, T b) { return length(a - b); }

template <T: float float2 float3 float4> inline float fast_length(T p) { return native_sqrt(dot(p, p)); }
template <T: float float2 float3 float4> inline float fast_distance(T a, T b) { return fast_length(a - b); }
template <T: float float2 float3 float4> inline T fast_normalize(T p) {
    float squares = dot(p, p);
    return p * (squares == 0 ? 1.0f : native_rsqrt(squares));
}

// The specification has no fast forms for `half`, but clang declares them.
template <T: half half2 half3 half4> half fast_length(T p) = call(length);
template <T: half half2 half3 half4> half fast_distance(T a, T b) = call(distance);
template <T: half half2 half3 half4> T fast_normalize(T p) = call(normalize);
