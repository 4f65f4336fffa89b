/* What this folder's files share while they add checks to a kernel. */
#ifndef CC_CHECK_CHECKER_H
#define CC_CHECK_CHECKER_H

#include "builtins/check_placeholders.h"
#include "ir/map.h"
#include "ir/program.h"

#include "image/cpu_checks.h"

/* Where a pointer lies in the array that it was derived from. Each value is an i64. */
typedef struct check_origin {
    LLVMValueRef array; /* its number in the table */
    LLVMValueRef offset, array_bytes;
} check_origin;

typedef enum check_space {
    CHECK_IN_LOCAL = 1 << 0,
    CHECK_IN_PRIVATE = 1 << 1,
    CHECK_ELSEWHERE = 1 << 2
} check_space;

typedef struct check_access {
    LLVMValueRef instruction, address, bytes;
    fx_site_kind kind;
    size_t alignment;
    unsigned spaces; /* those that it may be in */
    LLVMValueRef site;
    check_origin origin;
} check_access;

typedef struct checker {
    LLVMValueRef body;
    const fx_signature *signature;
    const cc_words *captures;       /* or NULL */
    fx_check_table *table;          /* without its entries */
    fx_buffer arrays, sites, texts; /* the first two are of fx_check_entry */
    ir_map origins;
    check_access *accesses;
    size_t access_count;
} checker;

/* ---- table.c ---- */

LLVMValueRef check_add_array(checker *in, fx_array_kind kind, const char *name);
LLVMValueRef check_add_site(checker *in, fx_site_kind kind, LLVMValueRef instruction);
size_t check_site_count(const checker *in);
void check_write_table(checker *in);

/* ---- origins.c ---- */

unsigned check_spaces_of(LLVMValueRef pointer);
/* Builds what it needs beside the pointer's own definition. */
check_origin check_origin_of(checker *in, LLVMValueRef pointer);

/* ---- calls.c: these build at the builder's position ---- */

LLVMValueRef check_load_field(LLVMTypeRef type, size_t offset);
LLVMValueRef check_find(LLVMValueRef address, size_t field);
/* Of a function of builtins/checks.cl. */
void check_call(const char *name, LLVMValueRef *args, size_t count);

#define CHECK_FIELD(type, name) check_load_field(type, offsetof(fx_check_frame, name))
#define CHECK_CALL(name, ...)                                                                      \
    check_call(name, (LLVMValueRef[]){__VA_ARGS__},                                                \
               sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

/* ---- local.c: reads of what nothing wrote, and races ---- */

/* Once all sites are known. */
void check_local_accesses(checker *in);

#endif
