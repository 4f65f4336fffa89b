/* A contestant is one runtime in a process of its own. serve.c answers run.py's requests with these
 * functions, which each runtime's file defines. Any failure ends the process. */
#ifndef BENCH_CONTESTANT_H
#define BENCH_CONTESTANT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MAX_ARGS = 8,
    MANY_GROUPS = 64, /* of the operation launch_64_groups */
    KEPT_TIMES = 500  /* timed_launch_read reads them after so many launches */
};

/* For the operations on graphs.cl. A replay is of a chain of `bump`, in so many groups. */
enum {
    BUMP_GROUP = 256,
    BUMP_BYTES = 64 << 20,
    SCRATCH_BYTES = 1 << 20,
    ADDRESSES = 64, /* that new_arguments takes in turn */
    CHAIN = 100
};
#define REPLAYS(X) X(replay_256, 1) X(replay_64Ki, 256) X(replay_1Mi, 4096) X(replay_16Mi, 65536)

/* A kernel argument: an array from runtime_upload, an int or a float. */
typedef struct argument {
    char kind; /* 'a', 'i' or 'f' */
    union {
        void *array;
        int integer;
        float real;
    } as;
} argument;

typedef struct launch_plan {
    const char *kernel;
    size_t global[2], local[2];
    argument args[MAX_ARGS];
    size_t arg_count;
    bool is_timed; /* each launch signals a profiling event; only falx offers that */
} launch_plan;

/* Gives the device's name. */
const char *runtime_open(const char *wanted);
/* Its kernels replace those of the last call. */
void runtime_build(const char *source);
/* Nanoseconds for each of `count`, as docs/performance.md defines it, or NOT_OFFERED. */
double runtime_operation(const char *name, size_t count);
#define NOT_OFFERED (-1.0)

void *runtime_upload(const void *data, size_t bytes);
void runtime_download(void *data, void *array, size_t bytes);
void runtime_free(void *array);
/* Launches it `count` times, and waits. */
void runtime_launch(const launch_plan *plan, size_t count);

/* serve.c */
__attribute__((noreturn)) void die(const char *what, long code);
double now_ns(void);

typedef struct peer_operation {
    const char *name;
    void (*run)(void);
} peer_operation;

/* A peer's runtime_operation. `offered` ends with an entry that has no name. */
double time_peer(const peer_operation *offered, void (*drain)(void), const char *name,
                 size_t count);

#ifdef __cplusplus
}
#endif

#endif
