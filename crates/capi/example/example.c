/* Compiles a kernel, and prints its assembly. */
#include <stdio.h>
#include <string.h>
#include <tephrite.h>

int main(void) {
    const char *text = "kernel void scale(global float *v) { v[get_global_id(0)] *= GAIN; }";
    tephrite_source source = {"scale.cl", text, strlen(text)};
    tephrite_result *compiled = tephrite_compile(&source, 1, "-DGAIN=2 --target vulkan1.3", NULL, NULL);
    tephrite_status status = compiled->status;
    fputs(compiled->log, stderr);

    if (status == TEPHRITE_OK) {
        /* `data` and `size` are VkShaderModuleCreateInfo's pCode and codeSize. */
        tephrite_source module = {"scale.spv", compiled->data, compiled->size};
        tephrite_result *assembly = tephrite_disassemble(&module, TEPHRITE_NO_HEADER);
        fputs(assembly->data, stdout);
        tephrite_free(assembly);
    }
    tephrite_free(compiled);
    return status;
}
