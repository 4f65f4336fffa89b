/* Writes a kernel's entry point, an fx_cpu_entry. */
#include "target/cpu/text.h"

#include "support/memory.h"

#include "base/support/tuning.h"
#include "image/cpu_abi.h"

#include <string.h>

enum {
    MAX_UNPADDED_ITEM_BYTES = 32,
    SLOTS_FOR_A_SPARE = 8
};

// clang-format off

/* Follows the loads of the grid. A kernel that ignores groups gets a row of them as one span. */
static const char group_loop_start[] =
    "  %row.first = udiv i64 %begin, %groups.x\n"
    "  %gx.first = urem i64 %begin, %groups.x\n"
    "  %gy.first = urem i64 %row.first, %groups.y\n"
    "  %gz.first = udiv i64 %row.first, %groups.y\n"
    "  br label %group\n"
    "group:\n"
    "  %g = phi i64 [%begin, %start], [%g.next, %group.end]\n"
    "  %gx = phi i64 [%gx.first, %start], [%gx.wrapped, %group.end]\n"
    "  %gy = phi i64 [%gy.first, %start], [%gy.wrapped, %group.end]\n"
    "  %gz = phi i64 [%gz.first, %start], [%gz.next, %group.end]\n"
    "  %left = sub i64 %end, %g\n"
    "  %left.in.row = sub i64 %groups.x, %gx\n"
    "  %longest = call i64 @llvm.umin.i64(i64 %left, i64 %left.in.row)\n"
    "  %is.flat = icmp eq i64 %height, 1\n"
    "  %likes.rows = select i1 $T, i1 %is.flat, i1 true\n"
    "  %spans = and i1 $S, %likes.rows\n"
    "  %span = select i1 %spans, i64 %longest, i64 1\n"
    "  %width = mul nuw nsw i64 %span, %local.x\n"
    "  br label %region.0\n";

static const char group_loop_end[] =
    "group.end:\n"
    "  %g.next = add i64 %g, %span\n"
    "  %gx.next = add i64 %gx, %span\n"
    "  %x.wraps = icmp eq i64 %gx.next, %groups.x\n"
    "  %gx.wrapped = select i1 %x.wraps, i64 0, i64 %gx.next\n"
    "  %x.carry = zext i1 %x.wraps to i64\n"
    "  %gy.next = add i64 %gy, %x.carry\n"
    "  %y.wraps = icmp eq i64 %gy.next, %groups.y\n"
    "  %gy.wrapped = select i1 %y.wraps, i64 0, i64 %gy.next\n"
    "  %y.carry = zext i1 %y.wraps to i64\n"
    "  %gz.next = add i64 %gz, %y.carry\n"
    "  %done = icmp eq i64 %g.next, %end\n"
    "  br i1 %done, label %finish, label %group\n"
    "finish:\n"
    "  ret void\n"
    "}\n";

