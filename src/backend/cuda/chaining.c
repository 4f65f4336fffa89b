/* In a graph, a small kernel is started while its predecessor still runs, and itself waits for that
 * one's end. This hides most of the gap between the two. */
#include "backend/cuda/cuda_backend.h"

#include "base/support/log.h"
#include "base/support/tuning.h"
#include "image/native/ptx_chain.h"

#include <string.h>

static falx_status load(fx_module *module)
{
    fx_buffer text = {0}, raised = {0};
    module->has_tried_chaining = true;
    falx_status status = fx_ptx_add_chaining(module->ptx, &text, &module->looping);
    if (status == FALX_OK && fx_cuda_raise_target(module->context, text.data, &raised))
        status = raised.failed ? FX_NO_MEMORY("a program")
                               : fx_cuda_load_code(module->context, raised.data,
                                                   module->most_registers, &module->chained);
    fx_buffer_free(&text);
    fx_buffer_free(&raised);
    return status;
}

static bool is_listed(const char *names, const char *name)
{
    for (const char *at = names; (at = strstr(at, name)); at++)
        if (at > names && at[-1] == '\n' && at[strlen(name)] == '\n')
            return true;
    return false;
}

static falx_status prepare(fx_function *function)
{
    fx_module *module = function->module;
    function->has_tried_chaining = true;
    if (module->ptx && !module->has_tried_chaining)
        FX_TRY(load(module));
    if (!module->chained)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "its program has no PTX that can be used");
    CUfunction chained;
    FX_TRY(fx_cuda_find_version(function, module->chained, &chained));
    function->chained = chained;
    function->loops = is_listed(fx_buffer_text(&module->looping), function->signature->symbol);
    return FALX_OK;
}

static bool has_version(fx_function *function)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_lock(&function->module->lock);
    if (!function->has_tried_chaining && prepare(function) != FALX_OK)
        fx_log("kernel '%s' is not chained: %s", function->signature->name, falx_last_error());
    fx_unlock(&function->module->lock);
    fx_error_restore(&saved, FALX_OK);
    return function->chained != NULL;
}

static size_t count_groups(const fx_launch *launch)
{
    return launch->groups[0] * launch->groups[1] * launch->groups[2];
}

/* A larger one would keep its predecessor's last groups from their places, or wait for its own. */
static bool is_small(const fx_launch *launch)
{
    size_t group_size = launch->local[0] * launch->local[1] * launch->local[2], resident;
    return fx_cuda_resident_groups(launch->function, group_size, launch->local_bytes, &resident) ==
               FALX_OK &&
           count_groups(launch) <= resident * FX_CUDA_CHAINED_PERCENT / 100;
}

/* Groups that start beside others are spread unevenly, which a long kernel would pay for. */
bool fx_cuda_may_chain(const fx_launch *first, const fx_launch *second)
{
    const fx_native_context *context = first->function->module->context;
    return fx_cuda.cuGraphAddDependencies_v2 && fx_cuda_architecture(context) >= 90 &&
           is_small(first) && is_small(second) && has_version(first->function) &&
           has_version(second->function) &&
           (!second->function->loops ||
            count_groups(first) + count_groups(second) <= context->sm_count);
}
