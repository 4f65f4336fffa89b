#include "base/data/guess.h"
#include "core/program/program.h"

#include <string.h>

static falx_status fail_to_find(const falx_program *program, const char *name)
{
    fx_buffer names = {0};
    fx_guess guess = {name ? name : ""};
    for (size_t i = 0; i < program->kernel_count; i++) {
        fx_buffer_list(&names, program->kernels[i].info.name);
        fx_guess_offer(&guess, program->kernels[i].info.name);
    }
    falx_status status = FALX_ERROR_NOT_FOUND;
    if (program->kernel_count == 0)
        fx_set_error("the program has no kernels");
    else if (name)
        fx_set_error("the program has no kernel '%s'%s; it has %s", name, guess.hint,
                     fx_buffer_text(&names));
    else
        status = FX_INVALID("the program has %zu kernels, so name one: %s", program->kernel_count,
                            fx_buffer_text(&names));
    fx_buffer_free(&names);
    return status;
}

/* A SYCL kernel's closure has its mangled type. */
static bool is_called(const fx_signature *signature, const char *name)
{
    return strcmp(name, signature->name) == 0 || strcmp(name, signature->symbol) == 0 ||
           (signature->param_count > 0 && strncmp(name, "_ZTS", strlen("_ZTS")) == 0 &&
            strcmp(name, signature->params[0].info.type) == 0);
}

falx_status falx_program_get_kernel(falx_program *program, const char *name, falx_kernel **kernel)
{
    FX_ENTER();
    FX_REQUIRE(program);
    FX_REQUIRE(kernel);
    for (size_t i = 0; i < program->kernel_count; i++) {
        const fx_signature *signature = program->kernels[i].signature;
        if (name ? is_called(signature, name) : program->kernel_count == 1) {
            *kernel = &program->kernels[i];
            return FALX_OK;
        }
    }
    return fail_to_find(program, name);
}

falx_kernel *falx_program_kernel_at(falx_program *program, size_t index)
{
    return program && index < program->kernel_count ? &program->kernels[index] : NULL;
}

const falx_kernel_info *falx_kernel_get_info(const falx_kernel *kernel)
{
    return kernel ? &kernel->info : NULL;
}

falx_status falx_kernel_query(const falx_kernel *kernel, falx_kernel_fact fact, uint64_t *value)
{
    static const char *const names[] = {[FALX_KERNEL_REGISTERS] = "registers",
                                        [FALX_KERNEL_SPILL_BYTES] = "spills"};
    FX_ENTER();
    FX_REQUIRE(kernel);
    FX_REQUIRE(value);
    if ((size_t)fact >= FX_COUNT(names))
        return FX_INVALID("%s: %d is not a falx_kernel_fact", __func__, (int)fact);
    const fx_backend *backend = kernel->program->device_context->backend;
    uint64_t told = FX_UNKNOWN_FACT;
    if (backend->function_query)
        FX_TRY(backend->function_query(kernel->function, fact, &told));
    if (told == FX_UNKNOWN_FACT)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "%s does not tell a kernel's %s",
                       kernel->program->device->info.selector, names[fact]);
    *value = told;
    return FALX_OK;
}
