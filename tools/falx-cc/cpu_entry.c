/* Writes a kernel's entry point, an fx_cpu_entry, as LLVM text: the C interface cannot make the
 * metadata that tells the vectoriser that work-items are independent. */
#include "cpu.h"

#include "base/tuning.h"
#include "image/cpu_abi.h"

#include <string.h>

// clang-format off

/* What the loops know about the work-group, as parameters and as arguments. `width` is the length
 * of a row of work-items. `states` says for each work-item at which barrier it stands. */
#define GROUP "ptr noalias %args, ptr noalias %grid, ptr addrspace(3) %local, "                    \
              "ptr noalias %private, ptr %states, i64 %slots, "                                    \
              "i64 %width, i64 %height, i64 %depth, i64 %gx, i64 %gy, i64 %gz"
#define CALL_STEP "call i32 @falx.step.$K(ptr %args, ptr %grid, ptr addrspace(3) %local, "         \
                  "ptr %private, i32 %region, i64 %item, i64 %slots, i64 %x, i64 %y, i64 %z, "     \
                  "i64 %gx, i64 %gy, i64 %gz)"

/* Runs a region for every work-item. Returns where they all ended, or -1 if they differ. */
static const char run_region[] =
    "declare i32 @falx.step.$K(ptr, ptr, ptr addrspace(3), ptr, i32,\n"
    "                          i64, i64, i64, i64, i64, i64, i64, i64)\n"
    "define internal i32 @falx.region.$K(" GROUP ", i32 %region, i1 %may_differ) alwaysinline {\n"
    "start:\n"
    "  br label %row\n"
    "row:\n"
    "  %y = phi i64 [0, %start], [%y.wrapped, %row.end]\n"
    "  %z = phi i64 [0, %start], [%z.next, %row.end]\n"
    "  %first = phi i64 [0, %start], [%first.next, %row.end]\n"
    "  %any.row = phi i32 [0, %start], [%any.next, %row.end]\n"
    "  %all.row = phi i32 [-1, %start], [%all.next, %row.end]\n"
    "  br label %run\n"
    "run:\n"
    "  %x = phi i64 [0, %row], [%x.next, %run.end]\n"
    "  %any = phi i32 [%any.row, %row], [%any.next, %run.end]\n"
    "  %all = phi i32 [%all.row, %row], [%all.next, %run.end]\n"
    "  %item = add nuw nsw i64 %first, %x\n"
    "  %end = " CALL_STEP "$A\n"
    "  br i1 %may_differ, label %note, label %run.end\n"
    "note:\n"
    "  %state = getelementptr inbounds i32, ptr %states, i64 %item\n"
    "  store i32 %end, ptr %state$A\n"
    "  br label %run.end\n"
    "run.end:\n"
    "  %any.next = or i32 %any, %end\n"
    "  %all.next = and i32 %all, %end\n"
    "  %x.next = add nuw nsw i64 %x, 1\n"
    "  %row.done = icmp eq i64 %x.next, %width\n"
    "  br i1 %row.done, label %row.end, label %run, !llvm.loop !$L\n"
    "row.end:\n"
    "  %first.next = add nuw nsw i64 %first, %width\n"
    "  %y.next = add nuw nsw i64 %y, 1\n"
    "  %wraps = icmp eq i64 %y.next, %height\n"
    "  %y.wrapped = select i1 %wraps, i64 0, i64 %y.next\n"
    "  %carry = zext i1 %wraps to i64\n"
    "  %z.next = add nuw nsw i64 %z, %carry\n"
    "  %done = icmp eq i64 %z.next, %depth\n"
    "  br i1 %done, label %finish, label %row\n"
    "finish:\n"
    "  %agree = icmp eq i32 %any.next, %all.next\n"
    "  %result = select i1 %agree, i32 %any.next, i32 -1\n"
    "  ret i32 %result\n"
    "}\n";

/* For a group whose work-items reached different barriers, as when some return early. OpenCL
 * leaves that undefined; this does what GPUs do, and lets each go on once all have stopped. */
static const char run_apart[] =
    "define internal void @falx.apart.$K(" GROUP ") noinline cold {\n"
    "start:\n"
    "  %plane = mul i64 %width, %height\n"
    "  %count = mul i64 %plane, %depth\n"
    "  br label %round\n"
    "round:\n"
    "  br label %look\n"
    "look:\n"
    "  %item = phi i64 [0, %round], [%item.next, %next]\n"
    "  %any = phi i32 [0, %round], [%any.next, %next]\n"
    "  %state = getelementptr inbounds i32, ptr %states, i64 %item\n"
    "  %region = load i32, ptr %state\n"
    "  %finished = icmp eq i32 %region, 0\n"
    "  br i1 %finished, label %next, label %run\n"
    "run:\n"
    "  %x = urem i64 %item, %width\n"
    "  %row = udiv i64 %item, %width\n"
    "  %y = urem i64 %row, %height\n"
    "  %z = udiv i64 %item, %plane\n"
    "  %end = " CALL_STEP " noinline\n"
    "  store i32 %end, ptr %state\n"
    "  br label %next\n"
    "next:\n"
    "  %now = phi i32 [0, %look], [%end, %run]\n"
    "  %any.next = or i32 %any, %now\n"
    "  %item.next = add i64 %item, 1\n"
    "  %more = icmp ult i64 %item.next, %count\n"
    "  br i1 %more, label %look, label %round.end\n"
    "round.end:\n"
    "  %all_finished = icmp eq i32 %any.next, 0\n"
    "  br i1 %all_finished, label %finish, label %round\n"
    "finish:\n"
    "  ret void\n"
    "}\n";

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
    "  %span = select i1 $S, i64 %longest, i64 1\n"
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

