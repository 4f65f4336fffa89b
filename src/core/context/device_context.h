/* A device context is one native context, with the signals and the clock that belong to it. A
 * device has its own, and one more for each foreign context in which a stream was adopted. None is
 * ever freed. */
#ifndef FX_DEVICE_CONTEXT_H
#define FX_DEVICE_CONTEXT_H

#include "core/context/context.h"
#include "core/signal/timekeeper.h"

typedef struct fx_device_context fx_device_context;

/* The programs of embedded bundles, which program/embedded.c keeps here. */
typedef struct fx_embedded_programs {
    fx_mutex lock; /* of changes to the rest; it is held while a program loads */
    _Atomic(struct fx_embedded_table *) table;
    void (*release)(struct fx_embedded_programs *programs); /* set if there are any */
} fx_embedded_programs;

struct fx_device_context {
    falx_device *device;
    const fx_backend *backend;
    fx_native_context *native;
    fx_signal_pool signals;
    fx_timekeeper timekeeper;
    fx_embedded_programs embedded;
    /* memory/pool.c's: one for each kind of memory, and what empties them. */
    _Atomic(falx_pool *) default_pools[FALX_MEMORY_SHARED + 1];
    void (*_Atomic trim_pools)(fx_device_context *device_context);
    /* buffer/replicas.c's, for migrations; never of a foreign one. */
    _Atomic(falx_queue *) mover;
    /* Its references count the users. Of the device's own, it has one for good and no other use. */
    falx_context foreign_context;
    /* The rest is under the device's lock. The job tries again to leave a foreign one. */
    bool is_entered, is_leaving;
    fx_job leaving;
    fx_device_context *next;
};

/* Opens the device at the first call. */
falx_status fx_device_context_of_device(falx_device *device, fx_device_context **device_context);
/* The device context that a native stream belongs to, and a reference to its falx context. */
falx_status fx_device_context_of_stream(falx_device *device, void *handle,
                                        fx_device_context **device_context, falx_context **context);
/* Called when a foreign one has lost its last user; it does nothing while there is one. Once it
 * returns, falx no longer touches the native context, which its owner may now destroy. Only a
 * signal that fx_signal_pool_settle had to keep delays that, until a call after it has completed.
 */
void fx_device_context_leave(fx_device_context *device_context);

static inline bool fx_device_context_host_can_use(const fx_device_context *owner,
                                                  falx_memory_kind kind)
{
    return kind != FALX_MEMORY_DEVICE || owner->backend->runs_on_host;
}

/* True if the device context's kernels and fills can use memory that `owner` allocated. */
bool fx_device_context_reaches(const fx_device_context *device_context,
                               const fx_device_context *owner, falx_memory_kind kind);

#endif
