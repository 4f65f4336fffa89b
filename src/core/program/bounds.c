/* Tells a checked kernel which arrays its pointers belong to. That is settled as it is submitted:
 * a pool may lend the memory again before the kernel has run. */
#include "core/memory/quarantine.h"
#include "core/program/program.h"

#include <string.h>

enum {
    FIRST_PAGE_BYTES = 4096 /* a null pointer with an offset */
};

/* A pointer may also stand at the end of its array. */
static bool find_allocation(uint64_t address, fx_allocation *found)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): kernels have addresses as numbers.
    const char *pointer = (const char *)(uintptr_t)address;
    return address >= FIRST_PAGE_BYTES &&
           (fx_allocations_find(pointer, found) || fx_allocations_find(pointer - 1, found));
}

static fx_known_array describe(uint64_t address, bool is_submitting)
{
    fx_allocation found;
    if (!find_allocation(address, &found))
        return (fx_known_array){address < FIRST_PAGE_BYTES ? (fx_bounds){0, 0} : FX_NO_BOUNDS};
    return (fx_known_array){
        {(uintptr_t)found.start, found.bytes - (is_submitting ? found.spare_bytes : 0)},
        is_submitting ? !found.context : fx_is_in_quarantine(&found)};
}

static fx_known_array find_while_running(uint64_t address)
{
    return describe(address, false);
}

void fx_args_add_bounds(const falx_kernel *kernel, const falx_arg *args, char *block)
{
    const fx_signature *signature = kernel->signature;
    const fx_check_table *table = kernel->checks;
    fx_check_args added = {find_while_running};
    for (size_t slot = 0; slot < table->given_count; slot++) {
        uint64_t address;
        memcpy(&address, block + table->given_offsets[slot], sizeof address);
        added.given[slot] = describe(address, true);
        for (size_t i = 0; i < signature->param_count; i++)
            if (args[i].kind == FALX_ARG_ARRAY &&
                signature->params[i].offset == table->given_offsets[slot])
                added.given[slot].bounds = (fx_bounds){address, args[i].size};
    }
    memcpy(block + signature->arg_bytes - sizeof added, &added, sizeof added);
}
