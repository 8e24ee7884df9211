// Jumps forwards, backwards, into nested statements, and in loops with two entries.
// run: --global 1 line=-1 one=1
// expect: line=0
#include "support/checks.h"

int search(int wanted)
{
    int i, j;
    for (i = 0; i < 5; i++)
        for (j = 0; j < 5; j++)
            if (i * j == wanted) goto found;
    return -1;
found:
    return 10 * i + j;
}

int overlapping(int n)
{
    int trace = 0;
first:
    trace = trace * 10 + 1;
second:
    trace = trace * 10 + 2;
    if (n-- == 3) goto first;
    if (n == 0) goto done;
    trace = trace * 10 + 3;
    goto second;
done:
    return trace;
}

int two_entries(int n)
{
    int trace = 0;
    if (n & 1) goto odd;
even:
    trace = trace * 10 + 2;
    if (--n <= 0) return trace;
odd:
    trace = trace * 10 + 1;
    if (--n > 0) goto even;
    return trace;
}

int into_loop(int i)
{
    int trace = 0, tests = 0;
    if (i) goto middle;
    while (tests++, i < 3) {
        trace = trace * 10 + 1;
        if (i == 9) {
        middle:
            trace = trace * 10 + 2;
        }
        i++;
    }
    return trace * 10 + tests;
}

int between_arms(int x)
{
    int trace = 0;
    if (x) {
    up:
        trace = trace * 10 + 1;
        if (x-- > 0) goto down;
    } else if (trace == 0) {
        trace = 3;
    down:
        trace = trace * 10 + 2;
        goto up;
    }
    return trace;
}

int out_of_expression(int x)
{
    int y = 1 + ({ if (x) goto out; 2; });
    return y;
out:
    return -1;
}

int checks(int one)
{
    CHECK(search(6 * one) == 23 && search(7 * one) == -1);
    CHECK(overlapping(3 * one) == 121232 && overlapping(one) == 12);
    CHECK(two_entries(3 * one) == 121 && two_entries(4 * one) == 2121);
    CHECK(into_loop(one - 1) == 1114 && into_loop(one) == 212);
    CHECK(between_arms(one) == 121 && between_arms(one - 1) == 321);
    CHECK(out_of_expression(one) == -1 && out_of_expression(one - 1) == 3);
    return 0;
}
