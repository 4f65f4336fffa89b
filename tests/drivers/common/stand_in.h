/* What the stand-in drivers are made of. Each has its own copy, and one lock for all its state. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include "base/support/tuning.h"
#include "control.h"
#include "image/cpu_abi.h"
#include "image/cpu_features.h"

#include <pthread.h>

#define EXPORTED __attribute__((visibility("default")))

/* ---- state.c ---- */

extern pthread_mutex_t driver_lock;
extern stand_in_counts counts;
/* Set once the kernel `fault` has run. */
extern bool is_lost;

/* STAND_IN_FAULTS is a sum of these, which `falx check` must find. The first two are CUDA's only.
 */
enum {
    IGNORES_WAITS = 1,
    STAMPS_AT_SUBMISSION = 2,
    SKIPS_LAST_GROUP = 4
};
extern long planted_faults;

_Noreturn void violation(const char *function, const char *rule);
#define REQUIRE(rule)                                                                              \
    do {                                                                                           \
        if (!(rule))                                                                               \
            violation(__func__, #rule);                                                            \
    } while (0)

/* Holds the lock until the function returns. */
#define LOCK()                                                                                     \
    __attribute__((cleanup(release_driver), unused)) const bool held_ =                            \
        pthread_mutex_lock(&driver_lock) == 0
void release_driver(const bool *held);

/* Starts the clock, which gains STAND_IN_DRIFT_PPM (12) on the host's. Later calls do nothing. */
void start_driver(void);
/* Counts a call that can be made to fail. False if it is to fail, or if the process is exiting. */
bool admit_call(void);
bool has_shut_down(void);
/* Zeroed, and never freed, so that a stale handle is caught. */
void *new_object(size_t size) __attribute__((returns_nonnull));
long setting(const char *variable, long otherwise);
/* In nanoseconds, with an origin of its own and a step of 32. */
uint64_t device_time(void);

/* ---- engine.c: a thread that carries out operations in order ---- */

typedef struct operation {
    struct operation *next;
    /* Each may be NULL. Only `run` is called without the lock, and not on a lost device. */
    bool (*is_ready)(const struct operation *self);
    void (*run)(struct operation *self);
    void (*finish)(struct operation *self);
} operation;

typedef struct engine {
    operation *first, *last;
    uint64_t submitted, completed;
    bool is_closed;
    pthread_cond_t has_work;
} engine;

/* Set by `occupy`: no operation starts. */
extern bool is_occupied;
void occupy(bool is_on);

void open_engine(engine *opened);
/* Its operations still finish. */
void close_engine(engine *closed);
/* Zeroed; the engine frees it. */
void *new_operation(size_t size) __attribute__((returns_nonnull));
void enqueue(engine *into, operation *added);
/* Returns when some operation of any engine has finished. */
void await_progress(void);
void await_engine(const engine *awaited, uint64_t position);

/* ---- memory.c: all of it is the host's ---- */

typedef struct allocation {
    struct allocation *next;
    char *start;
    size_t bytes;
    falx_memory_kind kind;
    const void *context;
    long device;
    uint64_t id; /* never given again */
} allocation;

void *allocate(size_t bytes, falx_memory_kind kind, const void *context, long device);
void deallocate(const void *start);
/* NULL for plain memory. */
const allocation *allocation_of(const void *pointer);
/* False if the range starts in an allocation and leaves it. */
bool fits(const void *pointer, size_t bytes);
operation *new_copy(void *to, const void *from, size_t bytes);
/* `count` times the pattern, `pitch` bytes apart. */
operation *new_fill(void *to, const void *pattern, size_t size, size_t pitch, size_t count);

/* ---- twins.c ---- */

typedef struct twin {
    const fx_signature *signature; /* NULL if the bundle has no such kernel */
    fx_cpu_entry *entry;
} twin;

/* The first image of that kind in the tests' bundle. */
const fx_image *bundled_image(fx_image_kind kind);
fx_signature *find_kernel(const fx_image *image, const char *name);
twin find_twin(const char *name);

/* A kernel that keeps its arguments, as in OpenCL and Level Zero. */
typedef struct bound_kernel {
    twin twin;
    uint64_t set; /* a bit for each argument */
    size_t local_bytes[64];
    max_align_t args[FX_MAX_ARG_BYTES / sizeof(max_align_t)];
} bound_kernel;

/* A `local` argument has a size and no value. */
void bind_argument(bound_kernel *kernel, size_t index, size_t size, const void *value);

/* `args` is the twin's argument block. A cooperative launch has a thread for each group. */
operation *new_launch(twin of, fx_cpu_grid grid, const void *args, size_t local_bytes,
                      bool is_cooperative);
operation *new_bound_launch(bound_kernel *kernel, fx_cpu_grid grid, size_t most_local_bytes,
                            bool is_cooperative);

#endif
