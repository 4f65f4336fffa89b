/* A kernel takes its closure, and then only those of these that it uses, in this order:
 *
 *   local_accessors   local memory
 *   offset_and_range  six sizes, as the launch was given them
 *   a variable's key  the address of that device_global
 *
 * The SYCL headers' runtime/commands/lambda.hpp passes them. */
#include "frontend/sycl/sycl.h"

#include "support/errors.h"
#include "support/memory.h"

#include <string.h>

/* The SYCL headers' kernel/device/builtins.hpp describes these. */
#define LOCAL_MEMORY "falx.local_memory"
#define GIVEN_OFFSET "falx.given_offset"
#define GIVEN_RANGE "falx.given_range"
#define VARIABLE "falx.variable"

typedef struct parameters {
    fx_signature *signature;
    LLVMTypeRef *types;
    LLVMValueRef body;
} parameters;

static unsigned add(parameters *list, const char *name, const char *type, falx_param_kind kind,
                    size_t bytes)
{
    static const unsigned spaces[] = {[FALX_PARAM_VALUE] = 0,
                                      [FALX_PARAM_POINTER] = IR_GLOBAL_SPACE,
                                      [FALX_PARAM_LOCAL] = IR_LOCAL_SPACE};
    size_t index = list->signature->param_count++;
    fx_param *param = &list->signature->params[index];
    *param = fx_param_of_size(bytes);
    param->info.kind = kind;
    param->info.name = CC_FORMAT("%s", name);
    param->info.type = CC_FORMAT("%s", type);
    list->types[index] = LLVMPointerTypeInContext(ir_context, spaces[kind]);
    return (unsigned)index;
}

/* Gives 0 if there is none. */
static unsigned index_of(const parameters *list, const char *key)
{
    for (unsigned i = 1; key && i < list->signature->param_count; i++)
        if (list->signature->params[i].info.kind == FALX_PARAM_POINTER &&
            strcmp(list->signature->params[i].info.name, key) == 0)
            return i;
    return 0;
}

static LLVMValueRef add_variable(LLVMValueRef variable, void *list)
{
    const char *key = sycl_variable_key(variable);
    if (key && !index_of(list, key))
        add(list, key, "global void*", FALX_PARAM_POINTER, sizeof(void *));
    return variable;
}

static LLVMValueRef move_variable(LLVMValueRef variable, void *context)
{
    const parameters *list = context;
    unsigned index = index_of(list, sycl_variable_key(variable));
    return index ? LLVMBuildPointerCast(ir_builder, LLVMGetParam(list->body, index),
                                        LLVMTypeOf(variable), "")
                 : variable;
}

/* Also one that arrives as an integer, by way of a copy, or in a subroutine. */
static bool may_take_pointers(LLVMValueRef kernel)
{
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAIntToPtrInst(all.at[i]) || cc_calls_subroutine(all.at[i]) ||
            (LLVMIsALoadInst(all.at[i]) &&
             LLVMGetTypeKind(LLVMTypeOf(all.at[i])) == LLVMPointerTypeKind))
            return true;
    return false;
}

static LLVMValueRef move_to_body(LLVMValueRef kernel, size_t index, const parameters *list)
{
    LLVMValueRef body = LLVMAddFunction(
        LLVMGetGlobalParent(kernel), cc_kernel_body_name(index),
        LLVMFunctionType(ir_void, list->types, (unsigned)list->signature->param_count, false));
    LLVMAddAttributeAtIndex(body, 1, ir_find_attribute(kernel, 1, "byval"));
    LLVMAddAttributeAtIndex(body, 1, ir_find_attribute(kernel, 1, "align"));
    ir_add_attribute(body, LLVMAttributeFunctionIndex, "convergent");
    ir_add_attribute(body, LLVMAttributeFunctionIndex, "nounwind");
    ir_move_blocks(kernel, body);
    LLVMReplaceAllUsesWith(LLVMGetParam(kernel, 0), LLVMGetParam(body, 0));
    LLVMDeleteFunction(kernel);
    return body;
}

