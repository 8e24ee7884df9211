// Cases that fall through, ranges, and labels inside loops.
// run: --global 1 line=-1 one=1
// expect: line=0
#include "support/checks.h"

int falls(int x)
{
    int sum = 0;
    switch (x) {
        int shared;
    case 1: sum += 1;
    default: shared = 10; sum += shared;
    case 2: case 3: sum += 100; if (x == 3) break;
    case 10 ... 12: shared = 1000; return sum + shared;
    case -1: sum = -1;
    }
    return sum;
}

int wide(long x)
{
    switch (x) {
    case 1L << 40: return 1;
    case -100000 ... 100000: return 2;
    }
    return 3;
}

int unrolled(int count)
{
    int steps = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { steps++;
    case 3:      steps++;
    case 2:      steps++;
    case 1:      steps++;
            } while (--rounds > 0);
    }
    return steps;
}

int inside(int x)
{
    int sum = 0;
    for (int i = 0; i < 4; i++) {
        switch (i + x) {
        case 1: continue;
        case 2: if (sum > 100) { default: sum += 10; break; } else { case 3: sum += 1; }
        }
        sum *= 2;
    }
    return sum;
}

int checks(int one)
{
    CHECK(falls(one) == 1111 && falls(7 * one) == 1110 && falls(2 * one) == 1100 && falls(3 * one) == 100);
    CHECK(falls(11 * one) == 1000 && falls(-one) == -1);
    CHECK(wide((long)one << 40) == 1 && wide(-99999 * one) == 2 && wide(100001 * one) == 3);
    for (int count = one; count < 10; count++)
        CHECK(unrolled(count) == count);
    CHECK(inside(one - 1) == 86 && inside(one) == 32);
    return 0;
}
