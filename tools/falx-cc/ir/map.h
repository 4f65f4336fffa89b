/* From values to anything. A zeroed map is empty. */
#ifndef CC_IR_MAP_H
#define CC_IR_MAP_H

#include "ir/ir.h"

typedef struct ir_map {
    void *tree;
} ir_map;

/* The key must be new. */
void ir_map_put(ir_map *map, LLVMValueRef key, void *value);
/* NULL if it is absent. */
void *ir_map_get(const ir_map *map, LLVMValueRef key);

#endif
