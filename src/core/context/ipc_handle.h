/* What a falx_ipc_handle holds. */
#ifndef FX_IPC_HANDLE_H
#define FX_IPC_HANDLE_H

#include "backend/backend.h"
#include "base/support/error.h"
#include "base/system/shared_file.h"

#include <string.h>

/* "falx-ev1" and "falx-me1". A new layout needs a new one. */
#define FX_IPC_EVENT UINT64_C(0x3176652d786c6166)
#define FX_IPC_MEMORY UINT64_C(0x31656d2d786c6166)

typedef struct fx_ipc_handle {
    uint64_t kind;
    union {
        fx_shared_name event;
        struct {
            uint64_t id, backend;
            uint64_t bytes, offset; /* of the allocation, within the back end's */
            fx_native_share native;
        } memory;
    };
} fx_ipc_handle;

_Static_assert(sizeof(fx_ipc_handle) <= sizeof(falx_ipc_handle), "it must fit");

static inline void fx_ipc_handle_write(const fx_ipc_handle *own, falx_ipc_handle *handle)
{
    memset(handle, 0, sizeof *handle);
    memcpy(handle, own, sizeof *own);
}

static inline falx_status fx_ipc_handle_read(const falx_ipc_handle *handle, uint64_t kind,
                                             fx_ipc_handle *own)
{
    memcpy(own, handle, sizeof *own);
    if (own->kind != kind)
        return FX_INVALID("these bytes are no handle of %s; pass on all %zu that exporting gave",
                          kind == FX_IPC_EVENT ? "an event" : "memory", sizeof *handle);
    return FALX_OK;
}

#endif
