// A Julia set in GLSL. A fragment shader that is run alone covers the picture, with `uv` from 0 to 1.
//
//     tephrite run examples/julia.frag c=-0.8,0.156 --size 900x600 --save colour=julia.png
#version 450

layout(location = 0) in vec2 uv;
layout(location = 0) out vec3 colour;
layout(push_constant) uniform Parameters { vec2 c; };

void main() {
    vec2 z = (uv - 0.5) * vec2(3.3, 2.2);
    int steps = 0;
    for (; steps < 300 && dot(z, z) < 256; steps++)
        z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    float heat = steps == 300 ? 0 : sqrt(max(steps - log2(log2(dot(z, z))), 0) / 300);
    colour = pow(vec3(1.4 * heat), vec3(0.9, 2, 4));
}
