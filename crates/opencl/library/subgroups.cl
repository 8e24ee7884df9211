// cl_khr_subgroups and the cl_khr_subgroup_* extensions.
//
// Values move as 32-bit words and narrow types are combined in 32 bits, so that only arithmetic on 64-bit integers
// needs Vulkan's extended subgroup types. The instructions' first operand, 3, is the subgroup scope.

template <(NAME,
          QUERY): (sub_group_id, SubgroupId) (sub_group_local_id, SubgroupLocalId) (num_sub_groups, SubgroupCount)
                         (max_sub_group_size, SubgroupMaxSize)>
when (subgroups) uint get_$NAME(void) = query(QUERY);

when (subgroups) inline uint get_sub_group_size(void) {
    uint full = get_max_sub_group_size();
    return min(full, __work_group_size() - get_sub_group_id() * full);
}

when (subgroups) inline uint get_enqueued_num_sub_groups(void) {
    uint size = get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
    return (size - 1) / get_max_sub_group_size() + 1;
}

when (subgroups) void sub_group_barrier(uint flags) = special(Barrier(Scope::Subgroup));
when (subgroups) void sub_group_barrier(uint flags, uint scope) = special(Barrier(Scope::Subgroup));

// Votes.

bool __elect(void) = spirv(GroupNonUniformElect, convergent, capability(GroupNonUniform), operands(3));
when (subgroups) inline int sub_group_elect(void) { return __elect(); }

template <(NAME, OP): (all, All) (any, Any)>
bool __vote_$NAME(bool x) = spirv(GroupNonUniform$OP, convergent, capability(GroupNonUniformVote), operands(3, x));

template <KIND: _ _non_uniform, NAME: all any> when (subgroups)
inline int sub_group${KIND}_$NAME(int predicate) { return __vote_$NAME(predicate); }

template <T: int uint float double> bool __all_equal(T x) =
    spirv(GroupNonUniformAllEqual, whole, convergent, capability(GroupNonUniformVote), operands(3, x));
template <T: long ulong>
inline bool __all_equal(T x) { return __all_equal(as_uint2(x).x) & __all_equal(as_uint2(x).y); }
inline bool __all_equal(half x) { return __all_equal((float)x); }
template <T: NUMBERS> when (subgroups) inline int sub_group_non_uniform_all_equal(T x) { return __all_equal(x); }

// Moves. A broadcast is a shuffle, because before SPIR-V 1.5 its source must be a constant.

uint __move_word(uint x, uint source) =
    spirv(GroupNonUniformShuffle, convergent, capability(GroupNonUniformShuffle), operands(3, x, source));
uint __first_word(uint x, uint unused) =
    spirv(GroupNonUniformBroadcastFirst, convergent, capability(GroupNonUniformBallot), operands(3, x));

template <KIND: move first, T: NUMBERS, U = unsigned_of(T), BITS = bits_of(T)>
lanewise inline T __$KIND(T x, uint source) {
#if BITS == 64
    return as_$T((uint2)(__${KIND}_word(as_uint2(x).x, source), __${KIND}_word(as_uint2(x).y, source)));
#else
    return as_$T((U)__${KIND}_word((uint)as_$U(x), source));
#endif
}

template <(NAME, SOURCE): (broadcast, index) (non_uniform_broadcast, index) (shuffle, index)
                          (shuffle_xor, get_sub_group_local_id() ^ index) (shuffle_up, get_sub_group_local_id() - index)
                          (shuffle_down, get_sub_group_local_id() + index),
          T: gen(NUMBERS), W = like(uint, T)>
when (subgroups) inline T sub_group_$NAME(T x, uint index) { return __move(x, (W)(SOURCE)); }

template <T: NUMBERS> when (subgroups) inline T sub_group_broadcast_first(T x) { return __first(x, 0u); }

template <T: NUMBERS> when (subgroups) inline T sub_group_clustered_rotate(T x, int delta, uint size) {
    uint id = get_sub_group_local_id();
    return __move(x, bitselect(id, id + delta, size - 1));
}

template <T: NUMBERS> when (subgroups)
inline T sub_group_rotate(T x, int delta) { return sub_group_clustered_rotate(x, delta, get_max_sub_group_size()); }

// Ballots.

#define BALLOT whole, convergent, capability(GroupNonUniformBallot)

uint4 __ballot(bool x) = spirv(GroupNonUniformBallot, BALLOT, operands(3, x));
bool __ballot_bit(uint4 bits, uint index) = spirv(GroupNonUniformBallotBitExtract, BALLOT, operands(3, bits, index));

when (subgroups) inline uint4 sub_group_ballot(int predicate) { return __ballot(predicate); }
when (subgroups) inline int sub_group_ballot_bit_extract(uint4 bits, uint index) { return __ballot_bit(bits, index); }
when (subgroups) inline int sub_group_inverse_ballot(uint4 bits) {
    return __ballot_bit(bits, get_sub_group_local_id());
}

template <(NAME, KIND): (bit_count, Reduce) (inclusive_scan, InclusiveScan) (exclusive_scan, ExclusiveScan)>
when (subgroups)
uint sub_group_ballot_$NAME(uint4 bits) =
    spirv(GroupNonUniformBallotBitCount, BALLOT, operands(3, literal(group_operation::KIND), bits));

template <(NAME, OP): (lsb, LSB) (msb, MSB)> when (subgroups)
uint sub_group_ballot_find_$NAME(uint4 bits) = spirv(GroupNonUniformBallotFind$OP, BALLOT, operands(3, bits));

