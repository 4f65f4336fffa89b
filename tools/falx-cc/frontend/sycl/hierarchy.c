/* Hierarchical kernels. SYCL runs a group's own code once; here all of its work-items run it, so
 * that it needs no values passed around. Two things keep up the appearance:
 *
 * - Its variables that work-items may write move to local memory. The others have the same value in
 *   each work-item, and stay private.
 * - The first work-item alone does what has an effect, between barriers. */
#include "frontend/sycl/sycl.h"

#include "ir/flow.h"
#include "ir/placeholders.h"
#include "support/memory.h"

#include <string.h>

/* The SYCL headers' kernel/device/builtins.hpp describes these. */
#define BEGIN "falx.begin_group_code"
#define ENTER "falx.enter_work_items"
#define LEAVE "falx.leave_work_items"
#define KEEP_PRIVATE "falx.keep_private"
#define LOCAL_VARIABLE "falx.local_variable"
/* Keeps a variable in memory. */
#define PIN "falx.pin"

typedef struct scopes {
    flow_graph graph;
    bool *is_of_items; /* by block */
} scopes;

static scopes find_scopes(LLVMValueRef kernel)
{
    ir_values enters = ir_calls_to(kernel, ENTER), leaves = ir_calls_to(kernel, LEAVE);
    for (size_t i = 0; i < enters.count; i++)
        flow_split_before(enters.at[i]);
    for (size_t i = 0; i < leaves.count; i++)
        flow_split_before(leaves.at[i]);
    scopes found = {flow_of(kernel)};
    found.is_of_items = CC_NEW(found.graph.count, bool);
    bool *ends = CC_NEW(found.graph.count, bool);
    for (size_t i = 0; i < leaves.count; i++)
        ends[flow_number(&found.graph, LLVMGetInstructionParent(leaves.at[i]))] = true;
    bool *reached = CC_NEW(found.graph.count, bool);
    for (size_t i = 0; i < enters.count; i++) {
        flow_reach(&found.graph, LLVMGetInstructionParent(enters.at[i]), ends, reached);
        for (size_t b = 0; b < found.graph.count; b++)
            found.is_of_items[b] |= reached[b] && !ends[b];
    }
    return found;
}

static bool is_of_items(const scopes *all, LLVMValueRef instruction)
{
    return all->is_of_items[flow_number(&all->graph, LLVMGetInstructionParent(instruction))];
}

static void build_barrier(LLVMValueRef before)
{
    LLVMPositionBuilderBefore(ir_builder, before);
    ir_add_attribute(LLVMGetCalledValue(ir_call_named(CC_BARRIER, ir_void, NULL, 0)),
                     LLVMAttributeFunctionIndex, "convergent");
}

static LLVMValueRef build_local(LLVMValueRef size, unsigned alignment)
{
    LLVMValueRef operands[] = {size, ir_int(ir_i64, alignment)};
    return ir_call_named(LOCAL_VARIABLE, LLVMPointerTypeInContext(ir_context, 0), operands, 2);
}

/* ---- Variables ---- */

typedef struct usage {
    bool is_seen_by_group, is_kept_private;
    bool may_differ; /* work-items write it, or its address goes where they might */
} usage;

static usage find_usage(const scopes *all, LLVMValueRef variable)
{
    usage found = {0};
    ir_values pointers = {0};
    ir_values_add(&pointers, variable);
    for (size_t p = 0; p < pointers.count; p++) {
        ir_values users = ir_users(pointers.at[p]);
        for (size_t i = 0; i < users.count; i++) {
            LLVMValueRef user = users.at[i];
            if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user)) {
                ir_values_add(&pointers, user);
                continue;
            }
            if (ir_marks_lifetime(user))
                continue;
            found.is_seen_by_group |= !is_of_items(all, user);
            found.is_kept_private |= strcmp(ir_callee_name(user), KEEP_PRIVATE) == 0;
            if (LLVMIsAStoreInst(user))
                found.may_differ |=
                    is_of_items(all, user) || LLVMGetOperand(user, 0) == pointers.at[p];
            else if (LLVMIsAMemIntrinsic(user))
                found.may_differ |=
                    is_of_items(all, user) && LLVMGetOperand(user, 0) == pointers.at[p];
            else
                found.may_differ |=
                    !LLVMIsALoadInst(user) && strcmp(ir_callee_name(user), PIN) != 0;
        }
    }
    return found;
}

