/* Reads kernels' parameters from the metadata that clang attaches. */
#include "frontend/frontend.h"

#include "debug/debug.h"
#include "ir/names.h"
#include "support/errors.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* The operands of the function's metadata of that name, or NULL. */
static LLVMValueRef *metadata_of(LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetMDKindIDInContext(ir_context, name, (unsigned)strlen(name));
    LLVMValueRef *operands = NULL;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != kind)
            continue;
        LLVMValueRef node =
            LLVMMetadataAsValue(ir_context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        operands = CC_NEW(LLVMGetMDNodeNumOperands(node), LLVMValueRef);
        LLVMGetMDNodeOperands(node, operands);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return operands;
}

static const char *text_of(LLVMValueRef function, const char *name, unsigned param)
{
    unsigned length;
    LLVMValueRef *operands = metadata_of(function, name);
    const char *text = operands ? LLVMGetMDString(operands[param], &length) : NULL;
    return text ? CC_FORMAT("%.*s", (int)length, text) : "";
}

/* From names like "uint*" and "float __attribute__((ext_vector_type(4)))". */
static void read_base_type(const char *name, falx_param_info *info)
{
    static const char vector[] = " __attribute__((ext_vector_type(";
    size_t length = strcspn(name, " *");
    if (!fx_scalar_parse(name, length, &info->scalar, &info->lanes))
        return;
    if (strncmp(name + length, vector, strlen(vector)) == 0)
        info->lanes = strtoul(name + length + strlen(vector), NULL, 10);
    info->stored_lanes = info->lanes == 3 ? 4 : info->lanes;
}

/* From names like "particle*" and "struct node*". Pointers have no types in the IR, so this finds
 * the record by clang's name for it. 0 if the code never looks inside one. */
static size_t measure_record(LLVMModuleRef module, const char *pointer)
{
    const char *space = strchr(pointer, ' '), *name = space ? space + 1 : pointer;
    int length = (int)strcspn(name, "*");
    LLVMTypeRef type = LLVMGetTypeByName2(ir_context, CC_FORMAT("struct.%.*s", length, name));
    if (!type)
        type = LLVMGetTypeByName2(ir_context, CC_FORMAT("union.%.*s", length, name));
    bool is_direct = strchr(pointer, '*') == strrchr(pointer, '*');
    return type && is_direct && LLVMTypeIsSized(type) ? ir_size_of(module, type) : 0;
}

static void describe_pointer(LLVMValueRef function, unsigned index, unsigned space,
                             falx_param_info *info)
{
    bool is_const = strstr(text_of(function, "kernel_arg_type_qual", index), "const") != NULL;
    info->kind = space == IR_LOCAL_SPACE ? FALX_PARAM_LOCAL : FALX_PARAM_POINTER;
    info->read_only = is_const;
    if (info->scalar == FALX_SCALAR_UNKNOWN)
        info->record_bytes = measure_record(LLVMGetGlobalParent(function),
                                            text_of(function, "kernel_arg_base_type", index));
    if (space == IR_CONSTANT_SPACE)
        info->type = CC_FORMAT("constant %s", info->type);
    else
        info->type = CC_FORMAT("%s %s%s", space == IR_LOCAL_SPACE ? "local" : "global",
                               is_const ? "const " : "", info->type);
}

static fx_param describe_param(LLVMValueRef function, unsigned index)
{
    LLVMAttributeRef by_value = ir_find_attribute(function, index + 1, "byval");
    LLVMTypeRef type =
        by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(function, index));
    fx_param param = fx_param_of_size(ir_size_of(LLVMGetGlobalParent(function), type));
    falx_param_info *info = &param.info;
    const char *base_type = text_of(function, "kernel_arg_base_type", index);
    info->name = text_of(function, "kernel_arg_name", index);
    info->type = text_of(function, "kernel_arg_type", index);
    info->kind = FALX_PARAM_VALUE;
    if (!by_value)
        read_base_type(base_type, info);

    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind) {
        if (!strchr(base_type, '*'))
            cc_reject("kernel '%s', parameter '%s': images and samplers are not supported; pass "
                      "a pointer to the pixels",
                      cc_kernel_name(function), info->name);
        describe_pointer(function, index, LLVMGetPointerAddressSpace(type), info);
    } else if (type == ir_i32 && info->scalar == FALX_SCALAR_UNKNOWN) {
        info->scalar = FALX_SCALAR_I32; /* an enumeration */
    }
    return param;
}

static fx_signature describe_kernel(LLVMValueRef function)
{
    fx_signature kernel = {.name = cc_kernel_name(function),
                           .param_count = LLVMCountParams(function)};
    kernel.params = CC_NEW(kernel.param_count, fx_param);
    for (unsigned i = 0; i < kernel.param_count; i++)
        kernel.params[i] = describe_param(function, i);
    LLVMValueRef *required = metadata_of(function, "reqd_work_group_size");
    for (size_t d = 0; required && d < 3; d++)
        kernel.required_local[d] = LLVMConstIntGetZExtValue(required[d]);
    LLVMValueRef *sub_group = metadata_of(function, "intel_reqd_sub_group_size");
    kernel.required_sub_group = sub_group ? LLVMConstIntGetZExtValue(sub_group[0]) : 0;
    if (fx_signature_lay_out(&kernel) != FALX_OK)
        cc_reject("%s", falx_last_error());
    return kernel;
}

cc_program cc_find_kernels(LLVMModuleRef module, cc_debugging debugging)
{
    size_t functions = 0;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        functions++;
    cc_program program = {module, CC_NEW(functions, fx_signature), .debugging = debugging};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        if (LLVMIsDeclaration(at) || LLVMGetFunctionCallConv(at) != LLVMPTXKernelCallConv)
            continue;
        program.kernels[program.kernel_count] = describe_kernel(at);
        LLVMSetFunctionCallConv(at, LLVMCCallConv);
        ir_rename(at, cc_kernel_body_name(program.kernel_count++));
    }
    debug_begin(module, debugging);
    return program;
}
