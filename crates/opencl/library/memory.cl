// Vector loads and stores (6.15.7) and asynchronous copies (6.15.11).

template <N: WIDTHS, E: NUMBERS, A: READABLE>
$E$N vload$N(size_t offset, A const E *p) = special(Load { aligned: false });

template <N: WIDTHS, E: NUMBERS, A: WRITABLE>
void vstore$N($E$N data, size_t offset, A E *p) = special(Store { aligned: false });

// The half forms move bit patterns, so that they work on a target without `half`. `a` is for the aligned forms.
#define ALIGNMENTS (_, false) (a, true)

template <(KIND, ALIGNED): ALIGNMENTS, N: _ WIDTHS, A: READABLE>
ushort$N __load${KIND}_bits$N(size_t offset, A const half *p) = special(Load { aligned: ALIGNED });

template <(KIND, ALIGNED): ALIGNMENTS, T: gen(ushort), A: WRITABLE>
void __store${KIND}_bits(T bits, size_t offset, A half *p) = special(Store { aligned: ALIGNED });

float2 __unpack_halves(uint pair) = glsl(UnpackHalf2x16, whole);
uint __pack_halves(float2 pair) = glsl(PackHalf2x16, whole);
lanewise inline float __from_half_bits(ushort bits) { return __unpack_halves(bits).x; }

template <KIND: _ a, N: _ WIDTHS, A: READABLE>
inline float$N vload${KIND}_half$N(size_t offset, A const half *p) {
    return __from_half_bits(__load${KIND}_bits$N(offset, p));
}

// clspv's own forms, which take the halves as words.
template <(N, WORDS): (2, uint) (4, uint2), A: READABLE>
public inline float$N __clspv_vloada_half$N(size_t offset, A const WORDS *p) {
    return vloada_half$N(offset, (A const half *)p);
}

when (relaxed_math) lanewise inline uint __half_bits(float x) { return __pack_halves((float2)(x, 0.0f)); }
template <T: gen(float double), U = like(uint, T)> U __half_bits(T x) = call(__half_bits_rte);

template <KIND: _ a, N: _ WIDTHS, R: _ _rte _rtz _rtp _rtn, E: float double, A: WRITABLE>
inline void vstore${KIND}_half$N$R($E$N data, size_t offset, A half *p) {
    __store${KIND}_bits(convert_ushort$N(__half_bits$R(data)), offset, p);
}

// The work-items share the copy out and do it at once, so that waiting is only a barrier.
template <T: gen(NUMBERS), (TO, FROM, TO_STEP, FROM_STEP): (local, global, 1, stride) (global, local, stride, 1)>
event_t async_work_group_strided_copy(TO T *to, FROM const T *from, size_t count, size_t stride, event_t event) {
    for (size_t i = get_local_linear_id(); i < count; i += __work_group_size()) {
        // Copies of `half` must work on a target without it, and those of three lanes copy four.
        __builtin_memcpy(to + i * TO_STEP, from + i * FROM_STEP, sizeof(T));
    }
    return event;
}

template <T: gen(NUMBERS), (TO, FROM): (local, global) (global, local)>
inline event_t async_work_group_copy(TO T *to, FROM const T *from, size_t count, event_t event) {
    return async_work_group_strided_copy(to, from, count, (size_t)1, event);
}

inline void wait_group_events(int count, generic event_t *events) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

template <T: gen(NUMBERS)> void prefetch(global const T *p, size_t count) = special(Identity);
