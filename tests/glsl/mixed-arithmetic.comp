// Remainders beyond a float's precision, built-ins that give an `int` for a `uint`, an outer product, and an atomic
// operation on what a loop has computed.
// run: --global 1 n=2000000011 u=2147483648 r=zeros:9
// expect: r=11,1,3,31,-1,-1,-1,33,55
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
    r[7] = int(outerProduct(vec2(1, r[0]), vec3(2, r[2], 4))[1].y);
    int sum = 0;
    for (int i = 0; i < r[0]; ++i) sum += i;
    atomicAdd(r[8], sum);
}
