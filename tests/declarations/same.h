/* Assertions that one of falx's declarations is the vendor's. */
#ifndef TEST_SAME_H
#define TEST_SAME_H

#include <stddef.h>

#define SAME_VALUE(name, value) _Static_assert((long)(name) == (value), #name);
#define SAME_FUNCTION(required, result, name, parameters)                                          \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name);
#define SAME_SIZE(theirs, ours) _Static_assert(sizeof(theirs) == sizeof(ours), #theirs);
#define SAME_FIELD(theirs, ours, field)                                                            \
    _Static_assert(offsetof(theirs, field) == offsetof(ours, field) &&                             \
                       sizeof(__typeof__(((theirs *)0)->field)) ==                                 \
                           sizeof(__typeof__(((ours *)0)->field)),                                 \
                   #field);

#endif
