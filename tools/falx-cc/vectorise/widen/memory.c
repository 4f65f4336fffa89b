/* Loads and stores of all lanes at once. */
#include "vectorise/widen/widener.h"

#include "support/memory.h"

enum {
    /* Lanes this many components apart are still loaded together, with what lies between them. */
    MAX_NEARBY_STEP = 4,
    PREFETCHED_ROUNDS = 6,
    MAX_UNROLLED_ACCESSES = 768
};

static int component_bytes(const uniformity *of, LLVMValueRef access)
{
    return (int)ir_size_of(LLVMGetGlobalParent(of->function),
                           ir_component_type(ir_accessed_type(access)));
}

access_kind widen_access_kind(const uniformity *of, LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access);
    int64_t bytes = component_bytes(of, access), count = ir_component_count(type);
    unsigned bits = ir_bits(ir_component_type(type));
    if (uniformity_must_repeat(access) || (bits != 0 && bits != 8 * bytes))
        return ACCESS_EACH_LANE;
    shape address = uniformity_shape(of, ir_address(access));
    if (address.kind == SHAPE_VARYING)
        return ACCESS_SCATTERED;
    int64_t step = address.stride / bytes;
    if (address.stride % bytes != 0)
        return ACCESS_STRIDED;
    if (step == count)
        return ACCESS_ADJACENT;
    if (step == -count ||
        (LLVMIsALoadInst(access) && step >= -MAX_NEARBY_STEP && step <= MAX_NEARBY_STEP))
        return ACCESS_NEARBY;
    if (step == 0)
        return count == 1 && shape_is_uniform(address) ? ACCESS_SHARED : ACCESS_EACH_LANE;
    return ACCESS_STRIDED;
}

bool widen_can_unroll(const uniformity *of)
{
    size_t count = 0;
    for (size_t i = 0; i < of->value_count; i++) {
        access_kind kind =
            ir_is_access(of->values[i]) ? widen_access_kind(of, of->values[i]) : ACCESS_ADJACENT;
        count += kind == ACCESS_STRIDED || kind == ACCESS_SCATTERED;
    }
    return !of->lanes.avoids_unrolling && count * of->lanes.width <= MAX_UNROLLED_ACCESSES;
}

/* One of LLVM's four masked intrinsics, at one address or at a vector of them. */
static LLVMValueRef call_masked(const widener *in, LLVMValueRef access, LLVMValueRef address)
{
    bool is_load = LLVMIsALoadInst(access), is_scattered = ir_is_vector(LLVMTypeOf(address));
    LLVMTypeRef types[] = {widen_type(in, ir_accessed_type(access)), LLVMTypeOf(address)};
    LLVMValueRef mask = widen_spread(in, in->mask, ir_accessed_type(access)), call;
    if (is_load)
        call = ir_call_intrinsic(is_scattered ? "llvm.masked.gather" : "llvm.masked.load", types, 2,
                                 (LLVMValueRef[]){address, mask, LLVMConstNull(types[0])}, 3);
    else
        call = ir_call_intrinsic(
            is_scattered ? "llvm.masked.scatter" : "llvm.masked.store", types, 2,
            (LLVMValueRef[]){widen_vector(in, LLVMGetOperand(access, 0)), address, mask}, 3);
    uint64_t alignment = fx_min(LLVMGetAlignment(access), (size_t)component_bytes(in->of, access));
    LLVMAddCallSiteAttribute(call, is_load ? 1 : 2, ir_attribute("align", alignment));
    return call;
}

/* With all lanes active, as scalar instructions. They beat most processors' gathers. */
static LLVMValueRef access_unrolled(const widener *in, LLVMValueRef access, bool is_strided)
{
    LLVMValueRef address = ir_address(access), *results = CC_NEW(in->width, LLVMValueRef);
    uint64_t stride = (uint64_t)uniformity_shape(in->of, address).stride;
    for (unsigned lane = 0; lane < in->width; lane++) {
        LLVMValueRef at = is_strided
                              ? ir_add(widen_base(in, address), ir_int(ir_i64, stride * lane))
                              : widen_lane(in, address, lane);
        results[lane] =
            LLVMIsALoadInst(access)
                ? LLVMBuildLoad2(ir_builder, LLVMTypeOf(access), at, "")
                : LLVMBuildStore(ir_builder, widen_lane(in, LLVMGetOperand(access, 0), lane), at);
        LLVMSetAlignment(results[lane], LLVMGetAlignment(access));
    }
    return LLVMIsALoadInst(access) ? widen_join(results, in->width) : NULL;
}

