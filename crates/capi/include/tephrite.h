/* tephrite: compiles OpenCL C and GLSL to SPIR-V for Vulkan, and assembles, disassembles and reflects SPIR-V.
 *
 * There is no global state: any number of threads can call these functions at once.
 */
#ifndef TEPHRITE_H
#define TEPHRITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An input: text, a module or an object. */
typedef struct tephrite_source {
    /* Its path: for messages, for includes beside it, and to tell its language by its extension. */
    const char *name;
    const void *data;
    /* In bytes. */
    size_t size;
} tephrite_source;

typedef enum tephrite_status {
    TEPHRITE_OK = 0,
    /* A source or a module is wrong. */
    TEPHRITE_BAD_INPUT = 1,
    /* An option or another argument of the call is wrong. */
    TEPHRITE_BAD_USAGE = 2,
    /* A fault of tephrite's own. */
    TEPHRITE_INTERNAL_ERROR = 3
} tephrite_status;

/* What a call gives. It is never null, and all that it points to lasts until tephrite_free. */
typedef struct tephrite_result {
    tephrite_status status;
    /* Aligned for uint32_t, and followed by a zero byte that `size` does not count. Empty after a failure. */
    const void *data;
    size_t size;
    /* Errors and warnings, as the command prints them. */
    const char *log;
    /* The same as JSON, one object a line. */
    const char *diagnostics;
} tephrite_result;

/* Sets *data and *size to the file at `path`, or returns false if there is none. The bytes must last until the
 * next call of the callback or the end of the compilation. It must not throw or jump out. */
typedef bool (*tephrite_include)(void *user, const char *path, const void **data, size_t *size);

/* Compiles a GLSL shader, or links OpenCL C sources and objects, to the words of a module. `options` holds flags of
 * `tephrite compile`, or is null. Included files come from `include`, or from the disk if that is null. */
tephrite_result *tephrite_compile(const tephrite_source *sources, size_t count, const char *options,
                                  tephrite_include include, void *user);

/* As tephrite_compile, but gives an object to link later. */
tephrite_result *tephrite_compile_object(const tephrite_source *sources, size_t count, const char *options,
                                         tephrite_include include, void *user);

/* Assembles SPIR-V text. `environment` is a name such as "vulkan1.2", or null for the version in the text. */
tephrite_result *tephrite_assemble(const tephrite_source *text, const char *environment, bool preserve_numeric_ids);

/* The flags of spirv-dis, as bits. */
enum {
    TEPHRITE_NO_HEADER = 1,
    TEPHRITE_NO_INDENT = 2,
    TEPHRITE_RAW_ID = 4,
    TEPHRITE_NESTED_INDENT = 8,
    TEPHRITE_REORDER_BLOCKS = 16,
    TEPHRITE_OFFSETS = 32,
    TEPHRITE_COMMENT = 64,
    TEPHRITE_COLOR = 128,
    TEPHRITE_HANDLE_UNKNOWN_OPCODES = 256
};

/* Gives a module as text. */
tephrite_result *tephrite_disassemble(const tephrite_source *module, uint32_t flags);

/* Gives a module's interface as JSON. */
tephrite_result *tephrite_reflect(const tephrite_source *module);

/* Frees a result. Null is ignored. */
void tephrite_free(tephrite_result *result);

/* Such as "0.1.0". */
const char *tephrite_version(void);

/* clspv's C function, with its flags and defaults. Its own header, if included first, declares the same. */
#ifndef CLSPV_INCLUDE_CLSPV_COMPILER_H_
typedef enum ClspvError { CLSPV_SUCCESS = 0, CLSPV_OUT_OF_HOST_MEM, CLSPV_INVALID_ARG, CLSPV_ERROR } ClspvError;

/* A program whose size is 0, or for which there are no sizes, ends at a zero byte. `output_log` may be null.
 * The caller releases both outputs with free(). */
ClspvError clspvCompileFromSourcesString(size_t program_count, const size_t *program_sizes, const char **programs,
                                         const char *options, char **output_binary, size_t *output_binary_size,
                                         char **output_log);
#endif

#ifdef __cplusplus
}
#endif

#endif
