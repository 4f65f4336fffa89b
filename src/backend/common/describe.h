/* What back ends must say alike about one card. The texts are NULL when out of memory. */
#ifndef FX_DESCRIBE_H
#define FX_DESCRIBE_H

#include "backend/backend.h"
#include "base/data/arena.h"

/* Vendors' numbers on the PCI bus. */
enum {
    FX_VENDOR_AMD = 0x1002,
    FX_VENDOR_AMD_CPU = 0x1022,
    FX_VENDOR_NVIDIA = 0x10de,
    FX_VENDOR_INTEL = 0x8086
};

const char *fx_describe_uuid(fx_arena *arena, const void *sixteen_bytes);
const char *fx_describe_pci_address(fx_arena *arena, size_t domain, size_t bus, size_t device,
                                    size_t function);
/* "gfx90a" of "gfx90a:sramecc+:xnack-"; "" for what is no AMD target. */
const char *fx_describe_amd_architecture(fx_arena *arena, const char *target);
/* What AMD's runtimes count on that architecture: "CU" or "WGP". */
const char *fx_describe_amd_unit(const char *architecture);
/* Adds to the device's list, in any order. A device's only size is its default. */
void fx_describe_sub_group_size(falx_device_info *info, size_t size);

/* The values of the facts about atomics and fences. */
enum {
    FX_RELAXED = 0,
    FX_ACQ_REL = 1,
    FX_SEQ_CST = 2,
    FX_GROUP_SCOPE = 0,
    FX_DEVICE_SCOPE = 1,
    FX_SYSTEM_SCOPE = 2
};

/* What holds wherever falx-cc compiles the kernels, or FX_UNKNOWN_FACT. */
uint64_t fx_describe_usual_fact(const fx_device_desc *device, falx_fact fact);
/* For drivers that give 0 for what they do not know. */
static inline uint64_t fx_describe_known(uint64_t value)
{
    return value > 0 ? value : FX_UNKNOWN_FACT;
}

#endif