/* A variable's address is in the lambdas that capture it. What work-items do with it shows only
 * once those have dissolved, and until then it must not dissolve itself. */
static void share_variables(LLVMValueRef kernel, const scopes *all)
{
    ir_values variables = ir_private_variables(kernel), pins = {0};
    for (size_t i = 0; i < variables.count; i++) {
        usage used = find_usage(all, variables.at[i]);
        if (used.is_seen_by_group && !used.is_kept_private) {
            LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(variables.at[i]));
            ir_values_add(&pins, ir_call_named(PIN, ir_void, &variables.at[i], 1));
        }
    }
    ir_erase_calls(kernel, KEEP_PRIVATE);
    for (size_t before = SIZE_MAX; pins.count < before;) {
        before = pins.count;
        for (size_t i = pins.count; i-- > 0;) {
            if (!find_usage(all, LLVMGetOperand(pins.at[i], 0)).may_differ) {
                LLVMInstructionEraseFromParent(pins.at[i]);
                pins.at[i] = pins.at[--pins.count];
            }
        }
        ir_run_function_passes(kernel, NULL, "sroa<preserve-cfg>,instsimplify");
    }
    for (size_t i = 0; i < pins.count; i++) {
        LLVMValueRef variable = LLVMGetOperand(pins.at[i], 0);
        size_t size = ir_size_of(LLVMGetGlobalParent(kernel), LLVMGetAllocatedType(variable));
        LLVMInstructionEraseFromParent(pins.at[i]);
        LLVMPositionBuilderBefore(ir_builder, variable);
        ir_move_private_variable(variable,
                                 build_local(ir_int(ir_i64, size), LLVMGetAlignment(variable)));
    }
}

/* ---- Effects ---- */

static bool is_private(LLVMValueRef pointer)
{
    LLVMValueRef base = sycl_base_of(pointer);
    return LLVMIsAAllocaInst(base) || LLVMIsAArgument(base);
}

static bool has_effect(LLVMValueRef instruction)
{
    if (LLVMIsAFenceInst(instruction) || LLVMIsAtomic(instruction))
        return !LLVMIsAFenceInst(instruction);
    if (LLVMIsAStoreInst(instruction))
        return !is_private(ir_address(instruction));
    if (LLVMIsAMemIntrinsic(instruction))
        return !is_private(LLVMGetOperand(instruction, 0));
    const char *callee = ir_callee_name(instruction);
    if (!*callee || LLVMIsAIntrinsicInst(instruction) || strncmp(callee, "falx.", 5) == 0)
        return false;
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(instruction, i))) == LLVMPointerTypeKind)
            return true;
    return false;
}

static bool reads_shared(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) && !is_private(ir_address(instruction))) ||
           (LLVMIsAMemIntrinsic(instruction) && !LLVMIsAMemSetInst(instruction) &&
            !is_private(LLVMGetOperand(instruction, 1)));
}

static LLVMValueRef build_is_first(void)
{
    LLVMValueRef any = ir_int(ir_i64, 0);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef axis = ir_int(ir_i32, d);
        any =
            LLVMBuildOr(ir_builder, any, ir_call_named("_Z12get_local_idj", ir_i64, &axis, 1), "");
    }
    return LLVMBuildIsNull(ir_builder, any, "");
}

/* Has only the first work-item run from `first` up to `after`, in one block. */
static void guard(LLVMValueRef first, LLVMValueRef after, LLVMValueRef is_first)
{
    LLVMBasicBlockRef head = flow_split_before(first), body = flow_split_before(after);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    LLVMPositionBuilderAtEnd(ir_builder, head);
    LLVMBuildCondBr(ir_builder, is_first, body, LLVMGetInstructionParent(after));
}

