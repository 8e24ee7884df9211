// Integer functions (6.15.3), extended bit operations and integer dot products.
//
// A scalar narrower than `int` is promoted and a vector is not, so every step is cast back to its type.

template <T: gen(SIGNED)> T min(T a, T b) = ir(SMin);
template <T: gen(SIGNED)> T max(T a, T b) = ir(SMax);
template <T: gen(UNSIGNED)> T min(T a, T b) = ir(UMin);
template <T: gen(UNSIGNED)> T max(T a, T b) = ir(UMax);
template <NAME: min max, T: vectors(INTEGERS), E = scalar_of(T)> T NAME(T a, E b) = call(NAME);

template <T: gen(INTEGERS)> inline T clamp(T x, T low, T high) { return min(max(x, low), high); }
template <T: vectors(INTEGERS), E = scalar_of(T)> T clamp(T x, E low, E high) = call(clamp);

template <T: gen(UNSIGNED)> T abs(T x) = special(Identity);
template <T: gen(SIGNED), U = unsigned_of(T)> inline U abs(T x) { return as_$U(max(x, (T)-x)); }

template <T: gen(INTEGERS), U = unsigned_of(T)>
inline U abs_diff(T a, T b) { return as_$U(max(a, b)) - as_$U(min(a, b)); }

template <T: gen(INTEGERS)> inline T hadd(T a, T b) { return (a & b) + ((a ^ b) >> 1); }
template <T: gen(INTEGERS)> inline T rhadd(T a, T b) { return (a | b) - ((a ^ b) >> 1); }

template <T: gen(SIGNED)> T mul_hi(T a, T b) = ir(SMulHigh);
template <T: gen(UNSIGNED)> T mul_hi(T a, T b) = ir(UMulHigh);
template <T: gen(INTEGERS)> inline T mad_hi(T a, T b, T c) { return mul_hi(a, b) + c; }

template <T: gen(int uint)> T mul24(T a, T b) = ir(IMul);
template <T: gen(int uint)> inline T mad24(T a, T b, T c) { return a * b + c; }

template <T: gen(UNSIGNED)> inline T add_sat(T a, T b) { return a + min(b, (T)~a); }
template <T: gen(UNSIGNED)> inline T sub_sat(T a, T b) { return max(a, b) - b; }

// The greatest value for a positive `x`, and the least for a negative one.
template <(E, LEAST, GREATEST): INTEGER_RANGES, T: gen(E), BITS = bits_of(T)> when (E in SIGNED)
inline T __saturated(T x) { return (x >> (BITS - 1)) ^ (T)(E)GREATEST; }

template <T: gen(SIGNED)> inline T add_sat(T a, T b) {
    T sum = a + b;
    return (T)((sum ^ a) & (sum ^ b)) < (T)0 ? __saturated(a) : sum;
}

template <T: gen(SIGNED)> inline T sub_sat(T a, T b) {
    T difference = a - b;
    return (T)((a ^ b) & (a ^ difference)) < (T)0 ? __saturated(a) : difference;
}

template <(E, WIDE): (char, int) (short, int) (uchar, uint) (ushort, uint), T: gen(E), W = like(WIDE, T)>
inline T mad_sat(T a, T b, T c) { return convert_${T}_sat(convert_$W(a) * convert_$W(b) + convert_$W(c)); }

template <T: gen(uint ulong)> inline T mad_sat(T a, T b, T c) {
    return mul_hi(a, b) != (T)0 ? ~(T)0 : add_sat(a * b, c);
}

// The exact result has twice the bits. It fits if the high half only repeats the sign of the low one.
template <T: gen(int long), U = unsigned_of(T), BITS = bits_of(T)> inline T mad_sat(T a, T b, T c) {
    T low = a * b + c;
    T high = mul_hi(a, b) + (c >> (BITS - 1)) + (as_$U(low) < as_$U(c) ? (T)1 : (T)0);
    return high == low >> (BITS - 1) ? low : __saturated(high);
}

template <T: gen(INTEGERS), U = unsigned_of(T), BITS = bits_of(T)> inline T rotate(T x, T count) {
    U bits = as_$U(x), left = as_$U(count) & (U)(BITS - 1);
    return as_$T((U)(bits << left | bits >> (-left & (U)(BITS - 1))));
}

template <T: gen(char uchar short ushort int uint), U = unsigned_of(T), W = wider_of(T), BITS = bits_of(T)>
inline W upsample(T high, U low) { return convert_$W(high) << BITS | convert_$W(low); }

// Vulkan counts and reverses the bits of 32-bit integers only. Both searches give -1 for 0.
template <T: gen(uint)> T __highest_bit(T x) = glsl(FindUMsb);
template <T: gen(uint)> T __lowest_bit(T x) = glsl(FindILsb);
template <T: gen(int uint)> T popcount(T x) = spirv(BitCount);
template <T: gen(int uint)> T bit_reverse(T x) = spirv(BitReverse);

template <T: gen(char uchar short ushort int uint), U = unsigned_of(T), W = like(uint, T), BITS = bits_of(T)>
inline T clz(T x) { return convert_$T(BITS - 1u - __highest_bit(convert_$W(as_$U(x)))); }

