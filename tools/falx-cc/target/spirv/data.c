/* SPIR-V has no way to write data that points to itself, and drivers are poor at addresses in any
 * initialiser. So such data starts with zeros in their place, and kernels fill them in. Work-items
 * that do so at the same time write the same values. */
#include "target/spirv/lower.h"

static bool holds_addresses(LLVMValueRef constant)
{
    ir_values targets = {0};
    ir_list_variables_in(constant, &targets);
    return targets.count > 0;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the initialiser in the source.
static void store_addresses(LLVMValueRef variable, LLVMValueRef value, size_t offset)
{
    if (!holds_addresses(value))
        return;
    LLVMTypeRef type = LLVMTypeOf(value);
    for (unsigned i = 0; i < ir_part_count(type); i++)
        store_addresses(variable, LLVMGetAggregateElement(value, i),
                        offset + ir_offset_of(LLVMGetGlobalParent(variable), type, i));
    if (ir_part_count(type) == 0)
        LLVMSetAlignment(
            LLVMBuildStore(ir_builder, value, ir_offset(variable, ir_int(ir_i64, offset))), 1);
}

/* Those that the kernel can reach. */
static ir_values list_variables(LLVMValueRef kernel)
{
    ir_values all = ir_instructions(kernel), reached = {0}, found = {0};
    for (size_t i = 0; i < all.count; i++)
        for (unsigned o = 0; o < ir_operand_count(all.at[i]); o++)
            if (LLVMIsAConstant(LLVMGetOperand(all.at[i], o)))
                ir_list_variables_in(LLVMGetOperand(all.at[i], o), &reached);
    for (size_t i = 0; i < reached.count; i++) {
        LLVMValueRef contents = LLVMGetInitializer(reached.at[i]);
        if (holds_addresses(contents)) {
            ir_values_add(&found, reached.at[i]);
            ir_list_variables_in(contents, &reached);
        }
    }
    return found;
}

void spirv_lower_addresses_in_data(LLVMValueRef kernel)
{
    ir_values variables = list_variables(kernel);
    if (variables.count == 0)
        return;
    LLVMValueRef is_filled =
        LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(kernel), ir_i32, "", IR_GLOBAL_SPACE);
    LLVMSetInitializer(is_filled, ir_int(ir_i32, 0));
    LLVMSetLinkage(is_filled, LLVMInternalLinkage);

    ir_position_at_start(kernel);
    LLVMValueRef seen = LLVMBuildLoad2(ir_builder, ir_i32, is_filled, "");
    LLVMSetOrdering(seen, LLVMAtomicOrderingAcquire);
    LLVMValueRef turns = spirv_binary_by(LLVMXor, seen, 1);
    spirv_counted_loop(LLVMGetNextInstruction(turns), turns);
    for (size_t i = 0; i < variables.count; i++) {
        LLVMSetGlobalConstant(variables.at[i], false);
        store_addresses(variables.at[i], LLVMGetInitializer(variables.at[i]), 0);
    }
    LLVMSetOrdering(LLVMBuildStore(ir_builder, ir_int(ir_i32, 1), is_filled),
                    LLVMAtomicOrderingRelease);
}
