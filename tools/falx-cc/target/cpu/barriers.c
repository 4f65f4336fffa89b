/* Makes the step return at each barrier and resume after it. A value that lives across a barrier
 * is computed again if that is cheap. Otherwise it is kept, once for the group if it is uniform. */
#include "target/cpu/kernel.h"

#include "ir/placeholders.h"
#include "support/memory.h"

#include "base/support/tuning.h"
#include "image/cpu_abi.h"

enum {
    /* What a row shares is computed once for it, and so counts as one. */
    RECOMPUTING_BUDGET = 96,
    COST_IN_EACH_LANE = 4
};

typedef struct barrier {
    LLVMBasicBlockRef before, after;    /* for now the first branches to the second */
    size_t before_number, after_number; /* in the graph */
    LLVMBasicBlockRef restore;          /* where the region will start; as yet unconnected */
} barrier;

typedef struct splitter {
    cpu_kernel *kernel;
    LLVMBasicBlockRef prologue; /* runs in every region */
    barrier *barriers;          /* [0] stands for the kernel's start */
    flow_graph graph;
    bool *ends_region, *live, *reached; /* for each block */
    bool *needed; /* the same: the value is read from its start on, before any barrier */
    /* The step before it was split. */
    bool is_analysed;
    uniformity group, row;
} splitter;

static bool is_always_at_hand(const splitter *in, LLVMValueRef value)
{
    return !LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) == in->prologue;
}

static bool is_repeatable(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction))
        return LLVMGetMetadata(instruction, ir_metadata_kind("invariant.load"));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool is_cheap_arithmetic = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul ||
                               (opcode >= LLVMShl && opcode <= LLVMXor);
    return is_cheap_arithmetic || LLVMIsACastInst(instruction) || opcode == LLVMGetElementPtr ||
           opcode == LLVMICmp || opcode == LLVMSelect || ir_is_minimum_or_maximum(instruction);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by the budget.
static bool can_recompute(const splitter *in, LLVMValueRef value, int *budget)
{
    if (is_always_at_hand(in, value))
        return true;
    *budget -= in->is_analysed && shape_is_uniform(uniformity_shape(&in->row, value))
                   ? 1
                   : COST_IN_EACH_LANE;
    if (*budget < 0 || !is_repeatable(value))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!can_recompute(in, LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by can_recompute's budget.
static LLVMValueRef recompute(const splitter *in, LLVMValueRef value)
{
    if (is_always_at_hand(in, value))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        LLVMSetOperand(copy, i, recompute(in, LLVMGetOperand(value, i)));
    LLVMInsertIntoBuilder(ir_builder, copy);
    return copy;
}

static bool lives_across(const splitter *in, size_t region)
{
    return in->live[in->barriers[region].after_number];
}

static bool is_needed_after(const splitter *in, size_t region)
{
    return in->needed[in->barriers[region].after_number];
}

static void recompute_after_barriers(const splitter *in, LLVMValueRef value, LLVMValueRef variable)
{
    flow_liveness(&in->graph, value, (ir_values){0}, in->ends_region, in->needed);
    for (size_t region = 1; region < in->kernel->region_count; region++) {
        if (!is_needed_after(in, region))
            continue;
        LLVMPositionBuilderAtEnd(ir_builder, in->barriers[region].restore);
        LLVMBuildStore(ir_builder, recompute(in, value), variable);
    }
}

/* Where a kept value is written and read. */
typedef struct slot {
    LLVMValueRef to, from;
    unsigned alignment;
    shape in_row;
} slot;

static slot reserve_slot(const splitter *in, LLVMValueRef value, LLVMTypeRef type)
{
    cpu_kernel *kernel = in->kernel;
    LLVMModuleRef module = LLVMGetGlobalParent(kernel->step);
    size_t bytes = ir_size_of(module, type);
    size_t alignment =
        fx_min(LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), type), FX_MAX_ALIGNMENT);
    LLVMPositionBuilderAtEnd(ir_builder, in->prologue);
    if (kernel->stays_together && shape_is_uniform(uniformity_shape(&in->group, value))) {
        LLVMValueRef offset = ir_int(ir_i64, fx_align_up(kernel->kept_bytes, alignment));
        kernel->kept_bytes = fx_align_up(kernel->kept_bytes, alignment) + bytes;
        return (slot){ir_offset(LLVMGetParam(kernel->step, CPU_KEPT_AFTER), offset),
                      ir_offset(LLVMGetParam(kernel->step, CPU_KEPT_BEFORE), offset),
                      (unsigned)alignment, SHAPE_OF_VARYING};
    }
    LLVMValueRef address = cpu_reserve_item_memory(kernel, bytes, alignment);
    return (slot){address, address, (unsigned)alignment,
                  in->is_analysed ? uniformity_shape(&in->row, value) : SHAPE_OF_VARYING};
}

