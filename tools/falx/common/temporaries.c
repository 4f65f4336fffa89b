#include "common/temporaries.h"

#include "common/macros.h"

#include <signal.h>
#include <unistd.h>

cli_temporary *volatile cli_temporaries;

void cli_discard_temporaries(void)
{
    for (const cli_temporary *one = cli_temporaries; one; one = one->next)
        unlink(one->path);
}

static void discard_and_end(int signal_number)
{
    cli_discard_temporaries();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void cli_discard_if_interrupted(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < CLI_COUNT(endings); i++)
        if (signal(endings[i], discard_and_end) == SIG_IGN)
            signal(endings[i], SIG_IGN);
}
