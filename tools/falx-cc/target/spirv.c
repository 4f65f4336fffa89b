/* Keeps from LLVM 22's SPIR-V code generator what it gets wrong. */
#include "target/spirv.h"

#include "ir/ir.h"
#include "lower/lower.h"
#include "support/errors.h"

#include <string.h>

/* Every driver takes version 1.2. */
#define SPIRV "spirv64v1.2"

/* Before version 1.4 a choice between vectors needs a condition for each component. */
static void spread_condition(LLVMValueRef choice)
{
    if (!LLVMIsASelectInst(choice))
        return;
    LLVMValueRef condition = LLVMGetOperand(choice, 0);
    if (LLVMGetTypeKind(LLVMTypeOf(choice)) != LLVMVectorTypeKind ||
        LLVMGetTypeKind(LLVMTypeOf(condition)) == LLVMVectorTypeKind)
        return;
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(choice));
    LLVMValueRef spread = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(condition), count));
    LLVMPositionBuilderBefore(ir_builder, choice);
    for (unsigned i = 0; i < count; i++)
        spread = LLVMBuildInsertElement(ir_builder, spread, condition, ir_int(ir_i32, i), "");
    LLVMSetOperand(choice, 0, spread);
}

static LLVMValueRef in_every_component(LLVMTypeRef type, uint64_t value)
{
    LLVMValueRef components[16];
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return ir_int(type, value);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        components[i] = ir_int(LLVMGetElementType(type), value);
    return LLVMConstVector(components, LLVMGetVectorSize(type));
}

static LLVMValueRef limit(LLVMValueRef value, LLVMIntPredicate beyond, uint64_t bound)
{
    LLVMValueRef edge = in_every_component(LLVMTypeOf(value), bound);
    return LLVMBuildSelect(ir_builder, LLVMBuildICmp(ir_builder, beyond, value, edge, ""), edge,
                           value, "");
}

/* The code generator picks the wrong signedness for most conversions between integers, and
 * makes an invalid one from a type to itself. */
static void expand_conversion(LLVMValueRef call)
{
    const char *callee = ir_callee_name(call), *name = callee + strspn(callee, "_Z0123456789");
    if (strncmp(name, "convert_", strlen("convert_")) != 0 ||
        !LLVMIsDeclaration(LLVMGetCalledValue(call)))
        return;
    LLVMValueRef value = LLVMGetOperand(call, 0);
    LLVMTypeRef from = ir_component_type(LLVMTypeOf(value)),
                to = ir_component_type(LLVMTypeOf(call));
    if (from == to && LLVMGetTypeKind(to) != LLVMIntegerTypeKind)
        ir_replace(call, value);
    if (LLVMGetTypeKind(from) != LLVMIntegerTypeKind || LLVMGetTypeKind(to) != LLVMIntegerTypeKind)
        return;
    /* The mangled name ends in the argument's type. */
    bool from_signed = strchr("csil", name[strlen(name) - 1]);
    bool to_signed = name[strlen("convert_")] != 'u';
    unsigned from_bits = LLVMGetIntTypeWidth(from) - from_signed;
    unsigned to_bits = LLVMGetIntTypeWidth(to) - to_signed;
    LLVMPositionBuilderBefore(ir_builder, call);
    if (strstr(name, "_sat")) {
        uint64_t most = UINT64_MAX >> (64 - to_bits);
        if (from_signed && (!to_signed || to_bits < from_bits))
            value = limit(value, LLVMIntSLT, to_signed ? ~most : 0);
        if (to_bits < from_bits)
            value = limit(value, from_signed ? LLVMIntSGT : LLVMIntUGT, most);
    }
    ir_replace(call, LLVMBuildIntCast2(ir_builder, value, LLVMTypeOf(call), from_signed, ""));
}

/* The code generator infers a variable's type from its uses, and shrinks an array to one element if
 * its address is used as that of an element. */
static void address_first_elements(LLVMValueRef user)
{
    if (LLVMIsAGetElementPtrInst(user) || LLVMIsAIntrinsicInst(user))
        return;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++) {
        LLVMValueRef array = LLVMGetOperand(user, i), indices[8] = {ir_int(ir_i64, 0)};
        if (!LLVMIsAGlobalVariable(array) && !LLVMIsAAllocaInst(array))
            continue;
        LLVMTypeRef type =
            LLVMIsAAllocaInst(array) ? LLVMGetAllocatedType(array) : LLVMGlobalGetValueType(array);
        unsigned count = 1;
        for (LLVMTypeRef at = type;
             LLVMGetTypeKind(at) == LLVMArrayTypeKind && count < FX_COUNT(indices);
             at = LLVMGetElementType(at))
            indices[count++] = indices[0];
        if (count == 1)
            continue;
        LLVMPositionBuilderBefore(ir_builder,
                                  LLVMIsAPHINode(user)
                                      ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i))
                                      : user);
        /* The builder would fold the address of a global back into it. */
        LLVMValueRef opaque = LLVMBuildFreeze(ir_builder, array, "");
        LLVMValueRef first = LLVMBuildInBoundsGEP2(ir_builder, type, opaque, indices, count, "");
        ir_replace(opaque, array);
        /* A block that comes twice must give the same value. */
        for (unsigned j = i; j < (unsigned)LLVMGetNumOperands(user); j++)
            if (j == i || (LLVMIsAPHINode(user) &&
                           LLVMGetIncomingBlock(user, j) == LLVMGetIncomingBlock(user, i)))
                LLVMSetOperand(user, j, first);
    }
}

static void fix_each(LLVMModuleRef module, void (*fix)(LLVMValueRef instruction))
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        ir_values instructions = ir_instructions(at);
        for (size_t i = 0; i < instructions.count; i++)
            fix(instructions.at[i]);
    }
}

void cc_compile_spirv(const cc_source *source, fx_image *image)
{
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
    LLVMInitializeSPIRVAsmPrinter();
    /* Warnings have been given once. */
    static const char *const to_bitcode[] = {
        "-target", SPIRV, "-w", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", NULL};
    fx_buffer parsed = cc_run_clang(source, to_bitcode);
    LLVMModuleRef module = ir_read_bitcode(parsed.data, parsed.size, "clang's output");
    /* LLVM 22 makes an invalid module of it. */
    if (LLVMGetNamedFunction(module, "printf"))
        cc_reject("printf is not supported on the target spirv; write to a buffer");
    cc_link_spirv_fixes(module);
    fix_each(module, expand_conversion);
    LLVMTargetMachineRef machine = ir_target(module, SPIRV "-unknown-unknown", "", "");
    ir_run_passes(module, machine, "default<O2>");
    fix_each(module, spread_condition);
    fix_each(module, address_first_elements);
    /* The code generator's own optimisations would undo that, and the driver optimises anyway. */
    machine =
        LLVMCreateTargetMachine(LLVMGetTargetMachineTarget(machine), LLVMGetTarget(module), "", "",
                                LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMMemoryBufferRef code = ir_emit(module, machine, LLVMObjectFile);
    image->kind = FX_IMAGE_SPIRV;
    image->code = LLVMGetBufferStart(code);
    image->code_size = LLVMGetBufferSize(code);
}
