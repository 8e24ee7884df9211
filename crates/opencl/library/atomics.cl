// Atomic functions (6.15.12): those of OpenCL 1.x and their extensions, C11's, and cl_ext_float_atomics.

#define ATOMIC_INTEGERS (int, true, S) (uint, true, U) (long, int64_atomics, S) (ulong, int64_atomics, U)
#define ATOMIC_TYPES (int, true) (uint, true) (float, true) (long, int64_atomics) (ulong, int64_atomics) \
    (double, int64_atomics) (half, float_atomics)
#define ATOMIC_ARITHMETIC (add, Add) (sub, Sub) (and, And) (or, Or) (xor, Xor) (min, ${SIGN}Min) (max, ${SIGN}Max)

// The functions of OpenCL 1.x order nothing.

#define HAS_SPACE (A != generic || generic_address_space)
#define HAS_OLD_FORM (PREFIX == atom || T in int uint) && HAS_SPACE && NEEDS

template <PREFIX: atomic atom, (T, NEEDS, SIGN): ATOMIC_INTEGERS, (NAME, OP): ATOMIC_ARITHMETIC (xchg, Exchange),
          A: SHARED>
when (HAS_OLD_FORM) T ${PREFIX}_$NAME(A volatile T *p, T value) = special(Atomic(AtomicOp::OP, Order::Relaxed));

template <A: SHARED> when (HAS_SPACE)
float atomic_xchg(A volatile float *p, float value) = special(Atomic(AtomicOp::Exchange, Order::Relaxed));

template <PREFIX: atomic atom, (T, NEEDS, SIGN): ATOMIC_INTEGERS, A: SHARED> when (HAS_OLD_FORM)
T ${PREFIX}_cmpxchg(A volatile T *p, T expected, T value) = special(Atomic(AtomicOp::CompareExchange, Order::Relaxed));

template <PREFIX: atomic atom, (NAME, STEP): (inc, add) (dec, sub), (T, NEEDS, SIGN): ATOMIC_INTEGERS, A: SHARED>
when (HAS_OLD_FORM) inline T ${PREFIX}_$NAME(A volatile T *p) { return atom_$STEP(p, (T)1); }

// Those of C11 have three forms: plain, with an order, and with an order and a scope.

#define C11_UPDATES \
    (T, NEEDS, SIGN): ATOMIC_INTEGERS (float, true, F) (double, int64_atomics, F) (half, float_atomics, F), \
    (NAME, OP, FOR_FLOATS): (exchange, Exchange, true) (fetch_add, Add, false) (fetch_sub, Sub, false) \
        (fetch_and, And, false) (fetch_or, Or, false) (fetch_xor, Xor, false) (fetch_add, FAdd, float_atomics) \
        (fetch_min, ${SIGN}Min, float_atomics) (fetch_max, ${SIGN}Max, float_atomics), \
    A: SHARED
#define HAS_UPDATE NEEDS && (T in FLOATS && FOR_FLOATS || T in INTEGERS && OP != FAdd)
#define UPDATE special(Atomic(AtomicOp::OP, Order::AcquireRelease))

template <C11_UPDATES> when (HAS_UPDATE) T atomic_$NAME(A volatile atomic_$T *p, T value) = UPDATE;
template <C11_UPDATES> when (HAS_UPDATE)
T atomic_${NAME}_explicit(A volatile atomic_$T *p, T value, uint order) = UPDATE;
template <C11_UPDATES> when (HAS_UPDATE)
T atomic_${NAME}_explicit(A volatile atomic_$T *p, T value, uint order, uint scope) = UPDATE;

#define FLOAT_ATOMICS (T, NEEDS): (float, true) (double, int64_atomics) (half, true), A: SHARED

template <FLOAT_ATOMICS> when (NEEDS && float_atomics)
inline T atomic_fetch_sub(A volatile atomic_$T *p, T value) { return atomic_fetch_add(p, -value); }
template <FLOAT_ATOMICS> when (NEEDS && float_atomics)
inline T atomic_fetch_sub_explicit(A volatile atomic_$T *p, T value, uint order) {
    return atomic_fetch_add_explicit(p, -value, order);
}
template <FLOAT_ATOMICS> when (NEEDS && float_atomics)
inline T atomic_fetch_sub_explicit(A volatile atomic_$T *p, T value, uint order, uint scope) {
    return atomic_fetch_add_explicit(p, -value, order, scope);
}

