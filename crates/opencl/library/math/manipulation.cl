// Exact functions of a number's sign, exponent and order.

template <T: gen(FLOATS)> T fabs(T x) = glsl(FAbs);

template <T: gen(FLOATS), (NAME, OP): (fmin, NMin) (fmax, NMax)> T NAME(T x, T y) = glsl(OP);
template <T: vectors(FLOATS), S = scalar_of(T), (NAME, OP): (fmin, NMin) (fmax, NMax)> T NAME(T x, S y) = glsl(OP);

template <T: gen(FLOATS)> inline T fdim(T x, T y) { return x <= y ? (T)0 : x - y; }
template <T: gen(FLOATS)>
inline T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
template <T: gen(FLOATS)>
inline T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }

template <T: gen(float half), I = signed_of(T), S = scalar_of(I), BITS = bits_of(T)> inline T copysign(T x, T y) {
    S sign = (S)(1u << BITS - 1);
    return as_$T((I)(as_$I(x) & (S)~sign | as_$I(y) & sign));
}
lanewise inline double copysign(double x, double y) { return __with_top(x, __top(x) & INT_MAX | __top(y) & INT_MIN); }

template <T: gen(FLOATS), U = unsigned_of(T)> inline T nan(U code) { return as_$T((U)(as_$U((T)NAN) | code)); }

// Compares bits, which no device flushes.
template <T: FLOATS, U = unsigned_of(T), BITS = bits_of(T)> lanewise T nextafter(T x, T y) {
    U from = as_$U(x), to = as_$U(y), sign = (U)1 << BITS - 1, from_size = from & ~sign, to_size = to & ~sign;
    U next = ((from ^ to) & sign) != 0 || from_size > to_size ? from - 1 : from + 1;
    next = from_size == 0 ? to & sign | 1 : next;
    next = from == to || (from_size | to_size) == 0 ? to : next;
    return x != x || y != y ? x + y : as_$T(next);
}

// The largest step comes last, so only it can round.
template <T: WIDE_FLOATS> lanewise inline T ldexp(T x, int n) {
    int last = clamp(n, MIN_EXPONENT, MAX_EXPONENT), middle = clamp(n - last, MIN_EXPONENT, MAX_EXPONENT);
    int first = clamp(n - last - middle, MIN_EXPONENT, MAX_EXPONENT);
    return x * __power_of_two(x, first) * __power_of_two(x, middle) * __power_of_two(x, last);
}
template <T: vectors(FLOATS), I = like(int, T)> inline T ldexp(T x, int n) { return ldexp(x, (I)n); }

template <T: WIDE_FLOATS, A: WRITABLE> lanewise inline T frexp(T x, A int *exponent) {
    *exponent = __is_ordinary(x) ? __exponent(x) + 1 : 0;
    return __is_ordinary(x) ? copysign(__significand(x) * 0.5f, x) : x;
}

// FP_ILOGB0 is INT_MIN, and FP_ILOGBNAN is INT_MAX.
template <T: WIDE_FLOATS>
lanewise int ilogb(T x) { return __is_ordinary(x) ? __exponent(x) : x == 0 ? INT_MIN : INT_MAX; }

template <T: WIDE_FLOATS>
lanewise T logb(T x) { return __is_ordinary(x) ? (T)__exponent(x) : x == 0 ? -INFINITY : fabs(x); }
