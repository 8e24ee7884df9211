// A loop may test its old counter in place of the new one, which must hold where either wraps. Each digit is the
// rounds of one loop, up to 7.
// run: --global 10 as_signed=zeros:10 as_unsigned=zeros:10 firsts=0,0,3,5,-3,-1,-2,2147483645,-2147483646,2 limits=0,3,0,6,-1,-3,1,2147483647,-2147483648,0
// expect: as_signed=1010100,34003072,340400,12001071,23002071,230300,34003072,27002071,270700,230300
// expect: as_unsigned=1070700,34003012,370700,12001061,27002071,230300,770700,23002071,230300,270700

#define ROUNDS(header, test) { \
    uint rounds = 0, i = first, n = limit; \
    for header { \
        test; \
        if (++rounds == 7) \
            break; \
    } \
    digits = digits * 10 + rounds; \
}

#define ALL_LOOPS(T) \
    ROUNDS((; (T)i < (T)n; i++), ) \
    ROUNDS((; (T)i <= (T)n; i++), ) \
    ROUNDS((; (T)i > (T)n; i--), ) \
    ROUNDS((; (T)i >= (T)n; i--), ) \
    ROUNDS((;; i++), if ((T)i >= (T)n) break) \
    ROUNDS((;; i--), if ((T)i < (T)n) break) \
    ROUNDS((; (T)i < (T)n; i--), ) \
    ROUNDS((; (T)i < (T)n; i++, n--), )

kernel void loops(global uint *as_signed, global uint *as_unsigned, global const int *firsts, global const int *limits)
{
    uint id = get_global_id(0), first = firsts[id], limit = limits[id], digits = 0;
    // Loops under a condition are rotated, however plain.
    if (id < 100) {
        ALL_LOOPS(int)
        as_signed[id] = digits;
        digits = 0;
        ALL_LOOPS(uint)
        as_unsigned[id] = digits;
    }
}
