/* Named ranges of a queue's work. A trace sees one as two signals, of which the second names it and
 * follows the first. */
#include "core/queue/submit.h"
#include "core/trace/nvtx.h"

#include <stdlib.h>
#include <string.h>

struct falx_annotation {
    falx_queue *queue; /* retained, with `begun`; NULL if no trace was on */
    falx_event *begun;
    uint64_t nvtx_range;
    char name[];
};

static falx_status mark(falx_queue *queue, const char *name, const falx_order *order)
{
    fx_command command;
    fx_command_init(&command, FX_ROLE_SIGNAL);
    command.bounds_range = true;
    command.name = name;
    return fx_queue_submit(queue, &command, order);
}

static falx_status begin_in_trace(falx_queue *queue, falx_annotation *made)
{
    FX_TRY(falx_event_create(queue->context, 0, &made->begun));
    FX_TRY(mark(queue, NULL, &(falx_order){.signal = made->begun}));
    falx_queue_retain(made->queue = queue);
    return FALX_OK;
}

static void destroy(falx_annotation *annotation)
{
    falx_event_release(annotation->begun);
    falx_queue_release(annotation->queue);
    free(annotation);
}

falx_status falx_annotation_begin(falx_queue *queue, const char *name, falx_annotation **annotation)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(name);
    FX_REQUIRE(annotation);
    bool traces = fx_queues_are_observed();
    if (!traces && !fx_nvtx_is_attached()) {
        *annotation = NULL;
        return FALX_OK;
    }
    size_t bytes = strlen(name) + 1;
    falx_annotation *made = calloc(1, sizeof *made + bytes);
    if (!made)
        return FX_NO_MEMORY("an annotation");
    memcpy(made->name, name, bytes);
    falx_status status = traces ? begin_in_trace(queue, made) : FALX_OK;
    if (status != FALX_OK) {
        destroy(made);
        return status;
    }
    if (fx_nvtx_is_attached())
        made->nvtx_range = fx_nvtx_start(name);
    *annotation = made;
    return FALX_OK;
}

falx_status falx_annotation_end(falx_annotation *annotation)
{
    FX_ENTER();
    if (!annotation)
        return FALX_OK;
    if (fx_nvtx_is_attached())
        fx_nvtx_end(annotation->nvtx_range);
    falx_status status =
        annotation->queue && fx_queues_are_observed()
            ? mark(annotation->queue, annotation->name, &(falx_order){&annotation->begun, 1})
            : FALX_OK;
    destroy(annotation);
    return status;
}
