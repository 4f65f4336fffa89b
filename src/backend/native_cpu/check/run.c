/* A thread's side of a checked launch: the frame, the shadows' epochs, and the way out of the
 * kernel. */
#include "backend/native_cpu/check/checks.h"

#include "base/support/tuning.h"

#include <setjmp.h>
#include <string.h>

enum {
    SHADOW_ARRAYS = 3,
    RECENT_ARRAYS = 8
};

typedef struct run {
    fx_check_frame frame;
    fx_check_scene scene;
    uint32_t epochs[2];
    uint32_t *shadows; /* the writers', and then the readers' */
    size_t shadow_count;
    fx_bounds recent[RECENT_ARRAYS], unknown;
    size_t next_recent;
    bool has_finding, has_parted;
    fx_finding finding;
    jmp_buf way_out;
} run;

static size_t count_granules(const fx_check_table *table, const fx_cpu_grid *grid)
{
    return table->granule ? grid->private_offset / table->granule : 0;
}

size_t fx_check_scratch_bytes(const fx_check_table *table, const fx_cpu_grid *grid)
{
    size_t words =
        fx_cpu_item_slots(fx_check_group_size(grid)) + SHADOW_ARRAYS * count_granules(table, grid);
    return fx_align_up(words * sizeof(uint32_t), FX_MAX_ALIGNMENT);
}

static uint32_t one_epoch(const run *self)
{
    return UINT32_C(1) << (self->scene.table->item_shift + FX_SHADOW_ITEM_BITS);
}

/* When the epochs run out, all that the group has written becomes that of the first. */
static void next_epoch(run *self)
{
    uint32_t one = one_epoch(self);
    self->epochs[0] += one;
    if (self->epochs[0] != 0)
        return;
    for (size_t i = 0; i < self->shadow_count; i++)
        self->shadows[i] = self->shadows[i] >= self->epochs[1] ? one : 0;
    memset(self->shadows + self->shadow_count, 0,
           (SHADOW_ARRAYS - 1) * self->shadow_count * sizeof(uint32_t));
    self->epochs[0] = 2 * one;
    self->epochs[1] = one;
}

/* A race or a read of nothing may be only the result of a barrier that some have missed. So those
 * wait for the region's end, where that shows. */
static void report(fx_check_frame *frame, const fx_finding *finding)
{
    run *self = FX_CONTAINER(frame, run, frame);
    if (!self->has_finding)
        self->finding = *finding;
    self->has_finding = true;
    if (finding->kind == FX_FINDING_OUTSIDE || finding->kind == FX_FINDING_ABSENT)
        _longjmp(self->way_out, 1);
}

static void end_region(fx_check_frame *frame)
{
    run *self = FX_CONTAINER(frame, run, frame);
    size_t bytes = fx_check_group_size(&frame->grid) * sizeof *frame->reached;
    self->has_parted =
        memcmp(frame->reached, frame->reached + 1, bytes - sizeof *frame->reached) != 0;
    if (self->has_parted || self->has_finding)
        _longjmp(self->way_out, 1);
    if (frame->reached[0] != 0)
        memset(frame->reached, 0, bytes);
    next_epoch(self);
}

static fx_bounds usable_part(fx_known_array array)
{
    return (fx_bounds){array.bounds.start, array.is_freed ? 0 : array.bounds.bytes};
}

static const fx_bounds *find(fx_check_frame *frame, uint64_t address)
{
    run *self = FX_CONTAINER(frame, run, frame);
    if (address - frame->local.start < frame->local.bytes)
        return &frame->local;
    for (size_t i = 0; i < RECENT_ARRAYS; i++)
        if (address - self->recent[i].start < self->recent[i].bytes)
            return &self->recent[i];
    fx_bounds found = usable_part(self->scene.args->find(address));
    fx_bounds *kept =
        found.start == 0 ? &self->unknown : &self->recent[self->next_recent++ % RECENT_ARRAYS];
    *kept = found;
    return kept;
}

/* `own` is the thread's memory for the checks. */
static void prepare(run *self, char *scratch, uint32_t *own)
{
    const fx_check_scene *scene = &self->scene;
    fx_check_frame *frame = &self->frame;
    /* A graph's launch, or one that was still waiting, may have lost an array since. */
    for (size_t i = 0; i < scene->table->given_count; i++) {
        fx_known_array array = scene->args->given[i];
        array.is_freed |= scene->args->find(array.bounds.start).is_freed;
        frame->given[i] = usable_part(array);
    }
    memset(own, 0, fx_check_scratch_bytes(scene->table, scene->grid));
    frame->reached = own;
    frame->epochs = self->epochs;
    frame->local = (fx_bounds){(uintptr_t)scratch, scene->grid->private_offset};
    self->shadows = own + fx_cpu_item_slots(fx_check_group_size(scene->grid));
    self->shadow_count = count_granules(scene->table, scene->grid);
    if (self->shadow_count == 0)
        return;
    size_t array_bytes = self->shadow_count * sizeof(uint32_t);
    frame->writers =
        (uintptr_t)self->shadows - (uintptr_t)scratch / scene->table->granule * sizeof(uint32_t);
    frame->first_readers = frame->writers + array_bytes;
    frame->other_readers = frame->first_readers + array_bytes;
}

/* Groups without local memory or barriers are not told apart, so that rows stay long. */
static void run_groups(run *self, const fx_check_call *call)
{
    const fx_check_table *table = self->scene.table;
    size_t *group = &self->scene.group;
    if (_setjmp(self->way_out) != 0)
        return;
    if (table->granule == 0 && !table->has_barriers) {
        call->entry(call->args, &self->frame.grid, call->scratch, *group, call->end);
        return;
    }
    for (; *group < call->end; ++*group) {
        next_epoch(self);
        self->epochs[1] = self->epochs[0];
        call->entry(call->args, &self->frame.grid, call->scratch, *group, *group + 1);
        if (self->has_finding)
            return;
    }
}

/* If another work-item has written there since, only the order hid a race. */
static void look_for_late_writer(run *self)
{
    fx_finding *finding = &self->finding;
    if (!self->has_finding || finding->kind != FX_FINDING_UNWRITTEN)
        return;
    const fx_check_table *table = self->scene.table;
    const uint64_t *size = self->scene.grid->local, *id = finding->global_id;
    uint64_t reader = (id[2] % size[2] * size[1] + id[1] % size[1]) * size[0] + id[0] % size[0];
    uint32_t shadow = self->shadows[(finding->detail - self->frame.local.start) / table->granule];
    if (shadow >= self->epochs[0] && shadow % 2 == 0 && fx_check_item_of(table, shadow) != reader) {
        finding->kind = FX_FINDING_RACE;
        finding->detail = shadow;
    }
}

bool fx_check_run(const fx_check_call *call, fx_buffer *message)
{
    const fx_check_args *args = (const void *)((const char *)call->args + call->check_args_at);
    run self = {{*call->grid, report, find, end_region},
                {call->table, call->grid, args, call->begin}};
    size_t own_bytes = fx_check_scratch_bytes(call->table, call->grid);
    prepare(&self, call->scratch, (uint32_t *)(call->scratch + call->scratch_bytes - own_bytes));
    run_groups(&self, call);
    look_for_late_writer(&self);
    if (self.has_parted)
        fx_check_describe_barriers(&self.scene, self.frame.reached, message);
    else if (self.has_finding)
        fx_check_describe(&self.scene, &self.finding, message);
    return !self.has_finding && !self.has_parted;
}
