/* Writes a kernel's entry point, an fx_cpu_entry, as LLVM text, in which loops can be read. */
#include "target/cpu/kernel.h"

#include "support/memory.h"

#include "base/support/tuning.h"
#include "image/cpu_abi.h"

#include <string.h>

// clang-format off

/* What the loops know about the work-group, as parameters and as arguments. `width` is the length
 * of a row of work-items. `states` says for each work-item at which barrier it stands. */
#define GROUP "ptr noalias %args, ptr noalias %grid, ptr addrspace(3) %local, "                    \
              "ptr noalias %private, ptr %before, ptr %after, ptr %states, i64 %slots, "           \
              "i64 %width, i64 %height, i64 %depth, i64 %gx, i64 %gy, i64 %gz"
#define STEP_ARGS "ptr %args, ptr %grid, ptr addrspace(3) %local, ptr %private, ptr %before, "     \
                  "ptr %after, ptr %states, i32 %region, i64 %item, i64 %slots, i64 0, "           \
                  "i64 %x, i64 %y, i64 %z, i64 %gx, i64 %gy, i64 %gz"
#define STEP_TYPES "ptr, ptr, ptr addrspace(3), ptr, ptr, ptr, ptr, i32, i64, i64, i64, "          \
                   "i64, i64, i64, i64, i64, i64"

/* Runs a region for every work-item: a quick vector where one fits and does not give up, otherwise
 * a masked one, and the last one or two of a row singly. A version of no lanes is never called. */
static const char run_region[] =
    "declare i1 @$Vquick(" STEP_TYPES ", i32)\n"
    "declare i1 @$Vmasked(" STEP_TYPES ", i32)\n"
    "declare void @$Vsingle(" STEP_TYPES ")\n"
    "define internal void @falx.region.$K.$R(" GROUP ") alwaysinline {\n"
    "start:\n"
    "  %region = add i32 0, $R\n"
    "  %has.quick = icmp ne i32 $Q, 0\n"
    "  %has.masked = icmp ne i32 $M, 0\n"
    "  br label %row\n"
    "row:\n"
    "  %y = phi i64 [0, %start], [%y.wrapped, %row.end]\n"
    "  %z = phi i64 [0, %start], [%z.next, %row.end]\n"
    "  %first = phi i64 [0, %start], [%first.next, %row.end]\n"
    "  br label %resume\n"
    "resume:\n"
    "  %x.resumed = phi i64 [0, %row], [%x.next, %rest.end]\n"
    "  br label %choose\n"
    "choose:\n"
    "  %x = phi i64 [%x.resumed, %resume], [%x.quick, %quick]\n"
    "  %item = add nuw nsw i64 %first, %x\n"
    "  %x.quick = add nuw nsw i64 %x, $Q\n"
    "  %fits = icmp sle i64 %x.quick, %width\n"
    "  %tries = and i1 %has.quick, %fits\n"
    "  br i1 %tries, label %quick, label %rest\n"
    "quick:\n"
    "  %worked = call i1 @$Vquick(" STEP_ARGS ", i32 $Q)\n"
    "  br i1 %worked, label %choose, label %rest, !prof !0\n"
    "rest:\n"
    "  %left = sub nuw nsw i64 %width, %x\n"
    "  %row.done = icmp eq i64 %left, 0\n"
    "  br i1 %row.done, label %row.end, label %some\n"
    "some:\n"
    "  %are.many = icmp ugt i64 %left, 2\n"
    "  %masks = and i1 %has.masked, %are.many\n"
    "  br i1 %masks, label %masked, label %single\n"
    "masked:\n"
    "  %lanes = call i64 @llvm.umin.i64(i64 %left, i64 $M)\n"
    "  %active = trunc i64 %lanes to i32\n"
    "  call i1 @$Vmasked(" STEP_ARGS ", i32 %active)\n"
    "  br label %rest.end\n"
    "single:\n"
    "  call void @$Vsingle(" STEP_ARGS ")\n"
    "  br label %rest.end\n"
    "rest.end:\n"
    "  %ran = phi i64 [%lanes, %masked], [1, %single]\n"
    "  %x.next = add nuw nsw i64 %x, %ran\n"
    "  br label %resume\n"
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
    "  ret void\n"
    "}\n";

/* For a group whose work-items reached different barriers, as when some return early. OpenCL
 * leaves that undefined; this does what GPUs do, and lets each go on once all have stopped. */
static const char run_apart[] =
    "declare void @falx.step.$K(" STEP_TYPES ")\n"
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
    "  call void @falx.step.$K(" STEP_ARGS ") noinline\n"
    "  %end = load i32, ptr %state\n"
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

