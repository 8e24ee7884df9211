#version 450
// flags: -g
// has: OpString "halved"
// has: OpString "pair"
// run: --global 1 data=8,6
// expect: data=3,4

layout(binding = 0) buffer Data { float values[]; } data;

struct Pair { float first, second; };

float halved(float value) { return value / 2; }

void main()
{
    Pair pair = Pair(halved(data.values[0]), halved(data.values[1]));
    mat2 swap = mat2(0, 1, 1, 0);
    vec2 swapped = swap * vec2(pair.first, pair.second);
    data.values[0] = swapped.x;
    data.values[1] = swapped.y;
}