// The bits of the work-items below `end`.
inline uint4 __lanes_below(uint end) {
    uint4 counts = sub_sat((uint4)end, (uint4)(0, 32, 64, 96));
    return counts < 32u ? ((uint4)1 << counts) - 1u : (uint4)UINT_MAX;
}

template <(NAME, START, END): (eq, id, id + 1) (lt, 0u, id) (le, 0u, id + 1) (ge, id, get_sub_group_size())
                              (gt, id + 1, get_sub_group_size())>
when (subgroups) inline uint4 get_sub_group_${NAME}_mask(void) {
    uint id = get_sub_group_local_id();
    return __lanes_below(END) & ~__lanes_below(START);
}

// Reductions and scans.

#define SUBGROUP_ARITHMETIC \
    (T, CLASS, SIGN, NEEDS): (int, I, S, true) (uint, I, U, true) (long, I, S, int64) (ulong, I, U, int64) \
        (float, F, F, true) (double, F, F, true), \
    (NAME, OP): (add, ${CLASS}Add) (mul, ${CLASS}Mul) (min, ${SIGN}Min) (max, ${SIGN}Max) \
        (and, BitwiseAnd) (or, BitwiseOr) (xor, BitwiseXor)
#define COMBINATIONS add mul min max and or xor
#define HAS_COMBINATION (T in INTEGERS || NAME in add mul min max)
#define SCANS (reduce, Reduce) (scan_inclusive, InclusiveScan) (scan_exclusive, ExclusiveScan)

template <(KIND, OPERATION): SCANS, SUBGROUP_ARITHMETIC> when (subgroups && NEEDS && HAS_COMBINATION)
T sub_group_non_uniform_${KIND}_$NAME(T x) =
    spirv(GroupNonUniform$OP, convergent, capability(GroupNonUniformArithmetic),
    operands(3, literal(group_operation::OPERATION), x));

template <SIZE: 2 4 8 16 32 64 128, SUBGROUP_ARITHMETIC> when (HAS_COMBINATION)
T __cluster_${SIZE}_$NAME(T x) = spirv(GroupNonUniform$OP, convergent, capability(GroupNonUniformClustered),
    operands(3, literal(group_operation::ClusteredReduce), x, SIZE));

// The instruction needs a constant size. This keeps the module valid also if the program's is not one.
template <SUBGROUP_ARITHMETIC> when (subgroups && NEEDS && HAS_COMBINATION)
inline T sub_group_clustered_reduce_$NAME(T x, uint size) {
    switch (size) {
        case 2: return __cluster_2_$NAME(x);
        case 4: return __cluster_4_$NAME(x);
        case 8: return __cluster_8_$NAME(x);
        case 16: return __cluster_16_$NAME(x);
        case 32: return __cluster_32_$NAME(x);
        case 64: return __cluster_64_$NAME(x);
        case 128: return __cluster_128_$NAME(x);
        default: return x;
    }
}

#define WIDENED (T, WIDE): (char, int) (short, int) (uchar, uint) (ushort, uint) (half, float), NAME: COMBINATIONS

// The wider type's identity, which an exclusive scan starts with, saturates to the narrower one's.
template <(KIND, OPERATION): SCANS, WIDENED> when (subgroups && HAS_COMBINATION)
inline T sub_group_non_uniform_${KIND}_$NAME(T x) {
#if T != half && NAME in min max
    return convert_${T}_sat(sub_group_non_uniform_${KIND}_$NAME((WIDE)x));
#else
    return sub_group_non_uniform_${KIND}_$NAME((WIDE)x);
#endif
}

template <WIDENED> when (subgroups && HAS_COMBINATION)
inline T sub_group_clustered_reduce_$NAME(T x, uint size) { return sub_group_clustered_reduce_$NAME((WIDE)x, size); }

// Without 64-bit integers, every work-item visits the active ones, and combines those from `start` up to `end`.
template <NAME: COMBINATIONS, T: long ulong> T __sub_group_$NAME(T x, uint start, uint end) {
    uint4 active = __ballot(true);
    T result = __identity_${NAME}_$T();
    for (uint lane = 0; lane < get_max_sub_group_size(); lane++) {
        T other = __move(x, lane);
        result = __ballot_bit(active, lane) & lane >= start & lane < end ? __combine_$NAME(result, other) : result;
    }
    return result;
}

template <(KIND, END): (reduce, UINT_MAX) (scan_inclusive, get_sub_group_local_id() + 1)
          (scan_exclusive, get_sub_group_local_id()),
          NAME: COMBINATIONS, T: long ulong>
when (subgroups) inline T sub_group_non_uniform_${KIND}_$NAME(T x) { return __sub_group_$NAME(x, 0u, END); }

template <NAME: COMBINATIONS, T: long ulong> when (subgroups)
inline T sub_group_clustered_reduce_$NAME(T x, uint size) {
    uint start = get_sub_group_local_id() & -size;
    return __sub_group_$NAME(x, start, start + size);
}

template <(KIND, OPERATION): SCANS, NAME: add min max, T: NUMBERS> when (subgroups)
T sub_group_${KIND}_$NAME(T x) = call(sub_group_non_uniform_${KIND}_$NAME);

template <(KIND, OPERATION): SCANS, NAME: and or xor> when (subgroups)
inline int sub_group_non_uniform_${KIND}_logical_$NAME(int predicate) {
    return sub_group_non_uniform_${KIND}_$NAME((int)(predicate != 0)) & 1;
}

template <NAME: and or xor> when (subgroups)
inline int sub_group_clustered_reduce_logical_$NAME(int predicate, uint size) {
    return sub_group_clustered_reduce_$NAME((int)(predicate != 0), size);
}
