/* Keeps from LLVM 22's SPIR-V code generator what it gets wrong. */
#include "target/spirv.h"

#include "ir/ir.h"
#include "ir/names.h"
#include "lower/lower.h"
#include "support/errors.h"
#include "support/memory.h"
#include "target/spirv_data.h"

#include "base/support/tuning.h"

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

static bool is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

static bool is_no_type_of_spirv(LLVMTypeRef type)
{
    unsigned count = ir_component_count(type), bits = ir_bits(ir_component_type(type));
    return (count != 3 && (!fx_is_power_of_two(count) || count > 16)) ||
           (ir_is_vector(type) && count == 1) ||
           (bits > 1 && (!fx_is_power_of_two(bits) || bits < 8 || bits > 64));
}

/* LLVM likes to keep a whole struct in one long vector or integer. */
static bool has_merged_structs(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        ir_values all = ir_instructions(at);
        for (size_t i = 0; i < all.count; i++) {
            LLVMValueRef one = all.at[i];
            bool moves_data = ir_is_access(one) || ir_is_vector(LLVMTypeOf(one));
            if (moves_data && is_no_type_of_spirv(ir_accessed_type(one)))
                return true;
        }
    }
    return false;
}

static void realign(LLVMValueRef function)
{
    cc_lower_alignment(function, FX_MAX_ALIGNMENT);
}

static LLVMModuleRef optimise(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
    spirv_lower_addresses_in_data(module);
    LLVMModuleRef optimised = LLVMCloneModule(module);
    ir_run_passes(optimised, machine, "default<O2>");
    if (has_merged_structs(optimised)) {
        optimised = module;
        for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
            if (!LLVMIsDeclaration(at) && !is_kernel(at))
                ir_mark_for_inlining(at);
        ir_run_passes(module, machine,
                      "always-inline,function(mem2reg,instsimplify,simplifycfg),globaldce");
    }
    ir_run_own_pass(optimised, realign);
    return optimised;
}

static void name_kernels(LLVMModuleRef module, cc_program *program)
{
    cc_choose_symbols(program);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        const char *name = cc_kernel_name(at);
        for (size_t k = 0; is_kernel(at) && k < program->kernel_count; k++)
            if (strcmp(name, program->kernels[k].name) == 0)
                ir_rename(at, program->kernels[k].symbol);
    }
}

/* As linkonce a function goes once it is unused, but unlike an internal one keeps its type. */
static void relink_functions(LLVMModuleRef module, LLVMLinkage from, LLVMLinkage to)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at) && !is_kernel(at) && LLVMGetLinkage(at) == from)
            LLVMSetLinkage(at, to);
}

/* The code generator keeps a private variable's alignment in a signed byte, where 128 is -128. */
static const void *with_positive_alignments(LLVMMemoryBufferRef code)
{
    enum {
        HEADER_WORDS = 5,
        DECORATE_WITH_VALUE = 4 << 16 | 71,
        ALIGNMENT = 44
    };
    size_t count = LLVMGetBufferSize(code) / sizeof(uint32_t);
    uint32_t *words = CC_NEW(count, uint32_t);
    memcpy(words, LLVMGetBufferStart(code), count * sizeof *words);
    for (size_t at = HEADER_WORDS; at < count; at += fx_max(words[at] >> 16, 1))
        if (words[at] == DECORATE_WITH_VALUE && words[at + 2] == ALIGNMENT)
            words[at + 3] &= -words[at + 3];
    return words;
}

void cc_compile_spirv(const cc_source *source, cc_program *program, fx_image *image)
{
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
    LLVMInitializeSPIRVAsmPrinter();
    /* Warnings have been given once. */
    static const char *const to_bitcode[] = {
        "-target", SPIRV, "-w", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", NULL};
    LLVMModuleRef module = cc_make_module(source, to_bitcode);
    /* LLVM 22 makes an invalid module of it. */
    if (LLVMGetNamedFunction(module, "printf"))
        cc_reject("printf is not supported on the target spirv; write to a buffer");
    name_kernels(module, program);
    relink_functions(module, LLVMExternalLinkage, LLVMLinkOnceODRLinkage);
    cc_link_spirv_fixes(module);
    ir_run_own_pass(module, cc_relax_alignment);
    fix_each(module, expand_conversion);
    LLVMTargetMachineRef machine = ir_target(module, SPIRV "-unknown-unknown", "", "");
    module = optimise(module, machine);
    relink_functions(module, LLVMLinkOnceODRLinkage, LLVMInternalLinkage);
    fix_each(module, spread_condition);
    fix_each(module, address_first_elements);
    /* The code generator's own optimisations would undo that, and the driver optimises anyway. */
    machine =
        LLVMCreateTargetMachine(LLVMGetTargetMachineTarget(machine), LLVMGetTarget(module), "", "",
                                LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMMemoryBufferRef code = ir_emit(module, machine, LLVMObjectFile);
    image->kind = FX_IMAGE_SPIRV;
    image->code = with_positive_alignments(code);
    image->code_size = LLVMGetBufferSize(code);
}
