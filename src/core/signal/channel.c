#include "core/signal/channel.h"

#include "base/threads/host_clock.h"
#include "base/threads/lifecycle.h"
#include "core/signal/manual.h"
#include "core/signal/tickets.h"
#include "core/signal/watch.h"

#include <stdlib.h>

/* A pending ticket with its signal, to which it has a reference. */
typedef struct pair {
    struct pair *next, **link;
    fx_channel *channel;
    fx_ticket ticket;
    fx_signal *signal;
    fx_waiter waiter;
} pair;

struct fx_channel {
    size_t refs; /* by events, by each pair of `own`, and by the follower */
    fx_channel *next;
    fx_tickets tickets;
    /* The latest that this process has seen. The signal is a reference, or NULL if it is over. */
    fx_ticket ticket;
    fx_signal *signal;
    pair *own, *foreign;
    fx_job follower; /* ends the foreign ones, and runs while there are any */
};

/* Guards all channels, and their list. */
static fx_mutex lock = FX_MUTEX(CHANNELS);
_Atomic(fx_channel *) fx_channels;
static fx_signal *out_of_memory; /* FAILED; made with the first channel */

static void insert(pair **list, pair *added)
{
    added->link = list;
    added->next = *list;
    if (*list)
        (*list)->link = &added->next;
    *list = added;
}

static void take_out(pair *taken)
{
    *taken->link = taken->next;
    if (taken->next)
        taken->next->link = taken->link;
}

/* ---- This process's signals ---- */

static void stamp_if_over(const pair *own)
{
    fx_signal *signal = own->signal;
    /* A foreign context may be gone. */
    if (!signal->pool->is_foreign)
        fx_signal_poll(signal);
    fx_signal_state state = fx_signal_get_state(signal);
    if (state >= FX_SIGNAL_DONE)
        fx_tickets_stamp(&own->channel->tickets, own->ticket,
                         state == FX_SIGNAL_DONE ? FALX_OK : signal->failure.status);
}

void fx_channels_tell_now(void)
{
    fx_lock(&lock);
    for (fx_channel *each = fx_channels; each; each = each->next)
        if (each->own)
            stamp_if_over(each->own);
    fx_unlock(&lock);
}

/* What is still pending then fails in the other processes. */
static void tell_at_exit(void)
{
    if (fx_forked)
        return;
    fx_lock(&lock);
    for (fx_channel *each = fx_channels; each; each = each->next)
        for (pair *own = each->own; own; own = own->next)
            stamp_if_over(own);
    fx_unlock(&lock);
}

static void watch_own(pair *own)
{
    if (fx_watch_signal(own->signal, FX_SIGNAL_DONE, &own->waiter))
        return;
    stamp_if_over(own);
    fx_lock(&lock);
    take_out(own);
    fx_unlock(&lock);
    fx_signal_release(own->signal);
    fx_channel_release(own->channel);
    free(own);
}

static void resume(fx_waiter *waiter)
{
    watch_own(FX_CONTAINER(waiter, pair, waiter));
}

fx_signal *fx_channel_exchange(fx_channel *channel, fx_signal *signal)
{
    pair *own = signal ? malloc(sizeof *own) : NULL;
    fx_lock(&lock);
    fx_signal *earlier = channel->signal;
    channel->signal = signal;
    channel->ticket = fx_tickets_issue(&channel->tickets);
    if (own) {
        *own = (pair){.channel = channel,
                      .ticket = channel->ticket,
                      .signal = fx_signal_retain(signal),
                      .waiter.resume = resume};
        atomic_store_explicit(&signal->has_dependents, true, memory_order_relaxed);
        insert(&channel->own, own);
        channel->refs++;
    } else {
        fx_tickets_stamp(&channel->tickets, channel->ticket,
                         signal ? FALX_ERROR_OUT_OF_MEMORY : FALX_OK);
    }
    fx_unlock(&lock);
    if (own)
        watch_own(own);
    return earlier;
}

/* ---- Those of other processes ---- */

static void end_foreign(fx_signal *signal, falx_status outcome)
{
    fx_message saved;
    fx_error_save(&saved);
    if (outcome == FALX_ERROR_PEER_LOST)
        fx_set_error("the process that signalled the event ended before its signal completed");
    else if (outcome != FALX_OK)
        fx_set_error("the event's signal failed in another process, with %s",
                     falx_status_name(outcome));
    fx_signal_end_manual(signal, outcome);
    fx_error_restore(&saved, FALX_OK);
}

/* Moves those that are over to `over`. False if that leaves none, and the follower must end. */
static bool find_over(fx_channel *channel, bool checks_makers, pair **over)
{
    fx_lock(&lock);
    for (pair *each = channel->foreign, *next; each; each = next) {
        next = each->next;
        if (checks_makers)
            fx_tickets_check_maker(&channel->tickets, each->ticket);
        if (fx_tickets_outcome(&channel->tickets, each->ticket) != FALX_ERROR_TIMEOUT) {
            take_out(each);
            insert(over, each);
        }
    }
    bool goes_on = channel->foreign != NULL;
    fx_unlock(&lock);
    return goes_on;
}

