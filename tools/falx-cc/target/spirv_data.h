/* Pointers in the constant data of SPIR-V. */
#ifndef CC_TARGET_SPIRV_DATA_H
#define CC_TARGET_SPIRV_DATA_H

#include <llvm-c/Core.h>

/* Before any optimisation. Leaves alone a module that has none. */
void spirv_lower_addresses_in_data(LLVMModuleRef module);

#endif
