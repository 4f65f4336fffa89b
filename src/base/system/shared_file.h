/* Files in memory that other processes of the same user and PID namespace can map. They have no
 * path, so a process that dies leaves nothing behind. */
#ifndef FX_SHARED_FILE_H
#define FX_SHARED_FILE_H

#include "base/support/common.h"

/* Finds the file for as long as that process has it open. */
typedef struct fx_shared_name {
    uint64_t id; /* random */
    int32_t process, descriptor;
} fx_shared_name;

falx_status fx_random_id(uint64_t *id);

/* Both give the name under which this process has the file; closing its descriptor ends that. */
falx_status fx_shared_file_create(size_t bytes, fx_shared_name *own);
/* FALX_ERROR_PEER_LOST if the other process no longer has it. */
falx_status fx_shared_file_open(const fx_shared_name *theirs, size_t bytes, fx_shared_name *own);

/* `*start` is NULL, or the pages to replace. */
falx_status fx_shared_file_map(const fx_shared_name *own, size_t bytes, void **start);

/* A process holds a numbered place in the file until it closes any descriptor of it, or ends. Its
 * children do not. The second sees only the places of other processes. */
falx_status fx_shared_file_take_place(const fx_shared_name *own, uint32_t place);
bool fx_shared_file_is_place_taken(const fx_shared_name *own, uint32_t place);

#endif
