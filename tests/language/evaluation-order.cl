// What is evaluated, how often, and in which order.
// run: --global 1 line=-1 one=1
// expect: line=0
#include "support/checks.h"

int next(int *counter) { return ++*counter; }

int checks(int one)
{
    int n = 0, list[4] = {0};
    CHECK(!(!one && next(&n)) && (one || next(&n)) && n == 0);
    CHECK((one ? next(&n) : next(&n) + next(&n)) == 1 && n == 1);
    list[next(&n)] += 5;
    list[next(&n)]++;
    CHECK(n == 3 && list[2] == 5 && list[3] == 1);
    n += next(&n);
    CHECK(n == 8);
    CHECK((next(&n), next(&n), n) == 10);
    CHECK(sizeof(next(&n)) == 4 && n == 10);
    CHECK((next(&n) ?: 99) == 11 && n == 11 && ((one - 1) ?: 7) == 7);
    one ? (void)next(&n) : (void)0;
    CHECK(n == 12);
    int4 lanes = (int4)(next(&n));
    CHECK(all(lanes == 13) && n == 13);
    int chain = n == 1 ? 1 : n == 2 ? 2 : n == 3 ? 3 : n == 4 ? 4 : n == 5 ? 5 : n == 6 ? 6 : n == 7 ? 7
              : n == 8 ? 8 : n == 9 ? 9 : n++ == 13 ? 130 : next(&n);
    CHECK(chain == 130 && n == 14);
    return 0;
}
