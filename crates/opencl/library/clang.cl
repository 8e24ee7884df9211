// The `__builtin_*` functions of Clang and GCC that kernels use. Those that take types belong to the parser.

public any __builtin_expect(any value, any expected) = special(Identity);
public any __builtin_expect_with_probability(any value, any expected, any probability) = special(Identity);
public any __builtin_unpredictable(any value) = special(Identity);
public void __builtin_assume(bool condition) = special(Identity);
template <A: READABLE>
public A void *__builtin_assume_aligned(A const void *p, size_t alignment, ...) = special(Identity);
template <A: READABLE> public void __builtin_prefetch(A const void *p, ...) = special(Identity);

// Neither may be reached, and Vulkan has no way to stop a launch.
template <NAME: unreachable trap> public void __builtin_$NAME(void) = special(Identity);

#define C_INTEGERS (SUFFIX, T, U): (_, int, uint) (l, long, ulong) (ll, long, ulong)

template <NAME: clz ctz popcount, C_INTEGERS> public inline int __builtin_$NAME$SUFFIX(U x) { return NAME(x); }
template <NAME: clz ctz> public inline int __builtin_${NAME}s(ushort x) { return NAME(x); }
template <C_INTEGERS> public inline int __builtin_parity$SUFFIX(U x) { return popcount(x) & 1; }
template <C_INTEGERS> public inline int __builtin_clrsb$SUFFIX(T x) { return clz(x < 0 ? ~x : x) - 1; }
template <C_INTEGERS> public inline int __builtin_ffs$SUFFIX(T x) { return x ? ctz(x) + 1 : 0; }
template <C_INTEGERS> public inline T __builtin_${SUFFIX}abs(T x) { return abs(x); }

template <U: UNSIGNED, BITS = bits_of(U)> public U __builtin_bitreverse$BITS(U x) = call(bit_reverse);
template <U: UNSIGNED, BITS = bits_of(U)> public U __builtin_rotateleft$BITS(U x, U count) = call(rotate);
template <U: UNSIGNED, BITS = bits_of(U)>
public inline U __builtin_rotateright$BITS(U x, U count) { return rotate(x, (U)-count); }

public inline ushort __builtin_bswap16(ushort x) { return rotate(x, (ushort)8); }
public inline uint __builtin_bswap32(uint x) { return bitselect(rotate(x, 24u), rotate(x, 8u), 0x00ff00ffu); }
public inline ulong __builtin_bswap64(ulong x) { return upsample(__builtin_bswap32(x), __builtin_bswap32(x >> 32)); }

template <(NAME, OPERATOR): (add, +) (sub, -), T: INTEGERS, A: WRITABLE>
public inline bool __builtin_${NAME}_overflow(T a, T b, A T *result) {
    return (*result = a OPERATOR b) != ${NAME}_sat(a, b);
}

template <T: INTEGERS, A: WRITABLE, BITS = bits_of(T)>
public inline bool __builtin_mul_overflow(T a, T b, A T *result) {
    T low = *result = a * b;
    return mul_hi(a, b) != (low < 0 ? (T)-1 : (T)0);
}

template <NAME: add sub mul, C_INTEGERS, A: WRITABLE>
public bool __builtin_s$NAME${SUFFIX}_overflow(T a, T b, A T *result) = call(__builtin_${NAME}_overflow);
template <NAME: add sub mul, C_INTEGERS, A: WRITABLE>
public bool __builtin_u$NAME${SUFFIX}_overflow(U a, U b, A U *result) = call(__builtin_${NAME}_overflow);

template <NAME: add sub, C_INTEGERS, A: WRITABLE>
public inline U __builtin_${NAME}c$SUFFIX(U a, U b, U carry_in, A U *carry_out) {
    U result;
    bool first = __builtin_${NAME}_overflow(a, b, &result);
    *carry_out = first | __builtin_${NAME}_overflow(result, carry_in, &result);
    return result;
}

// GCC's atomics order all memory.
#define GNU_ATOMICS (T, NEEDS, SIGN): ATOMIC_INTEGERS, A: SHARED
#define GNU_ARITHMETIC (NAME, OP, OPERATOR): (add, Add, +) (sub, Sub, -) (and, And, &) (or, Or, |) (xor, Xor, ^)

template <GNU_ARITHMETIC, GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public T __sync_fetch_and_$NAME(A volatile T *p, T value) = UPDATE;
template <GNU_ARITHMETIC, GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public inline T __sync_${NAME}_and_fetch(A volatile T *p, T value) { return __sync_fetch_and_$NAME(p, value) OPERATOR value; }
template <OP: Exchange, GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public T __sync_lock_test_and_set(A volatile T *p, T value) = UPDATE;
template <GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public inline void __sync_lock_release(A volatile T *p) { __sync_lock_test_and_set(p, (T)0); }
template <OP: CompareExchange, GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public T __sync_val_compare_and_swap(A volatile T *p, T expected, T value) = UPDATE;
template <GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public inline bool __sync_bool_compare_and_swap(A volatile T *p, T expected, T value) {
    return __sync_val_compare_and_swap(p, expected, value) == expected;
}

