/* Spells variables out as bytes and addresses, where a target would lay their types out in another
 * way than the language: PTX does not pad a vector of three, and AMD's pointers differ in size. */
#include "lower/lower.h"

#include "ir/ir.h"
#include "ir/names.h"
#include "support/errors.h"
#include "support/memory.h"

/* Loaders keep a variable's place within a page, and no more. */
#define MAX_CONSTANT_ALIGNMENT 4096

typedef struct spelling {
    LLVMModuleRef module;
    char *bytes;
    ir_values pieces;
    size_t spelt;               /* the bytes that the pieces cover */
    cc_address_encoder *encode; /* if there are to be no pieces */
    void *context;
} spelling;

static void add_bytes_up_to(spelling *out, size_t end)
{
    if (end > out->spelt)
        ir_values_add(&out->pieces, LLVMConstStringInContext2(ir_context, out->bytes + out->spelt,
                                                              end - out->spelt, true));
    out->spelt = end;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the initialiser in the source.
static void spell(spelling *out, LLVMValueRef value, size_t offset)
{
    if (LLVMIsUndef(value) || ir_is_null(value))
        return;
    LLVMTypeRef type = LLVMTypeOf(value);
    size_t size = ir_size_of(out->module, type), count = ir_part_count(type);
    for (unsigned i = 0; i < count; i++)
        spell(out, LLVMGetAggregateElement(value, i), offset + ir_offset_of(out->module, type, i));
    if (count > 0)
        return;
    if (LLVMIsAConstantFP(value))
        value = LLVMConstBitCast(value, LLVMIntTypeInContext(ir_context, 8 * (unsigned)size));
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMIntToPtr)
        value = LLVMGetOperand(value, 0);
    if (out->encode && !LLVMIsAConstantInt(value))
        value = ir_int(ir_i64, out->encode(value, out->context));
    if (LLVMIsAConstantInt(value)) {
        uint64_t bits = LLVMConstIntGetZExtValue(value);
        for (size_t i = 0; i < size; i++, bits >>= 8)
            out->bytes[offset + i] = (char)bits;
        return;
    }
    add_bytes_up_to(out, offset);
    ir_values_add(&out->pieces, value);
    out->spelt += size;
}

static LLVMValueRef spell_initialiser(LLVMValueRef variable)
{
    LLVMModuleRef module = LLVMGetGlobalParent(variable);
    size_t size = ir_size_of(module, LLVMGlobalGetValueType(variable));
    if (LLVMIsUndef(LLVMGetInitializer(variable)))
        return LLVMGetUndef(LLVMArrayType2(ir_i8, size));
    spelling out = {module, CC_NEW(size, char)};
    spell(&out, LLVMGetInitializer(variable), 0);
    add_bytes_up_to(&out, size);
    return LLVMConstStructInContext(ir_context, out.pieces.at, (unsigned)out.pieces.count, true);
}

void cc_write_data(LLVMValueRef variable, char *bytes, cc_address_encoder *encode, void *context)
{
    spelling out = {.module = LLVMGetGlobalParent(variable), .encode = encode, .context = context};
    out.bytes = bytes;
    spell(&out, LLVMGetInitializer(variable), 0);
}

static void respell(LLVMValueRef old)
{
    LLVMModuleRef module = LLVMGetGlobalParent(old);
    LLVMValueRef contents = spell_initialiser(old);
    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(
        module, LLVMTypeOf(contents), "", LLVMGetPointerAddressSpace(LLVMTypeOf(old)));
    LLVMSetInitializer(variable, contents);
    LLVMSetLinkage(variable, LLVMGetLinkage(old));
    LLVMSetGlobalConstant(variable, LLVMIsGlobalConstant(old));
    LLVMSetUnnamedAddress(variable, LLVMGetUnnamedAddress(old));
    LLVMSetAlignment(variable,
                     LLVMPreferredAlignmentOfGlobal(LLVMGetModuleDataLayout(module), old));
    const char *name = CC_FORMAT("%s", ir_name(old));
    LLVMReplaceAllUsesWith(old, variable);
    LLVMDeleteGlobal(old);
    ir_rename(variable, name);
}

static bool differs_among_targets(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind || ir_component_count(type) == 3;
}

void cc_lower_data(LLVMModuleRef module)
{
    ir_values variables = ir_variables(module);
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef variable = variables.at[i];
        if (LLVMGetLinkage(variable) == LLVMAppendingLinkage)
            continue;
        if (!ir_is_local_pointer(LLVMTypeOf(variable)) &&
            LLVMGetAlignment(variable) > MAX_CONSTANT_ALIGNMENT) {
            /* clang's own copy of a private array's initialiser, whose address no one sees. */
            if (LLVMGetUnnamedAddress(variable) != LLVMGlobalUnnamedAddr)
                cc_reject("'%s' asks for an alignment of %u bytes, but constant data can have at "
                          "most %d",
                          cc_name_in_source(variable), LLVMGetAlignment(variable),
                          MAX_CONSTANT_ALIGNMENT);
            LLVMSetAlignment(variable, MAX_CONSTANT_ALIGNMENT);
        }
        if (ir_type_holds(LLVMGlobalGetValueType(variable), differs_among_targets))
            respell(variable);
    }
}