/* The barrier that all `count` work-items reached, or -1. */
static const char shared_text[] =
    "define internal i32 @falx.agreed(ptr %states, i64 %count) noinline {\n"
    "start:\n"
    "  %first = load i32, ptr %states\n"
    "  br label %look\n"
    "look:\n"
    "  %item = phi i64 [0, %start], [%item.next, %look]\n"
    "  %odd = phi i32 [0, %start], [%odd.next, %look]\n"
    "  %state = getelementptr inbounds i32, ptr %states, i64 %item\n"
    "  %reached = load i32, ptr %state\n"
    "  %difference = xor i32 %reached, %first\n"
    "  %odd.next = or i32 %odd, %difference\n"
    "  %item.next = add nuw i64 %item, 1\n"
    "  %done = icmp eq i64 %item.next, %count\n"
    "  br i1 %done, label %finish, label %look\n"
    "finish:\n"
    "  %agree = icmp eq i32 %odd.next, 0\n"
    "  %result = select i1 %agree, i32 %first, i32 -1\n"
    "  ret i32 %result\n"
    "}\n"
    "!0 = !{!\"branch_weights\", i32 16, i32 1}\n";

/* Calls a region, and finds out where the group is then. */
static const char call_together[] =
    "region.$R:\n"
    "  store i32 0, ptr %after\n"
    "  call void @falx.region.$K.$R(" GROUP ")\n"
    "  call void @llvm.memcpy.p0.p0.i64(ptr %before, ptr %after, i64 $B, i1 false)\n"
    "  %end.$R = load i32, ptr %after\n";
static const char call_perhaps_apart[] =
    "region.$R:\n"
    "  call void @falx.region.$K.$R(" GROUP ")\n"
    "  %end.$R = call i32 @falx.agreed(ptr %states, i64 %items)\n";

// clang-format on

/* Appends the pattern with its $ letters filled in. */
static void expand(const char *pattern, const cpu_kernel *kernel, size_t region, fx_buffer *text)
{
    for (const char *dollar; (dollar = strchr(pattern, '$')); pattern = dollar + 2) {
        fx_buffer_append(text, pattern, (size_t)(dollar - pattern));
        switch (dollar[1]) {
        case 'K': fx_buffer_format(text, "%zu", kernel->index); break;
        case 'R': fx_buffer_format(text, "%zu", region); break;
        case 'V': fx_buffer_format(text, "%s", cpu_version_name(kernel, region, "")); break;
        case 'Q': fx_buffer_format(text, "%u", kernel->widths[region].quick); break;
        case 'M': fx_buffer_format(text, "%u", kernel->widths[region].masked); break;
        case 'B': fx_buffer_format(text, "%zu", kernel->kept_bytes); break;
        case 'T': fx_buffer_format(text, kernel->scatters ? "true" : "false"); break;
        default: fx_buffer_format(text, kernel->ignores_groups ? "true" : "false"); break;
        }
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
        "  %%states = alloca [%d x i32]\n"
        "  %%before = alloca [%zu x i8], align %d\n"
        "  %%after = alloca [%zu x i8], align %d\n",
        signature->symbol, fx_max(signature->arg_bytes, 1), sizeof(fx_cpu_grid), FX_MAX_ALIGNMENT,
        FX_CPU_MAX_GROUP_SIZE, kernel->kept_bytes, FX_MAX_ALIGNMENT, kernel->kept_bytes,
        FX_MAX_ALIGNMENT);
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

static void write_region(const cpu_kernel *kernel, size_t region, fx_buffer *text)
{
    const bool *can_end_at = &kernel->can_end_at[region * kernel->region_count];
    size_t ends = 0, last_end = 0;
    for (size_t end = 0; end < kernel->region_count; end++) {
        ends += can_end_at[end];
        last_end = can_end_at[end] ? end : last_end;
    }
    expand(kernel->stays_together ? call_together : call_perhaps_apart, kernel, region, text);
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
    for (size_t region = 0; region < kernel->region_count; region++)
        expand(run_region, kernel, region, text);
    if (!kernel->stays_together)
        expand(run_apart, kernel, 0, text);
    write_prologue(kernel, text);
    expand(group_loop_start, kernel, 0, text);
    for (size_t region = 0; region < kernel->region_count; region++)
        write_region(kernel, region, text);
    if (!kernel->stays_together)
        expand("apart:\n  call void @falx.apart.$K(" GROUP ")\n  br label %group.end\n", kernel, 0,
               text);
    expand(group_loop_end, kernel, 0, text);
}

void cpu_write_shared_text(fx_buffer *text)
{
    fx_buffer_append(text, shared_text, sizeof shared_text - 1);
}
