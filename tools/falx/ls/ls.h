/* `falx ls` lists the devices. */
#ifndef CLI_LS_H
#define CLI_LS_H

int cli_ls(int argc, char **argv);

#endif