static LLVMValueRef access_apart(const widener *in, LLVMValueRef access, bool is_rare)
{
    const widen_target *target = in->target;
    bool has_instruction = !ir_is_vector(ir_accessed_type(access)) &&
                           component_bytes(in->of, access) >= 4 &&
                           (LLVMIsALoadInst(access) ? target->gathers : target->has_mask_registers);
    if (widen_is_full(in) && !is_rare && in->unrolls &&
        !(has_instruction && target->gathers_quickly))
        return access_unrolled(in, access, false);
    return has_instruction ? call_masked(in, access, widen_vector(in, ir_address(access)))
                           : widen_each_lane(in, access);
}

/* With no mask, from the lowest lane's first component to the highest lane's last. */
static LLVMValueRef access_whole(const widener *in, LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access);
    int bytes = component_bytes(in->of, access);
    int step = (int)uniformity_shape(in->of, ir_address(access)).stride / bytes;
    int span = step * (int)(in->width - 1), below = step < 0 ? -span : 0;
    unsigned count = ir_component_count(type);
    widen_pattern lanes_in_memory = {count * in->width, count, below, step, 1};
    LLVMValueRef address = ir_add(widen_base(in, ir_address(access)),
                                  ir_int(ir_i64, (uint64_t)((int64_t)-below * bytes)));
    LLVMValueRef whole;
    if (LLVMIsALoadInst(access))
        whole = LLVMBuildLoad2(
            ir_builder,
            LLVMVectorType(ir_component_type(type), (unsigned)(span + 2 * below) + count), address,
            "");
    else
        whole = LLVMBuildStore(
            ir_builder, widen_shuffle(widen_vector(in, LLVMGetOperand(access, 0)), lanes_in_memory),
            address);
    LLVMSetAlignment(whole, (unsigned)fx_min(LLVMGetAlignment(access), (size_t)bytes));
    return LLVMIsALoadInst(access) ? widen_shuffle(whole, lanes_in_memory) : whole;
}

void widen_branch_expecting(LLVMValueRef condition, LLVMBasicBlockRef usual, LLVMBasicBlockRef rare)
{
    static const char kind[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(ir_context, kind, sizeof kind - 1),
                                 LLVMValueAsMetadata(ir_int(ir_i32, 1000)),
                                 LLVMValueAsMetadata(ir_int(ir_i32, 1))};
    LLVMSetMetadata(LLVMBuildCondBr(ir_builder, condition, usual, rare), ir_metadata_kind("prof"),
                    LLVMMetadataAsValue(ir_context, LLVMMDNodeInContext2(ir_context, weights, 3)));
}

void widen_give_up_unless(const widener *in, LLVMValueRef condition)
{
    LLVMBasicBlockRef usual = widen_new_block(in);
    widen_branch_expecting(condition, usual, in->give_up);
    LLVMPositionBuilderAtEnd(ir_builder, usual);
}

/* The ways to do one access, which end in the same block. */
typedef struct ways {
    const widener *in;
    LLVMBasicBlockRef end;
    LLVMValueRef result; /* a load's phi */
} ways;

/* Goes on in the block for when the condition fails, and returns the other. */
static LLVMBasicBlockRef start_exception(const ways *all, LLVMValueRef condition)
{
    LLVMBasicBlockRef usual = widen_new_block(all->in), rare = widen_new_block(all->in);
    widen_branch_expecting(condition, usual, rare);
    LLVMPositionBuilderAtEnd(ir_builder, rare);
    return usual;
}

static void end_way(const ways *all, LLVMValueRef result, LLVMBasicBlockRef next)
{
    LLVMBasicBlockRef from = LLVMGetInsertBlock(ir_builder);
    if (all->result)
        LLVMAddIncoming(all->result, &result, &from, 1);
    LLVMBuildBr(ir_builder, all->end);
    LLVMPositionBuilderAtEnd(ir_builder, next);
}

static ways start_ways(const widener *in, LLVMValueRef access)
{
    LLVMBasicBlockRef current = LLVMGetInsertBlock(ir_builder);
    ways all = {in, ir_start_block(in->function), NULL};
    if (LLVMIsALoadInst(access))
        all.result = LLVMBuildPhi(ir_builder, widen_type(in, LLVMTypeOf(access)), "");
    LLVMPositionBuilderAtEnd(ir_builder, current);
    return all;
}

