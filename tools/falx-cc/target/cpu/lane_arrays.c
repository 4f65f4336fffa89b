/* Private arrays in a vector of work-items. If an array is only read and written in elements of one
 * size, its lanes are interleaved, so that a uniform index is one vector access. */
#include "target/cpu/kernel.h"

#include "base/support/tuning.h"
#include "image/cpu_abi.h"

enum {
    /* A whole group's elements lie far apart, and more would fight for the cache's sets. Longer
     * arrays are interleaved among FX_CPU_ITEM_ROUNDING work-items at a time. */
    MAX_ITEM_ELEMENTS = 64
};

typedef struct private_array {
    LLVMModuleRef module;
    ir_values accesses;
    size_t element_bytes; /* 0 until one is seen */
} private_array;

static bool note_access(private_array *array, LLVMValueRef access, LLVMValueRef pointer)
{
    bool escapes = LLVMIsAStoreInst(access) && LLVMGetOperand(access, 0) == pointer;
    size_t bytes = ir_size_of(array->module, ir_accessed_type(access));
    bool fits = !escapes && LLVMGetAlignment(access) >= bytes && fx_is_power_of_two(bytes) &&
                (array->element_bytes == 0 || array->element_bytes == bytes);
    array->element_bytes = bytes;
    ir_values_add(&array->accesses, access);
    return fits;
}

/* False if the array cannot be interleaved. */
static bool find_accesses(private_array *array, LLVMValueRef start)
{
    ir_values pointers = {0};
    ir_values_add(&pointers, start);
    for (size_t next = 0; next < pointers.count; next++) {
        ir_values users = ir_users(pointers.at[next]);
        for (size_t i = 0; i < users.count; i++) {
            LLVMValueRef user = users.at[i];
            if (LLVMIsAGetElementPtrInst(user))
                ir_values_add(&pointers, user);
            else if (ir_marks_lifetime(user))
                LLVMInstructionEraseFromParent(user);
            else if (!ir_is_access(user) || !note_access(array, user, pointers.at[next]))
                return false;
        }
    }
    return array->element_bytes > 0;
}

static LLVMValueRef times(LLVMValueRef value, size_t factor)
{
    return LLVMBuildMul(ir_builder, value, ir_int(ir_i64, factor), "");
}

/* `slot` is where the own first element lies, and `width` how far apart the others do. */
static void interleave(const private_array *array, LLVMValueRef start, LLVMValueRef slot,
                       LLVMValueRef width)
{
    size_t bytes = array->element_bytes;
    LLVMValueRef own = ir_add(start, times(slot, bytes));
    for (size_t i = 0; i < array->accesses.count; i++) {
        LLVMValueRef access = array->accesses.at[i];
        LLVMPositionBuilderBefore(ir_builder, access);
        LLVMValueRef offset = LLVMBuildPtrDiff2(ir_builder, ir_i8, ir_address(access), start, "");
        LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0,
                       ir_add(own, LLVMBuildMul(ir_builder, offset, width, "")));
        LLVMSetAlignment(access, (unsigned)bytes);
    }
}

bool cpu_interleave_item_array(cpu_kernel *kernel, LLVMValueRef variable, size_t bytes)
{
    private_array array = {LLVMGetGlobalParent(kernel->step)};
    if (!find_accesses(&array, variable))
        return false;
    LLVMValueRef start = cpu_reserve_item_array(kernel, bytes, array.element_bytes);
    ir_replace(variable, start);
    LLVMValueRef item = LLVMGetParam(kernel->step, CPU_ITEM);
    size_t elements = bytes / array.element_bytes;
    if (elements <= MAX_ITEM_ELEMENTS) {
        interleave(&array, start, item, LLVMGetParam(kernel->step, CPU_ITEM_SLOTS));
        return true;
    }
    LLVMValueRef block = ir_int(ir_i64, FX_CPU_ITEM_ROUNDING);
    LLVMValueRef earlier =
        times(LLVMBuildUDiv(ir_builder, item, block, ""), FX_CPU_ITEM_ROUNDING * (elements - 1));
    interleave(&array, start, ir_add(item, earlier), block);
    return true;
}

LLVMValueRef cpu_lane_memory(const cpu_kernel *kernel, LLVMValueRef function)
{
    return ir_add(LLVMGetParam(function, CPU_PRIVATE_MEMORY),
                  times(LLVMGetParam(function, CPU_ITEM_SLOTS), kernel->signature->item_bytes));
}

size_t cpu_lay_out_lane_arrays(const cpu_kernel *kernel, LLVMValueRef function, unsigned width)
{
    size_t offset = kernel->signature->shared_private_bytes;
    LLVMValueRef lane = LLVMGetParam(function, CPU_LANE);
    ir_values arrays = ir_private_variables(function);
    for (size_t i = 0; i < arrays.count; i++) {
        LLVMValueRef variable = arrays.at[i];
        private_array array = {LLVMGetGlobalParent(function)};
        size_t bytes = fx_align_up(ir_size_of(array.module, LLVMGetAllocatedType(variable)) *
                                       LLVMConstIntGetZExtValue(LLVMGetOperand(variable, 0)),
                                   LLVMGetAlignment(variable));
        bool can_interleave = find_accesses(&array, variable);
        LLVMPositionBuilderBefore(ir_builder, variable);
        LLVMValueRef start = ir_add(cpu_lane_memory(kernel, function), ir_int(ir_i64, offset));
        LLVMReplaceAllUsesWith(variable,
                               can_interleave ? start : ir_add(start, times(lane, bytes)));
        if (can_interleave)
            interleave(&array, start, lane, ir_int(ir_i64, width));
        LLVMInstructionEraseFromParent(variable);
        offset += fx_align_up(bytes * width, FX_MAX_ALIGNMENT);
    }
    return offset;
}
