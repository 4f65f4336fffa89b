/* A kernel whose strides are arguments gets a twin for the usual case, in which they make its
 * elements adjacent. Its entry point chooses between the two. */
#include "target/cpu/kernel.h"

#include "ir/copy.h"
#include "support/memory.h"

enum {
    MAX_TWINNED = 1500, /* instructions */
    MAX_STRIDES = 16
};

typedef struct stride {
    size_t offset; /* in the argument block */
    LLVMTypeRef type;
    uint64_t usual;
} stride;

typedef struct cpu_strides {
    stride at[MAX_STRIDES];
    size_t count;
} cpu_strides;

static bool is_resizing(LLVMValueRef value)
{
    return LLVMIsASExtInst(value) || LLVMIsAZExtInst(value) || LLVMIsATruncInst(value);
}

static LLVMValueRef unresized(LLVMValueRef value)
{
    while (is_resizing(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

/* LLVM has made a constant offset one of bytes. */
static bool reads_argument(LLVMValueRef step, LLVMValueRef value, size_t *offset)
{
    if (!LLVMIsALoadInst(value) || LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
        return false;
    LLVMValueRef address = ir_address(value);
    *offset = 0;
    if (LLVMIsAGetElementPtrInst(address) && LLVMGetGEPSourceElementType(address) == ir_i8 &&
        LLVMIsAConstantInt(LLVMGetOperand(address, 1))) {
        *offset = LLVMConstIntGetZExtValue(LLVMGetOperand(address, 1));
        address = LLVMGetOperand(address, 0);
    }
    return address == LLVMGetParam(step, CPU_ARGS);
}

/* Unlike a size, which also bounds a loop or an id. A stride's sign may be tested. */
static bool only_multiplies(LLVMValueRef argument)
{
    ir_values users = ir_users(argument);
    for (size_t i = 0; i < users.count; i++) {
        LLVMValueRef user = users.at[i];
        if (LLVMIsAICmpInst(user) && !LLVMIsConstant(LLVMGetOperand(user, 1)))
            return false;
        for (LLVMUseRef use = LLVMGetFirstUse(user); is_resizing(user) && use;
             use = LLVMGetNextUse(use))
            ir_values_add(&users, LLVMGetUser(use));
    }
    return true;
}

/* A term that counts along a row, which the product then steps over. */
static bool adds_counter(LLVMValueRef sum, LLVMValueRef product)
{
    for (unsigned i = LLVMIsAGetElementPtrInst(sum) != NULL; i < ir_operand_count(sum); i++)
        if (LLVMGetOperand(sum, i) != product && LLVMIsAPHINode(unresized(LLVMGetOperand(sum, i))))
            return true;
    return false;
}

/* The factor that makes the accesses at a product adjacent: 1, or for bytes an element's size.
 * It is 0 if there are none, or if the factor is the length of a row. */
static uint64_t find_usual(LLVMModuleRef module, LLVMValueRef product)
{
    uint64_t usual = 0;
    bool counts_bytes = false;
    ir_values terms = {0};
    ir_values_add(&terms, product);
    for (size_t next = 0; next < terms.count; next++) {
        LLVMValueRef term = terms.at[next];
        ir_values users = ir_users(term);
        for (size_t i = 0; i < users.count; i++) {
            LLVMValueRef user = users.at[i];
            bool is_address = LLVMIsAGetElementPtrInst(user);
            bool is_sum = is_address || LLVMGetInstructionOpcode(user) == LLVMAdd;
            if (is_sum && adds_counter(user, term))
                return 0;
            if (is_address && LLVMGetOperand(user, 0) != term)
                counts_bytes = LLVMGetGEPSourceElementType(user) == ir_i8;
            if (ir_is_access(user) && ir_address(user) == term)
                usual = counts_bytes ? ir_size_of(module, ir_accessed_type(user)) : 1;
            else if ((is_sum || is_resizing(user)) && !ir_values_have(&terms, user))
                ir_values_add(&terms, user);
        }
    }
    return usual;
}

static const stride *find_stride(const cpu_strides *all, size_t offset)
{
    for (const stride *one = all->at; one < all->at + all->count; one++)
        if (one->offset == offset)
            return one;
    return NULL;
}

/* The products of an argument and anything else. */
static ir_values list_products(LLVMValueRef step)
{
    ir_values all = ir_instructions(step), products = {0};
    size_t offset;
    for (size_t i = 0; i < all.count; i++)
        if (LLVMGetInstructionOpcode(all.at[i]) == LLVMMul &&
            (reads_argument(step, unresized(LLVMGetOperand(all.at[i], 0)), &offset) ||
             reads_argument(step, unresized(LLVMGetOperand(all.at[i], 1)), &offset)))
            ir_values_add(&products, all.at[i]);
    return products;
}

static void find_strides(LLVMValueRef step, cpu_strides *found)
{
    if (list_products(step).count == 0)
        return;
    ir_run_function_passes(step, NULL, UNIFORMITY_PREPARATION);
    shape params[CPU_STEP_PARAMS];
    cpu_shape_params(false, params);
    uniformity of;
    if (!uniformity_analyse(&of, step, params, (uniformity_lanes){.width = 4}))
        return;
    ir_values products = list_products(step);
    for (size_t i = 0; i < 2 * products.count && found->count < MAX_STRIDES; i++) {
        LLVMValueRef product = products.at[i / 2];
        LLVMValueRef factor = unresized(LLVMGetOperand(product, i % 2));
        shape moving = uniformity_shape(&of, LLVMGetOperand(product, 1 - i % 2));
        stride one = {.type = LLVMTypeOf(factor)};
        if (moving.kind == SHAPE_VARYING || moving.stride != 1 ||
            !reads_argument(step, factor, &one.offset) || find_stride(found, one.offset) ||
            !only_multiplies(factor))
            continue;
        one.usual = find_usual(LLVMGetGlobalParent(step), product);
        if (one.usual != 0)
            found->at[found->count++] = one;
    }
}

static void specialise(const cpu_kernel *twin, const cpu_target *target)
{
    ir_values all = ir_instructions(twin->step);
    for (size_t i = 0; i < all.count; i++) {
        size_t offset;
        const stride *known = reads_argument(twin->step, all.at[i], &offset)
                                  ? find_stride(twin->strides, offset)
                                  : NULL;
        if (known && known->type == LLVMTypeOf(all.at[i]))
            ir_replace(all.at[i], ir_int(known->type, known->usual));
    }
    ir_run_function_passes(twin->step, target->machine,
                           "instcombine<no-verify-fixpoint>,early-cse,simplifycfg");
}

bool cpu_make_twin(cpu_kernel *kernel, const cpu_target *target, size_t index, cpu_kernel *twin)
{
    cpu_strides *strides = CC_NEW(1, cpu_strides);
    if (kernel->effort == CPU_THOROUGH && ir_length_of(kernel->step) <= MAX_TWINNED)
        find_strides(kernel->step, strides);
    if (strides->count == 0)
        return false;
    *twin = *kernel;
    twin->index = index;
    twin->strides = strides;
    twin->original = kernel;
    twin->signature = CC_NEW(1, fx_signature);
    *twin->signature = *kernel->signature;
    twin->symbol = CC_FORMAT("%s.adjacent", kernel->symbol);
    kernel->symbol = CC_FORMAT("%s.strided", kernel->symbol);
    twin->step = ir_copy_function(kernel->step, CC_FORMAT("falx.step.%zu", index), NULL).function;
    specialise(twin, target);
    return true;
}

void cpu_write_choice(const cpu_kernel *twin, fx_buffer *text)
{
    static const char params[] = "(ptr %args, ptr %grid, ptr %scratch, i64 %begin, i64 %end)";
    fx_signature *shared = twin->original->signature;
    shared->item_bytes = fx_max(shared->item_bytes, twin->signature->item_bytes);
    shared->shared_private_bytes =
        fx_max(shared->shared_private_bytes, twin->signature->shared_private_bytes);
    fx_buffer_format(text, "define void @\"%s\"%s nounwind {\n", shared->symbol, params);
    for (size_t i = 0; i < twin->strides->count; i++) {
        const stride *one = &twin->strides->at[i];
        unsigned bits = ir_bits(one->type);
        fx_buffer_format(text,
                         "test.%zu:\n"
                         "  %%at.%zu = getelementptr i8, ptr %%args, i64 %zu\n"
                         "  %%given.%zu = load i%u, ptr %%at.%zu, align 1\n"
                         "  %%holds.%zu = icmp eq i%u %%given.%zu, %ju\n"
                         "  br i1 %%holds.%zu, label %%test.%zu, label %%strided\n",
                         i, i, one->offset, i, bits, i, i, bits, i, (uintmax_t)one->usual, i,
                         i + 1);
    }
    fx_buffer_format(text,
                     "test.%zu:\n  call void @\"%s\"%s\n  ret void\n"
                     "strided:\n  call void @\"%s\"%s\n  ret void\n}\n",
                     twin->strides->count, twin->symbol, params, twin->original->symbol, params);
}
