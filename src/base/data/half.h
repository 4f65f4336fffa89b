#ifndef FX_HALF_H
#define FX_HALF_H

#include <stdint.h>

/* The bits of the nearest IEEE binary16 number, ties to even. */
uint16_t fx_half_from_double(double value);

#endif
