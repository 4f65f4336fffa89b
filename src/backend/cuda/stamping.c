/* The versions of a module's kernels that stamp themselves. They are a module of their own, so an
 * untimed launch runs the very code that it was given. */
#include "backend/cuda/timing.h"

#include "base/support/log.h"

#include <stdlib.h>

enum {
    REGISTER_UNIT = 8,      /* in which a thread's are allotted */
    HARMLESS_REGISTERS = 32 /* with so few, an SM holds all the warps that it can */
};

/* The text is used up, so that a module is tried only once. */
static falx_status load(fx_module *module, const fx_cuda_timer *timer)
{
    fx_buffer text = {0};
    falx_status status =
        fx_ptx_add_stamps(module->ptx, timer->cells.rows, FX_CUDA_ROW_BYTES, &text);
    free(module->ptx);
    module->ptx = NULL;
    if (status == FALX_OK)
        status = fx_cuda_load_code(text.data, module->most_registers, &module->stamping);
    fx_buffer_free(&text);
    return status;
}

static size_t allotted_registers(const fx_cuda_needs *needs)
{
    return fx_max(fx_align_up((size_t)needs->registers, REGISTER_UNIT), HARMLESS_REGISTERS);
}

static falx_status prepare(fx_function *function)
{
    fx_module *module = function->module;
    FX_TRY(fx_cuda_timer_open(module->context));
    if (module->ptx)
        FX_TRY(load(module, atomic_load(&module->context->timer)));
    if (!module->stamping)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "its program has no PTX that can be used");
    CUfunction stamping;
    fx_cuda_needs needs;
    FX_TRY(fx_cuda_resolve(function, module->stamping, &stamping, &needs));
    const fx_cuda_needs *own = &function->needs;
    if (allotted_registers(&needs) > allotted_registers(own) ||
        needs.spill_bytes > own->spill_bytes || needs.most_threads < own->most_threads)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "it would need more registers");
    atomic_store(&function->stamping, stamping);
    return FALX_OK;
}

void fx_cuda_function_prepare_timing(fx_function *function)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_cuda_scope scope;
    falx_status status = fx_cuda_enter_relaxed(function->module->context->handle, &scope);
    if (status == FALX_OK)
        status = fx_cuda_leave(&scope, prepare(function));
    if (status != FALX_OK)
        fx_log("kernel '%s' does not stamp itself: %s", function->signature->name,
               falx_last_error());
    fx_error_restore(&saved, FALX_OK);
}
