/* Chooses the functions that stay calls. Inlining multiplies code at each level of calls: a few
 * hundred lines of big-number arithmetic become a kernel that LLVM needs many minutes for. */
#include "frontend/sycl/sycl.h"

#include "support/memory.h"

#include "base/support/tuning.h"

#include <stdlib.h>

enum {
    /* Both in operations. A longer kernel gets no vectors on the CPU anyway. */
    MAX_INLINED_KERNEL = 20000,
    MIN_SUBROUTINE = 400,
    /* A CPU moves a kernel's own large arrays off the stack, but not a subroutine's. */
    MAX_STACK_BYTES = 8192
};

typedef struct node {
    LLVMValueRef function;
    ir_values callees; /* those with a body, once for each call */
    size_t own;        /* operations, without the callees' */
    size_t whole;      /* with all callees inlined */
    size_t left;       /* with all but subroutines inlined */
    size_t stack_bytes;
    bool is_plain; /* it and its callees only compute, load and store */
    bool is_measured, is_decided;
} node;

typedef struct call_graph {
    node *nodes; /* sorted by address */
    size_t count;
} call_graph;

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const node *)left)->function;
    uintptr_t b = (uintptr_t)((const node *)right)->function;
    return (a > b) - (a < b);
}

static node *node_of(const call_graph *graph, LLVMValueRef function)
{
    return bsearch(&(node){function}, graph->nodes, graph->count, sizeof(node), by_address);
}

/* Loads, stores and addresses mostly vanish with inlining, as the headers' wrappers do. */
static bool is_operation(LLVMValueRef at)
{
    return LLVMIsABinaryOperator(at) || LLVMIsACmpInst(at) || LLVMIsASelectInst(at) ||
           (LLVMIsACallInst(at) && LLVMTypeOf(at) != ir_void);
}

/* All else is lowered or checked in a kernel's own body alone. */
static bool is_plain(LLVMValueRef at)
{
    for (unsigned i = 0; i < ir_operand_count(at); i++) {
        LLVMValueRef operand = LLVMGetOperand(at, i);
        LLVMValueRef base = LLVMIsAConstant(operand) ? sycl_base_of(operand) : operand;
        if (LLVMIsAFunction(base) || (LLVMIsAGlobalVariable(base) && !LLVMIsGlobalConstant(base)))
            return false;
    }
    if (LLVMIsAAllocaInst(at))
        return LLVMIsAConstantInt(LLVMGetOperand(at, 0)) &&
               LLVMGetAlignment(at) <= FX_MAX_ALIGNMENT;
    if (!LLVMIsACallInst(at))
        return !LLVMIsAtomic(at);
    LLVMValueRef callee = LLVMGetCalledValue(at);
    return LLVMIsAFunction(callee) &&
           (!LLVMIsDeclaration(callee) || LLVMGetIntrinsicID(callee) || sycl_is_maths(callee));
}

static size_t add_saturating(size_t a, size_t b)
{
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

/* A function that is met again before it is finished is recursive, and not yet plain. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the calls in the source.
static const node *measure(const call_graph *graph, LLVMValueRef function)
{
    node *it = node_of(graph, function);
    if (it->is_measured)
        return it;
    it->is_measured = true;
    bool all_plain = !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function));
    size_t deepest = 0;
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i];
        all_plain &= is_plain(at);
        if (LLVMIsAAllocaInst(at))
            it->stack_bytes += ir_size_of(LLVMGetGlobalParent(function), LLVMGetAllocatedType(at));
        if (!ir_calls_body(at)) {
            it->own += is_operation(at);
            continue;
        }
        const node *callee = measure(graph, LLVMGetCalledValue(at));
        ir_values_add(&it->callees, callee->function);
        it->whole = add_saturating(it->whole, callee->whole);
        deepest = fx_max(deepest, callee->stack_bytes);
        all_plain &= callee->is_plain;
    }
    it->whole = add_saturating(it->whole, it->own);
    it->stack_bytes += deepest;
    it->is_plain = all_plain && it->stack_bytes <= MAX_STACK_BYTES;
    return it;
}

/* Returns the operations that a call of the function adds to its caller. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the calls in the source.
static size_t decide(const call_graph *graph, LLVMValueRef function, bool is_caller_repeated)
{
    node *it = node_of(graph, function);
    if (it->is_decided)
        return it->left;
    it->is_decided = true;
    LLVMUseRef use = LLVMGetFirstUse(function);
    bool is_repeated = is_caller_repeated || (use && LLVMGetNextUse(use));
    size_t left = it->own;
    for (size_t i = 0; i < it->callees.count; i++)
        left = add_saturating(left, decide(graph, it->callees.at[i], is_repeated));
    bool stays_call = it->is_plain && is_repeated && left >= MIN_SUBROUTINE;
    if (stays_call)
        cc_mark_subroutine(function);
    return it->left = stays_call ? 1 : left;
}

void sycl_choose_subroutines(LLVMModuleRef module)
{
    ir_values functions = {0}, kernels = sycl_list_kernels(module);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        ir_values_add(&functions, at);
    call_graph graph = {CC_NEW(functions.count, node), functions.count};
    for (size_t i = 0; i < graph.count; i++)
        graph.nodes[i].function = functions.at[i];
    qsort(graph.nodes, graph.count, sizeof(node), by_address);
    for (size_t k = 0; k < kernels.count; k++) {
        if (measure(&graph, kernels.at[k])->whole > MAX_INLINED_KERNEL)
            decide(&graph, kernels.at[k], false);
    }
}
