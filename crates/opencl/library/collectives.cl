// Work-group collective functions (6.15.16). They pass values through local memory and need no subgroups, whose
// work-items Vulkan does not promise to be consecutive.

// Each type with its least and greatest values.
#define NUMBER_RANGES INTEGER_RANGES (float, -INFINITY, INFINITY) (half, -INFINITY, INFINITY) \
    (double, -INFINITY, INFINITY)
#define COLLECTIVE_TYPES int uint long ulong FLOATS

template <T: NUMBERS> inline T __combine_add(T a, T b) { return a + b; }
template <T: NUMBERS> inline T __combine_mul(T a, T b) { return a * b; }
template <NAME: min max, T: INTEGERS> T __combine_$NAME(T a, T b) = call(NAME);
template <NAME: min max, T: FLOATS> inline T __combine_$NAME(T a, T b) { return f$NAME(a, b); }
template <(NAME, OP): (and, And) (or, Or) (xor, Xor), T: INTEGERS> T __combine_$NAME(T a, T b) = ir(OP);

template <(T, LEAST, GREATEST): NUMBER_RANGES,
          (NAME, VALUE): (add, 0) (mul, 1) (min, GREATEST) (max, LEAST) (and, -1) (or, 0) (xor, 0)>
inline T __identity_${NAME}_$T(void) { return VALUE; }

// A tile of work-items is scanned at a time, in rows.
#define ROW 16u
#define TILE 256u

template <T: COLLECTIVE_TYPES> local T *__tile_of_$T(void) = special(Scratch(256));

// The combination of the values of the first `count` work-items, where `count` may differ between them.
template <NAME: add min max, T: COLLECTIVE_TYPES> T __work_group_$NAME(T x, uint count) {
    local T *tile = __tile_of_$T();
    uint id = get_local_linear_id(), size = __work_group_size();
    T result = __identity_${NAME}_$T();
    for (uint start = 0; start < size; start += TILE) {
        uint length = min(size - start, TILE);
        if (id - start < TILE) tile[id - start] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        // The first work-items scan a row each.
        for (uint i = id * ROW + 1; i < min(id * ROW + ROW, length); i++) {
            tile[i] = __combine_$NAME(tile[i - 1], tile[i]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        uint wanted = min(sub_sat(count, start), length);
        for (uint row = 0; row < wanted; row += ROW) result = __combine_$NAME(result, tile[min(row + ROW, wanted) - 1]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return result;
}

template <(KIND, COUNT): (reduce, UINT_MAX) (scan_inclusive, get_local_linear_id() + 1)
          (scan_exclusive, get_local_linear_id()),
          NAME: add min max, T: COLLECTIVE_TYPES>
inline T work_group_${KIND}_$NAME(T x) { return __work_group_$NAME(x, (uint)(COUNT)); }

inline int work_group_all(int predicate) { return work_group_reduce_min((int)(predicate != 0)); }
inline int work_group_any(int predicate) { return work_group_reduce_max((int)(predicate != 0)); }

template <T: COLLECTIVE_TYPES> T work_group_broadcast(T value, size_t source) {
    local T *tile = __tile_of_$T();
    if (get_local_linear_id() == source) *tile = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = *tile;
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

template <T: COLLECTIVE_TYPES> inline T work_group_broadcast(T value, size_t x, size_t y) {
    return work_group_broadcast(value, y * get_local_size(0) + x);
}

template <T: COLLECTIVE_TYPES> inline T work_group_broadcast(T value, size_t x, size_t y, size_t z) {
    return work_group_broadcast(value, x, z * get_local_size(1) + y);
}
