/* What the processes that share an event have in common: a ticket for each of its signals, which
 * its maker stamps with the outcome. Nothing here is locked, as a process may die at any point. */
#ifndef FX_TICKETS_H
#define FX_TICKETS_H

#include "base/system/shared_file.h"

typedef struct fx_tickets {
    fx_shared_name file;
    struct fx_ticket_board *board;
    uint32_t place; /* this process's, in the file */
} fx_tickets;

/* 0 stands for no signal. */
typedef uint64_t fx_ticket;

/* A NULL name makes new ones. A process has them open once at most. */
falx_status fx_tickets_open(const fx_shared_name *name, fx_tickets *tickets);
void fx_tickets_close(fx_tickets *tickets);

/* It becomes the current one. While too many are pending, it has failed from the start. */
fx_ticket fx_tickets_issue(fx_tickets *tickets);
fx_ticket fx_tickets_current(const fx_tickets *tickets);
/* Only a ticket's first stamp counts. */
void fx_tickets_stamp(fx_tickets *tickets, fx_ticket ticket, falx_status outcome);
/* FALX_ERROR_TIMEOUT while it is pending. Sets no message. */
falx_status fx_tickets_outcome(const fx_tickets *tickets, fx_ticket ticket);
/* Stamps another process's ticket with FALX_ERROR_PEER_LOST if that has ended. */
void fx_tickets_check_maker(fx_tickets *tickets, fx_ticket ticket);

/* To sleep until the next stamp, read the first, then look at the tickets, then give it to the
 * second. That may wake early. */
unsigned fx_tickets_stamps_so_far(const fx_tickets *tickets);
void fx_tickets_await_stamp(fx_tickets *tickets, unsigned so_far, uint64_t deadline);

#endif
