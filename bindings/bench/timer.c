/* The timer for C: see src/main.rs. */
#include <stdio.h>
#include <stdlib.h>
#include <tephrite.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char **words) {
    static char text[1 << 24];
    FILE *file = count == 3 ? fopen(words[1], "rb") : NULL;
    if (!file) return 2;
    tephrite_source source = {words[1], text, fread(text, 1, sizeof text, file)};
    double best = 1e9;
    for (double start, end = now() + atof(words[2]); (start = now()) < end;) {
        tephrite_result *result = tephrite_compile(&source, 1, NULL, NULL, NULL);
        if (result->status != TEPHRITE_OK) return 1;
        tephrite_free(result);
        double taken = now() - start;
        if (taken < best) best = taken;
    }
    printf("%f\n", best * 1e6);
}
