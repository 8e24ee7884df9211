// Relational functions (6.15.6) and shuffles (6.15.13).

template <(NAME,
          OPERATOR): (isequal, ==) (isnotequal, !=) (isgreater, >) (isgreaterequal, >=) (isless, <) (islessequal, <=),
          T: gen(FLOATS), M = mask_of(T)>
inline M NAME(T a, T b) { return a OPERATOR b; }

template <T: gen(FLOATS), M = mask_of(T)> inline M islessgreater(T a, T b) { return (a < b) | (a > b); }
template <T: gen(FLOATS), M = mask_of(T)> inline M isunordered(T a, T b) { return isnan(a) | isnan(b); }
template <T: gen(FLOATS), M = mask_of(T)> inline M isordered(T a, T b) { return !isunordered(a, b); }

// Classes are read from the bits, since a driver may assume that arithmetic never meets a NaN or an infinity.
template <T: gen(FLOATS), U = unsigned_of(T)> inline U __magnitude_bits(T x) { return as_$U(x) & (U)~(U)0 >> 1; }

template <(NAME, OPERATOR): (isfinite, <) (isinf, ==) (isnan, >), (E, FRACTION, INFINITE): FLOAT_FORMATS, T: gen(E),
          U = unsigned_of(T), M = mask_of(T)>
inline M NAME(T x) { return __magnitude_bits(x) OPERATOR (U)INFINITE; }

template <(E, FRACTION, INFINITE): FLOAT_FORMATS, T: gen(E), U = unsigned_of(T), M = mask_of(T)>
inline M isnormal(T x) {
    U least = (U)1 << FRACTION;
    return (U)(__magnitude_bits(x) - least) < (U)((U)INFINITE - least);
}

template <T: gen(FLOATS), S = signed_of(T), M = mask_of(T)> inline M signbit(T x) { return as_$S(x) < (S)0; }

template <T: gen(SIGNED)> int any(T x) = special(Signs(Op::Or));
template <T: gen(SIGNED)> int all(T x) = special(Signs(Op::And));

template <T: gen(INTEGERS)> inline T bitselect(T a, T b, T mask) { return a ^ (mask & (a ^ b)); }
template <T: gen(FLOATS), U = unsigned_of(T)>
inline T bitselect(T a, T b, T mask) { return as_$T(bitselect(as_$U(a), as_$U(b), as_$U(mask))); }

template <T: gen(NUMBERS), S = signed_of(T), U = unsigned_of(T), C: S U> T select(T a, T b, C c) = special(Select);

template <E: NUMBERS, U = unsigned_of(E), M: 2 4 8 16, N: 2 4 8 16> $E$N shuffle($E$M x, $U$N mask) = special(Shuffle);
template <E: NUMBERS, U = unsigned_of(E), M: 2 4 8 16, N: 2 4 8 16>
$E$N shuffle2($E$M x, $E$M y, $U$N mask) = special(Shuffle);