#define ANY_ATOMIC (T, NEEDS): ATOMIC_TYPES, A: SHARED
#define ATOMIC_LOAD special(Atomic(AtomicOp::Load, Order::Acquire))
#define ATOMIC_STORE special(Atomic(AtomicOp::Store, Order::Release))

template <ANY_ATOMIC> when (NEEDS) T atomic_load(A const volatile atomic_$T *p) = ATOMIC_LOAD;
template <ANY_ATOMIC> when (NEEDS) T atomic_load_explicit(A const volatile atomic_$T *p, uint order) = ATOMIC_LOAD;
template <ANY_ATOMIC> when (NEEDS)
T atomic_load_explicit(A const volatile atomic_$T *p, uint order, uint scope) = ATOMIC_LOAD;

template <ANY_ATOMIC> when (NEEDS) void atomic_store(A volatile atomic_$T *p, T value) = ATOMIC_STORE;
template <ANY_ATOMIC> when (NEEDS)
void atomic_store_explicit(A volatile atomic_$T *p, T value, uint order) = ATOMIC_STORE;
template <ANY_ATOMIC> when (NEEDS)
void atomic_store_explicit(A volatile atomic_$T *p, T value, uint order, uint scope) = ATOMIC_STORE;

template <ANY_ATOMIC> when (NEEDS) inline void atomic_init(A volatile atomic_$T *p, T value) { *(A T *)p = value; }

#define ORDER_RELAXED 0u
#define ORDER_ACQUIRE_RELEASE 4u
#define SCOPE_DEVICE 2u

template <ANY_ATOMIC> T __compare_exchange(A volatile atomic_$T *p, T expected, T value, uint order, uint scope) =
    special(Atomic(AtomicOp::CompareExchange, Order::Relaxed));

// The weak form never fails spuriously. A failure has the order of a success, which may not be the weaker.
#define COMPARE_EXCHANGES STRENGTH: strong weak, ANY_ATOMIC, B: WRITABLE

template <COMPARE_EXCHANGES, U = unsigned_of(T)> when (NEEDS) inline bool atomic_compare_exchange_${STRENGTH}_explicit(
    A volatile atomic_$T *p, B T *expected, T value, uint success, uint failure, uint scope
) {
    T wanted = *expected, found = __compare_exchange(p, wanted, value, success, scope);
    if (as_$U(found) == as_$U(wanted)) return true;
    *expected = found;
    return false;
}

template <COMPARE_EXCHANGES> when (NEEDS) inline bool atomic_compare_exchange_${STRENGTH}_explicit(
    A volatile atomic_$T *p, B T *expected, T value, uint success, uint failure
) {
    return atomic_compare_exchange_strong_explicit(p, expected, value, success, failure, SCOPE_DEVICE);
}

template <COMPARE_EXCHANGES> when (NEEDS)
inline bool atomic_compare_exchange_$STRENGTH(A volatile atomic_$T *p, B T *expected, T value) {
    return atomic_compare_exchange_strong_explicit(p, expected, value, ORDER_ACQUIRE_RELEASE, ORDER_RELAXED);
}

// An `atomic_flag` is an `atomic_int`.
#define FLAG_UPDATES (R, NAME, UPDATE_WITH, VALUE): (bool, test_and_set, exchange, 1) (void, clear, store, 0), A: SHARED

template <FLAG_UPDATES> inline R atomic_flag_$NAME(A volatile atomic_int *p) { return atomic_${UPDATE_WITH}(p, VALUE); }
template <FLAG_UPDATES> inline R atomic_flag_${NAME}_explicit(A volatile atomic_int *p, uint order) {
    return atomic_${UPDATE_WITH}_explicit(p, VALUE, order);
}
template <FLAG_UPDATES> inline R atomic_flag_${NAME}_explicit(A volatile atomic_int *p, uint order, uint scope) {
    return atomic_${UPDATE_WITH}_explicit(p, VALUE, order, scope);
}
