/* The stand-in's objects. One lock guards them all. None is freed, so a stale handle is caught. */
#ifndef STAND_IN_CUDA_H
#define STAND_IN_CUDA_H

#include "control.h"
#include "cuda_extras.h"
#include "image/cpu_abi.h"

#include <pthread.h>

#define EXPORTED __attribute__((visibility("default")))
#define DECLARE(required, name, parameters) EXPORTED CUresult name parameters;
FX_CUDA_FUNCTIONS(DECLARE)
TEST_CUDA_FUNCTIONS(DECLARE)
#undef DECLARE

struct CUctx_st {
    CUdevice device;
    unsigned long long id;
    unsigned sm_count;
    bool destroyed;
    CUstream default_stream;
    long unfinished; /* operations in its streams */
};

typedef struct operation {
    struct operation *next;
    void (*run)(struct operation *self); /* without the lock */
    /* Or a wait for a stream's position, or the record of an event. */
    CUstream awaited;
    CUevent recorded;
    uint64_t position;
    uint64_t event_generation;
} operation;

struct CUstream_st {
    CUcontext context;
    bool destroyed, capturing;
    operation *first, *last;
    uint64_t submitted, completed;
    pthread_cond_t has_work, moved;
};

struct CUevent_st {
    CUcontext context;
    bool timed, destroyed;
    CUstream stream; /* NULL until it is recorded */
    uint64_t position, generation, time_ns;
};

extern pthread_mutex_t driver_lock;
extern stand_in_counts counts;
/* Once a kernel has faulted, every call gives this. */
extern CUresult lost;

_Noreturn void violation(const char *function, const char *rule);
#define REQUIRE(rule)                                                                              \
    do {                                                                                           \
        if (!(rule))                                                                               \
            violation(__func__, #rule);                                                            \
    } while (0)

void release_driver(const bool *held);
CUresult admit(void);

/* Opens a function: holds the lock until it returns. ENTER's function may be made to fail. */
#define LOCK()                                                                                     \
    __attribute__((cleanup(release_driver), unused)) const bool held_ =                            \
        pthread_mutex_lock(&driver_lock) == 0
#define ENTER()                                                                                    \
    LOCK();                                                                                        \
    CUresult admitted_ = admit();                                                                  \
    if (admitted_ != FX_CUDA_SUCCESS)                                                              \
    return admitted_

/* Zeroed, and kept reachable for leak checkers. */
void *new_object(size_t size) __attribute__((returns_nonnull));
uint64_t device_time(void);
/* The thread must have one. */
CUcontext current_context(void);
/* Called by what another thread's capture forbids in the default mode. */
void check_capture_allows(const char *function);
extern long captures;

CUstream new_stream(CUcontext context);
/* Resolves the default stream, and checks that the stream is the current context's. */
CUstream usable_stream(CUstream stream);
/* Takes an operation from malloc. */
void enqueue(CUstream stream, operation *added);
CUresult await_stream(CUstream stream, uint64_t position);
void await_context(CUcontext context);

#endif
