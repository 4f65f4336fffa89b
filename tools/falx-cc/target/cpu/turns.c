/* Runs a sub-group without vectors. Its work-items take turns, each from one collective call (a
 * *stop*) to the next, and leave what they offer there in an exchange. Of those that stand at
 * different stops the earliest go on, as lanes would. */
#include "target/cpu/text.h"

#include "support/memory.h"

#include "base/support/tuning.h"

/* In scratch memory. `take_turns` has the same offsets. */
typedef struct exchange {
    uint32_t stops[CPU_MAX_LANES]; /* numbered from 1; 0 is the region's start, and its end */
    uint32_t offers[CPU_MAX_LANES];
    uint32_t taken[CPU_MAX_LANES]; /* the offers of those whose turn it is, and otherwise 0 */
    uint64_t ballot;
} exchange;

// clang-format off

/* Stands in for the masked version. */
static const char take_turns[] =
    "define i1 @$Vmasked(" CPU_STEP_TEXT("%region", "%first", "%none") ", i64 %present) {\n"
    "start:\n"
    "  %kept.bytes = mul i64 %slots, $I\n"
    "  %lanes = getelementptr i8, ptr %private, i64 %kept.bytes\n"
    "  %stops = getelementptr i8, ptr %lanes, i64 $X\n"
    "  %offers = getelementptr <64 x i32>, ptr %stops, i64 1\n"
    "  %taken = getelementptr <64 x i32>, ptr %stops, i64 2\n"
    "  %ballot = getelementptr <64 x i32>, ptr %stops, i64 3\n"
    "  store <64 x i32> zeroinitializer, ptr %stops, align 4\n"
    "  br label %turn\n"
    "turn:\n"
    "  %left = phi i64 [%present, %start], [%rest, %turn], [%chosen, %choose]\n"
    "  %stop = phi i32 [0, %start], [%stop, %turn], [%earliest, %choose]\n"
    "  %lane = call i64 @llvm.cttz.i64(i64 %left, i1 true)\n"
    "  %item = add i64 %first, %lane\n"
    "  %own = getelementptr i32, ptr %stops, i64 %lane\n"
    "  store i32 0, ptr %own\n"
    "  call void @$Vsingle(" CPU_STEP_TEXT("%stop", "%item", "%lane") ")\n"
    "  %lower = sub i64 %left, 1\n"
    "  %rest = and i64 %left, %lower\n"
    "  %all.ran = icmp eq i64 %rest, 0\n"
    "  br i1 %all.ran, label %look, label %turn\n"
    "look:\n"
    "  %at = load <64 x i32>, ptr %stops, align 4\n"
    "  %at.less = sub <64 x i32> %at, splat (i32 1)\n"
    "  %least = call i32 @llvm.vector.reduce.umin.v64i32(<64 x i32> %at.less)\n"
    "  %earliest = add i32 %least, 1\n"
    "  %all.ended = icmp eq i32 %earliest, 0\n"
    "  br i1 %all.ended, label %finish, label %choose\n"
    "choose:\n"
    "  %one = insertelement <1 x i32> poison, i32 %earliest, i32 0\n"
    "  %each = shufflevector <1 x i32> %one, <1 x i32> poison, <64 x i32> zeroinitializer\n"
    "  %there = icmp eq <64 x i32> %at, %each\n"
    "  %chosen = bitcast <64 x i1> %there to i64\n"
    "  %offered = load <64 x i32>, ptr %offers, align 4\n"
    "  %values = select <64 x i1> %there, <64 x i32> %offered, <64 x i32> zeroinitializer\n"
    "  store <64 x i32> %values, ptr %taken, align 4\n"
    "  %votes = icmp ne <64 x i32> %values, zeroinitializer\n"
    "  %bits = bitcast <64 x i1> %votes to i64\n"
    "  store i64 %bits, ptr %ballot\n"
    "  br label %turn\n"
    "finish:\n"
    "  ret i1 true\n"
    "}\n";

// clang-format on

void cpu_write_turns(const cpu_kernel *kernel, size_t region, fx_buffer *text)
{
    cpu_expand(take_turns, kernel, region, text);
}

/* In the order in which lanes would come to them, where the control flow has one. */
static ir_values list_stops(LLVMValueRef version)
{
    ir_values calls = cpu_collectives(version), sorted = {0};
    flow_order order;
    if (!flow_find_order(version, &order))
        return calls;
    for (size_t block = 0; block < order.count; block++)
        for (size_t i = 0; i < calls.count; i++)
            if (LLVMGetInstructionParent(calls.at[i]) == order.blocks[block])
                ir_values_add(&sorted, calls.at[i]);
    return sorted;
}

typedef struct resumer {
    const cpu_kernel *kernel;
    LLVMValueRef version;
} resumer;

