/* What clang reads ahead of a source in OpenCL C. */

/* C99 leaves an `inline` function to be defined in another file, which a program does not have, so
 * the word is dropped. The pragmas let the source define it in its own way without a warning. */
#ifndef inline
#define inline
#pragma push_macro("inline")
#endif
#ifndef __inline
#define __inline
#pragma push_macro("__inline")
#endif
#ifndef __inline__
#define __inline__
#pragma push_macro("__inline__")
#endif

/* The other built-in functions are overloadable, which leaves their names free for a kernel. */
#ifdef __FALX_OVERLOADS_PRINTF
#undef printf
#if defined _OPENCL_BASE_H_ && __OPENCL_C_VERSION__ >= 120
int printf(__constant const char *, ...) __attribute__((overloadable, format(printf, 1, 2)));
#endif
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#ifndef _OPENCL_BASE_H_
/* Without clang's header the text is for a driver, which has its own declarations. */
#define __falx_is_ptx() 0
#else

int __falx_is_ptx(void) __asm__("falx.is_ptx"); /* CC_IS_PTX */
#define __falx_is_ptx() __falx_is_ptx()

/* clang declares only Khronos' functions. */
#ifdef cl_intel_subgroups
#define __FALX_BUILTIN __attribute__((overloadable, convergent))
#define __FALX_SHUFFLES(type)                                                                      \
    __FALX_BUILTIN type intel_sub_group_shuffle(type, uint);                                       \
    __FALX_BUILTIN type intel_sub_group_shuffle_xor(type, uint);                                   \
    __FALX_BUILTIN type intel_sub_group_shuffle_down(type, type, uint);                            \
    __FALX_BUILTIN type intel_sub_group_shuffle_up(type, type, uint);
#define __FALX_VECTORS(n) __FALX_SHUFFLES(int##n) __FALX_SHUFFLES(uint##n) __FALX_SHUFFLES(float##n)
#define __FALX_BLOCKS(n)                                                                           \
    __FALX_BUILTIN uint##n intel_sub_group_block_read##n(const __global uint *);                   \
    __FALX_BUILTIN void intel_sub_group_block_write##n(__global uint *, uint##n);
__FALX_SHUFFLES(long) __FALX_SHUFFLES(ulong) __FALX_SHUFFLES(half) __FALX_SHUFFLES(double)
__FALX_VECTORS() __FALX_VECTORS(2) __FALX_VECTORS(3) __FALX_VECTORS(4) __FALX_VECTORS(8)
__FALX_VECTORS(16) __FALX_BLOCKS() __FALX_BLOCKS(2) __FALX_BLOCKS(4) __FALX_BLOCKS(8)
#endif

#endif