static LLVMValueRef access_together(const widener *in, LLVMValueRef access, access_kind kind)
{
    const widen_target *target = in->target;
    LLVMValueRef address = ir_address(access), holds = widen_holds(in, address);
    LLVMValueRef always = ir_int(ir_i1, true);
    if (holds != always && in->can_give_up) {
        widen_give_up_unless(in, holds);
        holds = always;
    }
    bool needs_mask = !widen_is_full(in) && uniformity_shape(in->of, address).stride != 0;
    bool can_mask =
        kind == ACCESS_ADJACENT && (target->has_mask_registers ||
                                    (target->masks_words && component_bytes(in->of, access) >= 4));
    if (needs_mask && !can_mask)
        holds = LLVMBuildAnd(ir_builder, holds, widen_all(in, in->mask), "");

    ways all = start_ways(in, access);
    if (holds != always) {
        LLVMBasicBlockRef usual = start_exception(&all, holds);
        end_way(&all, access_apart(in, access, true), usual);
    }
    /* AVX's masked loads are quick, but some processors' masked stores are very slow. */
    bool is_masked = needs_mask && can_mask;
    if (is_masked && LLVMIsAStoreInst(access) && !target->has_mask_registers) {
        LLVMBasicBlockRef usual = start_exception(&all, widen_all(in, in->mask));
        end_way(&all, call_masked(in, access, widen_base(in, address)), usual);
        is_masked = false;
    }
    end_way(&all,
            is_masked                ? call_masked(in, access, widen_base(in, address))
            : kind == ACCESS_STRIDED ? access_unrolled(in, access, true)
                                     : access_whole(in, access),
            all.end);
    return all.result;
}

bool widen_strides_through_array(const uniformity *of, LLVMValueRef access, size_t block)
{
    return ir_is_access(access) &&
           LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(access))) == IR_GLOBAL_SPACE &&
           uniformity_in_divergent_loop(of, block) &&
           widen_access_kind(of, access) == ACCESS_ADJACENT;
}

/* In the first round the address is arbitrary, which does a prefetch no harm. */
static void prefetch_later_round(const widener *in, LLVMValueRef access)
{
    LLVMValueRef previous = widen_variable(in, ir_i64);
    LLVMValueRef base = widen_base(in, ir_address(access));
    LLVMValueRef now = LLVMBuildPtrToInt(ir_builder, base, ir_i64, "");
    LLVMValueRef step = LLVMBuildSub(
        ir_builder, now,
        LLVMBuildFreeze(ir_builder, LLVMBuildLoad2(ir_builder, ir_i64, previous, ""), ""), "");
    LLVMBuildStore(ir_builder, now, previous);
    LLVMValueRef ahead = LLVMBuildMul(ir_builder, step, ir_int(ir_i64, PREFETCHED_ROUNDS), "");
    LLVMTypeRef type = LLVMTypeOf(base);
    LLVMValueRef read = ir_int(ir_i32, 0), keep = ir_int(ir_i32, 3), data = ir_int(ir_i32, 1);
    ir_call_intrinsic("llvm.prefetch", &type, 1,
                      (LLVMValueRef[]){ir_add(base, ahead), read, keep, data}, 4);
}

static LLVMValueRef store_last_lane(const widener *in, LLVMValueRef store)
{
    LLVMValueRef active = LLVMBuildZExtOrBitCast(ir_builder, widen_bits(in, in->mask), ir_i64, "");
    LLVMValueRef above = ir_call_intrinsic("llvm.ctlz", &ir_i64, 1,
                                           (LLVMValueRef[]){active, ir_int(ir_i1, true)}, 2);
    LLVMValueRef value =
        LLVMBuildExtractElement(ir_builder, widen_vector(in, LLVMGetOperand(store, 0)),
                                LLVMBuildSub(ir_builder, ir_int(ir_i64, 63), above, ""), "");
    LLVMValueRef last = LLVMBuildStore(ir_builder, value, widen_base(in, ir_address(store)));
    LLVMSetAlignment(last, LLVMGetAlignment(store));
    return last;
}

LLVMValueRef widen_access(const widener *in, LLVMValueRef access)
{
    access_kind kind = widen_access_kind(in->of, access);
    if (kind == ACCESS_SHARED)
        return store_last_lane(in, access);
    if (kind == ACCESS_EACH_LANE)
        return widen_each_lane(in, access);
    if (widen_strides_through_array(in->of, access, in->block))
        prefetch_later_round(in, access);
    return kind == ACCESS_SCATTERED || (kind == ACCESS_STRIDED && !in->unrolls)
               ? access_apart(in, access, false)
               : access_together(in, access, kind);
}
