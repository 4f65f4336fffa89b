/* Modules: the shared objects that falx-cc makes. */
#include "backend/native_cpu/native_cpu.h"

#include "base/support/error.h"
#include "image/cpu_features.h"
#include "image/native/elf_file.h"

#include <stdlib.h>
#include <string.h>

falx_status fx_cpu_image_rank(const fx_device_desc *device, const fx_image *image, int *rank)
{
    (void)device;
    if (image->kind != FX_IMAGE_OF_HOST)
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

falx_status fx_cpu_module_open(fx_native_context *context, fx_arena *arena, fx_image *image,
                               fx_module **module)
{
    (void)arena;
    FX_TRY(fx_elf_check(image->code, image->code_size));
    fx_cpu_library library;
    FX_TRY(fx_cpu_library_open(image->code, image->code_size, image->path, &library));
    *module = malloc(sizeof **module);
    if (!*module) {
        fx_cpu_library_close(&library);
        return FX_NO_MEMORY("a program");
    }
    **module = (fx_module){
        .refs = 1, .pool = context, .library = library, .has_checks = image->has_checks};
    return FALX_OK;
}

void fx_cpu_module_release(fx_module *module)
{
    if (!fx_refs_drop(&module->refs))
        return;
    fx_cpu_library_close(&module->library);
    fx_arena_free(&module->functions);
    free(module);
}

falx_status fx_cpu_function_open(fx_module *module, const fx_signature *signature,
                                 fx_function **function, fx_function_limits *limits)
{
    void *entry = fx_cpu_library_find(&module->library, signature->symbol);
    const char *table =
        module->has_checks
            ? fx_arena_format(&module->functions, FX_CHECK_TABLE_PREFIX "%s", signature->name)
            : NULL;
    if (module->has_checks && !table)
        return FX_NO_MEMORY("a kernel");
    const fx_check_table *checks = table ? fx_cpu_library_find(&module->library, table) : NULL;
    if (!entry || (table && !checks))
        return FX_INVALID("the bundle lists kernel '%s' but lacks its code; build it again",
                          signature->name);
    *function = fx_arena_array(&module->functions, 1, sizeof **function);
    if (!*function)
        return FX_NO_MEMORY("a kernel");
    **function =
        (fx_function){.module = module,
                      .signature = signature,
                      .checks = checks,
                      .check_args_at = checks ? signature->arg_bytes - sizeof(fx_check_args) : 0};
    memcpy((void *)&(*function)->entry, (const void *)&entry, sizeof entry);
    *limits = (fx_function_limits){FX_CPU_MAX_GROUP_SIZE, signature->local_bytes, .checks = checks};
    return FALX_OK;
}
