/* OpenCL's memory scopes as the placeholders number them. */
#include "builtins/vector_forms.cl"
#include "ir/placeholders.h"

void ordered_fence(int order, enum cc_scope) __asm__(CC_ORDERED_FENCE);

OVERLOAD static enum cc_scope scope_of(memory_scope scope)
{
    return scope == memory_scope_work_item    ? CC_SCOPE_WORK_ITEM
           : scope == memory_scope_sub_group  ? CC_SCOPE_SUB_GROUP
           : scope == memory_scope_work_group ? CC_SCOPE_WORK_GROUP
           : scope == memory_scope_device     ? CC_SCOPE_DEVICE
                                              : CC_SCOPE_SYSTEM;
}
