/* What debuggers and profilers need of the code: names that say whose it is, a way up the stack,
 * and with -O0 its variables. */
#include "target/cpu/kernel.h"

#include "debug/debug.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    ASYNCHRONOUS_TABLES = 2
};

/* falx.version.3.1.quick becomes falx.kernel.blur.version.1.quick, and so on. */
static void name_after_kernel(const cpu_kernel *kernels, LLVMValueRef function)
{
    static const char *const parts[] = {"version", "region", "step", "apart"};
    for (size_t i = 0; i < FX_COUNT(parts); i++) {
        const char *prefix = CC_FORMAT("falx.%s.", parts[i]);
        if (strncmp(ir_name(function), prefix, strlen(prefix)) != 0)
            continue;
        char *rest;
        size_t kernel = strtoul(ir_name(function) + strlen(prefix), &rest, 10);
        ir_rename(function, CC_FORMAT("%s.%s%s", kernels[kernel].symbol, parts[i], rest));
    }
}

void cpu_describe_code(const cpu_kernel *kernels, const cc_program *program)
{
    ir_values functions = ir_functions(program->module);
    for (size_t i = 0; i < functions.count; i++) {
        name_after_kernel(kernels, functions.at[i]);
        LLVMAddAttributeAtIndex(functions.at[i], LLVMAttributeFunctionIndex,
                                ir_attribute("uwtable", ASYNCHRONOUS_TABLES));
    }
    if (program->debugging.keeps_variables)
        ir_run_own_pass(program->module, debug_unpin_variables);
}
