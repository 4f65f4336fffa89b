/* Gives a SYCL kernel its signature, and the memory that its placeholders stand for. */
#include "frontend/sycl/sycl.h"

#include "ir/flow.h"
#include "ir/placeholders.h"
#include "support/errors.h"
#include "support/memory.h"

#include <string.h>

/* The SYCL headers' kernel/device/builtins.hpp describes these. */
#define NAME "falx.name"
#define BARRIER_IF_REPEATED "falx.barrier_if_repeated"
#define REQUIRE "falx.require"
#define LOCAL_VARIABLE "falx.local_variable"

enum {
    REQUIRED_WORK_GROUP,
    REQUIRED_SUB_GROUP,
    LARGEST_WORK_GROUP,
    REQUIRED_DIMENSIONS,
    REQUIRED_ASPECTS
};

static size_t constant_operand(LLVMValueRef call, unsigned index)
{
    if (!LLVMIsAConstantInt(LLVMGetOperand(call, index)))
        cc_reject("the sizes given to %s must be constant", ir_callee_name(call));
    return LLVMConstIntGetZExtValue(LLVMGetOperand(call, index));
}

/* "... [T = (lambda at src/main.cpp:42:10)]" gives "main.cpp:42", and "... [T = blur]" "blur". */
static const char *shorten(const char *pretty)
{
    static const char start[] = "[T = ", lambda[] = "(lambda at ";
    fx_buffer name = {0};
    for (const char *at = strstr(pretty, start) + strlen(start); at[0] && at[1];) {
        const char *end = strncmp(at, lambda, strlen(lambda)) == 0 ? strchr(at, ')') : NULL;
        const char *column = end ? memrchr(at, ':', (size_t)(end - at)) : NULL;
        if (!column) {
            fx_buffer_append(&name, at++, 1);
            continue;
        }
        const char *slash = memrchr(at, '/', (size_t)(column - at));
        const char *file = slash ? slash + 1 : at + strlen(lambda);
        fx_buffer_append(&name, file, (size_t)(column - file));
        at = end + 1;
    }
    return fx_buffer_text(&name);
}

static bool is_taken(const cc_program *program, const char *name)
{
    for (size_t k = 0; k < program->kernel_count; k++)
        if (strcmp(name, program->kernels[k].name) == 0)
            return true;
    return false;
}

/* A name for people. A template's instances may share theirs, and so get numbers. */
static const char *take_name(const cc_program *program, LLVMValueRef kernel)
{
    ir_values calls = ir_calls_to(kernel, NAME);
    if (calls.count != 1)
        cc_reject("the kernel '%s' was not made by falx's SYCL headers",
                  sycl_demangle(ir_name(kernel)));
    size_t length;
    const char *name = shorten(
        LLVMGetAsString(LLVMGetInitializer(sycl_base_of(LLVMGetOperand(calls.at[0], 0))), &length));
    LLVMInstructionEraseFromParent(calls.at[0]);
    const char *unique = name;
    for (size_t number = 2; is_taken(program, unique); number++)
        unique = CC_FORMAT("%s #%zu", name, number);
    return unique;
}

static void settle(const fx_signature *signature, size_t *known, size_t required)
{
    /* A bundle has 32 bits for it, and no device comes near. */
    required = fx_min(required, INT32_MAX);
    if (required == 0 || (*known != 0 && *known != required))
        cc_reject("kernel '%s': its attributes ask for a size of 0, or for two different sizes",
                  signature->name);
    *known = required;
}

/* Returns the aspects, which only the SYCL headers can name. */
static size_t take_requirements(LLVMValueRef kernel, fx_signature *signature)
{
    size_t aspects = 0;
    ir_values calls = ir_calls_to(kernel, REQUIRE);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.at[i];
        size_t kind = constant_operand(call, 0), items = 1;
        for (unsigned d = 0; d < 3; d++) {
            items *= fx_max(constant_operand(call, d + 1), 1);
            if (kind == REQUIRED_WORK_GROUP)
                settle(signature, &signature->required_local[d], constant_operand(call, d + 1));
        }
        if (kind == REQUIRED_SUB_GROUP)
            settle(signature, &signature->required_sub_group, constant_operand(call, 1));
        if (kind == LARGEST_WORK_GROUP)
            signature->largest_group = items;
        if (kind == REQUIRED_DIMENSIONS)
            signature->dims = items;
        if (kind == REQUIRED_ASPECTS)
            aspects |= constant_operand(call, 1);
        LLVMInstructionEraseFromParent(call);
    }
    return aspects;
}

