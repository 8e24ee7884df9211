// Remainders beyond a float's precision, and built-ins that give an `int` for a `uint`.
// run: --global 1 n=2000000011 u=2147483648 r=zeros:7
// expect: r=11,1,3,31,-1,-1,-1
#version 450

layout(push_constant) uniform Push { int n; uint u; };
layout(binding = 0) buffer Results { int r[]; };

void main() {
    r[0] = n % 1000;
    ivec2 pair = ivec2(n) % ivec2(10, 8);
    r[1] = pair.x, r[2] = pair.y;
    r[3] = findLSB(u);
    r[4] = findLSB(u << 1) >> 4;
    r[5] = (bitCount(u) - 3) / 2;
    r[6] = min(findLSB(u + u), 0);
}
