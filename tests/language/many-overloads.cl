// The overloads of a name are found by their parameters, within the scope that declares them.
// run: --global 1 out=zeros:8
// expect: out=1,2,3,4,5,2,6,2

#define OVERLOAD __attribute__((overloadable))
typedef struct { int value; } First;
typedef struct { int value; } Second;

OVERLOAD int which(First it) { return 1; }
OVERLOAD int which(long it);
OVERLOAD int which(Second it) { return 3; }
OVERLOAD int which(private int *it) { return 4; }
OVERLOAD int which(private const int *it) { return 5; }
OVERLOAD int which(const long it) { return 2; }

kernel void choose(global int *out)
{
    int variable = 0;
    const int fixed = 0;
    out[0] = which((First){0});
    out[1] = which(0L);
    out[2] = which((Second){0});
    out[3] = which(&variable);
    out[4] = which(&fixed);
    out[5] = which(1.0f);
    {
        OVERLOAD int which(float it);
        out[6] = which(1.0f);
    }
    out[7] = which(1.0f);
}

OVERLOAD int which(float it) { return 6; }
