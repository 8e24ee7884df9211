// Two vertices are tessellated into a rectangle, which the geometry stage repeats in the opposite corner.
// only: lavapipe
// with: support/pass.vert support/quad.tesc support/quad.tese support/mirror.geom
// run: --size 4x4 position=-1,-1, 0.5,-0.5
// expect: covered=1,1,1,0, 0,0,0,0, 0,0,0,0, 0,1,1,1
#version 450

layout(location = 0) out uint covered;

void main() {
    covered = 1;
}
