/* Makes a kernel count on no more alignment than it gets, and get all that it asks for. */
#include "lower/lower.h"

#include "ir/ir.h"

#include "base/support/tuning.h"

#include <string.h>

/* Only private memory cannot be the caller's. */
static unsigned trusted_alignment(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == 0 ? FX_MAX_ALIGNMENT
                                                                : CC_TRUSTED_ALIGNMENT;
}

static bool exceeds_trust(LLVMValueRef pointer, LLVMAttributeRef alignment)
{
    return alignment && LLVMGetEnumAttributeValue(alignment) > trusted_alignment(pointer);
}

/* Copies and fills are calls. */
static void relax(LLVMValueRef at)
{
    if (ir_is_access(at) && LLVMGetAlignment(at) > trusted_alignment(ir_address(at)))
        LLVMSetAlignment(at, trusted_alignment(ir_address(at)));
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    for (unsigned i = 0; LLVMIsAMemIntrinsic(at) && i < ir_operand_count(at); i++) {
        LLVMValueRef pointer = LLVMGetOperand(at, i);
        if (exceeds_trust(pointer, LLVMGetCallSiteEnumAttribute(at, i + 1, kind)))
            LLVMAddCallSiteAttribute(at, i + 1, ir_attribute("align", trusted_alignment(pointer)));
    }
}

void cc_relax_alignment(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef pointer = LLVMGetParam(function, i);
        if (!ir_find_attribute(function, i + 1, "byval") &&
            exceeds_trust(pointer, ir_find_attribute(function, i + 1, "align")))
            LLVMAddAttributeAtIndex(function, i + 1,
                                    ir_attribute("align", trusted_alignment(pointer)));
    }
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        relax(all.at[i]);
}

static LLVMValueRef round_up(LLVMValueRef address, unsigned alignment)
{
    return ir_offset(address, ir_bytes_to_alignment(address, alignment));
}

/* The room is a multiple of the alignment, as Intel's CPU driver rounds once for all lanes. */
static void realign_private(LLVMModuleRef module, LLVMValueRef variable)
{
    unsigned alignment = LLVMGetAlignment(variable);
    size_t bytes = fx_align_up(ir_size_of(module, LLVMGetAllocatedType(variable)), alignment);
    LLVMPositionBuilderBefore(ir_builder, variable);
    LLVMValueRef room = LLVMBuildArrayAlloca(ir_builder, LLVMArrayType2(ir_i8, bytes + alignment),
                                             LLVMGetOperand(variable, 0), "");
    LLVMSetAlignment(room, FX_MAX_ALIGNMENT);
    ir_move_private_variable(variable, round_up(room, alignment));
}

static LLVMValueRef realign_local(LLVMValueRef variable, void *local_alignment)
{
    unsigned alignment = LLVMGetAlignment(variable), given = *(unsigned *)local_alignment;
    if (!ir_is_local_pointer(LLVMTypeOf(variable)) || alignment <= given)
        return variable;
    LLVMModuleRef module = LLVMGetGlobalParent(variable);
    size_t bytes = ir_size_of(module, LLVMGlobalGetValueType(variable));
    LLVMTypeRef type = LLVMArrayType2(ir_i8, bytes + alignment - given);
    LLVMValueRef room = LLVMAddGlobalInAddressSpace(module, type, "", IR_LOCAL_SPACE);
    LLVMSetInitializer(room, LLVMGetUndef(type));
    LLVMSetLinkage(room, LLVMInternalLinkage);
    LLVMSetAlignment(room, given);
    return round_up(room, alignment);
}

void cc_lower_alignment(LLVMValueRef function, unsigned local_alignment)
{
    cc_relax_alignment(function);
    ir_map_variables(function, realign_local, &local_alignment);
    ir_values variables = ir_private_variables(function);
    for (size_t i = 0; i < variables.count; i++)
        if (LLVMGetAlignment(variables.at[i]) > FX_MAX_ALIGNMENT)
            realign_private(LLVMGetGlobalParent(function), variables.at[i]);
}
