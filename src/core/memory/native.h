/* Takes memory from a back end. */
#ifndef FX_NATIVE_MEMORY_H
#define FX_NATIVE_MEMORY_H

#include "core/memory/allocations.h"

falx_status fx_native_check_request(const falx_device *device, falx_memory_kind kind, size_t bytes);
/* Sets the allocation's addresses, and enters it in the table. */
falx_status fx_native_allocate(fx_allocation *allocation, size_t alignment);

#endif
