/* An OpenMP runtime that binds its threads narrows the main thread to one place. That says nothing
 * about the cores that the process was given. */
#ifndef FX_OPENMP_H
#define FX_OPENMP_H

#include "base/system/cores.h"

/* Adds the cores that such a binding hides, if the environment asks for one. */
void fx_add_cores_hidden_by_openmp(fx_core_set *cores);

#endif
