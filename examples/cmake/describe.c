/* Prints what a Vulkan host would take from the generated header. */
#include <stddef.h>
#include <stdio.h>

#include "brighten.cl.h"

int main(void) {
    struct brighten_cl_brighten_push_constants values = {.count = 1024, .gain = {2, 2, 2, 1}};
    printf("vkCreateShaderModule: %zu bytes, starting with %#x\n", sizeof brighten_cl_words, brighten_cl_words[0]);
    printf("entry point %s, in groups of %d\n", BRIGHTEN_CL_BRIGHTEN_NAME, BRIGHTEN_CL_BRIGHTEN_WORKGROUP_SIZE_X);
    printf("pixels: set %d, binding %d\n", BRIGHTEN_CL_BRIGHTEN_PIXELS_SET, BRIGHTEN_CL_BRIGHTEN_PIXELS_BINDING);
    printf("vkCmdPushConstants: %zu bytes, with gain at %zu\n", sizeof values,
           offsetof(struct brighten_cl_brighten_push_constants, gain));
    return 0;
}