static void keep_across_barriers(const splitter *in, LLVMValueRef value, LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    /* Vectors of single bits are packed. */
    LLVMTypeRef stored = type == ir_i1 ? ir_i8 : type;
    slot home = reserve_slot(in, value, stored);

    flow_reach(&in->graph, LLVMGetInstructionParent(value), in->ends_region, in->reached);
    ir_values reads = {0};
    for (size_t region = 1; region < in->kernel->region_count; region++) {
        const barrier *at = &in->barriers[region];
        /* If it is not reached, an earlier barrier has stored the value. */
        if (!lives_across(in, region) || !in->reached[at->before_number])
            continue;
        LLVMPositionBuilderBefore(ir_builder, LLVMGetBasicBlockTerminator(at->before));
        LLVMValueRef current = LLVMBuildLoad2(ir_builder, type, variable, "");
        ir_values_add(&reads, current);
        current = LLVMBuildZExtOrBitCast(ir_builder, current, stored, "");
        LLVMSetAlignment(LLVMBuildStore(ir_builder, current, home.to), home.alignment);
    }
    flow_liveness(&in->graph, value, reads, in->ends_region, in->needed);
    for (size_t region = 1; region < in->kernel->region_count; region++) {
        if (!is_needed_after(in, region))
            continue;
        LLVMPositionBuilderAtEnd(ir_builder, in->barriers[region].restore);
        LLVMValueRef kept = LLVMBuildLoad2(ir_builder, stored, home.from, "");
        LLVMSetAlignment(kept, home.alignment);
        if (home.in_row.kind != SHAPE_VARYING)
            uniformity_add_hint(kept, home.in_row.stride);
        LLVMBuildStore(ir_builder, LLVMBuildTruncOrBitCast(ir_builder, kept, type, ""), variable);
    }
}

static bool leaves_block(LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        if (LLVMIsAPHINode(LLVMGetUser(use)) ||
            LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(value))
            return true;
    return false;
}

/* Returns the variable that will stand for the value, or NULL if it crosses no barrier. */
static LLVMValueRef carry(const splitter *in, LLVMValueRef value)
{
    if (is_always_at_hand(in, value) || !leaves_block(value))
        return NULL;
    flow_liveness(&in->graph, value, (ir_values){0}, NULL, in->live);
    bool crosses = false;
    for (size_t region = 1; region < in->kernel->region_count; region++)
        crosses |= lives_across(in, region);
    if (!crosses)
        return NULL;

    LLVMPositionBuilderAtEnd(ir_builder, in->prologue);
    LLVMValueRef variable = LLVMBuildAlloca(ir_builder, LLVMTypeOf(value), "");
    int budget = RECOMPUTING_BUDGET;
    if (can_recompute(in, value, &budget))
        recompute_after_barriers(in, value, variable);
    else
        keep_across_barriers(in, value, variable);
    return variable;
}

