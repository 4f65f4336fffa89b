#include "core/signal/tickets.h"

#include "base/threads/sync.h"

#include <sys/mman.h>
#include <unistd.h>

/* From its low end, a ticket has 8 bits for its outcome, 24 for its maker's place, and 32 for its
 * number, which chooses its slot. */
enum {
    PENDING = 0xff,
    PLACE_SHIFT = 8,
    PLACE_MASK = 0xffffff,
    NUMBER_SHIFT = 32,
    SLOTS = 1 << 16
};

/* Processes with other versions of falx map this too: a change needs a new kind of handle. */
struct fx_ticket_board {
    _Atomic fx_ticket current;
    atomic_uint issued, places, stamps, sleepers;
    /* A slot is used again only after a success, so a ticket that has lost its own had one. */
    _Atomic fx_ticket slots[SLOTS];
};

falx_status fx_tickets_open(const fx_shared_name *name, fx_tickets *tickets)
{
    const size_t bytes = sizeof *tickets->board;
    FX_TRY(name ? fx_shared_file_open(name, bytes, &tickets->file)
                : fx_shared_file_create(bytes, &tickets->file));
    void *start = NULL;
    falx_status status = fx_shared_file_map(&tickets->file, bytes, &start);
    tickets->board = start;
    if (status == FALX_OK) {
        tickets->place = atomic_fetch_add(&tickets->board->places, 1) & PLACE_MASK;
        status = fx_shared_file_take_place(&tickets->file, tickets->place);
    }
    if (status != FALX_OK)
        fx_tickets_close(tickets);
    return status;
}

void fx_tickets_close(fx_tickets *tickets)
{
    if (tickets->board)
        munmap(tickets->board, sizeof *tickets->board);
    close(tickets->file.descriptor);
}

static _Atomic fx_ticket *slot_of(const fx_tickets *tickets, fx_ticket ticket)
{
    return &tickets->board->slots[(ticket >> NUMBER_SHIFT) % SLOTS];
}

static fx_ticket with_outcome(fx_ticket ticket, falx_status outcome)
{
    return (ticket & ~(fx_ticket)PENDING) | outcome;
}

fx_ticket fx_tickets_issue(fx_tickets *tickets)
{
    fx_ticket ticket = 0;
    bool has_slot = false;
    for (size_t tries = 0; tries < SLOTS && !has_slot; tries++) {
        ticket = (fx_ticket)atomic_fetch_add(&tickets->board->issued, 1) << NUMBER_SHIFT |
                 tickets->place << PLACE_SHIFT | PENDING;
        fx_ticket before = atomic_load(slot_of(tickets, ticket));
        has_slot = (before & PENDING) == FALX_OK &&
                   atomic_compare_exchange_strong(slot_of(tickets, ticket), &before, ticket);
    }
    if (!has_slot)
        ticket = with_outcome(ticket, FALX_ERROR_OUT_OF_MEMORY);
    atomic_store(&tickets->board->current, ticket);
    return ticket;
}

fx_ticket fx_tickets_current(const fx_tickets *tickets)
{
    return atomic_load(&tickets->board->current);
}

void fx_tickets_stamp(fx_tickets *tickets, fx_ticket ticket, falx_status outcome)
{
    struct fx_ticket_board *board = tickets->board;
    if (!atomic_compare_exchange_strong(slot_of(tickets, ticket), &ticket,
                                        with_outcome(ticket, outcome)))
        return;
    atomic_fetch_add(&board->stamps, 1);
    if (atomic_exchange(&board->sleepers, 0))
        fx_shared_futex_wake(&board->stamps);
}

falx_status fx_tickets_outcome(const fx_tickets *tickets, fx_ticket ticket)
{
    if ((ticket & PENDING) != PENDING)
        return (falx_status)(ticket & PENDING);
    fx_ticket now = atomic_load(slot_of(tickets, ticket));
    if (now == ticket)
        return FALX_ERROR_TIMEOUT;
    return (now | PENDING) == ticket ? (falx_status)(now & PENDING) : FALX_OK;
}

void fx_tickets_check_maker(fx_tickets *tickets, fx_ticket ticket)
{
    uint32_t place = ticket >> PLACE_SHIFT & PLACE_MASK;
    if (place != tickets->place && !fx_shared_file_is_place_taken(&tickets->file, place))
        fx_tickets_stamp(tickets, ticket, FALX_ERROR_PEER_LOST);
}

unsigned fx_tickets_stamps_so_far(const fx_tickets *tickets)
{
    return atomic_load(&tickets->board->stamps);
}

void fx_tickets_await_stamp(fx_tickets *tickets, unsigned so_far, uint64_t deadline)
{
    atomic_store(&tickets->board->sleepers, 1);
    fx_shared_futex_wait(&tickets->board->stamps, so_far, deadline);
}
