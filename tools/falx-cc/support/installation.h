/* Finds this program and LLVM's. No absolute path is compiled in, so an installation can move. */
#ifndef CC_SUPPORT_INSTALLATION_H
#define CC_SUPPORT_INSTALLATION_H

/* With no links in it. */
char *cc_own_path(void);
char *cc_beside_program(const char *relative);

/* `name` is clang, clang++ or ld.lld. It is in the installation's lib/falx/llvm/bin, or else beside
 * the clang-22 on PATH. NULL if it is in neither. */
const char *cc_find_llvm_program(const char *name);
/* The same, but it ends the process in place of NULL. */
const char *cc_llvm_program(const char *name);

#endif