/* The others get the result through local memory. */
static void guard_with_result(LLVMValueRef effect, LLVMValueRef is_first)
{
    LLVMValueRef after = LLVMGetNextInstruction(effect);
    LLVMTypeRef type = LLVMTypeOf(effect);
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(effect)));
    LLVMPositionBuilderBefore(ir_builder, effect);
    LLVMValueRef slot = build_local(ir_int(ir_i64, ir_size_of(module, type)),
                                    LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), type));
    LLVMPositionBuilderBefore(ir_builder, after);
    LLVMValueRef result = LLVMBuildLoad2(ir_builder, type, slot, "");
    LLVMReplaceAllUsesWith(effect, result);
    LLVMPositionBuilderBefore(ir_builder, result);
    LLVMBuildStore(ir_builder, effect, slot);
    guard(effect, result, is_first);
    build_barrier(result);
}

/* Barriers part reading from writing. A block starts and ends with reading. */
static void guard_effects(ir_values block, LLVMValueRef is_first)
{
    bool is_writing = false;
    for (size_t i = 0; i < block.count; i++) {
        LLVMValueRef at = block.at[i];
        if (!has_effect(at)) {
            if (is_writing && (reads_shared(at) || LLVMIsATerminatorInst(at))) {
                build_barrier(at);
                is_writing = false;
            }
            continue;
        }
        if (!is_writing)
            build_barrier(at);
        is_writing = !LLVMGetFirstUse(at);
        if (is_writing)
            guard(at, LLVMGetNextInstruction(at), is_first);
        else
            guard_with_result(at, is_first);
    }
}

static ir_values instructions_of(LLVMBasicBlockRef block)
{
    ir_values all = {0};
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        ir_values_add(&all, at);
    return all;
}

/* With no work-items' code, the others have nothing to do at all. */
static void keep_to_first(LLVMValueRef begin)
{
    LLVMBasicBlockRef head = flow_split_before(begin);
    LLVMBasicBlockRef idle =
        LLVMAppendBasicBlockInContext(ir_context, LLVMGetBasicBlockParent(head), "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    LLVMPositionBuilderAtEnd(ir_builder, head);
    LLVMBuildCondBr(ir_builder, build_is_first(), LLVMGetInstructionParent(begin), idle);
    LLVMPositionBuilderAtEnd(ir_builder, idle);
    LLVMBuildRetVoid(ir_builder);
}

static void lower_group_code(LLVMValueRef kernel, LLVMValueRef begin)
{
    scopes all = find_scopes(kernel);
    ir_values enters = ir_calls_to(kernel, ENTER);
    for (size_t i = 0; i < enters.count; i++)
        LLVMSetOperand(enters.at[i], 0, LLVMConstNull(LLVMTypeOf(LLVMGetOperand(enters.at[i], 0))));
    share_variables(kernel, &all);
    ir_values *blocks = CC_NEW(all.graph.count, ir_values);
    for (size_t i = 0; i < all.graph.count; i++)
        if (!all.is_of_items[i])
            blocks[i] = instructions_of(all.graph.blocks[i]);
    LLVMPositionBuilderBefore(ir_builder, begin);
    LLVMValueRef is_first = build_is_first();
    for (size_t i = 0; i < all.graph.count; i++)
        guard_effects(blocks[i], is_first);
}

void sycl_lower_hierarchy(LLVMValueRef kernel)
{
    ir_values begins = ir_calls_to(kernel, BEGIN), marks = ir_calls_to(kernel, ENTER);
    if (begins.count + marks.count == 0)
        return;
    for (size_t i = 0; i < marks.count; i++)
        LLVMReplaceAllUsesWith(marks.at[i], begins.count > 0 ? LLVMGetOperand(begins.at[0], 0)
                                                             : ir_int(ir_i1, 1));
    if (begins.count > 0 && marks.count > 0)
        lower_group_code(kernel, begins.at[0]);
    else if (begins.count > 0)
        keep_to_first(begins.at[0]);
    ir_values leaves = ir_calls_to(kernel, LEAVE);
    for (size_t i = 0; i < leaves.count; i++)
        ir_values_add(&marks, leaves.at[i]);
    for (size_t i = 0; i < marks.count; i++) {
        build_barrier(marks.at[i]);
        LLVMInstructionEraseFromParent(marks.at[i]);
    }
    ir_erase_calls(kernel, BEGIN);
    ir_erase_calls(kernel, KEEP_PRIVATE);
    ir_run_function_passes(kernel, NULL, "sroa,early-cse,simplifycfg<no-speculate-blocks>");
}
