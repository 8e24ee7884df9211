// Parameters are copies: of one variable passed twice, of a global, and of a buffer that the callee also touches.
// run: --global 1 n=1 stored=5 r=zeros:9
// expect: r=1,11, 2, 1,2,101, 5, 3,7 stored=6
#version 450

layout(push_constant) uniform Push { int n; };
layout(binding = 0) buffer Stored { int stored; };
layout(binding = 1) buffer Results { int r[]; };

struct Pair { int a[2]; };
int global;

int both(inout int a, inout int b) { a += 100; int seen = b; b += 10; return seen; }
int overwrite(out Pair to, Pair from) { to.a[0] = 9; to.a[1] = 9; return from.a[n]; }
int viaGlobal(inout int x) { x += 100; int seen = global; global = 50; return seen; }
int readAfterWrite(int x) { global = 0; return x + 1; }
int viaBuffer(inout int x) { x += 1; return stored; }
void inner(inout int x) { x *= 7; }
void outer(inout int x, int kept) { inner(x); kept = 0; }

void main() {
    int x = n;
    r[0] = both(x, x);
    r[1] = x;

    Pair pair = Pair(int[](1, 2));
    r[2] = overwrite(pair, pair);

    global = n;
    r[4] = readAfterWrite(global);
    global = n;
    r[3] = viaGlobal(global);
    r[5] = global;

    r[6] = viaBuffer(stored);

    int y = n, z = 3;
    outer(y, z);
    r[7] = z;
    r[8] = y;
}
