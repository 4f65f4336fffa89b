/* Moves local and private arrays into the thread's scratch memory; see image/cpu_abi.h. */
#include "target/cpu/kernel.h"

#include "support/errors.h"

#include "base/support/tuning.h"

/* Kernels also run on users' threads, whose stacks may be small. */
#define MAX_STACK_BYTES (16 * FX_KIB)
#define MAX_ARRAY_BYTES (1024 * FX_MIB)

/* Returns the offset of `bytes` more after *used. */
static size_t reserve(const cpu_kernel *kernel, size_t *used, size_t bytes, size_t alignment)
{
    size_t offset = fx_align_up(*used, fx_min(fx_max(alignment, 1), FX_MAX_ALIGNMENT));
    if (offset + bytes > MAX_ARRAY_BYTES)
        cc_reject("kernel '%s' has more than %zu MiB of local or private arrays; pass a buffer",
                  kernel->signature->name, MAX_ARRAY_BYTES / FX_MIB);
    *used = offset + bytes;
    return offset;
}

/* The arrays are laid out downwards from the `local` arguments, in the order of their first use. */
static LLVMValueRef place_if_local(LLVMValueRef variable, void *context)
{
    if (!ir_is_local_pointer(LLVMTypeOf(variable)))
        return variable;
    cpu_kernel *kernel = context;
    size_t bytes = ir_size_of(LLVMGetGlobalParent(variable), LLVMGlobalGetValueType(variable));
    size_t *used = &kernel->signature->local_bytes;
    reserve(kernel, used, bytes, 1);
    size_t depth = reserve(kernel, used, 0, fx_max(LLVMGetAlignment(variable), 16));
    return ir_offset(LLVMGetParam(kernel->step, CPU_LOCAL_MEMORY), ir_int(ir_i64, -depth));
}

void cpu_lay_out_local_arrays(cpu_kernel *kernel)
{
    ir_map_variables(kernel->step, place_if_local, kernel);
    reserve(kernel, &kernel->signature->local_bytes, 0, FX_MAX_ALIGNMENT);
}

LLVMValueRef cpu_reserve_item_array(cpu_kernel *kernel, size_t bytes, size_t alignment)
{
    size_t offset = reserve(kernel, &kernel->signature->item_bytes, bytes, alignment);
    return ir_offset(LLVMGetParam(kernel->step, CPU_PRIVATE_MEMORY),
                     LLVMBuildNUWMul(ir_builder, LLVMGetParam(kernel->step, CPU_ITEM_SLOTS),
                                     ir_int(ir_i64, offset), ""));
}

LLVMValueRef cpu_reserve_item_memory(cpu_kernel *kernel, size_t bytes, size_t alignment)
{
    size_t stride = fx_align_up(bytes, fx_max(alignment, 1));
    LLVMValueRef item = LLVMGetParam(kernel->step, CPU_ITEM);
    return LLVMBuildInBoundsGEP2(ir_builder, LLVMArrayType2(ir_i8, stride),
                                 cpu_reserve_item_array(kernel, stride, alignment), &item, 1, "");
}

static size_t bytes_of(const cpu_kernel *kernel, LLVMValueRef array)
{
    LLVMValueRef count = LLVMGetOperand(array, 0);
    if (!LLVMIsAConstantInt(count))
        cc_reject("kernel '%s' has an array of variable length", kernel->signature->name);
    return ir_size_of(LLVMGetGlobalParent(kernel->step), LLVMGetAllocatedType(array)) *
           LLVMConstIntGetZExtValue(count);
}

void cpu_lay_out_private_arrays(cpu_kernel *kernel, LLVMBasicBlockRef prologue)
{
    ir_values arrays = ir_private_variables(kernel->step);
    size_t total = 0;
    for (size_t i = 0; i < arrays.count; i++)
        total += bytes_of(kernel, arrays.at[i]);
    bool has_barriers = kernel->region_count > 1;
    kernel->shares_private_memory =
        total > MAX_STACK_BYTES && !has_barriers && cpu_collectives(kernel->step).count == 0;

    size_t *shared_bytes = &kernel->signature->shared_private_bytes;
    for (size_t i = 0; i < arrays.count; i++) {
        LLVMPositionBuilderAtEnd(ir_builder, prologue);
        LLVMValueRef array = arrays.at[i];
        size_t bytes = bytes_of(kernel, array), alignment = LLVMGetAlignment(array);
        if (has_barriers) {
            if (cpu_interleave_item_array(kernel, array, bytes))
                continue;
            ir_move_private_variable(array, cpu_reserve_item_memory(kernel, bytes, alignment));
            kernel->keeps_private_addresses = true;
        } else if (kernel->shares_private_memory) {
            size_t offset = reserve(kernel, shared_bytes, bytes, alignment);
            ir_move_private_variable(
                array,
                ir_offset(LLVMGetParam(kernel->step, CPU_PRIVATE_MEMORY), ir_int(ir_i64, offset)));
        } else {
            /* Anywhere but in the first block, the stack would grow with each work-item. */
            LLVMInstructionRemoveFromParent(array);
            LLVMInsertIntoBuilder(ir_builder, array);
        }
    }
    reserve(kernel, shared_bytes, 0, FX_MAX_ALIGNMENT);
}
