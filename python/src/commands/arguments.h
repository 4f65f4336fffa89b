/* Turns a Python value into a kernel's argument, by what the parameter is. */
#ifndef COMMANDS_ARGUMENTS_H
#define COMMANDS_ARGUMENTS_H

#include "commands/submit.h"

bool add_arguments(PyObject *module);
/* What `arg` points at is put into the list `*kept`, which is made if it is NULL. */
bool read_argument(submission *draft, const falx_param_info *param, PyObject *value,
                   PyObject **kept, falx_arg *arg);

#endif
