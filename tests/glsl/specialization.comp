// Operations on specialization constants are constants too: sizes, selections, conversions and the work-group's size.
// run: --global 2 --local 2 r=zeros:6
// expect: r=7,3,1,2,4,5
// run: --spec N=5 --spec WIDE=false --global 4 --local 4 r=zeros:6
// expect: r=11,5,0,4,8,-5
#version 450

layout(local_size_x_id = 2) in;
layout(constant_id = 0) const int N = 3;
layout(constant_id = 1) const bool WIDE = true;
const uint ODD = uint(2 * N + 1);
const ivec2 PAIR = ivec2(WIDE ? 5 : -N, N);
layout(binding = 0) buffer Results { int r[]; };
shared int cells[2 * gl_WorkGroupSize.x];

void main() {
    if (gl_LocalInvocationIndex != 0)
        return;
    int sized[ODD];
    r[0] = sized.length();
    r[1] = PAIR.y;
    r[2] = int(WIDE);
    r[3] = int(gl_WorkGroupSize.x);
    r[4] = cells.length();
    r[5] = PAIR[0];
}
