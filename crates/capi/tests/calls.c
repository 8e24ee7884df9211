/* Calls each function, rightly and wrongly, and frees all that it gets. */
#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tephrite.h>

static const char *const KERNEL = "int twice(int); kernel void k(global int *p) { *p = twice(*p); }";
static const char *const LIBRARY = "int twice(int x) { return 2 * x; }";

static tephrite_source text(const char *name, const char *contents) {
    return (tephrite_source){name, contents, strlen(contents)};
}

static tephrite_source output(const tephrite_result *result) {
    assert(result->status == TEPHRITE_OK);
    return (tephrite_source){"output", result->data, result->size};
}

static void expect_text(tephrite_result *result, const char *part) {
    assert(result->status == TEPHRITE_OK && strlen(result->data) == result->size && strstr(result->data, part));
    tephrite_free(result);
}

static void expect_failure(tephrite_result *result, tephrite_status status, const char *cause) {
    assert(result->status == status && result->size == 0);
    assert(strstr(result->log, cause) && strstr(result->diagnostics, cause));
    tephrite_free(result);
}

static bool include(void *user, const char *path, const void **data, size_t *size) {
    *data = user;
    *size = strlen(user);
    return strcmp(path, "twice.h") == 0;
}

static void *link_and_inspect(void *unused) {
    tephrite_source library = text("twice.cl", "#include \"twice.h\"\n#warning careful");
    tephrite_result *object = tephrite_compile_object(&library, 1, NULL, include, (void *)LIBRARY);
    assert(strstr(object->log, "careful"));
    tephrite_source sources[] = {text("k.cl", KERNEL), output(object)};
    tephrite_result *linked = tephrite_compile(sources, 2, "--target vulkan1.1", NULL, NULL);
    tephrite_source module = output(linked);
    assert(((const uint32_t *)module.data)[1] == 0x10300);
    expect_text(tephrite_reflect(&module), "\"name\": \"p\"");
    expect_text(tephrite_disassemble(&module, TEPHRITE_OFFSETS), "; 0x00000014");

    tephrite_result *assembly = tephrite_disassemble(&module, TEPHRITE_RAW_ID);
    tephrite_source assembly_text = output(assembly);
    tephrite_result *again = tephrite_assemble(&assembly_text, NULL, true);
    assert(again->size == module.size && !memcmp((const char *)again->data + 20, (const char *)module.data + 20, module.size - 20));
    tephrite_result *results[] = {object, linked, assembly, again, NULL};
    for (int i = 0; i < 5; i++) tephrite_free(results[i]);
    return unused;
}

static void fail(void) {
    tephrite_source wrong = text("wrong.cl", "#include \"other.h\""), null_data = {NULL, NULL, 4};
    expect_failure(tephrite_compile(&wrong, 1, "", include, (void *)LIBRARY), TEPHRITE_BAD_INPUT, "other.h");
    expect_failure(tephrite_compile(&wrong, 1, "--nonsense", NULL, NULL), TEPHRITE_BAD_USAGE, "--nonsense");
    expect_failure(tephrite_compile(NULL, 0, NULL, NULL, NULL), TEPHRITE_BAD_USAGE, "no source");
    expect_failure(tephrite_reflect(NULL), TEPHRITE_BAD_USAGE, "null");
    expect_failure(tephrite_reflect(&null_data), TEPHRITE_BAD_USAGE, "null");
    expect_failure(tephrite_disassemble(&wrong, 0), TEPHRITE_BAD_INPUT, "not SPIR-V");
    expect_failure(tephrite_assemble(&wrong, NULL, false), TEPHRITE_BAD_INPUT, "expected an opcode");
    expect_failure(tephrite_assemble(&wrong, "vulkan9", false), TEPHRITE_BAD_USAGE, "vulkan9");
}

static void compile_as_clspv(void) {
    const char *programs[] = {KERNEL, LIBRARY};
    size_t sizes[] = {0, strlen(LIBRARY)}, size;
    char *binary, *log;
    assert(clspvCompileFromSourcesString(2, sizes, programs, "-spv-version=1.3", &binary, &size, NULL) == CLSPV_SUCCESS);
    assert(size > 20 && ((uint32_t *)binary)[1] == 0x10300);
    free(binary);
    assert(clspvCompileFromSourcesString(1, NULL, programs, NULL, &binary, &size, &log) == CLSPV_ERROR);
    assert(!binary && strstr(log, "twice"));
    free(log);
    assert(clspvCompileFromSourcesString(0, NULL, NULL, "", &binary, &size, NULL) == CLSPV_INVALID_ARG);
    assert(clspvCompileFromSourcesString(2, NULL, programs, "", NULL, &size, NULL) == CLSPV_INVALID_ARG);
}

int main(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) assert(!pthread_create(&threads[i], NULL, link_and_inspect, NULL));
    for (int i = 0; i < 4; i++) assert(!pthread_join(threads[i], NULL));
    fail();
    compile_as_clspv();
    assert(strchr(tephrite_version(), '.'));
    return 0;
}
