// Cases that fall into and out of the default, share its label, begin with a loop or leave from inside an `if` or a loop.
// run: --global 8 r=zeros:40
// expect: r=1,1,2,1,1,1,1,1, 11,11,10,100,11,11,11,11, 1111,1110,100,1100,7,1110,1110,1000, 9,3,0,6,30,20,0,0,
//   0,-1,-1,1,-2,-2,0,2
#version 450

layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { int r[]; };

int leaves(int x) {
    for (int round = 0; ; ++round) {
        switch ((x + round) % 3) {
        case 0: return round + int(x == 3);
        case 1: switch (x) { case 1: return -1; case 4: if (round == 0) return -2; } break;
        default: if (x < 6) return -1 - x / 3;
        }
    }
}

void main() {
    int x = int(gl_GlobalInvocationID.x), a = 0, b = 0, c = 0, d = 0;
    switch (x) { case 1: default: a = 1; break; case 2: a = 2; }
    switch (uint(x)) { default: b += 1; case 2u: b += 10; break; case 3u: b = 100; }
    switch (x) {
    case 4: if (a > 0) { c = 7; break; } else { c = 8; break; }
    case 0: c += 1;
    default: c += 10;
    case 2: case 3: c += 100; if (x == 2) break;
    case 7: c += 1000;
    }
    for (int round = 0; round < 3; ++round) {
        switch (x) {
        case 0: d += 1;
        case 3: do ++d; while (d % 2 != x % 2 && d < 0);
        case 1: ++d; continue;
        case 4: case 5: switch (round + x) { case 4: d += 10; case 5: d += 10; break; case 7: d += 10; }
        }
    }
    r[x] = a, r[8 + x] = b, r[16 + x] = c, r[24 + x] = d, r[32 + x] = leaves(x);
}
