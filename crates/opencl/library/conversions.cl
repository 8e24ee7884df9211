// Reinterpretation and explicit conversions (6.4.3, 6.4.4).
//
// The device converts floats to integers toward zero, and anything to floats to the nearest. The other roundings, and
// saturation, are scalar helpers named after their result.

#define DIRECTED rtz rtp rtn

template <T: gen(NUMBERS)> T as_$T(any x) = special(Reinterpret);
template <(NAME, T): (size_t, size_t) (uintptr_t, size_t) (ptrdiff_t, ptrdiff_t) (intptr_t, ptrdiff_t)>
T as_$NAME(any x) = special(Reinterpret);

template <R: _ _rte _rtz _rtp _rtn, TO: gen(INTEGERS), E: INTEGERS, FROM = like(E, TO)>
TO convert_$TO$R(FROM x) = special(Convert);

template <R: _ _rte _rtz _rtp _rtn, D: INTEGERS, TO: gen(D), E: INTEGERS, FROM = like(E, TO)>
TO convert_${TO}_sat$R(FROM x) = call(__saturate_$D);

template <R: _ _rtz, TO: gen(INTEGERS), E: FLOATS, FROM = like(E, TO)> TO convert_$TO$R(FROM x) = special(Convert);

template <(R, ROUND): (rte, rint) (rtp, ceil) (rtn, floor), TO: gen(INTEGERS), E: FLOATS, FROM = like(E, TO)>
inline TO convert_${TO}_$R(FROM x) { return convert_$TO(__$ROUND(x)); }

template <R: _ _rtz, D: INTEGERS, TO: gen(D), E: FLOATS, FROM = like(E, TO)>
TO convert_${TO}_sat$R(FROM x) = call(__saturate_$D);

template <(R, ROUND): (rte, rint) (rtp, ceil) (rtn, floor), TO: gen(INTEGERS), E: FLOATS, FROM = like(E, TO)>
inline TO convert_${TO}_sat_$R(FROM x) { return convert_${TO}_sat(ROUND(x)); }

// Devices round twice here, through `float`.
template <R: _ _rte, N: _ WIDTHS>
inline half$N convert_half$N$R(double$N x) { return as_half$N(convert_ushort$N(__half_bits_rte(x))); }

// The back end sees to this rounding unless math is relaxed.
template <N: _ WIDTHS> when (relaxed_math)
inline float$N convert_float${N}_rte(uint$N x) { return convert_float$N(x & ~0xffu) + convert_float$N(x & 0xffu); }

template <R: _ _rte, TO: gen(FLOATS), E: NUMBERS, FROM = like(E, TO)> TO convert_$TO$R(FROM x) = special(Convert);

template <R: DIRECTED, D: FLOATS, TO: gen(D), E: NUMBERS, FROM = like(E, TO)>
TO convert_${TO}_$R(FROM x) = call(__round_${D}_$R);

template <(TO, LEAST, GREATEST): INTEGER_RANGES, FROM: INTEGERS, TO_BITS = bits_of(TO), BITS = bits_of(FROM)>
lanewise inline TO __saturate_$TO(FROM x) {
#if FROM in SIGNED && (TO in UNSIGNED || TO_BITS < BITS)
    x = max(x, (FROM)(LEAST));
#endif
#if TO_BITS < BITS || (TO_BITS == BITS && FROM in UNSIGNED && TO in SIGNED)
    x = min(x, (FROM)GREATEST);
#endif
    return x;
}

template <TO: INTEGERS> lanewise inline TO __saturate_$TO(half x) { return __saturate_$TO((float)x); }

// The device's conversion is undefined out of range. GREATEST + 1 is a power of two, so that a float holds it.
template <(TO, LEAST, GREATEST): INTEGER_RANGES, FROM: float double> lanewise inline TO __saturate_$TO(FROM x) {
    FROM end = (FROM)(GREATEST / 2 + 1) * 2;
    TO result = x < end ? (TO)max(x, (FROM)(LEAST)) : (TO)GREATEST;
    return isnan(x) ? (TO)0 : result;
}

