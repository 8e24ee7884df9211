// The parts of a fragment shader's aggregate inputs are filled as its vectors are.
// run: --size 2x1
// expect: color=0.25,0.5,0.25, 0.75,0.5,0.75
#version 450

layout(location = 0) in Vertex { vec2 uv; float weights[2]; mat2 turn; } vertex;
layout(location = 0) out vec3 color;

void main() {
    color = vec3(vertex.uv.x, vertex.turn[1].y, vertex.weights[1]);
}