template <GNU_ARITHMETIC, GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public T __atomic_fetch_$NAME(A volatile T *p, T value, uint order) = UPDATE;
template <GNU_ARITHMETIC, GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public inline T __atomic_${NAME}_fetch(A volatile T *p, T value, uint order) {
    return __atomic_fetch_$NAME(p, value, order) OPERATOR value;
}
template <OP: Exchange, GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public T __atomic_exchange_n(A volatile T *p, T value, uint order) = UPDATE;
template <GNU_ATOMICS> when (NEEDS && HAS_SPACE) public T __atomic_load_n(A const volatile T *p, uint order) = ATOMIC_LOAD;
template <GNU_ATOMICS> when (NEEDS && HAS_SPACE)
public void __atomic_store_n(A volatile T *p, T value, uint order) = ATOMIC_STORE;

template <A: WRITABLE, B: READABLE>
public A void *__builtin_memcpy(A any *to, B const any *from, size_t size) = special(Copy);

template <A: WRITABLE, B: READABLE> public A void *__builtin_memmove(A void *to, B const void *from, size_t size) {
#if A == B || A == generic && B != constant || B == generic
    bool is_backward = (generic const char *)to > (generic const char *)from;
#else
    bool is_backward = false;
#endif
    for (size_t step = 0; step < size; step++) {
        size_t i = is_backward ? size - 1 - step : step;
        ((A char *)to)[i] = ((B const char *)from)[i];
    }
    return to;
}

template <A: WRITABLE> public inline A void *__builtin_memset(A void *to, int value, size_t size) {
    for (size_t i = 0; i < size; i++) ((A char *)to)[i] = value;
    return to;
}

template <A: READABLE, B: READABLE> public inline int __builtin_memcmp(A const void *a, B const void *b, size_t size) {
    int difference = 0;
    for (size_t i = 0; i < size && !difference; i++) difference = ((A const uchar *)a)[i] - ((B const uchar *)b)[i];
    return difference;
}

template <A: READABLE> public inline size_t __builtin_strlen(A const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

template <T: gen(NUMBERS), A: READABLE> public inline T __builtin_nontemporal_load(A const T *p) { return *p; }
template <T: gen(NUMBERS), A: WRITABLE> public inline void __builtin_nontemporal_store(T value, A T *p) { *p = value; }

template <NAME: isnan isinf isfinite isnormal signbit, T: FLOATS> public int __builtin_$NAME(T x) = call(NAME);
template <NAME: isgreater isgreaterequal isless islessequal islessgreater isunordered, T: FLOATS>
public int __builtin_$NAME(T a, T b) = call(NAME);

#define C_FLOATS (SUFFIX, T): (f, float) (f16, half) (_, double)
#define C_UNARY_MATH acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 fabs floor \
    lgamma log log2 log10 log1p logb rint round sin sinh sqrt tan tanh tgamma trunc
#define C_BINARY_MATH atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder

template <NAME: C_UNARY_MATH, C_FLOATS> public T __builtin_$NAME$SUFFIX(T x) = call(NAME);
template <NAME: C_BINARY_MATH, C_FLOATS> public T __builtin_$NAME$SUFFIX(T a, T b) = call(NAME);
template <NAME: nearbyint roundeven, C_FLOATS> public T __builtin_$NAME$SUFFIX(T x) = call(rint);
template <C_FLOATS> public T __builtin_fma$SUFFIX(T a, T b, T c) = call(fma);
template <NAME: ldexp scalbn, C_FLOATS> public T __builtin_$NAME$SUFFIX(T x, int exponent) = call(ldexp);
template <C_FLOATS> public T __builtin_powi$SUFFIX(T x, int exponent) = call(pown);
template <C_FLOATS> public int __builtin_ilogb$SUFFIX(T x) = call(ilogb);
template <C_FLOATS, A: WRITABLE> public T __builtin_frexp$SUFFIX(T x, A int *exponent) = call(frexp);
template <C_FLOATS, A: WRITABLE> public T __builtin_modf$SUFFIX(T x, A T *whole) = call(modf);

template <NAME: C_UNARY_MATH, T: gen(FLOATS)> public T __builtin_elementwise_$NAME(T x) = call(NAME);
template <NAME: C_BINARY_MATH, T: gen(FLOATS)> public T __builtin_elementwise_$NAME(T a, T b) = call(NAME);
template <T: gen(FLOATS)> public T __builtin_elementwise_fma(T a, T b, T c) = call(fma);
template <T: gen(FLOATS)> public T __builtin_elementwise_abs(T x) = call(fabs);
template <T: gen(SIGNED)> public inline T __builtin_elementwise_abs(T x) { return as_$T(abs(x)); }
template <NAME: min max, T: gen(FLOATS)> public T __builtin_elementwise_$NAME(T a, T b) = call(f$NAME);
template <NAME: min max add_sat sub_sat, T: gen(INTEGERS)> public T __builtin_elementwise_$NAME(T a, T b) = call(NAME);
