/* SPIR-V as a driver is given it. */
#ifndef FX_BACKEND_SPIRV_H
#define FX_BACKEND_SPIRV_H

#include "backend/backend.h"
#include "base/data/arena.h"

/* Gives an aligned copy of the image's code, or NULL when out of memory. A driver refuses a whole
 * module if one kernel requires a size of sub-group that the device lacks. So where the signatures
 * have such a size, which makes the launch fail, the copy is without those requirements. */
const void *fx_spirv_for_device(fx_arena *arena, const fx_device_desc *device,
                                const fx_image *image, size_t *size);

#endif
