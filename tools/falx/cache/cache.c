#include "cache/cache.h"

#include "common/errors.h"
#include "common/json.h"
#include "common/options.h"
#include "common/text.h"

#include "base/data/guess.h"

#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: falx cache info|clear [--json]\n"
    "\n"
    "Shows or empties the cache of compiled kernels. It is in FALX_CACHE_DIR, or else under\n"
    "XDG_CACHE_HOME or ~/.cache. FALX_CACHE_MIB sets its size, and 0 turns it off.\n"
    "\n"
    "Example:\n"
    "  falx cache info\n";

static void print_text(bool cleared, size_t entries, uint64_t bytes, uint64_t limit)
{
    const char *folder = falx_cache_folder();
    const double mebibyte = 1 << 20;
    if (!*folder) {
        puts("There is no cache; set FALX_CACHE_DIR or HOME.");
        return;
    }
    printf("%s: %s%zu program%s, %.1f MiB", folder, cleared ? "removed " : "", entries,
           cli_plural(entries), (double)bytes / mebibyte);
    if (!cleared)
        printf(limit > 0 ? " of %.0f MiB" : "; FALX_CACHE_MIB=%.0f turns it off",
               (double)limit / mebibyte);
    putchar('\n');
}

int cli_cache(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *action = NULL;
    bool as_json = false;
    for (int option; (option = cli_next_option(argc, argv, options, help)) != CLI_END;) {
        if (option != CLI_OPERAND)
            as_json = true;
        else if (action)
            CLI_BAD_INPUT("unexpected '%s'; see `falx cache --help`", optarg);
        else
            action = optarg;
    }
    if (!action)
        CLI_BAD_INPUT("say info or clear; see `falx cache --help`");

    bool clears = strcmp(action, "clear") == 0;
    if (!clears && strcmp(action, "info") != 0) {
        fx_guess guess = {action};
        fx_guess_offer_all(&guess, (const char *const[]){"info", "clear", NULL});
        CLI_BAD_INPUT("unexpected '%s'%s; say info or clear", action, guess.hint);
    }

    size_t entries;
    uint64_t bytes, limit;
    if (falx_cache_measure(&entries, &bytes, &limit) != FALX_OK ||
        (clears && falx_cache_clear() != FALX_OK))
        cli_die(CLI_EXIT_FAILED, "%s", falx_last_error());
    if (as_json)
        cli_print_json(json_pack("{so sI sI sI}", "folder", cli_json_text(falx_cache_folder()),
                                 clears ? "removed_entries" : "entries", (json_int_t)entries,
                                 clears ? "removed_bytes" : "bytes", (json_int_t)bytes,
                                 "limit_bytes", (json_int_t)limit));
    else
        print_text(clears, entries, bytes, limit);
    return 0;
}
