/* `falx run` runs a kernel on a device, and times it. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

int cli_run(int argc, char **argv);

#endif
