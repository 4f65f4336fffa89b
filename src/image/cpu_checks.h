/* What the runtime and a kernel that falx-cc compiled with checks tell each other. Such code is
 * only cached, never stored in a bundle, so none of this is part of a format. */
#ifndef FX_CPU_CHECKS_H
#define FX_CPU_CHECKS_H

#include "image/cpu_abi.h"

/* ---- The kernel's table ---- */

/* Followed by the kernel's name. */
#define FX_CHECK_TABLE_PREFIX "falx.checks."

typedef enum fx_array_kind {
    FX_ARRAY_PRIVATE,
    FX_ARRAY_LOCAL,
    FX_ARRAY_CONSTANT,
    FX_ARRAY_GLOBAL, /* whose bounds the kernel knows */
    FX_ARRAY_GIVEN,  /* by a pointer among the arguments */
    FX_ARRAY_FOUND   /* by any other pointer, which is looked up as the kernel runs */
} fx_array_kind;

typedef enum fx_site_kind {
    FX_SITE_READ,
    FX_SITE_WRITE,
    FX_SITE_ATOMIC,
    FX_SITE_BARRIER,
    FX_SITE_SUB_GROUP
} fx_site_kind;

/* An array and its name, which may be "", or a place in the source and its "file:line". */
typedef struct fx_check_entry {
    uint32_t kind;
    uint32_t text; /* in bytes from the table's start */
} fx_check_entry;

enum {
    FX_CHECK_MOST_GIVEN = 64
};

typedef struct fx_check_table {
    uint32_t name; /* the kernel's, as a text */
    uint32_t is_sycl;
    uint32_t granule;    /* the bytes of local memory that share a shadow, or 0 if it uses none */
    uint32_t item_shift; /* of a shadow */
    uint32_t has_barriers;
    uint32_t given_count, given_offsets[FX_CHECK_MOST_GIVEN]; /* in the argument block */
    uint32_t array_count;
    fx_check_entry entries[]; /* the arrays, and then the sites */
} fx_check_table;

/* ---- What the library puts at the end of the argument block ---- */

typedef struct fx_bounds {
    uint64_t start, bytes;
} fx_bounds;

#define FX_NO_BOUNDS ((fx_bounds){0, INT64_MAX})

typedef struct fx_known_array {
    fx_bounds bounds;
    bool is_freed;
} fx_known_array;

typedef struct fx_check_args {
    /* Takes a leaf lock, and so may be called from a kernel. */
    fx_known_array (*find)(uint64_t address);
    fx_known_array given[FX_CHECK_MOST_GIVEN];
} fx_check_args;

/* ---- What a thread gives the entry point in the place of its grid ---- */

/* A *shadow* says who last used a granule of local memory. From its highest bit down it has the
 * *epoch*, which grows at each barrier, the linear local id, the site, and 1 for an atomic
 * operation. */
#define FX_SHADOW_ITEM_BITS 10

typedef struct fx_check_frame fx_check_frame;

typedef enum fx_finding_kind {
    FX_FINDING_OUTSIDE, /* `detail` is the address, or 0 in an array that the kernel knows */
    /* These two let the kernel go on, up to its next barrier. */
    FX_FINDING_UNWRITTEN, /* `detail` is the address */
    FX_FINDING_RACE,      /* `detail` is the other's shadow */
    FX_FINDING_ABSENT     /* `detail` has a bit for each work-item of the sub-group that came */
} fx_finding_kind;

/* The kernel writes the fields in order, as 64 bits each. */
typedef struct fx_finding {
    uint64_t kind, site, array, array_bytes, offset, bytes, detail, global_id[3];
} fx_finding;

struct fx_check_frame {
    fx_cpu_grid grid;
    void (*report)(fx_check_frame *frame, const fx_finding *finding);
    const fx_bounds *(*find)(fx_check_frame *frame, uint64_t address);
    void (*end_region)(fx_check_frame *frame);
    fx_bounds given[FX_CHECK_MOST_GIVEN]; /* a freed one has no bytes */
    fx_bounds local;

    /* Shadows, indexed by an address over the granule: of the last write, of the epoch's first
     * read, and of a read by any other work-item. */
    uint64_t writers, first_readers, other_readers;
    uint64_t zero;     /* which the compiler cannot know */
    uint32_t *epochs;  /* the present one, and the work-group's first, as they stand in a shadow */
    uint32_t *reached; /* for each work-item: 1 more than the site of the barrier it waits at */
};

#endif