template <T: gen(char uchar short ushort int uint), W = like(uint, T), BITS = bits_of(T)>
inline T ctz(T x) { return convert_$T(min(__lowest_bit(convert_$W(x)), (W)BITS)); }

template <T: gen(char uchar short ushort), U = unsigned_of(T), W = like(uint, T)>
inline T popcount(T x) { return convert_$T(popcount(convert_$W(as_$U(x)))); }

template <T: gen(char uchar short ushort), W = like(uint, T), BITS = bits_of(T)>
inline T bit_reverse(T x) { return convert_$T(bit_reverse(convert_$W(x)) >> (32 - BITS)); }

template <T: long ulong> lanewise inline T clz(T x) {
    uint2 words = as_uint2(x);
    return words.hi ? clz(words.hi) : 32 + clz(words.lo);
}

template <T: long ulong> lanewise inline T ctz(T x) {
    uint2 words = as_uint2(x);
    return words.lo ? ctz(words.lo) : 32 + ctz(words.hi);
}

template <T: long ulong> lanewise inline T popcount(T x) {
    uint2 counts = popcount(as_uint2(x));
    return counts.lo + counts.hi;
}

template <T: long ulong> lanewise inline T bit_reverse(T x) { return as_$T(bit_reverse(as_uint2(x).yx)); }

template <U: UNSIGNED, BITS = bits_of(U)>
inline U __low_bits_$U(uint count) { return count < BITS ? (U)(((U)1 << count) - 1) : (U)~(U)0; }

template <E: INTEGERS, T: gen(E), U = unsigned_of(E)>
inline T bitfield_insert(T base, T insert, uint offset, uint count) {
    return bitselect(base, (T)(insert << offset), (T)(E)(__low_bits_$U(count) << offset));
}

template <E: INTEGERS, T: gen(E), U = unsigned_of(T), MASK = unsigned_of(E)>
inline U bitfield_extract_unsigned(T base, uint offset, uint count) {
    return as_$U(base) >> offset & __low_bits_$MASK(count);
}

template <T: gen(INTEGERS), S = signed_of(T), BITS = bits_of(T)>
inline S bitfield_extract_signed(T base, uint offset, uint count) {
    S at_top = as_$S(base) << (BITS - offset - count);
    return count ? (S)(at_top >> (BITS - count)) : (S)0;
}

// The signs of the two operands, their types, and the type of the result.
#define DOT_PRODUCTS (uu, uchar4, uchar4, uint) (ss, char4, char4, int) (us, uchar4, char4, int) \
    (su, char4, uchar4, int)

template <(SIGNS, R, OP): (uu, uint, UDot) (ss, int, SDot) (su, int, SUDot)> when (dot_product)
R dot_4x8packed_${SIGNS}_$R(uint a, uint b) =
    spirv(OP, whole, capability(DotProduct), capability(DotProductInput4x8BitPacked), operands(a, b, literal(0)));

template <(SIGNS, R, OP): (uu, uint, UDotAccSat) (ss, int, SDotAccSat) (su, int, SUDotAccSat)> when (dot_product)
R dot_acc_sat_4x8packed_${SIGNS}_$R(uint a, uint b, R sum) =
    spirv(OP, whole, capability(DotProduct), capability(DotProductInput4x8BitPacked), operands(a, b, sum, literal(0)));

inline int dot_4x8packed_us_int(uint a, uint b) { return dot_4x8packed_su_int(b, a); }

// Bytes are shifted out of the words, so that the target need not have 8-bit integers.
template <(SIGNS, A, B, R): (uu, uint, uint, uint) (ss, int, int, int) (su, int, uint, int)>
inline R dot_4x8packed_${SIGNS}_$R(uint a, uint b) {
    int4 products = as_int4((${A}4)a << (${A}4)(24, 16, 8, 0) >> 24) * as_int4((${B}4)b << (${B}4)(24, 16, 8, 0) >> 24);
    return products.x + products.y + products.z + products.w;
}

template <(SIGNS, A, B, R): DOT_PRODUCTS>
inline R dot_acc_sat_4x8packed_${SIGNS}_$R(uint a, uint b, R sum) {
    return add_sat(dot_4x8packed_${SIGNS}_$R(a, b), sum);
}

template <(SIGNS, A, B, R): DOT_PRODUCTS>
inline R dot(A a, B b) { return dot_4x8packed_${SIGNS}_$R(as_uint(a), as_uint(b)); }

template <(SIGNS, A, B, R): DOT_PRODUCTS>
inline R dot_acc_sat(A a, B b, R sum) { return dot_acc_sat_4x8packed_${SIGNS}_$R(as_uint(a), as_uint(b), sum); }

// cl_arm_integer_dot_product.
template <(T, R): (uchar4, uint) (char4, int)> R arm_dot(T a, T b) = call(dot);
template <(T, R): (uchar4, uint) (char4, int)> inline R arm_dot_acc(T a, T b, R sum) { return dot(a, b) + sum; }
template <(T, R): (uchar4, uint) (char4, int)> R arm_dot_acc_sat(T a, T b, R sum) = call(dot_acc_sat);
template <(T, R): (ushort2, uint) (short2, int)>
inline R arm_dot_acc(T a, T b, R sum) { return (R)a.x * b.x + (R)a.y * b.y + sum; }
