/* Kernels that are static data of the caller. Each bundle and each kernel gets a number at its
 * first use, which indexes a table in every device context. */
#include "core/program/program.h"

#include "image/bundle/bundle.h"

#include <stdlib.h>
#include <string.h>

/* Readers take no lock, so a table that has been outgrown stays. */
typedef struct fx_embedded_table {
    struct fx_embedded_table *outgrown;
    size_t count;
    struct {
        falx_program *program;
        _Atomic(falx_kernel *) kernel;
    } entries[];
} fx_embedded_table;

/* The caller's structs cannot be declared atomic, as C++ shares them. */
static uint64_t number_of(uint64_t *slot) // NOLINT(readability-non-const-parameter)
{
    static _Atomic uint64_t last;
    uint64_t number = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (number != 0)
        return number;
    uint64_t fresh = ++last;
    return __atomic_compare_exchange_n(slot, &number, fresh, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED)
               ? fresh
               : number;
}

static void release_all(fx_embedded_programs *programs)
{
    fx_lock(&programs->lock);
    fx_embedded_table *table = atomic_exchange(&programs->table, NULL);
    for (size_t i = 0; table && i < table->count; i++) {
        falx_program *program = table->entries[i].program;
        falx_program_release(program ? program->sparing : NULL);
        falx_program_release(program);
    }
    for (fx_embedded_table *next; table; table = next) {
        next = table->outgrown;
        free(table);
    }
    fx_unlock(&programs->lock);
}

static fx_embedded_table *make_room(fx_embedded_programs *programs, uint64_t number)
{
    assert(fx_holds(&programs->lock));
    fx_embedded_table *old = atomic_load(&programs->table);
    if (old && number < old->count)
        return old;
    size_t count = 2 * (size_t)number + 1;
    fx_embedded_table *table = calloc(1, sizeof *table + count * sizeof *table->entries);
    if (!table)
        return NULL;
    table->outgrown = old;
    table->count = count;
    for (size_t i = 0; old && i < old->count; i++) {
        table->entries[i].program = old->entries[i].program;
        atomic_init(&table->entries[i].kernel, atomic_load(&old->entries[i].kernel));
    }
    programs->release = release_all;
    atomic_store(&programs->table, table);
    return table;
}

/* A back end translates a token only where that is an argument of its own. */
static falx_status check_pointers(const falx_kernel *kernel, const falx_device *device)
{
    const fx_signature *signature = kernel->signature;
    if (falx_device_has(device, FALX_ASPECT_USM_DEVICE) || signature->param_count == 0 ||
        strcmp(signature->params[0].info.name, FX_CLOSURE_WITH_POINTERS) != 0)
        return FALX_OK;
    return FX_FAIL(FALX_ERROR_KERNEL_NOT_SUPPORTED,
                   "kernel '%s' captures pointers, but %s has neither USM nor SVM; use another "
                   "device, or write the kernel in OpenCL C",
                   signature->name, falx_device_get_info(device)->selector);
}

static falx_status load(fx_device_context *device_context, falx_embedded_kernel *embedded,
                        falx_kernel **kernel)
{
    falx_embedded_bundle *bundle = embedded->bundle;
    if (!bundle->bytes)
        return FX_INVALID("a kernel calls a SYCL_EXTERNAL function of another file, and another "
                          "compiler has linked the program; link it with falx-c++");
    uint64_t of_bundle = number_of(&bundle->number), of_kernel = number_of(&embedded->number);
    fx_embedded_table *table = make_room(&device_context->embedded, fx_max(of_bundle, of_kernel));
    if (!table)
        return FX_NO_MEMORY("a program");
    falx_program **program = &table->entries[of_bundle].program;
    if (!*program)
        FX_TRY(fx_program_load_embedded(device_context, bundle->bytes,
                                        fx_bundle_stated_size(bundle->bytes, bundle->size), false,
                                        program));
    FX_TRY(falx_program_get_kernel(*program, embedded->name, kernel));
    FX_TRY(check_pointers(*kernel, device_context->device));
    FX_TRY(fx_kernel_open(*kernel));
    atomic_store_explicit(&table->entries[of_kernel].kernel, *kernel, memory_order_release);
    return FALX_OK;
}

falx_status falx_embedded_get_kernel(falx_context *context, falx_device *device,
                                     falx_embedded_kernel *embedded, falx_kernel **kernel)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(embedded);
    FX_REQUIRE(embedded->bundle);
    FX_REQUIRE(kernel);
    fx_device_context *device_context;
    FX_TRY(fx_context_open(&context, device, &device_context));
    uint64_t number = number_of(&embedded->number);
    fx_embedded_table *table =
        atomic_load_explicit(&device_context->embedded.table, memory_order_acquire);
    falx_kernel *found =
        table && number < table->count
            ? atomic_load_explicit(&table->entries[number].kernel, memory_order_acquire)
            : NULL;
    falx_status status = FALX_OK;
    if (!found) {
        fx_lock(&device_context->embedded.lock);
        status = load(device_context, embedded, &found);
        fx_unlock(&device_context->embedded.lock);
    }
    if (status == FALX_OK)
        *kernel = found;
    return status;
}

static falx_status load_sparing(falx_kernel *kernel)
{
    falx_program *program = kernel->program;
    if (!program->sparing)
        FX_TRY(fx_program_load_embedded(program->device_context, program->embedded_bytes,
                                        program->embedded_size, true, &program->sparing));
    falx_kernel *sparing = &program->sparing->kernels[kernel - program->kernels];
    FX_TRY(fx_kernel_open(sparing));
    atomic_store_explicit(&kernel->sparing, sparing, memory_order_release);
    return FALX_OK;
}

falx_status fx_kernel_spare_registers(falx_kernel **kernel, size_t group_size)
{
    const falx_program *program = (*kernel)->program;
    if (program->context || !program->is_ptx ||
        group_size > program->device->info.max_work_group_size)
        return FALX_OK;
    if (!atomic_load_explicit(&(*kernel)->sparing, memory_order_acquire)) {
        fx_lock(&program->device_context->embedded.lock);
        falx_status status = load_sparing(*kernel);
        fx_unlock(&program->device_context->embedded.lock);
        FX_TRY(status);
    }
    *kernel = atomic_load_explicit(&(*kernel)->sparing, memory_order_acquire);
    return FALX_OK;
}
