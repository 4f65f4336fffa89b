/* Control flow. Each block has a variable with the lanes that wait at it, and a *gate*, which skips
 * to the next block with waiting lanes if it has none. */
#include "vectorise/widen/widener.h"

#include "support/memory.h"

#include <llvm-c/DebugInfo.h>

typedef struct station {
    LLVMBasicBlockRef gate, body;
    LLVMValueRef waiting;
} station;

typedef struct route {
    widener wide;
    station *stations; /* for each block, and for the function's end */
    LLVMValueRef all_lanes;
} route;

static LLVMValueRef load(LLVMValueRef variable)
{
    return LLVMBuildLoad2(ir_builder, LLVMGetAllocatedType(variable), variable, "");
}

static LLVMTypeRef type_of_part(const widener *in, LLVMValueRef phi, widen_part part)
{
    LLVMTypeRef type = LLVMTypeOf(phi);
    shape_kind kind = uniformity_shape(in->of, phi).kind;
    if (kind == SHAPE_VARYING)
        return part == PART_LANES ? widen_type(in, type) : NULL;
    if (part == PART_BASE)
        return type;
    if (kind == SHAPE_LINEAR)
        return NULL;
    return part == PART_HOLDS ? ir_i1 : LLVMTypeOf(widen_steps(in, type, 0));
}

static LLVMValueRef incoming_variable(const widener *in, LLVMValueRef phi, widen_part part)
{
    LLVMValueRef *variable = &widen_value(in, phi)->incoming[part];
    LLVMTypeRef type = *variable ? NULL : type_of_part(in, phi, part);
    if (type)
        *variable = widen_variable(in, type);
    return *variable;
}

/* `arriving` is NULL if no other lanes can be waiting at the phi. */
static void set_phi(const widener *in, LLVMValueRef phi, LLVMValueRef arriving)
{
    unsigned edge = 0;
    while (LLVMGetIncomingBlock(phi, edge) != in->of->order.blocks[in->block])
        edge++;
    LLVMValueRef value = LLVMGetIncomingValue(phi, edge);
    shape_kind kind = uniformity_shape(in->of, phi).kind;
    if (kind == SHAPE_VARYING) {
        LLVMValueRef variable = incoming_variable(in, phi, PART_LANES),
                     all = widen_vector(in, value);
        if (arriving)
            all = LLVMBuildSelect(ir_builder, widen_spread(in, arriving, LLVMTypeOf(phi)), all,
                                  load(variable), "");
        LLVMBuildStore(ir_builder, all, variable);
        return;
    }
    LLVMBuildStore(ir_builder, widen_base(in, value), incoming_variable(in, phi, PART_BASE));
    if (kind == SHAPE_LIKELY) {
        LLVMBuildStore(ir_builder, widen_holds(in, value), incoming_variable(in, phi, PART_HOLDS));
        LLVMBuildStore(ir_builder, widen_distances(in, value),
                       incoming_variable(in, phi, PART_LANES));
    }
}

/* The variables are then dead, so that no loop around the phi carries them. */
static void read_phi(const widener *in, LLVMValueRef phi)
{
    for (widen_part part = 0; part < PART_COUNT; part++) {
        LLVMValueRef variable = incoming_variable(in, phi, part);
        if (variable) {
            widen_value(in, phi)->parts[part] = load(variable);
            LLVMBuildStore(ir_builder, LLVMGetUndef(LLVMGetAllocatedType(variable)), variable);
        }
    }
}

static void send_lanes(const route *on, size_t successor, LLVMValueRef mask)
{
    const widener *in = &on->wide;
    bool joins = uniformity_may_wait_at(in->of, in->block, successor);
    if (successor < in->of->order.count)
        for (LLVMValueRef at = LLVMGetFirstInstruction(in->of->order.blocks[successor]);
             LLVMIsAPHINode(at); at = LLVMGetNextInstruction(at))
            set_phi(in, at, joins ? mask : NULL);
    LLVMValueRef waiting = on->stations[successor].waiting;
    LLVMBuildStore(ir_builder, joins ? LLVMBuildOr(ir_builder, load(waiting), mask, "") : mask,
                   waiting);
}

static void send_all_lanes(const route *on, size_t successor)
{
    size_t first = uniformity_first_waiting(on->wide.of, on->wide.block);
    send_lanes(on, successor, on->wide.mask);
    LLVMBuildBr(ir_builder, successor <= first || uniformity_is_dead_end(on->wide.of, successor)
                                ? on->stations[successor].body
                                : on->stations[first].gate);
}

static LLVMValueRef lanes_taking(const widener *in, const uniformity_branch *branch)
{
    /* An inactive lane's condition may be poison, which a select keeps out of the mask. */
    return LLVMBuildSelect(ir_builder, in->mask, widen_vector(in, branch->condition),
                           LLVMConstNull(LLVMTypeOf(in->mask)), "");
}

