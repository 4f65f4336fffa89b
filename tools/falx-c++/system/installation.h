/* Where the other parts are: relative to this program, in a build tree as in an installation. */
#ifndef CXX_SYSTEM_INSTALLATION_H
#define CXX_SYSTEM_INSTALLATION_H

/* Each ends the process if its part is missing. The folders' paths have no links in them. */
const char *cxx_clang(void);
const char *cxx_falx_cc(void);
const char *cxx_include_folder(void);
const char *cxx_library_folder(void);

#endif
