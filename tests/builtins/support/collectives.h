#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define VALUE(T, i) (T)((int)((i) * 37 % 11) - 5)
#define add(a, b) ((a) + (b))

#define CHECK(T, operation, identity)                                                              \
    {                                                                                              \
        T before = identity, total = identity, x = VALUE(T, id);                                   \
        for (uint i = 0; i < size; i++) {                                                          \
            total = operation(total, VALUE(T, i));                                                 \
            if (i < id) before = total;                                                            \
        }                                                                                          \
        if (work_group_reduce_##operation(x) != total) *wrong = __LINE__;                          \
        if (work_group_scan_exclusive_##operation(x) != before) *wrong = __LINE__;                 \
        if (work_group_scan_inclusive_##operation(x) != operation(before, x)) *wrong = __LINE__;   \
    }

kernel void collectives(global int *wrong, global int *done)
{
    uint id = get_local_linear_id(), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
    CHECK(int, add, 0)
    CHECK(uint, min, UINT_MAX)
    CHECK(long, max, LONG_MIN)
    CHECK(float, min, INFINITY)
    CHECK(half, add, 0)
    if (!work_group_all(id + 1) || work_group_all(id != 3)) *wrong = __LINE__;
    if (work_group_any(0) || !work_group_any(id == size - 1)) *wrong = __LINE__;
    if (work_group_broadcast(id + 0.5f, 3) != 3.5f) *wrong = __LINE__;
    if (work_group_broadcast((ulong)id << 40, 1, get_local_size(1) - 1) >> 40 != 1 + get_local_size(0) * (get_local_size(1) - 1))
        *wrong = __LINE__;
    if (work_group_broadcast(id, get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1) != size - 1)
        *wrong = __LINE__;
    atomic_inc(done);
}