static void check_lanes(const route *on, const uniformity_branch *branch)
{
    const widener *in = &on->wide;
    size_t side = !uniformity_is_dead_end(in->of, branch->successors[0]);
    LLVMBasicBlockRef fails = widen_new_block(in), passes = widen_new_block(in);
    if (widen_compares_linear(in, branch->condition)) {
        LLVMBasicBlockRef doubt = widen_new_block(in);
        widen_branch_expecting(widen_surely_gives(in, branch->condition, side == 1), passes, doubt);
        LLVMPositionBuilderAtEnd(ir_builder, doubt);
    }
    LLVMValueRef failing = lanes_taking(in, branch);
    if (side == 1)
        failing = LLVMBuildXor(ir_builder, in->mask, failing, "");
    LLVMBuildCondBr(ir_builder, widen_any(in, failing), fails, passes);
    LLVMPositionBuilderAtEnd(ir_builder, fails);
    send_lanes(on, branch->successors[side], failing);
    LLVMBuildBr(ir_builder, on->stations[branch->successors[side]].body);
    LLVMPositionBuilderAtEnd(ir_builder, passes);
    send_all_lanes(on, branch->successors[!side]);
}

static void split_lanes(const route *on, const uniformity_branch *branch)
{
    const widener *in = &on->wide;
    LLVMValueRef taken = lanes_taking(in, branch);
    send_lanes(on, branch->successors[0], taken);
    send_lanes(on, branch->successors[1], LLVMBuildXor(ir_builder, in->mask, taken, ""));
    size_t next = fx_min(fx_min(branch->successors[0], branch->successors[1]),
                         uniformity_first_waiting(in->of, in->block));
    LLVMBuildBr(ir_builder, on->stations[next].gate);
}

static void widen_branch(const route *on)
{
    const widener *in = &on->wide;
    uniformity_branch branch = uniformity_branch_of(in->of, in->block);
    if (uniformity_is_dead_end(in->of, in->block)) {
        LLVMBuildUnreachable(ir_builder);
        return;
    }
    if (branch.kind == BRANCH_CHECK) {
        check_lanes(on, &branch);
        return;
    }
    if (branch.kind == BRANCH_ALWAYS) {
        send_all_lanes(on, branch.successors[0]);
        return;
    }
    if (branch.kind == BRANCH_DIVERGENT) {
        split_lanes(on, &branch);
        return;
    }
    LLVMBasicBlockRef edges[2];
    for (size_t i = 0; i < 2; i++)
        edges[i] = widen_new_block(in);
    if (branch.kind == BRANCH_UNIFORM) {
        LLVMBuildCondBr(ir_builder, widen_base(in, branch.condition), edges[0], edges[1]);
    } else {
        LLVMValueRef bits = widen_bits(in, widen_vector(in, branch.condition));
        LLVMValueRef choice = LLVMBuildSwitch(ir_builder, bits, in->give_up, 2);
        LLVMAddCase(choice, LLVMConstAllOnes(LLVMTypeOf(bits)), edges[0]);
        LLVMAddCase(choice, LLVMConstNull(LLVMTypeOf(bits)), edges[1]);
    }
    for (size_t i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(ir_builder, edges[i]);
        send_all_lanes(on, branch.successors[i]);
    }
}

static void widen_instruction(const widener *in, LLVMValueRef instruction)
{
    LLVMValueRef *result = &widen_value(in, instruction)->parts[PART_LANES];
    LLVMSetCurrentDebugLocation2(ir_builder, LLVMInstructionGetDebugLoc(instruction));
    if (LLVMIsAPHINode(instruction))
        read_phi(in, instruction);
    else if (collective_of(instruction) != COLLECTIVE_NONE)
        widen_collective(in, instruction);
    else if (uniformity_shape(in->of, instruction).kind != SHAPE_VARYING)
        widen_linear(in, instruction);
    else if (ir_is_access(instruction))
        *result = widen_access(in, instruction);
    else if (widen_combines_atomic(in->of, instruction))
        *result = widen_atomic(in, instruction);
    else if (widen_has_vector_form(instruction))
        *result = widen_operation(in, instruction);
    else
        *result = widen_each_lane(in, instruction);
}

static void widen_instructions(widener *in)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(in->of->order.blocks[in->block]);
         !LLVMIsATerminatorInst(at); at = LLVMGetNextInstruction(at)) {
        widen_instruction(in, at);
        in->can_give_up &= !uniformity_has_effect(at);
    }
    in->tails[in->block] = LLVMGetInsertBlock(ir_builder);
}

/* In a loop that shares out an array, all lanes are active until the last round. If it is one
 * block, those rounds get a copy without masks, and the builder goes on where the others start. */
