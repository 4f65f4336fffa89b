/* Submits a graph as a sequence of steps, each a part of its plan or a single node. */
#include "core/graph/graph.h"
#include "core/queue/submit.h"

#include <stdlib.h>

enum {
    FEW_EVENTS = 8
};

typedef struct replay {
    fx_sequence sequence;
    falx_graph *graph;
    falx_order first; /* what the first step waits for */
    size_t steps;     /* so far */
    bool has_ended;   /* the sequence's latest signal follows all of them */
} replay;

static falx_status submit_step(replay *self, fx_command *command, bool signals, bool is_timed)
{
    falx_event *latest = &self->sequence.latest;
    bool in_order = self->sequence.queue->in_order;
    falx_order order = self->steps == 0 ? self->first : (falx_order){&latest, !in_order};
    order.signal = signals || !in_order ? latest : NULL;
    latest->profiling = is_timed;
    FX_TRY(fx_sequence_submit(&self->sequence, command, &order));
    self->steps++;
    self->has_ended = order.signal != NULL;
    return FALX_OK;
}

static falx_status submit_tag(replay *self, bool is_timed)
{
    fx_command command;
    fx_command_init(&command, FX_ROLE_WORK);
    return submit_step(self, &command, true, is_timed);
}

static falx_status submit_node(replay *self, const fx_node *node)
{
    if (node->command.work.kind == FX_WORK_NONE && !node->command.task && !node->signals)
        return FALX_OK;
    fx_command command = node->command;
    /* A signal is no barrier to what else an out-of-order queue has. */
    if (!self->sequence.queue->in_order)
        command.role = FX_ROLE_WORK;
    FX_TRY(submit_step(self, &command, node->signals, node->is_timed));
    if (node->signals)
        fx_sequence_hand_on(&self->sequence, node->event);
    return FALX_OK;
}

/* Its events share the signal of its end, which needs nothing more from the host. */
static falx_status submit_part(replay *self, const fx_part *part, bool is_last, bool is_timed)
{
    fx_plan *plan = self->graph->plan;
    fx_command command;
    fx_command_init(&command, FX_ROLE_WORK);
    command.work.kind = FX_WORK_REPLAY;
    command.work.replay = (fx_replay){part->native, plan->args + part->args_at};
    command.arg_bytes = part->arg_bytes;
    command.plan = &plan->counted;
    FX_TRY(submit_step(self, &command, part->signals || is_last, is_timed));
    for (size_t i = 0; part->signals && i < part->count; i++) {
        const fx_node *node = fx_node_at(&self->graph->all, part->first + i);
        if (node->signals)
            fx_sequence_hand_on(&self->sequence, node->event);
    }
    return FALX_OK;
}

static falx_status submit_steps(replay *self, size_t part_count)
{
    const fx_nodes *all = &self->graph->all;
    const fx_part *part = self->graph->plan->parts, *end = part + part_count;
    for (size_t i = 0; i < all->nodes.count;) {
        if (part < end && part->first == i) {
            i += part->count;
            FX_TRY(submit_part(self, part++, i == all->nodes.count, false));
        } else {
            FX_TRY(submit_node(self, fx_node_at(all, i++)));
        }
    }
    return FALX_OK;
}

static falx_status submit_timed(replay *self, size_t part_count)
{
    const fx_part *part = self->graph->plan->parts;
    if (part_count == 1 && part->count == self->graph->all.nodes.count && !part->signals)
        return submit_part(self, part, true, true);
    FX_TRY(submit_tag(self, true));
    fx_signal *began = fx_signal_retain(self->sequence.latest.signal);
    falx_status status = submit_steps(self, part_count);
    if (status == FALX_OK)
        status = submit_tag(self, true);
    if (status == FALX_OK)
        self->sequence.latest.signal->began = began;
    else
        fx_signal_release(began);
    return status;
}

/* An observer is to see each command, and on a profiling queue each event has times of its own. */
static falx_status submit_all(replay *self, const falx_event *event)
{
    const falx_queue *queue = self->sequence.queue;
    const fx_plan *plan = self->graph->plan;
    bool is_single = self->sequence.observer || (queue->profiling && plan->signals_untimed);
    size_t part_count = is_single ? 0 : plan->part_count;
    if (fx_queue_shows_times(queue, event))
        return submit_timed(self, part_count);
    FX_TRY(submit_steps(self, part_count));
    return self->has_ended ? FALX_OK : submit_tag(self, false);
}

static void forget(void *holding)
{
    (void)holding;
}

/* Later replays and the graph's end must wait for the steps that a failed call has left behind. If
 * not even that can be had, what those may use is never released. */
