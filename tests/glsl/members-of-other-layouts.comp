// Aggregates are copied between std140, std430, row-major and private layouts, with their `bool`s.
// flags: --target-env=vulkan1.0
// flags: --target-env=vulkan1.2
// run: --global 1 given=1,2,3, 4,5,6,7, 0,1 wide=zeros:1 tight=zeros:1 flags=5,0,0 r=zeros:2
// expect: wide=11,2,3, 4,50,6,7, 1,1 tight=21,2,3, 4,500,6,7, 0,1 flags=0,1,1 r=6,1
#version 450

struct Item { float weights[3]; mat2 turn; bvec2 marks; };

layout(std140, binding = 0) uniform Given { Item given; };
layout(std140, binding = 1) buffer Wide { layout(row_major) Item wide; };
layout(std430, binding = 2) buffer Tight { Item tight; };
layout(std430, binding = 3) buffer Flags { bool flags[3]; };
layout(std430, binding = 4) buffer Results { float r[2]; };

void copy(out Item to, Item from) { to = from; }
void change(inout Item item) { item.weights[0] += 10; item.turn[0][1] *= 10; item.marks.x = !item.marks.x; }
void flip(inout bool flag) { flag = !flag; }
float sum(float values[3]) { return values[0] + values[1] + values[2]; }

void main() {
    copy(wide, given);
    change(wide);
    copy(tight, wide);
    change(tight);
    for (int i = 0; i < flags.length(); ++i)
        flip(flags[i]);
    r[0] = sum(given.weights);
    r[1] = float(wide != tight);
}