static void widen_full_rounds(route *on)
{
    widener *in = &on->wide;
    uniformity_branch branch = uniformity_branch_of(in->of, in->block);
    bool goes_round_if = branch.successors[0] == in->block;
    if (!in->of->lanes.may_give_up || branch.kind != BRANCH_DIVERGENT ||
        branch.successors[!goes_round_if] != in->block ||
        !widen_compares_linear(in, branch.condition))
        return;
    LLVMValueRef some = in->mask;
    LLVMBasicBlockRef full = widen_new_block(in), masked = widen_new_block(in);
    LLVMBasicBlockRef again = widen_new_block(in), last = widen_new_block(in);
    LLVMBuildCondBr(ir_builder, widen_all(in, some), full, masked);
    LLVMPositionBuilderAtEnd(ir_builder, full);
    in->mask = on->all_lanes;
    widen_instructions(in);
    LLVMBuildCondBr(ir_builder, widen_surely_gives(in, branch.condition, goes_round_if), again,
                    last);
    LLVMPositionBuilderAtEnd(ir_builder, again);
    for (LLVMValueRef at = LLVMGetFirstInstruction(in->of->order.blocks[in->block]);
         LLVMIsAPHINode(at); at = LLVMGetNextInstruction(at))
        set_phi(in, at, NULL);
    LLVMBuildBr(ir_builder, full);
    LLVMPositionBuilderAtEnd(ir_builder, last);
    split_lanes(on, &branch);
    LLVMPositionBuilderAtEnd(ir_builder, masked);
    in->mask = some;
}

static void widen_block(route *on, size_t block)
{
    widener *in = &on->wide;
    const station *here = &on->stations[block];
    size_t next = uniformity_first_waiting(in->of, block);
    in->block = block;
    LLVMPositionBuilderAtEnd(ir_builder, here->gate);
    if (next == UNIFORMITY_NOWHERE)
        LLVMBuildBr(ir_builder, here->body);
    else
        LLVMBuildCondBr(ir_builder, widen_any(in, load(here->waiting)), here->body,
                        on->stations[next].gate);

    LLVMPositionBuilderAtEnd(ir_builder, here->body);
    if (block == in->of->order.count) {
        LLVMBuildRet(ir_builder, ir_int(ir_i1, true));
        return;
    }
    in->can_give_up = in->of->lanes.may_give_up && uniformity_precedes_effects(in->of, block);
    bool has_all = next == UNIFORMITY_NOWHERE && !uniformity_is_dead_end(in->of, block);
    in->mask = has_all ? on->all_lanes : load(here->waiting);
    LLVMBuildStore(ir_builder, LLVMConstNull(LLVMTypeOf(in->mask)), here->waiting);
    widen_full_rounds(on);
    widen_instructions(in);
    widen_branch(on);
}

static void create_function(widener *in, const char *name)
{
    LLVMValueRef original = in->of->function;
    unsigned count = LLVMCountParams(original);
    LLVMTypeRef *types = CC_NEW(count + 1, LLVMTypeRef);
    LLVMGetParamTypes(LLVMGlobalGetValueType(original), types);
    types[count] = ir_i64;
    in->function = LLVMAddFunction(LLVMGetGlobalParent(original), name,
                                   LLVMFunctionType(ir_i1, types, count + 1, false));
    for (unsigned i = 0; i < count; i++)
        widen_value(in, LLVMGetParam(original, i))->parts[PART_BASE] =
            LLVMGetParam(in->function, i);
}

static LLVMValueRef build_first_mask(const widener *in)
{
    LLVMTypeRef type = widen_type(in, ir_i1);
    if (in->of->lanes.may_give_up)
        return LLVMConstAllOnes(type);
    LLVMValueRef active = LLVMBuildTruncOrBitCast(
        ir_builder, LLVMGetLastParam(in->function),
        in->of->lanes.is_sub_group ? LLVMIntTypeInContext(ir_context, in->width) : ir_i32, "");
    return in->of->lanes.is_sub_group
               ? LLVMBuildBitCast(ir_builder, active, type, "")
               : LLVMBuildICmp(ir_builder, LLVMIntSLT, widen_steps(in, ir_i32, 1),
                               widen_splat(in, active), "");
}

LLVMValueRef widen_function(const uniformity *of, const widen_target *target, const char *name)
{
    size_t count = of->order.count + 1;
    route on = {{of, target, of->lanes.width, .values = CC_NEW(of->value_count, wide_value),
                 .tails = CC_NEW(count, LLVMBasicBlockRef), .unrolls = widen_can_unroll(of)},
                CC_NEW(count, station)};
    widener *in = &on.wide;
    create_function(in, name);
    ir_start_block(in->function);
    LLVMTypeRef mask_type = widen_type(in, ir_i1);
    on.all_lanes = build_first_mask(in);
    for (size_t block = 0; block < count; block++) {
        station *at = &on.stations[block];
        at->gate = widen_new_block(in);
        at->body = widen_new_block(in);
        at->waiting = widen_variable(in, mask_type);
        LLVMBuildStore(ir_builder, LLVMConstNull(mask_type), at->waiting);
    }
    LLVMBuildBr(ir_builder, on.stations[0].body);
    in->give_up = ir_start_block(in->function);
    LLVMBuildRet(ir_builder, ir_int(ir_i1, false));
    for (size_t block = 0; block < count; block++)
        widen_block(&on, block);
    return in->function;
}