static const char shared_text[] =
    /* The barrier at which all stand that have not returned, or 0 if all have, or else -1. */
    "define internal i32 @falx.agreed(ptr %states, i64 %count) noinline {\n"
    "start:\n"
    "  br label %look\n"
    "look:\n"
    "  %item = phi i64 [0, %start], [%item.next, %look]\n"
    "  %last = phi i32 [0, %start], [%last.next, %look]\n"
    "  %least = phi i32 [-1, %start], [%least.next, %look]\n"
    "  %state = getelementptr inbounds i32, ptr %states, i64 %item\n"
    "  %reached = load i32, ptr %state\n"
    "  %less = sub i32 %reached, 1\n"
    "  %last.next = call i32 @llvm.umax.i32(i32 %last, i32 %reached)\n"
    "  %least.next = call i32 @llvm.umin.i32(i32 %least, i32 %less)\n"
    "  %item.next = add nuw i64 %item, 1\n"
    "  %done = icmp eq i64 %item.next, %count\n"
    "  br i1 %done, label %finish, label %look\n"
    "finish:\n"
    "  %first = add i32 %least.next, 1\n"
    "  %agree = icmp eq i32 %first, %last.next\n"
    "  %result = select i1 %agree, i32 %first, i32 -1\n"
    "  ret i32 %result\n"
    "}\n"
    /* A bit for each work-item of the sub-group that starts at `first`. */
    "define internal i64 @falx.present(i64 %first, i64 %count, i64 %width) alwaysinline {\n"
    "  %left = sub i64 %count, %first\n"
    "  %size = call i64 @llvm.umin.i64(i64 %left, i64 %width)\n"
    "  %absent = sub i64 64, %size\n"
    "  %bits = lshr i64 -1, %absent\n"
    "  ret i64 %bits\n"
    "}\n"
    /* Those of them in `among` that stand at the barrier. It reads past the last state. */
    "define internal i64 @falx.standing(ptr %states, i64 %first, i64 %among, i32 %barrier)"
    " alwaysinline {\n"
    "  %state = getelementptr inbounds i32, ptr %states, i64 %first\n"
    "  %loaded = load <64 x i32>, ptr %state, align 4\n"
    "  %reached = freeze <64 x i32> %loaded\n"
    "  %one = insertelement <1 x i32> poison, i32 %barrier, i32 0\n"
    "  %each = shufflevector <1 x i32> %one, <1 x i32> poison, <64 x i32> zeroinitializer\n"
    "  %there = icmp eq <64 x i32> %reached, %each\n"
    "  %bits = bitcast <64 x i1> %there to i64\n"
    "  %found = and i64 %bits, %among\n"
    "  ret i64 %found\n"
    "}\n"
    "!0 = !{!\"branch_weights\", i32 16, i32 1}\n";

/* Calls a region, and finds out where the group is then. */
static const char call_together[] =
    "region.$R:\n"
    "  store i32 0, ptr %after\n"
    "  call void @falx.region.$K.$R(" CPU_GROUP_TEXT ")\n"
    "  call void @llvm.memcpy.p0.p0.i64(ptr %before, ptr %after, i64 $B, i1 false)\n"
    "  %end.$R = load i32, ptr %after\n";
static const char call_perhaps_apart[] =
    "region.$R:\n"
    "  call void @falx.region.$K.$R(" CPU_GROUP_TEXT ")\n"
    "  %end.$R = call i32 @falx.agreed(ptr %states, i64 %items)\n";

// clang-format on

/* Many kept arrays with a length such as 256 would fight for the same few sets of the cache. */
static bool has_spare_slots(const cpu_kernel *kernel)
{
    return kernel->signature->item_bytes > MAX_UNPADDED_ITEM_BYTES;
}

