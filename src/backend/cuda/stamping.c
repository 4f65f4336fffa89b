/* The versions of a module's kernels that stamp themselves. They are a module of their own, so an
 * untimed launch runs the very code that it was given. */
#include "backend/cuda/timing.h"

#include "base/support/log.h"

static falx_status load(fx_module *module, const fx_cuda_timer *timer)
{
    fx_buffer text = {0};
    module->has_tried_stamping = true;
    falx_status status =
        fx_ptx_add_stamps(module->ptx, timer->cells.rows, FX_CUDA_ROW_BYTES, &text);
    if (status == FALX_OK)
        status = fx_cuda_load_code(module->context, text.data, module->most_registers,
                                   &module->stamping);
    fx_buffer_free(&text);
    return status;
}

static falx_status prepare(fx_function *function)
{
    fx_module *module = function->module;
    FX_TRY(fx_cuda_timer_open(module->context));
    if (module->ptx && !module->has_tried_stamping)
        FX_TRY(load(module, atomic_load(&module->context->timer)));
    if (!module->stamping)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "its program has no PTX that can be used");
    CUfunction stamping;
    FX_TRY(fx_cuda_find_version(function, module->stamping, &stamping));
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
