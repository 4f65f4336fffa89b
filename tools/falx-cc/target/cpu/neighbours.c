/* C++ reads and writes a struct or a `vec` field by field. Where the lanes lie apart, one access to
 * all of a work-item's neighbouring fields is shorter and quicker, and may make them adjacent. */
#include "target/cpu/kernel.h"

static bool lies_apart(const uniformity *of, LLVMValueRef access)
{
    shape address = uniformity_shape(of, ir_address(access));
    int64_t bytes =
        (int64_t)ir_size_of(LLVMGetGlobalParent(of->function), ir_accessed_type(access));
    return !ir_is_vector(ir_accessed_type(access)) &&
           LLVMGetTypeKind(ir_accessed_type(access)) != LLVMPointerTypeKind &&
           (address.kind == SHAPE_VARYING || address.stride > bytes || address.stride < -bytes);
}

/* LLVM's pass leaves alone what is volatile. */
bool cpu_join_neighbours(const uniformity *of, const cpu_target *target)
{
    ir_values all = ir_instructions(of->function), hidden = {0};
    size_t candidates = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (!ir_is_access(all.at[i]) || LLVMGetVolatile(all.at[i]))
            continue;
        if (lies_apart(of, all.at[i]))
            candidates++;
        else
            ir_values_add(&hidden, all.at[i]);
    }
    if (candidates < 2)
        return false;
    for (size_t i = 0; i < hidden.count; i++)
        LLVMSetVolatile(hidden.at[i], true);
    ir_run_function_passes(of->function, target->plain_machine, "load-store-vectorizer");
    for (size_t i = 0; i < hidden.count; i++)
        LLVMSetVolatile(hidden.at[i], false);
    return true;
}
