// A test defines `checks`, and the kernel reports the line of its first false CHECK, or 0. `one` is 1, at run time.
#define CHECK(...) if (!(__VA_ARGS__)) return __LINE__

int checks(int one);

kernel void report(global int *line, int one)
{
    *line = checks(one);
}
