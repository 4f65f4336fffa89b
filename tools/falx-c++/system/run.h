/* Running other programs, never through a shell. */
#ifndef CXX_SYSTEM_RUN_H
#define CXX_SYSTEM_RUN_H

#include "support/words.h"

#include <sys/types.h>

/* Whether each command is printed as it starts. */
extern bool cxx_is_verbose;

/* Files for a program's standard streams. NULL leaves it this process's own. */
typedef struct cxx_streams {
    const char *input, *output, *log;
} cxx_streams;

typedef struct cxx_process {
    pid_t id;
    const char *name, *log;
} cxx_process;

/* A long command goes through a response file. The program ends with this process at the latest. */
cxx_process cxx_start(cc_words command, cxx_streams streams);
/* Gives the exit status. */
int cxx_wait(cxx_process process);
void cxx_stop(cxx_process process);
/* Starts and waits. */
int cxx_run(cc_words command, cxx_streams streams);
/* Replaces this process. */
_Noreturn void cxx_become(const char *const *command);
/* On standard error, as clang's -### does. */
void cxx_print_command(cc_words command);
void cxx_show_log(const char *path);

#endif
