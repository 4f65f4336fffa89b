#include "core/context/context.h"

#include "core/context/device_context.h"

#include <stdlib.h>

static falx_status check_devices(falx_device *const *devices, size_t count)
{
    if (count == 0)
        return FX_INVALID("a context needs at least one device");
    for (size_t i = 0; i < count; i++) {
        if (!devices[i])
            return FX_INVALID("device %zu of the new context is NULL", i);
        if (devices[i]->info.platform != devices[0]->info.platform)
            return FX_INVALID("%s and %s are of different platforms, so they need a context each",
                              devices[0]->info.selector, devices[i]->info.selector);
        for (size_t j = 0; j < i; j++)
            if (devices[j] == devices[i])
                return FX_INVALID("%s is listed twice for the new context",
                                  devices[i]->info.selector);
    }
    return FALX_OK;
}

falx_status falx_context_create(falx_device *const *devices, size_t count, falx_context **context)
{
    FX_ENTER();
    FX_REQUIRE(devices);
    FX_REQUIRE(context);
    FX_TRY(check_devices(devices, count));
    falx_context *created = malloc(sizeof *created + count * sizeof(falx_device *));
    if (!created)
        return FX_NO_MEMORY("a context");
    *created =
        (falx_context){.refs = 1, .devices = (falx_device **)(created + 1), .device_count = count};
    for (size_t i = 0; i < count; i++)
        created->devices[i] = devices[i];
    *context = created;
    return FALX_OK;
}

static falx_status find_default(falx_platform *platform, falx_context **found)
{
    falx_context *known = atomic_load(&platform->default_context);
    if (!known) {
        falx_context *made = malloc(sizeof *made);
        if (!made)
            return FX_NO_MEMORY("a context");
        *made = (falx_context){.is_default = true,
                               .devices = platform->devices,
                               .device_count = platform->info.device_count};
        if (atomic_compare_exchange_strong(&platform->default_context, &known, made))
            known = made;
        else
            free(made);
    }
    *found = known;
    return FALX_OK;
}

falx_status falx_platform_default_context(falx_platform *platform, falx_context **context)
{
    FX_ENTER();
    FX_REQUIRE(platform);
    FX_REQUIRE(context);
    return find_default(platform, context);
}

falx_device *falx_context_device_at(const falx_context *context, size_t index)
{
    return context && index < context->device_count ? context->devices[index] : NULL;
}

void falx_context_retain(falx_context *context)
{
    if (context && !context->is_default)
        fx_refs_add(&context->refs);
}

void falx_context_release(falx_context *context)
{
    if (!context || fx_forked || context->is_default || !fx_refs_drop(&context->refs))
        return;
    fx_device_context *foreign = context->foreign;
    if (!foreign) {
        free(context);
        return;
    }
    if (foreign->trim_pools)
        foreign->trim_pools(foreign);
    fx_device_context_leave(foreign);
}

bool fx_context_has_device(const falx_context *context, const falx_device *device)
{
    /* A foreign context stands for one native context on one device. */
    for (; device; device = context->foreign ? NULL : device->info.parent)
        for (size_t i = 0; i < context->device_count; i++)
            if (context->devices[i] == device)
                return true;
    return false;
}

falx_status fx_context_open(falx_context **context, falx_device *device,
                            fx_device_context **device_context)
{
    if (!*context)
        FX_TRY(find_default(device->info.platform, context));
    if (!fx_context_has_device(*context, device))
        return FX_INVALID("%s is not a device of this context; pass NULL for the device's default "
                          "context",
                          device->info.selector);
    *device_context = (*context)->foreign;
    return *device_context ? FALX_OK : fx_device_context_of_device(device, device_context);
}

falx_status falx_device_get_native(falx_context *context, falx_device *device,
                                   falx_native_kind kind, void **native)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(native);
    if ((unsigned)kind > FALX_NATIVE_CONTEXT)
        return FX_INVALID("%d is not a falx_native_kind", (int)kind);
    fx_device_context *opened;
    FX_TRY(fx_context_open(&context, device, &opened));
    void *handle = opened->backend->native_handle
                       ? opened->backend->native_handle(opened->native, kind)
                       : NULL;
    if (!handle)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "%s has no native handle of that kind",
                       fx_device_backend_name(device));
    *native = handle;
    return FALX_OK;
}