/* Built wherever it is needed, so that it lives across no stop. */
static LLVMValueRef in_exchange(const resumer *in, size_t field, LLVMValueRef lane)
{
    LLVMValueRef array = ir_offset(cpu_lane_memory(in->kernel, in->version),
                                   ir_int(ir_i64, in->kernel->exchange_offset + field));
    return LLVMBuildGEP2(ir_builder, ir_i32, array, &lane, 1, "");
}

static void arrive(const resumer *in, LLVMValueRef call, size_t number)
{
    LLVMValueRef lane = LLVMGetParam(in->version, CPU_LANE);
    LLVMPositionBuilderBefore(ir_builder, call);
    LLVMBuildStore(ir_builder, ir_int(ir_i32, number),
                   in_exchange(in, offsetof(exchange, stops), lane));
    if (ir_operand_count(call) > 0)
        LLVMBuildStore(ir_builder, LLVMBuildFreeze(ir_builder, LLVMGetOperand(call, 0), ""),
                       in_exchange(in, offsetof(exchange, offers), lane));
}

static void take_result(const resumer *in, LLVMValueRef call)
{
    LLVMPositionBuilderBefore(ir_builder, call);
    LLVMValueRef address = NULL;
    if (collective_of(call) == COLLECTIVE_BALLOT) {
        address = in_exchange(in, offsetof(exchange, ballot), ir_int(ir_i32, 0));
    } else if (collective_of(call) == COLLECTIVE_SHUFFLE) {
        LLVMValueRef source = collective_source(
            call, LLVMBuildTrunc(ir_builder, LLVMGetParam(in->version, CPU_LANE), ir_i32, ""),
            LLVMBuildFreeze(ir_builder, LLVMGetOperand(call, 1), ""),
            ir_int(ir_i32, in->kernel->sub_group_width - 1));
        address = in_exchange(in, offsetof(exchange, taken), source);
    }
    if (address)
        LLVMReplaceAllUsesWith(call, LLVMBuildLoad2(ir_builder, LLVMTypeOf(call), address, ""));
    LLVMInstructionEraseFromParent(call);
}

/* A first block with nothing but the variables, which every turn runs. */
static LLVMBasicBlockRef make_prologue(LLVMValueRef version)
{
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(version);
    LLVMBasicBlockRef prologue = LLVMInsertBasicBlockInContext(ir_context, start, "");
    ir_values variables = ir_private_variables(version);
    LLVMPositionBuilderAtEnd(ir_builder, prologue);
    for (size_t i = 0; i < variables.count; i++) {
        LLVMInstructionRemoveFromParent(variables.at[i]);
        LLVMInsertIntoBuilder(ir_builder, variables.at[i]);
    }
    LLVMBuildBr(ir_builder, start);
    return prologue;
}

void cpu_make_turns(cpu_kernel *kernel, LLVMValueRef version)
{
    const resumer in = {kernel, version};
    size_t *scratch = &kernel->signature->shared_private_bytes;
    if (!kernel->takes_turns) {
        kernel->takes_turns = true;
        kernel->exchange_offset = *scratch;
        *scratch += fx_align_up(sizeof(exchange), FX_MAX_ALIGNMENT);
    }
    ir_run_function_passes(version, NULL, "simplifycfg,loop-simplify");
    cpu_derive_local_ids(kernel, version);
    LLVMBasicBlockRef prologue = make_prologue(version);
    ir_values stops = list_stops(version);
    LLVMBasicBlockRef *before = CC_NEW(stops.count, LLVMBasicBlockRef);
    for (size_t i = 0; i < stops.count; i++) {
        arrive(&in, stops.at[i], i + 1);
        before[i] = flow_split_before(stops.at[i]);
    }
    for (size_t i = 0; i < stops.count; i++)
        take_result(&in, stops.at[i]);

    /* With every value that leaves its block in the lane's memory, any block can be the first. */
    ir_run_function_passes(version, NULL, "reg2mem");
    *scratch = cpu_lay_out_lane_arrays(kernel, version, kernel->sub_group_width);
    LLVMValueRef end = LLVMGetBasicBlockTerminator(prologue);
    LLVMPositionBuilderBefore(ir_builder, end);
    LLVMValueRef dispatch =
        LLVMBuildSwitch(ir_builder, LLVMGetParam(version, CPU_REGION), LLVMGetSuccessor(end, 0), 0);
    LLVMInstructionEraseFromParent(end);
    for (size_t i = 0; i < stops.count; i++) {
        end = LLVMGetBasicBlockTerminator(before[i]);
        LLVMAddCase(dispatch, ir_int(ir_i32, i + 1), LLVMGetSuccessor(end, 0));
        LLVMInstructionEraseFromParent(end);
        LLVMPositionBuilderAtEnd(ir_builder, before[i]);
        LLVMBuildRetVoid(ir_builder);
    }
}
