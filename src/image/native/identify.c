#include "image/native/identify.h"

#include "image/native/amdgpu.h"
#include "image/native/elf_file.h"
#include "image/native/ptx.h"
#include "image/native/spirv.h"

#include <elf.h>

fx_image_kind fx_image_identify(const void *bytes, size_t size)
{
    if (fx_amdgpu_recognise(bytes, size))
        return FX_IMAGE_AMDGPU;
    if (fx_spirv_recognise(bytes, size))
        return FX_IMAGE_SPIRV;
    if (fx_elf_machine(bytes, size) != EM_NONE)
        return fx_elf_machine(bytes, size) == EM_CUDA ? FX_IMAGE_CUBIN : FX_IMAGE_UNKNOWN;
    return fx_ptx_recognise(bytes, size) ? FX_IMAGE_PTX : FX_IMAGE_UNKNOWN;
}