/* Loop !1 is for long rows. A group's own rows are short, so !2 keeps to one vector at a time. */
static const char shared_text[] =
    "declare i64 @llvm.umin.i64(i64, i64)\n"
    "!0 = distinct !{}\n"
    "!1 = distinct !{!1, !3, !4}\n"
    "!2 = distinct !{!2, !3, !4, !5}\n"
    "!3 = !{!\"llvm.loop.parallel_accesses\", !0}\n"
    "!4 = !{!\"llvm.loop.unroll.disable\"}\n"
    "!5 = !{!\"llvm.loop.interleave.count\", i32 1}\n"
    "!6 = distinct !{!6, !4}\n";

// clang-format on

/* Appends the pattern with its $ letters filled in. */
static void expand(const char *pattern, const cpu_kernel *kernel, size_t index, fx_buffer *text)
{
    bool is_parallel = !kernel->shares_private_memory;
    for (const char *dollar; (dollar = strchr(pattern, '$')); pattern = dollar + 2) {
        fx_buffer_append(text, pattern, (size_t)(dollar - pattern));
        if (dollar[1] == 'K')
            fx_buffer_format(text, "%zu", index);
        else if (dollar[1] == 'S')
            fx_buffer_format(text, kernel->ignores_groups ? "true" : "false");
        else if (dollar[1] == 'L')
            fx_buffer_format(text, "%d", !is_parallel ? 6 : kernel->ignores_groups ? 1 : 2);
        else if (is_parallel)
            fx_buffer_format(text, ", !llvm.access.group !0");
    }
    fx_buffer_append(text, pattern, strlen(pattern));
}

static void write_prologue(const cpu_kernel *kernel, fx_buffer *text)
{
    static const struct {
        const char *name;
        size_t offset;
    } fields[] = {
        {"groups.x", offsetof(fx_cpu_grid, groups[0])},
        {"groups.y", offsetof(fx_cpu_grid, groups[1])},
        {"local.x", offsetof(fx_cpu_grid, local[0])},
        {"height", offsetof(fx_cpu_grid, local[1])},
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
        "  %%states = alloca [%d x i32]\n",
        signature->symbol, fx_max(signature->arg_bytes, 1), sizeof(fx_cpu_grid), FX_MAX_ALIGNMENT,
        FX_CPU_MAX_GROUP_SIZE);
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
        "  %%slots = and i64 %%items.up, -%d\n",
        signature->local_bytes, FX_CPU_ITEM_ROUNDING - 1, FX_CPU_ITEM_ROUNDING);
}

static const char *label_after(size_t end)
{
    return end == 0 ? "%group.end" : CC_FORMAT("%%region.%zu", end);
}

static void write_region(const cpu_kernel *kernel, size_t index, size_t region, fx_buffer *text)
{
    const bool *can_end_at = &kernel->can_end_at[region * kernel->region_count];
    size_t ends = 0, last_end = 0;
    for (size_t end = 0; end < kernel->region_count; end++) {
        ends += can_end_at[end];
        last_end = can_end_at[end] ? end : last_end;
    }
    fx_buffer_format(text,
                     "region.%zu:\n  %%end.%zu = call i32 @falx.region.%zu(%s, i32 %zu, i1 %s)\n",
                     region, region, index, GROUP, region, ends > 1 ? "true" : "false");
    if (ends <= 1) {
        fx_buffer_format(text, "  br label %s\n", label_after(last_end));
        return;
    }
    fx_buffer_format(text, "  switch i32 %%end.%zu, label %%apart [\n", region);
    for (size_t end = 0; end < kernel->region_count; end++)
        if (can_end_at[end])
            fx_buffer_format(text, "    i32 %zu, label %s\n", end, label_after(end));
    fx_buffer_format(text, "  ]\n");
}

void cpu_write_entry(const cpu_kernel *kernel, size_t index, fx_buffer *text)
{
    expand(run_region, kernel, index, text);
    expand(run_apart, kernel, index, text);
    write_prologue(kernel, text);
    expand(group_loop_start, kernel, index, text);
    for (size_t region = 0; region < kernel->region_count; region++)
        write_region(kernel, index, region, text);
    expand("apart:\n  call void @falx.apart.$K(" GROUP ")\n  br label %group.end\n", kernel, index,
           text);
    expand(group_loop_end, kernel, index, text);
}

void cpu_write_shared_text(fx_buffer *text)
{
    fx_buffer_append(text, shared_text, sizeof shared_text - 1);
}
