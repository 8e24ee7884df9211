// An array that is long, or whose length is specialized, is copied between layouts whole.
// flags: --target-env=vulkan1.0
// flags: --target-env=vulkan1.2
// run: --global 1 marks=0*99,7 copied=zeros:100 values=1,2,3 sum=0
// expect: copied=0*99,1 sum=6
#version 450

layout(constant_id = 0) const int COUNT = 3;
layout(std140, binding = 0) uniform Given { bool marks[100]; int values[COUNT]; };
layout(std430, binding = 1) buffer Results { bool copied[100]; int sum; };

int total(int all[COUNT]) {
    int so_far = 0;
    for (int i = 0; i < all.length(); ++i)
        so_far += all[i];
    return so_far;
}

void main() {
    copied = marks;
    sum = total(values);
}