static void note_end(replay *self)
{
    falx_graph *graph = self->graph;
    if (self->steps > 0 && !self->has_ended) {
        fx_message saved;
        fx_error_save(&saved);
        submit_tag(self, false);
        fx_error_restore(&saved, FALX_OK);
    }
    if (self->has_ended) {
        fx_sequence_hand_on(&self->sequence, &graph->last);
    } else if (self->steps > 0) {
        fx_list_truncate(&graph->holdings, 0, forget);
        fx_list_truncate(&graph->all.inherited, 0, forget);
    }
}

static falx_status prepare(falx_graph *graph)
{
    assert(fx_holds(&graph->lock));
    if (!graph->plan)
        FX_TRY(fx_plan_create(&graph->all, graph->device_context, &graph->plan));
    assert(graph->plan);
    if (graph->plan->has_old_args)
        fx_plan_refresh_args(graph->plan, &graph->all);
    return FALX_OK;
}

falx_status falx_graph_prepare(falx_graph *graph)
{
    FX_ENTER();
    FX_REQUIRE(graph);
    fx_lock(&graph->lock);
    falx_status status = prepare(graph);
    fx_unlock(&graph->lock);
    return status;
}

/* `events` is `few`, or has to be freed. A replay that has failed is over, and fails no other. */
static falx_status list_events(falx_graph *graph, const falx_order *order, falx_event ***events,
                               size_t *count)
{
    const fx_list *outside = &graph->all.outside;
    size_t most = order->after_count + outside->count + 1;
    if (most > FEW_EVENTS && !(*events = (falx_event **)calloc(most, sizeof(falx_event *))))
        return FX_NO_MEMORY("a replay's dependencies");
    for (size_t i = 0; i < order->after_count; i++)
        (*events)[(*count)++] = order->after[i];
    for (size_t i = 0; i < outside->count; i++)
        (*events)[(*count)++] = outside->items[i];
    if (graph->last.signal && fx_signal_get_state(graph->last.signal) < FX_SIGNAL_DONE)
        (*events)[(*count)++] = &graph->last;
    return FALX_OK;
}

static falx_status run(falx_queue *queue, falx_graph *graph, const falx_order *order)
{
    replay self = {.graph = graph};
    falx_event *few[FEW_EVENTS], **events = few;
    FX_TRY(fx_sequence_open(&self.sequence, queue));
    fx_lock(&graph->lock);
    falx_status status = prepare(graph);
    if (status == FALX_OK)
        status = list_events(graph, order, &events, &self.first.after_count);
    self.first.after = events;
    fx_light_lock(&queue->lock);
    if (status == FALX_OK)
        status = submit_all(&self, order->signal);
    note_end(&self);
    if (status == FALX_OK)
        fx_sequence_hand_on(&self.sequence, order->signal);
    fx_unlock(&graph->lock);
    if (events != few)
        free((void *)events);
    return fx_sequence_close(&self.sequence, status);
}

static falx_status capture(falx_queue *queue, const fx_nodes *all, const falx_order *order)
{
    for (size_t i = 0; i < all->nodes.count; i++)
        if (fx_node_at(all, i)->command.task || fx_node_at(all, i)->is_timed)
            return fx_capture_refuse("replay a graph with host tasks or timestamps");
    const fx_command nothing = {FX_ROLE_WORK};
    const fx_list *outside = &all->outside;
    FX_TRY(fx_capture.take(&fx_capture, queue, &nothing,
                           &(falx_order){order->after, order->after_count}));
    FX_TRY(fx_capture.take(&fx_capture, queue, &nothing,
                           &(falx_order){(falx_event **)outside->items, outside->count}));
    for (size_t i = 0; i < all->nodes.count; i++) {
        const fx_node *node = fx_node_at(all, i);
        FX_TRY(fx_capture.take(&fx_capture, queue, &node->command,
                               &(falx_order){.signal = node->signals ? node->event : NULL}));
    }
    return fx_capture.take(&fx_capture, queue, &nothing, &(falx_order){.signal = order->signal});
}

static falx_status record(fx_recorder *recorder, falx_queue *queue, falx_graph *graph,
                          const falx_order *order)
{
    fx_nodes copy = {0};
    falx_status status = fx_graph_copy_nodes(graph, &copy);
    if (status == FALX_OK && recorder == &fx_capture)
        status = capture(queue, &copy, order);
    else if (status == FALX_OK)
        status =
            fx_graph_take_nodes(FX_CONTAINER(recorder, falx_graph, recorder), queue, &copy, order);
    fx_nodes_free(&copy);
    fx_counted_release(&recorder->counted);
    return status;
}

falx_status falx_enqueue_graph(falx_queue *queue, falx_graph *graph, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(graph);
    FX_TRY(fx_graph_check_queue(graph, queue));
    order = order ? order : &fx_no_order;
    fx_recorder *recorder;
    FX_TRY(fx_queue_route(queue, order, &recorder));
    return recorder ? record(recorder, queue, graph, order) : run(queue, graph, order);
}
