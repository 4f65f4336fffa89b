#include "stand_in.h"

#include <stdlib.h>

static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
bool is_occupied;

void occupy(bool is_on)
{
    LOCK();
    is_occupied = is_on;
    pthread_cond_broadcast(&progress);
}

void await_progress(void)
{
    pthread_cond_wait(&progress, &driver_lock);
}

void await_engine(const engine *awaited, uint64_t position)
{
    while (awaited->completed < position)
        await_progress();
}

static void perform(operation *next)
{
    while (is_occupied || (next->is_ready && !next->is_ready(next)))
        await_progress();
    if (next->run && !is_lost) {
        pthread_mutex_unlock(&driver_lock);
        next->run(next);
        pthread_mutex_lock(&driver_lock);
    }
    if (next->finish)
        next->finish(next);
}

static void *serve(void *data)
{
    engine *own = data;
    LOCK();
    while (own->first || !own->is_closed) {
        operation *next = own->first;
        if (!next) {
            pthread_cond_wait(&own->has_work, &driver_lock);
            continue;
        }
        perform(next);
        own->first = next->next;
        free(next);
        own->completed++;
        pthread_cond_broadcast(&progress);
    }
    return NULL;
}

void open_engine(engine *opened)
{
    pthread_t thread;
    *opened = (engine){.has_work = PTHREAD_COND_INITIALIZER};
    REQUIRE(pthread_create(&thread, NULL, serve, opened) == 0);
    pthread_setname_np(thread, "stand-in");
    pthread_detach(thread);
    counts.streams++;
}

void close_engine(engine *closed)
{
    REQUIRE(!closed->is_closed);
    closed->is_closed = true;
    counts.streams--;
    pthread_cond_signal(&closed->has_work);
}

void *new_operation(size_t size)
{
    void *made = calloc(1, size);
    REQUIRE(made);
    return made;
}

void enqueue(engine *into, operation *added)
{
    REQUIRE(!into->is_closed);
    *(into->first ? &into->last->next : &into->first) = added;
    into->last = added;
    into->submitted++;
    pthread_cond_signal(&into->has_work);
}
