// Arguments reach the members of blocks in each layout, by the member's name or by the block's.
// run: factor=10 turn=0,1,-1,0 shifts=1,2,3 count=3 points=1,0, 0,2, 3,4 results=zeros
// expect: results=1,11,0, -18,2,1, -37,33,2
// run: --spec SIGN=-1 --local 2 --global 1 factor=1 Settings=1,0,0,1, 0,0,0 count=1 points=5,6 results=zeros:2
// expect: results=-5,-6,0, 0,0,0
// run: factor=10 turn=0,1,-1,0 count=3 points=1,0 results=zeros
// fails: missing argument `shifts`
// fails: float2x2 turn
#version 450

layout(local_size_x_id = 0) in;
layout(constant_id = 7) const int SIGN = 1;
layout(push_constant) uniform Push { float factor; };
layout(std140, binding = 0) uniform Settings { layout(row_major) mat2 turn; float shifts[3]; } settings;
layout(std430, binding = 1) readonly buffer Points { uint count; vec2 points[]; };
struct Result { vec2 place; uint index; };
layout(std430, set = 1, binding = 0) writeonly buffer Results { Result results[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count)
        results[i] = Result(SIGN * factor * (settings.turn * points[i]) + settings.shifts[i], i);
}
