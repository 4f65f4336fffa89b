/* The loaded file that holds falx. */
#ifndef FX_LIBRARY_H
#define FX_LIBRARY_H

/* Makes dlclose leave this code mapped, as threads and handlers still point into it. */
void fx_pin_library(void);

/* The file that holds this code: libfalx.so, or whatever linked libfalx.a. The caller frees it. */
char *fx_library_path(void);

#endif
