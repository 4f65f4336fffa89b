/* NVIDIA's driver puts each variable at some multiple of 256 bytes, whatever its `.align`. Constant
 * data that asks for more is repeated at each such offset, and a kernel takes the copy that fits.
 */
#include "target/gpu/ptx.h"

#include "ir/ir.h"
#include "ir/names.h"
#include "support/errors.h"
#include "support/memory.h"

#define GIVEN_ALIGNMENT 256

typedef struct copies {
    LLVMValueRef original, all;
    size_t alignment, stride;
} copies;

static copies repeat(LLVMModuleRef module, LLVMValueRef variable)
{
    size_t alignment = LLVMGetAlignment(variable), count = alignment / GIVEN_ALIGNMENT;
    size_t size = ir_size_of(module, LLVMGlobalGetValueType(variable));
    size_t stride = fx_align_up(size, alignment) + GIVEN_ALIGNMENT;
    LLVMValueRef parts[] = {LLVMGetInitializer(variable),
                            LLVMConstNull(LLVMArrayType2(ir_i8, stride - size))};
    LLVMValueRef *each = CC_NEW(count, LLVMValueRef);
    for (size_t i = 0; i < count; i++)
        each[i] = LLVMConstStructInContext(ir_context, parts, FX_COUNT(parts), true);
    LLVMValueRef contents = LLVMConstArray2(LLVMTypeOf(each[0]), each, count);
    LLVMValueRef all =
        LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(contents), "", IR_GLOBAL_SPACE);
    LLVMSetInitializer(all, contents);
    LLVMSetLinkage(all, LLVMInternalLinkage);
    LLVMSetGlobalConstant(all, LLVMIsGlobalConstant(variable));
    LLVMSetAlignment(all, GIVEN_ALIGNMENT);
    return (copies){variable, all, alignment, stride};
}

static LLVMValueRef pick_copy(LLVMValueRef variable, void *context)
{
    const copies *made = context;
    if (variable != made->original)
        return variable;
    LLVMValueRef lacking = ir_bytes_to_alignment(made->all, made->alignment);
    return ir_offset(made->all, LLVMBuildMul(ir_builder, lacking,
                                             ir_int(ir_i64, made->stride / GIVEN_ALIGNMENT), ""));
}

static void refuse_pointers_to(LLVMValueRef variable, ir_values variables)
{
    for (size_t i = 0; i < variables.count; i++) {
        ir_values targets = ptx_targets_of(variables.at[i]);
        for (size_t t = 0; t < targets.count; t++)
            if (targets.at[t] == variable)
                cc_reject("'%s' asks for an alignment of %u bytes, but on ptx, constant data that "
                          "other such data points to can have at most %d",
                          cc_name_in_source(variable), LLVMGetAlignment(variable), GIVEN_ALIGNMENT);
    }
}

void ptx_align_data(LLVMModuleRef module)
{
    ir_values variables = ir_variables(module);
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef variable = variables.at[i];
        if (LLVMGetAlignment(variable) <= GIVEN_ALIGNMENT ||
            ir_is_local_pointer(LLVMTypeOf(variable)))
            continue;
        /* No one sees the address of clang's own copy of a private array's initialiser. */
        if (LLVMGetUnnamedAddress(variable) != LLVMGlobalUnnamedAddr) {
            refuse_pointers_to(variable, variables);
            copies made = repeat(module, variable);
            for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
                if (!LLVMIsDeclaration(at))
                    ir_map_variables(at, pick_copy, &made);
        }
        LLVMSetAlignment(variable, GIVEN_ALIGNMENT);
    }
}
