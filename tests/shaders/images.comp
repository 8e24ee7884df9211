// A texture is sampled between its pixels into a storage image of the declared format.
// run: source=2x1:r:0,1 target=zeros:4x1
// expect: target=0,64,191,255 within 1
// run: source=2x1:r:0,1 source.sampler=nearest,repeat target=zeros:4x1
// expect: target=0,0,255,255
// only: lavapipe
#version 450

layout(binding = 0) uniform sampler2D source;
layout(binding = 1, r8) writeonly uniform image2D target;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, at, textureLod(source, (vec2(at) + 0.5) / vec2(imageSize(target)), 0));
}
