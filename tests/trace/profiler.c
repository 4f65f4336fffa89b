/* A stand-in for a profiler that listens to NVTX. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* What it was told, for the test to look at. */
EXPORTED char heard[256];

static uint64_t start_range(const char *name)
{
    snprintf(heard + strlen(heard), sizeof heard - strlen(heard), "<%s", name);
    return (unsigned char)*name;
}

static void end_range(uint64_t range)
{
    snprintf(heard + strlen(heard), sizeof heard - strlen(heard), " %c>", (int)range);
}

typedef void (*callback)(void);

typedef struct callbacks_table {
    size_t size;
    int (*get)(int module, callback ***table, unsigned *size);
} callbacks_table;

/* As a profiler does, it fills the tables of all modules. */
EXPORTED int InitializeInjectionNvtx2(const void *(*get)(uint32_t));
int InitializeInjectionNvtx2(const void *(*get)(uint32_t))
{
    const callbacks_table *callbacks = get(1);
    for (int module = 1; module <= 6; module++) {
        callback **table;
        unsigned size;
        if (!callbacks->get(module, &table, &size))
            return 0;
        for (unsigned i = 1; i < size; i++)
            *table[i] = module == 1 && i == 5   ? (callback)start_range
                        : module == 1 && i == 7 ? (callback)end_range
                                                : abort;
    }
    return 1;
}
