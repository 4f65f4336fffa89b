/* Running other programs, never through a shell. */
#ifndef CXX_SYSTEM_RUN_H
#define CXX_SYSTEM_RUN_H

#include "support/words.h"

/* Whether each command is printed as it starts. */
extern bool cxx_is_verbose;

/* Files for a program's standard streams. NULL leaves it this process's own. */
typedef struct cxx_streams {
    const char *input, *output, *log;
} cxx_streams;

/* Gives the exit status. A long command goes through a response file. */
int cxx_run(cc_words command, cxx_streams streams);
/* Replaces this process. */
_Noreturn void cxx_become(const char *const *command);
/* On standard error, as clang's -### does. */
void cxx_print_command(cc_words command);
void cxx_show_log(const char *path);

#endif
