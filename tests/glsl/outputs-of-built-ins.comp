// Built-in functions with outputs.
// run: --global 1 x=-2.5 big=0xffffffff f=zeros:3 u=zeros:7
// expect: f=-0.5,-2,-0.625 u=2,1,1,2,0xfffffffd,3,1
#version 450

layout(push_constant) uniform Push { float x; uint big; };
layout(binding = 0) buffer Floats { float f[]; };
layout(binding = 1) buffer Words { uint u[]; };

void main() {
    f[0] = modf(x, f[1]);
    f[2] = frexp(x, u[0]);
    u[1] = uaddCarry(big, 2, u[2]);
    umulExtended(big, 3, u[3], u[4]);
    uvec2 pair;
    pair.x = usubBorrow(2, big, pair.y);
    u[5] = pair.x;
    u[6] = pair.y;
}
