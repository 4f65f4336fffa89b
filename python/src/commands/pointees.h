/* Checks an array's elements against what a parameter points at. */
#ifndef COMMANDS_POINTEES_H
#define COMMANDS_POINTEES_H

#include "arrays/view.h"

/* Does the next look at the shape of an array of numbers? */
bool checks_shape(const falx_param_info *param);
bool check_pointees(PyObject *object, const view *array, const falx_param_info *param);
/* For messages. */
const char *type_of(const falx_param_info *param);

#endif
