// The `half` functions that are computed in `float` and rounded.

template <NAME: acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 expm1
                lgamma log log2 log10 log1p logb round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma>
lanewise inline half NAME(half x) { return (half)NAME((float)x); }

template <NAME: atan2 atan2pi fmod hypot pow powr remainder>
lanewise inline half NAME(half x, half y) { return (half)NAME((float)x, (float)y); }

template <NAME: ldexp pown rootn> lanewise inline half NAME(half x, int n) { return (half)NAME((float)x, n); }

template <NAME: frexp lgamma_r, A: WRITABLE>
lanewise inline half NAME(half x, A int *second) { return (half)NAME((float)x, second); }

template <A: WRITABLE>
lanewise inline half remquo(half x, half y, A int *quotient) { return (half)remquo((float)x, (float)y, quotient); }

template <A: WRITABLE> lanewise inline half sincos(half x, A half *cosine) {
    float wide_cosine, sine = sincos((float)x, &wide_cosine);
    *cosine = (half)wide_cosine;
    return (half)sine;
}

lanewise inline int ilogb(half x) { return ilogb((float)x); }