// Whether an inexact value with this sign is rounded away from zero.
template <(R, AWAY): (rtz, false) (rtp, !is_negative) (rtn, is_negative)>
inline bool __rounds_away_$R(bool is_negative) { return AWAY; }

// The conversions that are exact.
template <R: DIRECTED, TO: FLOATS, FROM: NUMBERS, TO_BITS = bits_of(TO), BITS = bits_of(FROM)>
when (BITS < TO_BITS || FROM == TO) lanewise TO __round_${TO}_$R(FROM x) = special(Convert);

// Two directed roundings give the same result as one.
template <R: DIRECTED, FROM: short ushort int uint long ulong>
lanewise inline half __round_half_$R(FROM x) { return __round_half_$R(__round_float_$R(x)); }

// Drops the bits that do not fit, converts exactly, and steps to the next float if the direction asks for it.
template <R: DIRECTED, (TO, FRACTION, INFINITE): FLOAT_FORMATS, FROM: int uint long ulong, U = unsigned_of(FROM),
          TO_BITS = bits_of(TO), BITS = bits_of(FROM), PATTERN = unsigned_of(TO)>
when (TO != half && BITS >= TO_BITS) lanewise TO __round_${TO}_$R(FROM x) {
    U magnitude = abs(x);
    int dropped = max(BITS - 1 - FRACTION - (int)clz(magnitude), 0);
    U kept = magnitude >> dropped << dropped;
    TO result = as_$TO(as_$PATTERN((TO)kept) + (kept != magnitude & __rounds_away_$R(x < 0)));
    return x < 0 ? -result : result;
}

// Each narrowing of a float: the two types, each with the bits of its fraction, its bias and its infinity.
#define NARROWINGS \
    (float, 23, 127, 0x7f800000, half, 10, 15, 0x7c00) \
    (double, 52, 1023, 0x7ff0000000000000, half, 10, 15, 0x7c00) \
    (double, 52, 1023, 0x7ff0000000000000, float, 23, 127, 0x7f800000)

// The bits of the narrower float, by integer arithmetic: the device's own conversion may round in any direction and may
// flush denormals.
template <R: rte DIRECTED, (FROM, FRACTION, BIAS, INFINITE, TO, TO_FRACTION, TO_BIAS, TO_INFINITE): NARROWINGS,
          U = unsigned_of(FROM), BITS = bits_of(FROM), TO_BITS = bits_of(TO)>
lanewise uint __${TO}_bits_$R(FROM x) {
    U magnitude = __magnitude_bits(x);
    uint sign = as_$U(x) >> (BITS - 1);
    int exponent = magnitude >> FRACTION;
    // Taking the exponent down to 1 leaves the leading bit of a denormal result in its place.
    int lowered = clamp(exponent - 1, 0, BIAS - TO_BIAS);
    U rebiased = magnitude - ((U)lowered << FRACTION);
    int shift = min(FRACTION - TO_FRACTION + BIAS - TO_BIAS - lowered, FRACTION + 2);
    U dropped = ((U)1 << shift) - 1;
#if R == rte
    U rounded = min((rebiased + (dropped >> 1) + (rebiased >> shift & 1)) >> shift, (U)TO_INFINITE);
#else
    bool is_away = __rounds_away_$R(sign);
    U rounded = min((rebiased + (is_away ? dropped : 0)) >> shift, (U)(TO_INFINITE - 1 + is_away));
    rounded = magnitude == INFINITE ? TO_INFINITE : rounded;
#endif
    return (magnitude > INFINITE ? TO_INFINITE | 1u << (TO_FRACTION - 1) : (uint)rounded) | sign << (TO_BITS - 1);
}

template <R: DIRECTED, (FROM, TO): (float, half) (double, half) (double, float), PATTERN = unsigned_of(TO)>
lanewise inline TO __round_${TO}_$R(FROM x) { return as_$TO((PATTERN)__${TO}_bits_$R(x)); }
