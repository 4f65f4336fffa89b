/* Tells LLVM that local and global memory do not overlap, which it does not assume for a CPU. So a
 * sum in one stays in a register while a loop reads the other. */
#include "target/cpu/passes/passes.h"

#include "support/memory.h"

#include <string.h>

static LLVMMetadataRef named_node(const char *name, LLVMMetadataRef parent)
{
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(ir_context, name, strlen(name)), parent};
    return LLVMMDNodeInContext2(ir_context, parts, parent ? 2 : 1);
}

static void add_to_list(LLVMValueRef access, const char *list, LLVMMetadataRef scope)
{
    LLVMValueRef old = LLVMGetMetadata(access, ir_metadata_kind(list));
    unsigned count = old ? LLVMGetMDNodeNumOperands(old) : 0;
    LLVMValueRef *scopes = CC_NEW(count + 1, LLVMValueRef);
    if (old)
        LLVMGetMDNodeOperands(old, scopes);
    scopes[count] = LLVMMetadataAsValue(ir_context, scope);
    LLVMSetMetadata(access, ir_metadata_kind(list),
                    LLVMMDNodeInContext(ir_context, scopes, count + 1));
}

void cpu_keep_spaces_apart(LLVMValueRef step)
{
    LLVMMetadataRef local = named_node("falx.local", named_node("falx.spaces", NULL));
    ir_values all = ir_instructions(step);
    for (size_t i = 0; i < all.count; i++) {
        unsigned space = ir_is_access(all.at[i])
                             ? LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(all.at[i])))
                             : 0;
        if (space != 0)
            add_to_list(all.at[i], space == IR_LOCAL_SPACE ? "alias.scope" : "noalias", local);
    }
}
