// The part of OpenCL C's library that generated programs use, for clang on the host.

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __UINTPTR_TYPE__ uintptr_t;

#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define atomic_add __sync_fetch_and_add

uint get_local_id(uint dimension);
void barrier(int flags);

// Counts the rounds of loops, so that a program which runs for too long can be stopped.
int tick(void);
#define for(...) for (__VA_ARGS__) if (tick()); else
#define while(...) while (!tick() && (__VA_ARGS__))
#define goto if (tick()); else goto

#define BUILT_IN static __attribute__((overloadable))
#define INTEGERS(EACH, ...) \
    EACH(char, __VA_ARGS__) EACH(uchar, __VA_ARGS__) EACH(short, __VA_ARGS__) EACH(ushort, __VA_ARGS__) \
    EACH(int, __VA_ARGS__) EACH(uint, __VA_ARGS__) EACH(long, __VA_ARGS__) EACH(ulong, __VA_ARGS__)
#define VECTORS(EACH) INTEGERS(EACH, 2) INTEGERS(EACH, 3) INTEGERS(EACH, 4) INTEGERS(EACH, 8) INTEGERS(EACH, 16)

#define DECLARE(T, N) typedef T T##N __attribute__((ext_vector_type(N)));
VECTORS(DECLARE)

#define LOAD(T, N, SPACE) BUILT_IN T##N vload##N(int at, const SPACE T *p) \
    { T##N v; for (int i = 0; i < N; i++) v[i] = p[at * N + i]; return v; }
#define MEMORY(T, N) LOAD(T, N, generic) LOAD(T, N, constant) \
    BUILT_IN void vstore##N(T##N v, int at, T *p) { for (int i = 0; i < N; i++) p[at * N + i] = v[i]; }
VECTORS(MEMORY)
