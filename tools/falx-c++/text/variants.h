/* OpenMP's variants of functions, which <omp.h> has too. */
#ifndef CXX_TEXT_VARIANTS_H
#define CXX_TEXT_VARIANTS_H

/* The device pass knows no OpenMP, and would take each for a second definition. */
void cxx_erase_variants(char *text);

#endif
