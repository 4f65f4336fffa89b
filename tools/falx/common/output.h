/* Output files. They are written beside their destinations, and moved there once all are whole. */
#ifndef CLI_COMMON_OUTPUT_H
#define CLI_COMMON_OUTPUT_H

#include <stdio.h>

/* These die if a file cannot be written. */
FILE *cli_output_open(const char *path);
void cli_output_close(FILE *file, const char *path);
/* Until this, no output has replaced or made a file. */
void cli_outputs_keep(void);

/* Points standard output at that file, and gives a descriptor of where it pointed. */
int cli_redirect_output(int file);

#endif
