// Subgroup functions agree with loops over the lanes. The last subgroup of each group is not full.
// only: lavapipe
// flags: -cl-std=CL3.0
// flags: -cl-std=CL3.0 --disable int64
// run: --global 44 --local 22 wrong=zeros:1 done=zeros:1
// expect: wrong=0 done=44

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define EXPECT(condition) if (!(condition)) *wrong = __LINE__
#define VALUE(T, i) (T)((int)((i) * 37 % 5) - 2)
#define add(a, b) ((a) + (b))
#define mul(a, b) ((a) * (b))
#define xor(a, b) ((a) ^ (b))
#define and(a, b) ((a) & (b))

// Only the lanes that `active` accepts take part.
#define active(i) ((i) % 3 != 1)
#define CHECK(T, operation, identity)                                                         \
    if (active(id)) {                                                                         \
        T before = identity, total = identity, pair = identity, x = VALUE(T, id);             \
        T reduced = sub_group_non_uniform_reduce_##operation(x);                              \
        T exclusive = sub_group_non_uniform_scan_exclusive_##operation(x);                    \
        T inclusive = sub_group_non_uniform_scan_inclusive_##operation(x);                    \
        T clustered = sub_group_clustered_reduce_##operation(x, 2);                           \
        for (uint i = 0; i < size; i++) {                                                     \
            if (active(i)) total = operation(total, VALUE(T, i));                             \
            if (active(i) && i / 2 == id / 2) pair = operation(pair, VALUE(T, i));            \
            if (i < id) before = total;                                                       \
        }                                                                                     \
        EXPECT(reduced == total && exclusive == before && clustered == pair);                 \
        EXPECT(inclusive == (T)operation(before, x));                                         \
    }

kernel void subgroups(global int *wrong, global int *done)
{
    uint id = get_sub_group_local_id(), size = get_sub_group_size(), full = get_max_sub_group_size();
    EXPECT(sub_group_reduce_add(1u) == size);
    EXPECT(get_num_sub_groups() == (22 + full - 1) / full && get_enqueued_num_sub_groups() == get_num_sub_groups());
    EXPECT(sub_group_scan_exclusive_add(2.0f) == 2 * id);
    EXPECT(sub_group_scan_inclusive_max((long)id << 33) == (long)id << 33);

    CHECK(int, add, 0)
    CHECK(uint, xor, 0)
    CHECK(char, min, CHAR_MAX)
    CHECK(uchar, and, UCHAR_MAX)
    CHECK(ushort, max, 0)
    CHECK(long, mul, 1)
    CHECK(ulong, min, ULONG_MAX)
    CHECK(half, add, 0)
    CHECK(float, max, -INFINITY)
    CHECK(double, mul, 1)

    EXPECT(sub_group_all(id + 1));
    EXPECT(!sub_group_all(id));
    EXPECT(sub_group_any(id == 1));
    EXPECT(!sub_group_any(0));
    EXPECT(sub_group_elect() == (id == 0));
    EXPECT(sub_group_non_uniform_all_equal((long)size));
    EXPECT(!sub_group_non_uniform_all_equal((ulong)id << 32));
    EXPECT(sub_group_non_uniform_reduce_logical_xor(id < 2 ? 4 + id : 0) == 0);
    EXPECT(sub_group_non_uniform_scan_exclusive_logical_and(id) == (id == 0));

    EXPECT(all(sub_group_broadcast((short3)(id, -id, 7), size - 1) == (short3)(size - 1, 1 - size, 7)));
    EXPECT(sub_group_broadcast_first(id + 0.5) == 0.5);
    EXPECT(sub_group_shuffle((char)-id, size - 1 - id) == (char)(id + 1 - size));
    EXPECT(sub_group_shuffle_xor((half)id, 1) == (id ^ 1));
    uint from_below = sub_group_shuffle_up(id, 1), from_above = sub_group_shuffle_down(id, 1);
    EXPECT((id == 0 || from_below == id - 1) && (id + 1 == size || from_above == id + 1));
    uint rotated = sub_group_rotate(id, 3);
    EXPECT(size < full || rotated == (id + 3) % full);
    EXPECT(sub_group_clustered_rotate(id, -1, 2) == (id ^ 1));

    uint4 odd = sub_group_ballot(id & 1);
    EXPECT(odd.x == (0xaaaaaaaa & (1u << size) - 1) && sub_group_ballot_bit_count(odd) == size / 2);
    EXPECT(sub_group_inverse_ballot(odd) == (id & 1) && sub_group_ballot_bit_extract(odd, 1));
    EXPECT(sub_group_ballot_exclusive_scan(odd) == id / 2 && sub_group_ballot_inclusive_scan(odd) == (id + 1) / 2);
    EXPECT(sub_group_ballot_find_lsb(odd) == 1 && sub_group_ballot_find_msb(odd) == size - 1);
    EXPECT(all(get_sub_group_eq_mask() == (uint4)(1u << id, 0, 0, 0)));
    EXPECT(get_sub_group_lt_mask().x == (1u << id) - 1 && get_sub_group_le_mask().x == (2u << id) - 1);
    EXPECT(get_sub_group_ge_mask().x == (1u << size) - (1u << id) && get_sub_group_gt_mask().x == (1u << size) - (2u << id));

    local uint shared[22];
    shared[get_local_id(0)] = id;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(shared[get_local_id(0) ^ 1] == (id ^ 1));
    atomic_inc(done);
}
