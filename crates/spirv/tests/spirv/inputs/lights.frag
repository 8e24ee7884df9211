#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require

layout(constant_id = 3) const int LIGHTS = 4;
layout(constant_id = 4) const float GAMMA = 2.25;
layout(constant_id = 5) const bool FOG = true;

struct Light { vec3 direction; float power; };
layout(buffer_reference) buffer Node;
layout(buffer_reference) readonly buffer Node { Node next; vec4 tint; };

layout(set = 1, binding = 2) uniform Scene { layout(row_major) mat4x3 view; Light lights[LIGHTS * 2]; } scene;
layout(binding = 0) uniform sampler2DArray layers[3];
layout(binding = 1, r32ui) uniform writeonly uimage2D marks;
layout(binding = 2) uniform textureBuffer tables[];
layout(binding = 3) buffer Counts { uint total; uint each[]; } counts;
layout(binding = 4, input_attachment_index = 1) uniform subpassInput behind;
layout(push_constant) uniform Push { Node first; int mode; } push;

layout(location = 0) in vec3 normal;
layout(location = 1) flat in int layer;
layout(location = 0) out vec4 color;

float shine() {
    float sum = 0;
    for (int i = 0; i < LIGHTS; i++) {
        if (scene.lights[i].power < 0) continue;
        if (sum > 8) break;
        sum += max(dot(scene.lights[i].direction, normal), 0.0);
    }
    return sum;
}

void main() {
    switch (push.mode) {
    case -1: discard;
    case 1: imageStore(marks, ivec2(gl_FragCoord.xy), uvec4(1));
    case 2: atomicAdd(counts.each[layer], 1); break;
    default: if (FOG) color = push.first.next.tint; else return;
    }
    color += pow(texture(layers[1], normal, 0.5) * shine(), vec4(GAMMA));
}
