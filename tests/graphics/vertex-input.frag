// The number of vertices follows from the vertex input.
// with: support/pass.vert
// run: --size 4x2 --topology triangle-strip position=-1,-1, 0,-1, -1,0, 0,0
// expect: color=1,1,0,0, 0,0,0,0
// run: --size 2x1 position=-1,-3, 0,-3, 0,9 color=2x1:5,6
// expect: color=1,6
// run: --vertices 6 position=0,0, 1,0, 0,1
// fails: holds only 3
#version 450

layout(location = 0) out float color;

void main() {
    color = 1;
}