/* Answers the queries of dimensions that the kernel lacks, and of a work-group's required size. */
static void fold_queries(LLVMValueRef kernel, const fx_signature *signature)
{
    static const struct {
        const char *symbol;
        unsigned beyond;
    } queries[] = {{"_Z14get_local_sizej", 1},  {"_Z14get_num_groupsj", 1},
                   {"_Z15get_global_sizej", 1}, {"_Z12get_local_idj", 0},
                   {"_Z12get_group_idj", 0},    {"_Z13get_global_idj", 0}};
    for (size_t q = 0; q < FX_COUNT(queries); q++) {
        ir_values calls = ir_calls_to(kernel, queries[q].symbol);
        for (size_t i = 0; i < calls.count; i++) {
            if (!LLVMIsAConstantInt(LLVMGetOperand(calls.at[i], 0)))
                continue;
            size_t d = constant_operand(calls.at[i], 0);
            if (d >= signature->dims)
                ir_replace(calls.at[i], ir_int(ir_i64, queries[q].beyond));
            else if (q == 0 && signature->required_local[d] != 0)
                ir_replace(calls.at[i], ir_int(ir_i64, signature->required_local[d]));
        }
    }
}

static void replace_by_generic(LLVMValueRef instruction, LLVMValueRef pointer)
{
    ir_replace(instruction,
               LLVMBuildAddrSpaceCast(ir_builder, pointer, LLVMTypeOf(instruction), ""));
}

/* The host can put no other kind of pointer into a closure. */
static void mark_captures_global(LLVMValueRef kernel)
{
    ir_values loads = sycl_captured_pointers(kernel);
    for (size_t i = 0; i < loads.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, loads.at[i]);
        LLVMValueRef global =
            LLVMBuildLoad2(ir_builder, LLVMPointerTypeInContext(ir_context, IR_GLOBAL_SPACE),
                           ir_address(loads.at[i]), "");
        LLVMSetAlignment(global, LLVMGetAlignment(loads.at[i]));
        replace_by_generic(loads.at[i], global);
    }
}

static void make_local_variables(LLVMValueRef kernel)
{
    ir_values calls = ir_calls_to(kernel, LOCAL_VARIABLE);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMTypeRef type = LLVMArrayType2(ir_i8, fx_max(constant_operand(calls.at[i], 0), 1));
        LLVMValueRef variable =
            LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(kernel), type, "local", IR_LOCAL_SPACE);
        LLVMSetInitializer(variable, LLVMGetUndef(type));
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetAlignment(variable, (unsigned)constant_operand(calls.at[i], 1));
        LLVMPositionBuilderBefore(ir_builder, calls.at[i]);
        replace_by_generic(calls.at[i], variable);
    }
}

static bool is_in_loop(const flow_graph *graph, LLVMBasicBlockRef block)
{
    bool *ends = CC_NEW(graph->count, bool), *reached = CC_NEW(graph->count, bool);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        flow_reach(graph, LLVMGetSuccessor(branch, i), ends, reached);
    return reached[flow_number(graph, block)];
}

static void keep_repeated_barriers(LLVMValueRef kernel)
{
    ir_values calls = ir_calls_to(kernel, BARRIER_IF_REPEATED);
    flow_graph graph = calls.count > 0 ? flow_of(kernel) : (flow_graph){0};
    for (size_t i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, calls.at[i]);
        if (is_in_loop(&graph, LLVMGetInstructionParent(calls.at[i])))
            ir_add_attribute(LLVMGetCalledValue(ir_call_named(CC_BARRIER, ir_void, NULL, 0)),
                             LLVMAttributeFunctionIndex, "convergent");
        LLVMInstructionEraseFromParent(calls.at[i]);
    }
}

/* Inlining takes `__restrict` to mean that nothing writes there during any call. Other work-items
 * do during a barrier, and their writes arrive by fences and atomic operations. */
static void let_others_write(LLVMValueRef kernel)
{
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAtomic(all.at[i]) ||
            strncmp(ir_callee_name(all.at[i]), "falx.", strlen("falx.")) == 0)
            LLVMSetMetadata(all.at[i], ir_metadata_kind("noalias"), NULL);
}

void sycl_add_kernel(cc_program *program, LLVMValueRef kernel)
{
    fx_signature signature = {.name = take_name(program, kernel)};
    size_t aspects = take_requirements(kernel, &signature);
    fold_queries(kernel, &signature);
    mark_captures_global(kernel);
    make_local_variables(kernel);
    keep_repeated_barriers(kernel);
    let_others_write(kernel);
    sycl_give_parameters(kernel, program->kernel_count, aspects, &signature);
    program->kernels[program->kernel_count++] = signature;
}
