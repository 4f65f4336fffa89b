#include "ir/map.h"

#include "support/memory.h"

#include <search.h>

typedef struct pair {
    LLVMValueRef key;
    void *value;
} pair;

static int by_key(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const pair *)left)->key, b = (uintptr_t)((const pair *)right)->key;
    return (a > b) - (a < b);
}

void ir_map_put(ir_map *map, LLVMValueRef key, void *value)
{
    pair *added = CC_NEW(1, pair);
    *added = (pair){key, value};
    cc_allocated(tsearch(added, &map->tree, by_key));
}

void *ir_map_get(const ir_map *map, LLVMValueRef key)
{
    const pair *const *found = (const pair *const *)tfind(&(pair){key}, &map->tree, by_key);
    return found ? (*found)->value : NULL;
}
