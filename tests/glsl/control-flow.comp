// Fall-through, declarations that span cases, jumps out of nested loops, and operands that are skipped.
// run: --global 1 n=1 r=zeros:8
// expect: r=110,100,1111,12,2,3,1,6
#version 450

layout(push_constant) uniform Push { int n; };
layout(binding = 0) buffer Results { int r[]; };

int falls(int selector) {
    int sum = 0;
    switch (selector) {
    case 0: int step = 1; sum += step;
    case 1: step = 10; sum += step;
    case 2: sum += 100; break;
    default: sum = 1111;
    }
    return sum;
}

int search(int wanted) {
    for (int i = 0; i < 5; ++i)
        for (int j = 0; ; ++j) {
            if (j > i) break;
            if (i + j == wanted) return 10 * j + i;
        }
    return -1;
}

void main() {
    r[0] = falls(n);
    r[1] = falls(n + 1);
    r[2] = falls(n + 2);
    r[3] = search(n + 2);
    int calls = 0;
    bool result = (++calls == n || ++calls > 0) && (++calls < 0 && ++calls > 0);
    r[4] = calls + int(result);
    int rounds = 0;
    do { if (rounds < 2) continue; } while (++rounds < 3);
    r[5] = rounds;
    r[6] = n > 0 ? n : r[100]++;
    int left = 3, sum = 0;
    while (bool more = left > 0) sum += left--;
    r[7] = sum;
}
