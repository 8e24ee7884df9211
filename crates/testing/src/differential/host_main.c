// Runs kernels that clang has compiled for the host, with a thread for each work-item.
//
// For each program, the input holds the numbers of work-items and of arguments, then each argument's size and bytes.
// The output holds a byte that says whether the program ended well, then the bytes of its arguments.

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Well below the 65,535 rounds after which some drivers end a shader's loops.
enum { MAX_TICKS = 10000, MAX_ITEMS = 16, MAX_ARGUMENTS = 16, ALIGNMENT = 128 };

void run_program(int program, void **arguments);

static int program;
static void *arguments[MAX_ARGUMENTS];
static pthread_barrier_t meeting;
static _Thread_local unsigned item, ticks;

unsigned get_local_id(unsigned dimension) { return dimension == 0 ? item : 0; }

void barrier(int flags) { pthread_barrier_wait(&meeting); }

int tick(void) {
    if (++ticks > MAX_TICKS)
        pthread_exit(NULL);
    return 0;
}

static void give_up(int signal) { pthread_exit(NULL); }

static void *work_item(void *id) {
    item = (uintptr_t)id;
    run_program(program, arguments);
    return &program;
}

int main(void) {
    uint32_t counts[2], sizes[MAX_ARGUMENTS];
    for (; fread(counts, sizeof counts, 1, stdin) == 1; program++) {
        for (uint32_t i = 0; i < counts[1]; i++) {
            if (fread(&sizes[i], sizeof sizes[i], 1, stdin) != 1)
                return 1;
            arguments[i] = aligned_alloc(ALIGNMENT, (sizes[i] / ALIGNMENT + 1) * ALIGNMENT);
            if (fread(arguments[i], 1, sizes[i], stdin) != sizes[i])
                return 1;
        }
        // csmith's programs, which have one work-item, may point into packed structs, and are then left out. A trap in
        // one of our own programs is a fault of the generator.
        struct sigaction on_trap = {.sa_handler = counts[0] == 1 ? give_up : SIG_DFL};
        sigaction(SIGILL, &on_trap, NULL);
        sigaction(SIGTRAP, &on_trap, NULL);

        pthread_t threads[MAX_ITEMS];
        int ended = 1;
        pthread_barrier_init(&meeting, NULL, counts[0]);
        for (uintptr_t id = 0; id < counts[0]; id++)
            pthread_create(&threads[id], NULL, work_item, (void *)id);
        for (uint32_t id = 0; id < counts[0]; id++) {
            void *result;
            pthread_join(threads[id], &result);
            ended &= result != NULL;
        }
        pthread_barrier_destroy(&meeting);
        putchar(ended);
        for (uint32_t i = 0; i < counts[1]; i++) {
            fwrite(arguments[i], 1, sizes[i], stdout);
            free(arguments[i]);
        }
    }
    return 0;
}