static void follow(fx_job *job)
{
    fx_channel *channel = FX_CONTAINER(job, fx_channel, follower);
    uint64_t next_check = 0;
    for (bool goes_on = true; goes_on;) {
        unsigned stamps = fx_tickets_stamps_so_far(&channel->tickets);
        bool checks_makers = fx_now() >= next_check;
        if (checks_makers)
            next_check = fx_deadline(FX_PEER_CHECK_NS);
        pair *over = NULL;
        goes_on = find_over(channel, checks_makers, &over);
        for (pair *next; over; over = next) {
            next = over->next;
            end_foreign(over->signal, fx_tickets_outcome(&channel->tickets, over->ticket));
            free(over);
        }
        if (goes_on)
            fx_tickets_await_stamp(&channel->tickets, stamps, next_check);
    }
    fx_channel_release(channel);
}

/* A reference. */
static fx_signal *let_in(fx_channel *channel, fx_ticket ticket, falx_status outcome)
{
    assert(fx_holds(&lock));
    pair *foreign = malloc(sizeof *foreign);
    fx_signal *signal;
    if (!foreign || fx_signal_create_manual(&signal) != FALX_OK) {
        free(foreign);
        return fx_signal_retain(out_of_memory);
    }
    fx_signal_retain(signal);
    if (outcome != FALX_ERROR_TIMEOUT) {
        free(foreign);
        end_foreign(signal, outcome);
        return signal;
    }
    *foreign = (pair){.channel = channel, .ticket = ticket, .signal = signal};
    insert(&channel->foreign, foreign);
    if (!foreign->next) {
        channel->refs++;
        channel->follower = (fx_job){follow, FX_JOB_WAIT};
        fx_workers_post(&channel->follower);
    }
    return signal;
}

fx_signal *fx_channel_get_signal(fx_channel *channel)
{
    fx_lock(&lock);
    fx_ticket ticket = fx_tickets_current(&channel->tickets);
    falx_status outcome = fx_tickets_outcome(&channel->tickets, ticket);
    fx_signal *stale = NULL;
    /* The follower may not have seen the stamp yet. */
    bool lags = outcome != FALX_ERROR_TIMEOUT && channel->signal &&
                fx_signal_get_state(channel->signal) == FX_SIGNAL_HELD;
    if (ticket != channel->ticket || lags) {
        stale = channel->signal;
        channel->ticket = ticket;
        channel->signal = outcome == FALX_OK ? NULL : let_in(channel, ticket, outcome);
    }
    fx_signal *signal = channel->signal ? fx_signal_retain(channel->signal) : NULL;
    fx_unlock(&lock);
    fx_signal_release(stale);
    return signal;
}

/* ---- A channel's life ---- */

static falx_status begin_once(void)
{
    if (out_of_memory)
        return FALX_OK;
    FX_TRY(fx_workers_start());
    fx_signal *made;
    FX_TRY(fx_signal_create_manual(&made));
    out_of_memory = fx_signal_retain(made);
    fx_message saved;
    fx_error_save(&saved);
    fx_signal_end_manual(made, FX_NO_MEMORY("following another process's signal"));
    fx_error_restore(&saved, FALX_OK);
    atexit(tell_at_exit);
    return FALX_OK;
}

static falx_status find_or_add(const fx_shared_name *name, fx_channel **channel)
{
    for (*channel = name ? fx_channels : NULL; *channel; *channel = (*channel)->next)
        if ((*channel)->tickets.file.id == name->id)
            return FALX_OK;
    FX_TRY(begin_once());
    fx_channel *made = calloc(1, sizeof *made);
    if (!made)
        return FX_NO_MEMORY("an event");
    falx_status status = fx_tickets_open(name, &made->tickets);
    if (status != FALX_OK) {
        free(made);
        return status;
    }
    made->next = fx_channels;
    fx_channels = *channel = made;
    return FALX_OK;
}

falx_status fx_channel_open(const fx_shared_name *name, fx_channel **channel)
{
    fx_lock(&lock);
    falx_status status = find_or_add(name, channel);
    if (status == FALX_OK)
        (*channel)->refs++;
    fx_unlock(&lock);
    return status;
}

void fx_channel_release(fx_channel *channel)
{
    fx_lock(&lock);
    bool is_last = --channel->refs == 0;
    if (is_last) {
        if (fx_channels == channel)
            fx_channels = channel->next;
        for (fx_channel *each = fx_channels; each; each = each->next)
            if (each->next == channel)
                each->next = channel->next;
        /* Under the lock, as it would cost a new channel of the same file its place. */
        fx_tickets_close(&channel->tickets);
    }
    fx_unlock(&lock);
    if (is_last) {
        fx_signal_release(channel->signal);
        free(channel);
    }
}

fx_shared_name fx_channel_name(const fx_channel *channel)
{
    return channel->tickets.file;
}
