/* The grammar of ONEAPI_DEVICE_SELECTOR and of falx_device_select; see docs/devices.md. */
#ifndef FX_SELECTOR_H
#define FX_SELECTOR_H

#include "base/data/arena.h"

enum {
    FX_SELECT_ANY = -1,
    FX_SELECT_ROOT = -2
};

/* One device of a term: "!cuda:0,1" is two of these. A field may be FX_SELECT_ANY. */
typedef struct fx_selector_item {
    bool discards;
    int backend, type;
    int64_t number;
    int64_t sub_device; /* FX_SELECT_ROOT for the device itself */
} fx_selector_item;

typedef struct fx_selector {
    fx_selector_item *items;
    size_t count;
} fx_selector;

typedef struct fx_candidate {
    falx_backend backend;
    falx_device_type type;
    int64_t number, sub_device;
    bool is_listed; /* a sub-device that stands among the roots, so "*" and types match it */
} fx_candidate;

/* `origin` is what a message calls the text. Blank text selects every root device. */
falx_status fx_selector_parse(fx_arena *arena, const char *origin, const char *text,
                              fx_selector *selector);
bool fx_selector_matches(const fx_selector *selector, fx_candidate candidate);
/* True if the selector may match a sub-device of this root device. */
bool fx_selector_wants_tiles(const fx_selector *selector, fx_candidate root);
/* False if no device of the back end can match, so that it need not be loaded. */
bool fx_selector_may_match(const fx_selector *selector, falx_backend backend);

#endif
