// A control stage in C, between stages in GLSL, gives the pixels of patch.frag.
// only: lavapipe
// with: support/patch.vert support/patch.cl support/patch.tese
// run: --size 4x4 position=-1,-1, 1.2,-1, -1,1.2 detail=1.5,1, 0,2, 0,4
// expect: pixel=0.735,0.759,0.954,1.413, 1.118,1.192,1.413,0, 1.692,1.822,0,0, 2.686,0,0,0 within 0.002
#version 450

layout(location = 0) in float height;
layout(location = 0) out float pixel;

void main() {
    pixel = height;
}
