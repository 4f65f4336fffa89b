#include "trace/trace.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/options.h"
#include "trace/parts.h"

#include "base/data/guess.h"

#include <string.h>

static const char help[] =
    "Usage: falx trace summary FILE.json [--json]\n"
    "       falx trace merge OUT.json IN.json...\n"
    "\n"
    "FALX_TRACE=PATH makes any program that uses falx write a trace, which Perfetto opens. In the\n"
    "path, %r becomes the rank and %p the process id.\n"
    "\n"
    "  summary  prints the time of each kernel, and when each queue was busy\n"
    "  merge    joins the traces of several processes, on one clock\n"
    "\n"
    "Example:\n"
    "  FALX_TRACE=rank%r.json mpirun -n 4 ./solver\n"
    "  falx trace merge all.json rank*.json && falx trace summary all.json\n";

int cli_trace(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char **words = (const char **)cli_allocate((size_t)argc, sizeof *words);
    size_t count = 0;
    bool as_json = false;
    for (int option; (option = cli_next_option(argc, argv, options, help)) != CLI_END;) {
        if (option == CLI_OPERAND)
            words[count++] = optarg;
        else
            as_json = true;
    }
    if (count == 0)
        CLI_BAD_INPUT("say summary or merge; see `falx trace --help`");

    if (strcmp(words[0], "summary") == 0) {
        if (count != 2)
            CLI_BAD_INPUT("summary takes one trace; `falx trace merge` makes one of several");
        trace_summarise(words[1], as_json);
    } else if (strcmp(words[0], "merge") == 0) {
        if (count < 3 || as_json)
            CLI_BAD_INPUT("merge takes the file to write and then the traces, and no options");
        trace_merge(words[1], words + 2, count - 2);
    } else {
        fx_guess guess = {words[0]};
        fx_guess_offer_all(&guess, (const char *const[]){"summary", "merge", NULL});
        CLI_BAD_INPUT("unexpected '%s'%s; say summary or merge", words[0], guess.hint);
    }
    return 0;
}
