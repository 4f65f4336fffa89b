/* Loads the shared objects that falx-cc makes, from memory. */
#include "backend/native_cpu/native_cpu.h"

#include "base/support/error.h"
#include "base/system/file.h"
#include "image/cpu_features.h"
#include "image/native/elf_file.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define HOST_IMAGE_KIND FX_IMAGE_X86_64
#else
#define HOST_IMAGE_KIND (-1)
#endif

falx_status fx_cpu_image_rank(const fx_device_desc *device, const fx_image *image, int *rank)
{
    (void)device;
    if ((int)image->kind != HOST_IMAGE_KIND)
        return FX_INVALID("it is not code for this processor");
    uint64_t missing = image->cpu_features & ~fx_cpu_features_of_host();
    if (missing) {
        const char *name = fx_cpu_feature_name((size_t)__builtin_ctzll(missing));
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "it needs %s, which this processor lacks",
                       name ? name : "an instruction set of a later falx");
    }
    *rank = __builtin_popcountll(image->cpu_features);
    return FALX_OK;
}

/* dlopen hands back any library that it has loaded under the same path, and descriptor numbers
 * come round again. So the path spells a serial number in "./" and "/", which change nothing. */
static void format_unique_path(int descriptor, fx_buffer *path)
{
    static _Atomic uint64_t loads;
    fx_buffer_format(path, "/proc/self/fd/");
    for (uint64_t serial = atomic_fetch_add(&loads, 1) + 1; serial > 0; serial >>= 1)
        fx_buffer_format(path, serial & 1 ? "./" : "/");
    fx_buffer_format(path, "%d", descriptor);
}

static falx_status open_library(int descriptor, void **library)
{
    fx_buffer path = {0};
    falx_status status = FALX_OK;
    /* Another copy of falx in this process may hold a path; then the next one is tried. */
    for (void *taken = &path; taken;) {
        path.size = 0;
        format_unique_path(descriptor, &path);
        taken = path.failed ? NULL : dlopen(path.data, RTLD_LAZY | RTLD_NOLOAD);
        if (taken)
            dlclose(taken);
    }
    if (path.failed)
        status = FX_NO_MEMORY("a program");
    else if (!(*library = dlopen(path.data, RTLD_NOW | RTLD_LOCAL)))
        status = FX_FAIL(FALX_ERROR_IO,
                         "cannot load the CPU code, which needs /proc and executable in-memory "
                         "files: %s",
                         dlerror());
    fx_buffer_free(&path);
    return status;
}

falx_status fx_cpu_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                               fx_module **module)
{
    (void)arena;
    FX_TRY(fx_elf_check(image->code, image->code_size));
    int descriptor;
    FX_TRY(fx_file_in_memory("falx-kernels", image->code, image->code_size, &descriptor));
    void *library = NULL;
    falx_status status = open_library(descriptor, &library);
    close(descriptor);
    FX_TRY(status);

    *module = malloc(sizeof **module);
    if (!*module) {
        dlclose(library);
        return FX_NO_MEMORY("a program");
    }
    **module = (fx_module){.refs = 1, .pool = context, .library = library};
    return FALX_OK;
}

void fx_cpu_module_release(fx_module *module)
{
    if (!fx_refs_drop(&module->refs))
        return;
    dlclose(module->library);
    fx_arena_free(&module->functions);
    free(module);
}

falx_status fx_cpu_function_open(fx_module *module, const fx_signature *signature,
                                 fx_function **function, fx_function_limits *limits)
{
    void *entry = dlsym(module->library, signature->symbol);
    if (!entry)
        return FX_INVALID("the bundle lists kernel '%s' but lacks its code; build it again",
                          signature->name);
    *function = fx_arena_array(&module->functions, 1, sizeof **function);
    if (!*function)
        return FX_NO_MEMORY("a kernel");
    **function = (fx_function){.module = module, .signature = signature};
    memcpy((void *)&(*function)->entry, (const void *)&entry, sizeof entry);
    *limits = (fx_function_limits){FX_CPU_MAX_GROUP_SIZE, signature->local_bytes};
    return FALX_OK;
}
