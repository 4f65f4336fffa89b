/* `falx bench` measures what launches and events cost. */
#ifndef CLI_BENCH_H
#define CLI_BENCH_H

int cli_bench(int argc, char **argv);

#endif
