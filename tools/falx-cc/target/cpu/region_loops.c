/* Writes the loops that run a region for all of a group's work-items. */
#include "target/cpu/text.h"

// clang-format off

#define ARGS CPU_STEP_TEXT("$R", "%item", "0")
#define TILE_ARGS CPU_STEP_TEXT_AT("$R", "%tile.item", "0", "%tile.x", "%tile.y", "0")
#define PARAMS CPU_STEP_TEXT("%region", "%item", "%lane")

static const char declare_versions[] =
    "declare i1 @$Vquick(" PARAMS ", i64)\n"
    "declare void @$Vsingle(" PARAMS ")\n";
static const char declare_masked[] = "declare i1 @$Vmasked(" PARAMS ", i64)\n";

/* Runs a region for every work-item: a quick vector where one fits and does not give up, otherwise
 * a masked one, and singly the last one or two of a row, and those for which that gives up too.
 * A version of no lanes is never called. If some may have returned before the barrier, it takes
 * one run of the others at a time.
 *
 * Groups of two dimensions are mostly tiles. With their width known, the masks and checks that
 * depend on dimension 0 alone are constant, and a row needs no loop. */
static const char run_rows[] =
    "define internal void @falx.region.$K.$R(" CPU_GROUP_TEXT ") alwaysinline {\n"
    "start:\n"
    "  %has.quick = icmp ne i32 $Q, 0\n"
    "  %has.masked = icmp ne i32 $M, 0\n"
    "  %is.wide = icmp ne i64 %width, 16\n"
    "  %is.deep = icmp ne i64 %depth, 1\n"
    "  %is.other = or i1 %is.wide, %is.deep\n"
    "  %by.rows = select i1 $N, i1 %is.other, i1 true\n"
    "  br i1 %by.rows, label %row, label %tile.row\n"
    "tile.row:\n"
    "  %tile.y = phi i64 [0, %start], [%tile.y.next, %tile.row.end]\n"
    "  %tile.first = shl nuw nsw i64 %tile.y, 4\n"
    "  br label %tile\n"
    "tile:\n"
    "  %tile.x = phi i64 [0, %tile.row], [%tile.x.next, %tile.end]\n"
    "  %tile.item = add nuw nsw i64 %tile.first, %tile.x\n"
    "  %tile.tries = icmp eq i32 $Q, $M\n"
    "  br i1 %tile.tries, label %tile.quick, label %tile.masked\n"
    "tile.quick:\n"
    "  %tile.worked = call i1 @$Vquick(" TILE_ARGS ", i64 $Q) alwaysinline\n"
    "  br i1 %tile.worked, label %tile.end, label %tile.masked\n"
    "tile.masked:\n"
    "  %tiled = call i1 @$Vmasked(" TILE_ARGS ", i64 $M) alwaysinline\n"
    "  br i1 %tiled, label %tile.end, label %row, !prof !0\n"
    "tile.end:\n"
    "  %tile.x.next = add nuw nsw i64 %tile.x, $M\n"
    "  %tile.more = icmp ult i64 %tile.x.next, 16\n"
    "  br i1 %tile.more, label %tile, label %tile.row.end\n"
    "tile.row.end:\n"
    "  %tile.y.next = add nuw nsw i64 %tile.y, 1\n"
    "  %tile.done = icmp eq i64 %tile.y.next, %height\n"
    "  br i1 %tile.done, label %finish, label %tile.row\n"
    "row:\n"
    "  %x.first = phi i64 [0, %start], [0, %row.end], [%tile.x, %tile.masked]\n"
    "  %y = phi i64 [0, %start], [%y.wrapped, %row.end], [%tile.y, %tile.masked]\n"
    "  %z = phi i64 [0, %start], [%z.next, %row.end], [0, %tile.masked]\n"
    "  %first = phi i64 [0, %start], [%first.next, %row.end], [%tile.first, %tile.masked]\n"
    "  br label %resume\n"
    "resume:\n"
    "  %x.from = phi i64 [%x.first, %row], [%x.next, %rest.end], [%x, %run.end]\n"
    "  %ahead = sub nuw nsw i64 %width, %x.from\n"
    "  %seen = call i64 @llvm.umin.i64(i64 %ahead, i64 32)\n"
    "  %unseen = shl i64 -1, %seen\n"
    "  %among = xor i64 %unseen, -1\n"
    "  %item.from = add nuw nsw i64 %first, %x.from\n"
    "  %there = call i64 @falx.standing(ptr %states, i64 %item.from, i64 %among, i32 $R)\n"
    "  %stops = or i64 %there, %unseen\n"
    "  %gap = call i64 @llvm.cttz.i64(i64 %stops, i1 true)\n"
    "  %from.gap = lshr i64 %there, %gap\n"
    "  %gone = xor i64 %from.gap, -1\n"
    "  %run = call i64 @llvm.cttz.i64(i64 %gone, i1 true)\n"
    "  %run.first = add nuw nsw i64 %x.from, %gap\n"
    "  %run.limit = add nuw nsw i64 %run.first, %run\n"
    "  %x.resumed = select i1 $E, i64 %run.first, i64 %x.from\n"
    "  %limit = select i1 $E, i64 %run.limit, i64 %width\n"
    "  br label %choose\n"
    "choose:\n"
    "  %x = phi i64 [%x.resumed, %resume], [%x.quick, %quick]\n"
    "  %item = add nuw nsw i64 %first, %x\n"
    "  %x.quick = add nuw nsw i64 %x, $Q\n"
    "  %fits = icmp sle i64 %x.quick, %limit\n"
    "  %tries = and i1 %has.quick, %fits\n"
    "  br i1 %tries, label %quick, label %rest\n"
    "quick:\n"
    "  %worked = call i1 @$Vquick(" ARGS ", i64 $Q)\n"
    "  br i1 %worked, label %choose, label %rest, !prof !0\n"
    "rest:\n"
    "  %left = sub nuw nsw i64 %limit, %x\n"
    "  %run.done = icmp eq i64 %left, 0\n"
    "  br i1 %run.done, label %run.end, label %some\n"
    "run.end:\n"
    "  %row.done = icmp eq i64 %limit, %width\n"
    "  br i1 %row.done, label %row.end, label %resume\n"
    "some:\n"
    "  %are.many = icmp ugt i64 %left, 2\n"
    "  %masks = and i1 %has.masked, %are.many\n"
    "  br i1 %masks, label %masked, label %single\n"
    "masked:\n"
    "  %lanes = call i64 @llvm.umin.i64(i64 %left, i64 $M)\n"
    "  %served = call i1 @$Vmasked(" ARGS ", i64 %lanes)\n"
    "  br i1 %served, label %rest.end, label %single, !prof !0\n"
    "single:\n"
    "  call void @$Vsingle(" ARGS ")\n"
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

