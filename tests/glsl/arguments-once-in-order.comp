// Arguments are evaluated once, from left to right, and the l-value of an output is fixed then.
// run: --global 1 start=1 r=zeros:12
// expect: r=10,22,30,2, 10,20,9,0, 123,3,4,5
#version 450

layout(push_constant) uniform Push { int start; };
layout(binding = 0) buffer Results { int r[]; };

int cursor, trace;

void add(inout int target, int amount) { target += amount; }
void moveCursor(out int target) { cursor = 0; target = 9; }
int mark(int digit) { trace = trace * 10 + digit; return digit; }
int third(int a, int b, int c) { return c; }
int first(int a, int b) { return a; }

void main() {
    int a[3] = int[](10, 20, 30), i = start;
    add(a[i++], i);
    r[0] = a[0]; r[1] = a[1]; r[2] = a[2]; r[3] = i;

    int b[3] = int[](10, 20, 30);
    cursor = start + 1;
    moveCursor(b[cursor]);
    r[4] = b[0]; r[5] = b[1]; r[6] = b[2]; r[7] = cursor;

    trace = 0;
    r[9] = third(mark(1), mark(2), mark(3));
    r[8] = trace;

    int n = start + 3;
    r[10] = first(n, ++n);
    r[11] = n;
}
