/* The host's time, and what the subcommands report of repeated timings. */
#ifndef CLI_COMMON_TIMES_H
#define CLI_COMMON_TIMES_H

#include <jansson.h>
#include <stdint.h>

/* On CLOCK_MONOTONIC. */
double cli_now_ns(void);

typedef struct time_summary {
    uint64_t min, median, max;
} time_summary;

/* Sorts the times. */
time_summary cli_summarise(uint64_t *times_ns, size_t count);
json_t *cli_summary_json(time_summary time);

#endif
