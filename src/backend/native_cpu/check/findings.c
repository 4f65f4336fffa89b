/* Puts findings into words. */
#include "backend/native_cpu/check/checks.h"

#include <inttypes.h>

static const char *text_at(const fx_check_scene *scene, uint32_t offset)
{
    return (const char *)scene->table + offset;
}

static const fx_check_entry *site_at(const fx_check_scene *scene, uint64_t site)
{
    return &scene->table->entries[scene->table->array_count + site];
}

static const char *place_of(const fx_check_scene *scene, uint64_t site)
{
    return text_at(scene, site_at(scene, site)->text);
}

static const char *verb_of(const fx_check_scene *scene, uint64_t site)
{
    static const char *const verbs[] = {
        [FX_SITE_READ] = "reads", [FX_SITE_WRITE] = "writes", [FX_SITE_ATOMIC] = "atomically uses"};
    return verbs[site_at(scene, site)->kind];
}

/* In the order of the source's language. */
static void add_id(const fx_check_scene *scene, const uint64_t id[3], fx_buffer *text)
{
    size_t dims = scene->grid->dims;
    for (size_t i = 0; i < dims; i++)
        fx_buffer_format(text, "%s%" PRIu64,
                         i > 0      ? ", "
                         : dims > 1 ? "("
                                    : "",
                         id[scene->table->is_sycl ? dims - 1 - i : i]);
    fx_buffer_format(text, "%s", dims > 1 ? ")" : "");
}

/* Where work-groups matter, also its place in its own. */
static void add_work_item(const fx_check_scene *scene, const uint64_t global[3], fx_buffer *text)
{
    fx_buffer_format(text, "work-item ");
    add_id(scene, global, text);
    if (scene->table->granule == 0 && !scene->table->has_barriers)
        return;
    uint64_t local[3];
    for (size_t d = 0; d < 3; d++)
        local[d] = global[d] % scene->grid->local[d];
    fx_buffer_format(text, " (local id ");
    add_id(scene, local, text);
    fx_buffer_format(text, ")");
}

/* Of the running group, by its linear local id. */
static void add_member(const fx_check_scene *scene, size_t item, fx_buffer *text)
{
    const fx_cpu_grid *grid = scene->grid;
    uint64_t global[3];
    for (size_t d = 0, group = scene->group; d < 3; d++) {
        global[d] = group % grid->groups[d] * grid->local[d] + item % grid->local[d];
        group /= grid->groups[d];
        item /= grid->local[d];
    }
    add_work_item(scene, global, text);
}

static void add_start(const fx_check_scene *scene, uint64_t site, fx_buffer *text)
{
    fx_buffer_format(text, "kernel '%s', %s: ", text_at(scene, scene->table->name),
                     place_of(scene, site));
}

/* A kernel sees freed memory as having no bytes. */
static fx_known_array find_freed(const fx_check_scene *scene, uint64_t start)
{
    for (size_t i = 0; i < scene->table->given_count; i++)
        if (scene->args->given[i].is_freed && scene->args->given[i].bounds.start == start)
            return scene->args->given[i];
    return scene->args->find(start);
}

static void add_array(const fx_check_scene *scene, const fx_finding *finding, fx_buffer *text)
{
    static const char *const spaces[] = {
        [FX_ARRAY_PRIVATE] = "private",   [FX_ARRAY_LOCAL] = "local",
        [FX_ARRAY_CONSTANT] = "constant", [FX_ARRAY_GLOBAL] = "global",
        [FX_ARRAY_GIVEN] = "global",      [FX_ARRAY_FOUND] = "global"};
    const fx_check_entry *array = &scene->table->entries[finding->array];
    const char *name = text_at(scene, array->text);
    bool is_outside = finding->kind == FX_FINDING_OUTSIDE;
    bool may_be_gone = is_outside && array->kind >= FX_ARRAY_GIVEN && finding->array_bytes == 0;
    uint64_t start = finding->detail - finding->offset;
    if (may_be_gone && start == 0) {
        fx_buffer_format(text, "%s%s%sa null pointer", *name ? "'" : "", name,
                         *name ? "', which is " : "");
        return;
    }
    fx_known_array freed = may_be_gone ? find_freed(scene, start) : (fx_known_array){0};
    uint64_t bytes = freed.is_freed ? freed.bounds.bytes : finding->array_bytes;
    fx_buffer_format(text, "%s %s array%s%s%s, which %s %" PRIu64 " byte%s%s", *name ? "the" : "a",
                     is_outside ? spaces[array->kind] : "local", *name ? " '" : "", name,
                     *name ? "'" : "", freed.is_freed ? "had" : "has", bytes, fx_plural(bytes),
                     freed.is_freed ? " and has been freed" : "");
}

static void add_access(const fx_check_scene *scene, const fx_finding *finding, fx_buffer *text)
{
    fx_buffer_format(
        text, " %s %" PRIu64 " byte%s at offset %" PRId64 " %s ", verb_of(scene, finding->site),
        finding->bytes, fx_plural(finding->bytes), (int64_t)finding->offset,
        finding->kind == FX_FINDING_OUTSIDE && finding->array_bytes > 0 ? "outside" : "of");
    add_array(scene, finding, text);
}

static void add_rival(const fx_check_scene *scene, uint64_t shadow, fx_buffer *text)
{
    uint32_t shift = scene->table->item_shift;
    uint64_t site = (shadow & ((UINT64_C(1) << shift) - 1)) >> 1;
    fx_buffer_format(text, ", in a race with ");
    add_member(scene, fx_check_item_of(scene->table, shadow), text);
    fx_buffer_format(text, ", which %s there at %s; put a barrier between them",
                     verb_of(scene, site), place_of(scene, site));
}

/* `array_bytes` is the sub-group's size. */
static void add_absent(const fx_finding *finding, fx_buffer *text)
{
    fx_buffer_format(text,
                     " calls a group function that only %d of its sub-group's %" PRIu64
                     " work-items reach; the one with the id %d in the sub-group does not",
                     __builtin_popcountll(finding->detail), finding->array_bytes,
                     __builtin_ctzll(~finding->detail));
}

void fx_check_describe(const fx_check_scene *scene, const fx_finding *finding, fx_buffer *text)
{
    add_start(scene, finding->site, text);
    add_work_item(scene, finding->global_id, text);
    if (finding->kind == FX_FINDING_ABSENT)
        add_absent(finding, text);
    else
        add_access(scene, finding, text);
    if (finding->kind == FX_FINDING_UNWRITTEN)
        fx_buffer_format(text,
                         ", but nothing has written there; local memory starts out undefined");
    else if (finding->kind == FX_FINDING_RACE)
        add_rival(scene, finding->detail, text);
}

void fx_check_describe_barriers(const fx_check_scene *scene, const uint32_t *reached,
                                fx_buffer *text)
{
    size_t size = fx_check_group_size(scene->grid), waiting = 0, absent = 0, count = 0;
    while (reached[waiting] == 0)
        waiting++;
    while (reached[absent] == reached[waiting])
        absent++;
    for (size_t i = 0; i < size; i++)
        count += reached[i] == reached[waiting];
    add_start(scene, reached[waiting] - 1, text);
    add_member(scene, waiting, text);
    fx_buffer_format(text,
                     " waits at a barrier that only %zu of its group's %zu work-items reach; ",
                     count, size);
    add_member(scene, absent, text);
    if (reached[absent] == 0)
        fx_buffer_format(text, " has returned");
    else
        fx_buffer_format(text, " waits at %s", place_of(scene, reached[absent] - 1));
}