/* A phi's entries for one block must all be the same value. */
static void read_in_phi(LLVMValueRef phi, LLVMValueRef value, LLVMValueRef variable)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        if (LLVMGetIncomingValue(phi, i) != value)
            continue;
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMPositionBuilderBefore(ir_builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef read = LLVMBuildLoad2(ir_builder, LLVMTypeOf(value), variable, "");
        for (unsigned same = i; same < LLVMCountIncoming(phi); same++)
            if (LLVMGetIncomingBlock(phi, same) == from)
                LLVMSetOperand(phi, same, read);
    }
}

/* All uses go through the variable. LLVM turns it back into values, with the phis now needed. */
static void demote(LLVMValueRef value, LLVMValueRef variable)
{
    ir_values users = ir_users(value);
    LLVMValueRef next = LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(ir_builder, next);
    LLVMBuildStore(ir_builder, value, variable);

    for (size_t i = 0; i < users.count; i++) {
        LLVMValueRef user = users.at[i];
        if (LLVMIsAPHINode(user)) {
            read_in_phi(user, value, variable);
            continue;
        }
        LLVMPositionBuilderBefore(ir_builder, user);
        LLVMValueRef read = LLVMBuildLoad2(ir_builder, LLVMTypeOf(value), variable, "");
        for (unsigned o = 0; o < (unsigned)LLVMGetNumOperands(user); o++)
            if (LLVMGetOperand(user, o) == value)
                LLVMSetOperand(user, o, read);
    }
}

static void carry_values(const splitter *in)
{
    /* Demoting comes last, as it hides the operands that recomputing looks at. */
    ir_values all = ir_instructions(in->kernel->step);
    LLVMValueRef *variables = CC_NEW(all.count, LLVMValueRef);
    for (size_t i = 0; i < all.count; i++)
        variables[i] = carry(in, all.at[i]);
    for (size_t i = 0; i < all.count; i++)
        if (variables[i])
            demote(all.at[i], variables[i]);
}

static void find_region_ends(const splitter *in)
{
    size_t count = in->kernel->region_count;
    in->kernel->can_end_at = CC_NEW(count * count, bool);
    for (size_t region = 0; region < count; region++) {
        bool *can_end_at = &in->kernel->can_end_at[region * count];
        flow_reach(&in->graph, in->barriers[region].after, in->ends_region, in->reached);
        for (size_t end = 1; end < count; end++)
            can_end_at[end] = in->reached[in->barriers[end].before_number];
        for (size_t i = 0; i < in->graph.count; i++)
            if (in->reached[i] &&
                LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(in->graph.blocks[i])))
                can_end_at[0] = true;
    }
}

static void note_barrier(const cpu_kernel *kernel, size_t number)
{
    LLVMValueRef address = LLVMGetParam(kernel->step, CPU_KEPT_AFTER);
    if (!kernel->stays_together)
        address = LLVMBuildInBoundsGEP2(
            ir_builder, ir_i32, LLVMGetParam(kernel->step, CPU_BARRIERS_REACHED),
            (LLVMValueRef[]){LLVMGetParam(kernel->step, CPU_ITEM)}, 1, "");
    LLVMBuildStore(ir_builder, ir_int(ir_i32, number), address);
}

static void connect_regions(const splitter *in)
{
    /* Where all stay together, the entry point presets the number to 0. */
    for (size_t i = 0; i < in->graph.count && !in->kernel->stays_together; i++) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(in->graph.blocks[i]);
        if (end && LLVMIsAReturnInst(end)) {
            LLVMPositionBuilderBefore(ir_builder, end);
            note_barrier(in->kernel, 0);
        }
    }
    LLVMPositionBuilderAtEnd(ir_builder, in->prologue);
    LLVMValueRef dispatch = LLVMBuildSwitch(ir_builder, LLVMGetParam(in->kernel->step, CPU_REGION),
                                            in->barriers[0].after, 0);
    for (size_t region = 1; region < in->kernel->region_count; region++) {
        const barrier *at = &in->barriers[region];
        LLVMAddCase(dispatch, ir_int(ir_i32, region), at->restore);
        LLVMPositionBuilderAtEnd(ir_builder, at->restore);
        LLVMBuildBr(ir_builder, at->after);
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(at->before));
        LLVMPositionBuilderAtEnd(ir_builder, at->before);
        note_barrier(in->kernel, region);
        LLVMBuildRetVoid(ir_builder);
    }
}

