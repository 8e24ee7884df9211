// A fragment shader without a vertex stage covers the picture, and its inputs run from 0 to 1 across it.
// run: --size 2x2 blue=0.5
// expect: color=0.25,0.25,0.5, 0.75,0.25,0.5, 0.25,0.75,0.5, 0.75,0.75,0.5 column=0,1,0,1
#version 450

layout(location = 1) in vec2 uv;
layout(location = 2) flat in int zero;
layout(location = 0) out vec3 color;
layout(location = 2) out int column;
layout(push_constant) uniform Push { float blue; };

void main() {
    color = vec3(uv, blue);
    column = int(gl_FragCoord.x) + zero;
}