/* The same for a region with collective calls. The quick version is for full sub-groups within a row.
 * The masked one takes any, and works out its local ids itself. */
static const char run_sub_groups[] =
    "define internal void @falx.region.$K.$R(" CPU_GROUP_TEXT ") alwaysinline {\n"
    "start:\n"
    "  %plane = mul i64 %width, %height\n"
    "  %count = mul i64 %plane, %depth\n"
    "  %odd = urem i64 %width, $W\n"
    "  %fits = icmp eq i64 %odd, 0\n"
    "  %in.first.row = sub i64 %width, %odd\n"
    "  %quick.end = select i1 %fits, i64 %count, i64 %in.first.row\n"
    "  br label %choose\n"
    "choose:\n"
    "  %item = phi i64 [0, %start], [%item.next, %next]\n"
    "  %x = phi i64 [0, %start], [%x.wrapped, %next]\n"
    "  %y = phi i64 [0, %start], [%y.wrapped, %next]\n"
    "  %z = phi i64 [0, %start], [%z.next, %next]\n"
    "  %is.in.row = icmp ult i64 %item, %quick.end\n"
    "  %has.quick = icmp ne i32 $Q, 0\n"
    "  %present = call i64 @falx.present(i64 %item, i64 %count, i64 $W)\n"
    "  %there = call i64 @falx.standing(ptr %states, i64 %item, i64 %present, i32 $R)\n"
    "  %active = select i1 $E, i64 %there, i64 %present\n"
    "  %are.all = icmp eq i64 %active, %present\n"
    "  %is.full = and i1 %is.in.row, %are.all\n"
    "  %tries = and i1 %has.quick, %is.full\n"
    "  br i1 %tries, label %quick, label %some\n"
    "some:\n"
    "  %are.gone = icmp eq i64 %active, 0\n"
    "  br i1 %are.gone, label %next, label %masked\n"
    "quick:\n"
    "  %worked = call i1 @$Vquick(" ARGS ", i64 $W)\n"
    "  br i1 %worked, label %next, label %masked, !prof !0\n"
    "masked:\n"
    "  call i1 @$Vmasked(" ARGS ", i64 %active) noinline\n"
    "  br label %next\n"
    "next:\n"
    "  %x.next = add i64 %x, $W\n"
    "  %x.wraps = icmp eq i64 %x.next, %width\n"
    "  %x.wrapped = select i1 %x.wraps, i64 0, i64 %x.next\n"
    "  %x.carry = zext i1 %x.wraps to i64\n"
    "  %y.next = add i64 %y, %x.carry\n"
    "  %y.wraps = icmp eq i64 %y.next, %height\n"
    "  %y.wrapped = select i1 %y.wraps, i64 0, i64 %y.next\n"
    "  %y.carry = zext i1 %y.wraps to i64\n"
    "  %z.next = add i64 %z, %y.carry\n"
    "  %item.next = add nuw nsw i64 %item, $W\n"
    "  %more = icmp ult i64 %item.next, %count\n"
    "  br i1 %more, label %choose, label %finish\n"
    "finish:\n"
    "  ret void\n"
    "}\n";