static void analyse(splitter *in, const cpu_target *target)
{
    cpu_kernel *kernel = in->kernel;
    shape across_group[CPU_STEP_PARAMS], in_row[CPU_STEP_PARAMS];
    cpu_shape_params(true, across_group);
    cpu_shape_params(false, in_row);
    uniformity_lanes lanes = {target->vectors.vector_bits / 32};
    cpu_expand_copies(kernel->step);
    ir_run_function_passes(kernel->step, target->machine, UNIFORMITY_PREPARATION);
    in->is_analysed = target->options.vectorise != CC_VECTORISE_NEVER &&
                      uniformity_analyse(&in->group, kernel->step, across_group, lanes) &&
                      uniformity_analyse(&in->row, kernel->step, in_row, lanes);
    kernel->stays_together = in->is_analysed;
    ir_values calls = ir_calls_to(kernel->step, CC_BARRIER);
    for (size_t i = 0; i < calls.count && kernel->stays_together; i++) {
        size_t block = flow_position(&in->group.order, LLVMGetInstructionParent(calls.at[i]));
        kernel->stays_together = uniformity_first_waiting(&in->group, block) == UNIFORMITY_NOWHERE;
    }
}

void cpu_split_at_barriers(cpu_kernel *kernel, const cpu_target *target)
{
    LLVMValueRef step = kernel->step;
    splitter in = {.kernel = kernel};
    kernel->stays_together = true;
    kernel->kept_bytes = sizeof(int32_t);
    if (ir_calls_to(step, CC_BARRIER).count > 0)
        analyse(&in, target);
    ir_values calls = ir_calls_to(step, CC_BARRIER);
    kernel->region_count = calls.count + 1;
    in.barriers = CC_NEW(kernel->region_count, barrier);
    for (size_t i = 0; i < calls.count; i++)
        in.barriers[i + 1].before = flow_split_before(calls.at[i]);
    for (size_t i = 0; i < calls.count; i++) {
        /* Only now, as a later barrier may have split the same block again. */
        in.barriers[i + 1].after = LLVMGetInstructionParent(calls.at[i]);
        in.barriers[i + 1].restore = ir_start_block(step);
        LLVMInstructionEraseFromParent(calls.at[i]);
    }
    in.barriers[0].after = LLVMGetEntryBasicBlock(step);
    in.prologue = LLVMInsertBasicBlockInContext(ir_context, in.barriers[0].after, "");
    cpu_lay_out_private_arrays(kernel, in.prologue);

    in.graph = flow_of(step);
    in.ends_region = CC_NEW(in.graph.count, bool);
    in.live = CC_NEW(in.graph.count, bool);
    in.reached = CC_NEW(in.graph.count, bool);
    in.needed = CC_NEW(in.graph.count, bool);
    for (barrier *at = in.barriers + 1; at < in.barriers + kernel->region_count; at++) {
        at->before_number = flow_number(&in.graph, at->before);
        at->after_number = flow_number(&in.graph, at->after);
        in.ends_region[at->before_number] = true;
    }
    find_region_ends(&in);
    if (calls.count > 0)
        carry_values(&in);
    connect_regions(&in);
    /* So that the lanes' memory, which follows, is aligned. */
    kernel->signature->item_bytes =
        fx_align_up(kernel->signature->item_bytes, FX_MAX_ALIGNMENT / FX_CPU_ITEM_ROUNDING);
}
