/* `falx cache` shows or empties the cache of compiled kernels. */
#ifndef CLI_CACHE_H
#define CLI_CACHE_H

int cli_cache(int argc, char **argv);

#endif
