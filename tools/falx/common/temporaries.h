/* Files that must not outlast the process, however it ends. */
#ifndef CLI_COMMON_TEMPORARIES_H
#define CLI_COMMON_TEMPORARIES_H

typedef struct cli_temporary {
    struct cli_temporary *next;
    const char *path, *destination;
} cli_temporary;

/* An interrupt may walk the list at any time, so fill in an entry before linking it. */
extern cli_temporary *volatile cli_temporaries;

void cli_discard_temporaries(void);
void cli_discard_if_interrupted(void);

#endif
