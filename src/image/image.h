/* Code for one kind of device, and what is known about its kernels. */
#ifndef FX_IMAGE_H
#define FX_IMAGE_H

#include "base/data/arena.h"

/* Bundles store these numbers. */
typedef enum fx_image_kind {
    FX_IMAGE_UNKNOWN = 0,
    FX_IMAGE_X86_64 = 1, /* an ELF shared object; see cpu_abi.h */
    FX_IMAGE_PTX = 2,
    FX_IMAGE_SPIRV = 3,
    FX_IMAGE_AMDGPU = 4,   /* a code object; outside bundles also clang's offload bundle */
    FX_IMAGE_OPENCL_C = 5, /* "//", the driver's build options, a line end, and the source */
    FX_IMAGE_CUBIN = 6,    /* never in a bundle */
    FX_IMAGE_MODULE = 7,   /* SYCL code as LLVM's bitcode, for falx-cc alone */
    FX_IMAGE_AARCH64 = 8   /* as FX_IMAGE_X86_64 */
} fx_image_kind;

typedef struct fx_param {
    falx_param_info info;
    bool never_float; /* of FALX_PARAM_UNKNOWN: an integer or a pointer */
    size_t offset;    /* in the argument block */
} fx_param;

/* What a FALX_PARAM_LOCAL has in the argument block. The offset counts from the start of the
 * launch's own local memory. */
typedef struct fx_local_arg {
    uint32_t offset, bytes;
} fx_local_arg;

/* The name of a SYCL kernel's first parameter, if the kernel may find addresses in it. */
#define FX_CLOSURE_WITH_POINTERS "closure_with_pointers"

typedef struct fx_signature {
    const char *name;   /* as in the source */
    const char *symbol; /* as in the code */
    fx_param *params;
    size_t param_count;
    size_t arg_bytes; /* of the argument block */
    size_t required_local[3];
    /* The size of sub-group that the source asks for, or 0. A target that lacks it still compiles
     * the kernel, with any size, and the launch is refused. */
    size_t required_sub_group;
    size_t dims;          /* of all its launches, or 0; only the compiler knows it */
    size_t largest_group; /* that the source allows, in work-items, or 0 */
    /* On the CPU only; see cpu_abi.h. */
    size_t local_bytes, shared_private_bytes, item_bytes;
} fx_signature;

typedef struct fx_image {
    fx_image_kind kind;
    const char *target;    /* as given to falx-cc; "" for a native image */
    uint64_t cpu_features; /* that the code needs; see cpu_features.h */
    const char *code;      /* followed by a NUL */
    size_t code_size;
    const char *ptx;       /* from which a cubin was assembled in the default way, or NULL */
    const char *log;       /* of the compiler that has just made it, in the arena; or NULL */
    fx_signature *kernels; /* NULL until a native image has been described */
    size_t kernel_count;
    bool has_checks;       /* see cpu_checks.h */
    const char *path;      /* of a file with the same code, which only this image uses; or NULL */
    bool spares_registers; /* PTX is to be assembled so that the device's largest groups run */
} fx_image;

size_t fx_scalar_bytes(falx_scalar scalar);
bool fx_scalar_is_float(falx_scalar scalar);
bool fx_scalar_is_signed(falx_scalar scalar);
/* Reads a name like "uint" or "float4" into `scalar` and `components`. False for any other name. */
bool fx_scalar_parse(const char *name, size_t length, falx_scalar *scalar, size_t *components);

/* A parameter of which only the size is known. */
fx_param fx_param_of_size(size_t bytes);
/* Sets the offsets and `arg_bytes`: each parameter is aligned to the largest power of two that
 * divides its size, up to FX_MAX_ALIGNMENT. Fails if the parameters exceed the limits. */
falx_status fx_signature_lay_out(fx_signature *signature);

#endif
