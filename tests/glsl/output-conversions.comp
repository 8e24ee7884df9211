// An input converts from the argument to the parameter, and an output from the parameter to the argument.
// run: --global 1 n=-3 f=zeros:5 u=zeros:1
// expect: f=-1.5,-3,7,-6,0.25 u=4294967293
#version 450

layout(push_constant) uniform Push { int n; };
layout(binding = 0) buffer Floats { float f[]; };
layout(binding = 1) buffer Words { uint u[]; };

float halve(float x) { return x / 2; }
void give(out int x) { x = n; }
void givePair(out ivec2 x) { x = ivec2(2 * n, 7); }

void main() {
    f[0] = halve(n);
    give(f[1]);
    give(u[0]);
    vec3 v = vec3(0.25);
    givePair(v.zx);
    f[2] = v.x; f[3] = v.z; f[4] = v.y;
}
