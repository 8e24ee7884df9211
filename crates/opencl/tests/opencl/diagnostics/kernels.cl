kernel int result(void) { return 0; } // error: returns `void`
static kernel void hidden(void) {} // error: cannot be `static`
kernel void no_space(int *p) {} // error: has no address space
kernel void nested(global int *global *p) {} // error: pointer to a pointer
kernel void flag(bool b) {} // error: cannot have the type `bool`
kernel void size(size_t n) {} // error: cannot have the type `size_t`
struct Holder { global int *p; };
kernel void holder(struct Holder h) {} // error: cannot contain the type
kernel void access(read_only int x) {} // error: qualifies only images
kernel void both_ways(read_write image2d_t image) {} // error: need OpenCL C 2.0
__attribute__((reqd_work_group_size(1, 1, 1))) void plain(void) {} // error: only on a kernel
__attribute__((reqd_work_group_size(0, 1, 1))) kernel void empty(void) {} // error: positive number
kernel int variable; // error: only a function

kernel void shared(int x) {
    local int started = 1; // error: cannot have an initializer
    if (x) {
        local int inner; // error: outermost block
    }
    local int cell;
    local int *constant where = &cell; // error: not a constant
    sampler_t computed = x; // error: needs `sampler_t`
}
kernel void piped(read_only pipe int in) {} // error: pipes // error: already has a type
void enqueues(void) {
    queue_t queue; // error: device-side enqueue
    enqueue_kernel(queue, 0, 0, ^{}); // error: device-side enqueue // error: blocks
}