/* Builds the size for the dimension that the call asks about. */
static LLVMValueRef load_given(LLVMValueRef sizes, unsigned first, LLVMValueRef call)
{
    LLVMValueRef index =
        LLVMBuildAdd(ir_builder, LLVMGetOperand(call, 0), ir_int(ir_i32, first), "");
    return LLVMBuildLoad2(ir_builder, ir_i64,
                          LLVMBuildInBoundsGEP2(ir_builder, ir_i64, sizes, &index, 1, ""), "");
}

static void add_offset(LLVMValueRef global_id, LLVMValueRef sizes)
{
    LLVMValueRef dimension = LLVMGetOperand(global_id, 0);
    LLVMValueRef again = ir_call(LLVMGetCalledValue(global_id), &dimension, 1);
    ir_replace(global_id, LLVMBuildAdd(ir_builder, again, load_given(sizes, 0, global_id), ""));
}

static void use_parameters(const parameters *list, unsigned sizes_at, bool has_offset)
{
    LLVMValueRef sizes = LLVMGetParam(list->body, sizes_at);
    ir_values all = ir_instructions(list->body);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i];
        const char *callee = ir_callee_name(at);
        if (!*callee)
            continue;
        LLVMPositionBuilderBefore(ir_builder, at);
        if (strcmp(callee, LOCAL_MEMORY) == 0)
            ir_replace(at, LLVMBuildAddrSpaceCast(ir_builder, LLVMGetParam(list->body, 1),
                                                  LLVMTypeOf(at), ""));
        else if (strcmp(callee, VARIABLE) == 0)
            ir_replace(at, LLVMGetOperand(at, 0));
        else if (strcmp(callee, GIVEN_RANGE) == 0)
            ir_replace(at, load_given(sizes, 3, at));
        else if (strcmp(callee, GIVEN_OFFSET) == 0)
            ir_replace(at, has_offset ? load_given(sizes, 0, at) : ir_int(ir_i64, 0));
        else if (has_offset && strcmp(callee, "_Z13get_global_idj") == 0)
            add_offset(at, sizes);
    }
}

void sycl_give_parameters(LLVMValueRef kernel, size_t index, size_t aspects,
                          fx_signature *signature)
{
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    size_t most = 4 + ir_variables(module).count;
    signature->params = CC_NEW(most, fx_param);
    parameters list = {signature, CC_NEW(most, LLVMTypeRef), NULL};
    LLVMTypeRef closure = LLVMGetTypeAttributeValue(ir_find_attribute(kernel, 1, "byval"));
    add(&list, may_take_pointers(kernel) ? FX_CLOSURE_WITH_POINTERS : "closure", ir_name(kernel),
        FALX_PARAM_VALUE, ir_size_of(module, closure));
    if (ir_calls_to(kernel, LOCAL_MEMORY).count > 0)
        add(&list, "local_accessors", "local void*", FALX_PARAM_LOCAL, sizeof(void *));
    bool has_offset = sycl_has_offsets(module);
    unsigned sizes_at = 0;
    if (has_offset || ir_calls_to(kernel, GIVEN_RANGE).count > 0)
        sizes_at =
            add(&list, "offset_and_range", "size_t[6]", FALX_PARAM_VALUE, 6 * sizeof(size_t));
    if (aspects != 0)
        add(&list, "#aspects", CC_FORMAT("%zu", aspects), FALX_PARAM_POINTER, sizeof(void *));
    size_t before_variables = signature->param_count;
    ir_map_variables(kernel, add_variable, &list);
    if (fx_signature_lay_out(signature) != FALX_OK)
        cc_reject("%s", falx_last_error());

    list.body = move_to_body(kernel, index, &list);
    if (sizes_at) {
        LLVMAddAttributeAtIndex(list.body, sizes_at + 1,
                                ir_type_attribute("byval", LLVMArrayType2(ir_i64, 6)));
        LLVMAddAttributeAtIndex(list.body, sizes_at + 1, ir_attribute("align", sizeof(size_t)));
    }
    if (signature->param_count > before_variables)
        ir_map_variables(list.body, move_variable, &list);
    use_parameters(&list, sizes_at, has_offset);
}
