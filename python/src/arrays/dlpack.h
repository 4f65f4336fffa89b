/* The layouts of DLPack 1, by which Python's array libraries exchange memory. */
#ifndef ARRAYS_DLPACK_H
#define ARRAYS_DLPACK_H

#include <stdint.h>

enum dl_device_type {
    DL_CPU = 1,
    DL_CUDA = 2,
    DL_CUDA_HOST = 3,
    DL_ROCM = 10,
    DL_ROCM_HOST = 11,
    DL_CUDA_MANAGED = 13
};

enum dl_type_code {
    DL_INT = 0,
    DL_UINT = 1,
    DL_FLOAT = 2,
    DL_BFLOAT = 4,
    DL_COMPLEX = 5,
    DL_BOOL = 6
};

enum {
    DL_MAJOR_VERSION = 1,
    DL_READ_ONLY = 1 << 0,
    DL_IS_COPIED = 1 << 1
};

/* A consumer that takes a tensor over puts "used_" in front of its capsule's name. */
#define DL_CAPSULE "dltensor_versioned"
#define DL_LEGACY_CAPSULE "dltensor"
#define DL_EXCHANGE_CAPSULE "dlpack_exchange_api"

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id, ndim;
    uint8_t type_code, type_bits;
    uint16_t type_lanes;
    int64_t *shape, *strides; /* in elements; no strides means C order */
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_managed {
    uint32_t major, minor;
    void *owner;
    void (*release)(struct dl_managed *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_managed;

/* From before version 1. */
typedef struct dl_legacy {
    dl_tensor tensor;
    void *owner;
    void (*release)(struct dl_legacy *self);
} dl_legacy;

/* A type's __dlpack_c_exchange_api__. Its functions give 0, or set an exception. */
typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*allocate)(void);
    int (*export_tensor)(void *object, dl_managed **tensor);
    void (*import_tensor)(void);
    int (*lend_tensor)(void *object, dl_tensor *tensor); /* may be NULL */
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} dl_exchange;

#endif
