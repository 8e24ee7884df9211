// Braces that are left out, designators, strings and compound literals.
// run: --global 1 line=-1 one=1
// expect: line=0
#include "support/checks.h"

typedef struct { char tag; int pair[2]; union { short half_word; int word; }; } Record;

constant Record records[] = { 1, 2, 3, 4, [2] = { .word = 70000, .pair[1] = 6 }, { 7 } };
constant int sparse[] = { [3 ... 5] = 9, 1, [4] = 2 };
constant char text[][4] = { "ab", { "cdef" }, { 'g' } };
constant int *constant middle = &sparse[4] + 2;
constant int derived = sizeof sparse / sizeof *sparse;

int sum(const int *values, int count) { return count == 2 ? values[0] + values[1] : -1; }

int checks(int one)
{
    CHECK(sizeof records == 4 * sizeof(Record) && records[one - 1].pair[1] == 3 && records[one - 1].half_word == 4);
    CHECK(records[one].tag == 0 && records[2 * one].word == 70000 && records[2 * one].pair[1] == 6);
    CHECK(records[3 * one].tag == 7 && records[3 * one].word == 0);
    CHECK(derived == 7 && sparse[3 * one] == 9 && sparse[4 * one] == 2 && sparse[2 * one] == 0 && middle[-one] == 9);
    CHECK(text[0][2 * one] == 0 && text[one][3] == 'f' && text[2][one - 1] == 'g');

    int grid[3][2] = { one, 2, { 3 }, [2][1] = 6 };
    CHECK(grid[0][one] == 2 && grid[one][0] == 3 && grid[one][1] == 0 && grid[2][one - 1] == 0 && grid[2][one] == 6);
    Record first = records[one - 1], list[] = { first, [1].pair = { 8, 9 }, 10, [0].tag = 5 };
    CHECK(list[one - 1].tag == 5 && list[one].pair[1] == 9 && list[one].half_word == 10);
    char word[8] = "xy" "z";
    CHECK(word[2 * one] == 'z' && word[7 * one] == 0 && sizeof "xyz" == 4 && "xyz"[one] == 'y');

    const int table[32] = { 0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100 };
    CHECK(table[7 * one] == 49 && table[31 * one] == 0 && sum(table + 2 * one, 2) == 13);
    for (int round = 0; round < 2 * one; round++) {
        int fresh[400] = { [0 ... 399] = 3 }, *literal = (int[]){ round, 0 };
        CHECK(fresh[one] == 3 && literal[one] == 0 && sum(literal, 2) == round);
        fresh[one] = literal[one] = 50;
    }
    CHECK((Record){ word: 5, tag: one }.word == 5);
    CHECK((Record){ .pair = { one, 2 } }.pair[one] == 2);
    return 0;
}
