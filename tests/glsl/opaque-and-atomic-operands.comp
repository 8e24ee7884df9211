// Images, samplers and the memory of atomics are passed as themselves.
// run: --global 4 picture=2x1:r:float:3,5 counts=2x1:r:uint:0,0 total=0,0 r=zeros:4
// expect: r=3,5,3,5 counts=2,2 total=10,4
#version 450

layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1, r32ui) uniform uimage2D counts;
layout(binding = 2) buffer Totals { uvec2 total; };
layout(binding = 3) buffer Results { float r[]; };
shared uint arrivals;

float fetch(sampler2D source, int x) { return texelFetch(source, ivec2(x, 0), 0).r; }
float fetchWrapped(sampler2D source, int x) { return fetch(source, x % textureSize(source, 0).x); }
int width(readonly writeonly uimage2D image) { return imageSize(image).x; }

void main() {
    int id = int(gl_LocalInvocationIndex);
    if (id == 0)
        arrivals = 0;
    barrier();
    r[id] = fetchWrapped(picture, id);
    imageAtomicAdd(counts, ivec2(id % width(counts), 0), 1u);
    atomicAdd(total.x, id + 1);
    atomicAdd(arrivals, 1);
    barrier();
    atomicMax(total.y, arrivals);
}
