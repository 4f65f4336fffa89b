#include "trace/parts.h"

#include "common/terminal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Doubles the bins' length. The old ones become the later half, or else the earlier. */
static void double_bins(timeline *line, bool towards_past)
{
    for (size_t track = 0; track < TIMELINE_TRACKS; track++) {
        int64_t wider[TIMELINE_BINS] = {0};
        for (size_t bin = 0; bin < TIMELINE_BINS; bin++)
            wider[(bin + (towards_past ? TIMELINE_BINS : 0)) / 2] += line->busy_ns[track][bin];
        memcpy(line->busy_ns[track], wider, sizeof wider);
    }
    if (towards_past)
        line->origin_ns -= line->bin_ns * TIMELINE_BINS;
    line->bin_ns *= 2;
}

void timeline_add(timeline *into, size_t track, int64_t start_ns, int64_t end_ns)
{
    if (into->bin_ns == 0) {
        into->origin_ns = into->first_ns = into->last_ns = start_ns;
        into->bin_ns = 1;
    }
    into->first_ns = earlier(into->first_ns, start_ns);
    into->last_ns = later(into->last_ns, end_ns);
    while (start_ns < into->origin_ns || (end_ns - into->origin_ns) / into->bin_ns >= TIMELINE_BINS)
        double_bins(into, start_ns < into->origin_ns);
    for (int64_t at = start_ns, until; at < end_ns && track < TIMELINE_TRACKS; at = until) {
        int64_t bin = (at - into->origin_ns) / into->bin_ns;
        int64_t *busy = &into->busy_ns[track][bin];
        until = earlier(end_ns, into->origin_ns + (bin + 1) * into->bin_ns);
        *busy = earlier(*busy + until - at, into->bin_ns);
    }
}

void timeline_print(const timeline *from, size_t track, size_t columns)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char plain[] = " .:-=+*%#";
    const size_t levels = CLI_COUNT(blocks) - 1;
    double first = (double)(from->first_ns - from->origin_ns) / (double)from->bin_ns;
    double step = (double)(from->last_ns - from->first_ns) / (double)from->bin_ns / (double)columns;
    for (size_t column = 0; column < columns; column++) {
        double begin = first + step * (double)column, end = begin + step, busy = 0;
        for (size_t bin = (size_t)begin; (double)bin < end && bin < TIMELINE_BINS; bin++)
            busy += (double)from->busy_ns[track][bin] / (double)from->bin_ns *
                    (fmin(end, (double)bin + 1) - fmax(begin, (double)bin));
        size_t level =
            busy > 0 ? (size_t)fmin(ceil(busy / step * (double)levels), (double)levels) : 0;
        if (cli_speaks_utf8())
            fputs(blocks[level], stdout);
        else
            putchar(plain[level]);
    }
}
