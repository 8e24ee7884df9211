// Work-item functions, barriers, fences and address spaces (OpenCL C 6.15.1, 6.15.8 to 6.15.10).

template <(NAME, QUERY): (global_id, GlobalId) (local_id, LocalId) (group_id, GroupId) (global_offset, GlobalOffset)
                         (global_size, GlobalSize) (local_size, LocalSize) (num_groups, GroupCount)
                         (enqueued_local_size, EnqueuedLocalSize)>
size_t get_$NAME(uint dimension) = query(QUERY);

uint get_work_dim(void) = query(WorkDimensions);

inline size_t get_global_linear_id(void) {
    size_t x = get_global_id(0) - get_global_offset(0);
    size_t y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

inline size_t get_local_linear_id(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

inline uint __work_group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

template <NAME: barrier work_group_barrier> void NAME(uint flags) = special(Barrier(Scope::WorkGroup));
void work_group_barrier(uint flags, uint scope) = special(Barrier(Scope::WorkGroup));

template <(NAME, ORDER): (mem_fence, AcquireRelease) (read_mem_fence, Acquire) (write_mem_fence, Release)>
void NAME(uint flags) = special(Fence(Order::ORDER));
void atomic_work_item_fence(uint flags, uint order, uint scope) = special(Fence(Order::AcquireRelease));

template <A: global local private> A any *to_$A(generic any *pointer) = special(ToSpace);

inline uint get_fence(generic const void *pointer) {
    return to_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

int printf(constant const char *format, ...) = special(Printf);