static void write_prologue(const cpu_kernel *kernel, fx_buffer *text)
{
    size_t x = kernel->is_transposed * sizeof(uint64_t), y = sizeof(uint64_t) - x;
    const struct {
        const char *name;
        size_t offset;
    } fields[] = {
        {"groups.x", offsetof(fx_cpu_grid, groups) + x},
        {"groups.y", offsetof(fx_cpu_grid, groups) + y},
        {"local.x", offsetof(fx_cpu_grid, local) + x},
        {"height", offsetof(fx_cpu_grid, local) + y},
        {"depth", offsetof(fx_cpu_grid, local[2])},
        {"private.offset", offsetof(fx_cpu_grid, private_offset)},
    };
    const fx_signature *signature = kernel->signature;
    fx_buffer_format(
        text,
        "define void @\"%s\"(ptr noalias readonly align 16 dereferenceable(%zu) %%args,"
        " ptr noalias readonly align 8 dereferenceable(%zu) %%grid,"
        " ptr align %d %%scratch, i64 %%begin, i64 %%end) nounwind uwtable {\n"
        "start:\n"
        "  %%states = alloca [%d x i32]\n"
        "  %%before = alloca [%zu x i8], align %d\n"
        "  %%after = alloca [%zu x i8], align %d\n",
        kernel->symbol, fx_max(signature->arg_bytes, 1), sizeof(fx_cpu_grid), FX_MAX_ALIGNMENT,
        FX_CPU_MAX_GROUP_SIZE + CPU_MAX_LANES, kernel->kept_bytes, FX_MAX_ALIGNMENT,
        kernel->kept_bytes, FX_MAX_ALIGNMENT);
    for (size_t i = 0; i < FX_COUNT(fields); i++)
        fx_buffer_format(text,
                         "  %%field.%zu = getelementptr inbounds i8, ptr %%grid, i64 %zu\n"
                         "  %%%s = load i64, ptr %%field.%zu\n",
                         i, fields[i].offset, fields[i].name, i);
    fx_buffer_format(
        text,
        "  %%local.flat = getelementptr inbounds i8, ptr %%scratch, i64 %zu\n"
        "  %%local = addrspacecast ptr %%local.flat to ptr addrspace(3)\n"
        "  %%private = getelementptr inbounds i8, ptr %%scratch, i64 %%private.offset\n"
        "  %%plane = mul i64 %%local.x, %%height\n"
        "  %%items = mul i64 %%plane, %%depth\n"
        "  %%items.up = add i64 %%items, %d\n"
        "  %%slots.least = and i64 %%items.up, -%d\n"
        "  %%slots.odd = urem i64 %%slots.least, %d\n"
        "  %%slots.collide = icmp eq i64 %%slots.odd, 0\n"
        "  %%slots.spare = select i1 %%slots.collide, i64 %d, i64 0\n"
        "  %%slots = add nuw nsw i64 %%slots.least, %%slots.spare\n",
        signature->local_bytes, FX_CPU_ITEM_ROUNDING - 1, FX_CPU_ITEM_ROUNDING,
        SLOTS_FOR_A_SPARE * FX_CPU_ITEM_ROUNDING,
        has_spare_slots(kernel) ? FX_CPU_ITEM_ROUNDING : 0);
}

static const char *label_after(size_t end)
{
    return end == 0 ? "%group.end" : CC_FORMAT("%%region.%zu", end);
}

static void write_region(const cpu_kernel *kernel, size_t region, fx_buffer *text)
{
    const bool *can_end_at = &kernel->can_end_at[region * kernel->region_count];
    size_t ends = 0, last_end = 0;
    for (size_t end = 0; end < kernel->region_count; end++) {
        ends += can_end_at[end];
        last_end = can_end_at[end] ? end : last_end;
    }
    cpu_expand(kernel->stays_together ? call_together : call_perhaps_apart, kernel, region, text);
    if (kernel->debugging.checks && kernel->region_count > 1)
        fx_buffer_format(text, "  call void @falx.check.end_region(ptr %%grid)\n");
    if (ends <= 1) {
        fx_buffer_format(text, "  br label %s\n", label_after(last_end));
        return;
    }
    fx_buffer_format(text, "  switch i32 %%end.%zu, label %s [\n", region,
                     kernel->stays_together ? label_after(last_end) : "%apart");
    for (size_t end = 0; end < kernel->region_count; end++)
        if (can_end_at[end])
            fx_buffer_format(text, "    i32 %zu, label %s\n", end, label_after(end));
    fx_buffer_format(text, "  ]\n");
}

void cpu_write_entry(const cpu_kernel *kernel, fx_buffer *text)
{
    cpu_write_region_loops(kernel, text);
    write_prologue(kernel, text);
    cpu_expand(group_loop_start, kernel, 0, text);
    for (size_t region = 0; region < kernel->region_count; region++)
        write_region(kernel, region, text);
    if (!kernel->stays_together)
        cpu_expand("apart:\n  call void @falx.apart.$K(" CPU_GROUP_TEXT
                   ")\n  br label %group.end\n",
                   kernel, 0, text);
    cpu_expand(group_loop_end, kernel, 0, text);
    if (has_spare_slots(kernel))
        kernel->signature->item_bytes +=
            fx_divide_up(kernel->signature->item_bytes, SLOTS_FOR_A_SPARE);
}

void cpu_write_shared_text(fx_buffer *text)
{
    fx_buffer_append(text, shared_text, sizeof shared_text - 1);
}