/* For a group whose work-items reached different barriers. OpenCL
 * leaves that undefined; this does what GPUs do, and lets each go on once all have stopped.
 * `left` has the work-items of a sub-group that are yet to run in this round. */
static const char apart_start[] =
    "declare void @falx.step.$K(" PARAMS ")\n"
    "define internal void @falx.apart.$K(" CPU_GROUP_TEXT ") noinline cold {\n"
    "start:\n"
    "  %plane = mul i64 %width, %height\n"
    "  %count = mul i64 %plane, %depth\n"
    "  br label %sub_group\n"
    "sub_group:\n"
    "  %first = phi i64 [0, %start], [%first.next, %sub_group.end], [0, %round.end]\n"
    "  %any = phi i32 [0, %start], [%any.next, %sub_group.end], [0, %round.end]\n"
    "  %present = call i64 @falx.present(i64 %first, i64 %count, i64 $W)\n"
    "  br label %look\n"
    "look:\n"
    "  %left = phi i64 [%present, %sub_group], [%rest, %next]\n"
    "  %any.before = phi i32 [%any, %sub_group], [%any.next, %next]\n"
    "  %lane = call i64 @llvm.cttz.i64(i64 %left, i1 true)\n"
    "  %own = shl i64 1, %lane\n"
    "  %item = add i64 %first, %lane\n"
    "  %state = getelementptr inbounds i32, ptr %states, i64 %item\n"
    "  %region = load i32, ptr %state\n"
    "  %any.next = or i32 %any.before, %region\n"
    "  %x = urem i64 %item, %width\n"
    "  %row = udiv i64 %item, %width\n"
    "  %y = urem i64 %row, %height\n"
    "  %z = udiv i64 %item, %plane\n"
    "  switch i32 %region, label %alone [\n"
    "    i32 0, label %next\n";
static const char apart_case[] = "    i32 $R, label %together.$R\n";
static const char apart_alone[] =
    "  ]\n"
    "alone:\n"
    "  call void @falx.step.$K(" CPU_STEP_TEXT("%region", "%item", "0") ") noinline\n"
    "  br label %next\n";
static const char apart_together[] =
    "together.$R:\n"
    "  %mask.$R = call i64 @falx.standing(ptr %states, i64 %first, i64 %left, i32 $R)\n"
    "  call i1 @$Vmasked(" CPU_STEP_TEXT("$R", "%first", "0") ", i64 %mask.$R) noinline\n"
    "  br label %next\n";
static const char apart_next[] =
    "next:\n"
    "  %ran = phi i64 [%own, %look], [%own, %alone]";
static const char apart_ran[] = ", [%mask.$R, %together.$R]";
static const char apart_end[] =
    "\n"
    "  %rest = xor i64 %left, %ran\n"
    "  %all.ran = icmp eq i64 %rest, 0\n"
    "  br i1 %all.ran, label %sub_group.end, label %look\n"
    "sub_group.end:\n"
    "  %first.next = add i64 %first, $W\n"
    "  %more = icmp ult i64 %first.next, %count\n"
    "  br i1 %more, label %sub_group, label %round.end\n"
    "round.end:\n"
    "  %all.finished = icmp eq i32 %any.next, 0\n"
    "  br i1 %all.finished, label %finish, label %sub_group\n"
    "finish:\n"
    "  ret void\n"
    "}\n";

// clang-format on

/* `pattern` is followed by `each` for every collective region after a barrier. */
static void expand_apart(const char *pattern, const char *each, const cpu_kernel *kernel,
                         fx_buffer *text)
{
    cpu_expand(pattern, kernel, 0, text);
    for (size_t region = 1; region < kernel->region_count; region++)
        if (kernel->widths[region].is_collective)
            cpu_expand(each, kernel, region, text);
}

void cpu_write_region_loops(const cpu_kernel *kernel, fx_buffer *text)
{
    for (size_t region = 0; region < kernel->region_count; region++) {
        const cpu_widths *widths = &kernel->widths[region];
        cpu_expand(declare_versions, kernel, region, text);
        if (widths->is_collective && widths->masked == 0)
            cpu_write_turns(kernel, region, text);
        else
            cpu_expand(declare_masked, kernel, region, text);
        cpu_expand(widths->is_collective ? run_sub_groups : run_rows, kernel, region, text);
    }
    if (kernel->stays_together)
        return;
    expand_apart(apart_start, apart_case, kernel, text);
    expand_apart(apart_alone, apart_together, kernel, text);
    expand_apart(apart_next, apart_ran, kernel, text);
    cpu_expand(apart_end, kernel, 0, text);
}
