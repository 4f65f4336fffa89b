/* The atomics of OpenCL C 2.0 and 3.0, and those of cl_ext_float_atomics for float and double. */
#include "builtins/extensions/scopes.cl"

void *scoped(const volatile void *address, enum cc_scope) __asm__(CC_SCOPED);

/* These follow a function whose scope is stated. */
#define DEFAULTS(result, name, parameters, ...)                                                    \
    OVERLOAD result falx_atomic_##name##_explicit(LIST parameters, memory_order order)             \
    {                                                                                              \
        return falx_atomic_##name##_explicit(__VA_ARGS__, order, memory_scope_device);             \
    }                                                                                              \
    OVERLOAD result falx_atomic_##name(LIST parameters)                                            \
    {                                                                                              \
        return falx_atomic_##name##_explicit(__VA_ARGS__, memory_order_seq_cst);                   \
    }
#define LIST(...) __VA_ARGS__
#define AT(type) ((type *)scoped(p, scope_of(scope)))
#define ORDER_AND_SCOPE memory_order order, memory_scope scope

#define FETCH(space, type, operand, name)                                                          \
    OVERLOAD type falx_atomic_fetch_##name##_explicit(volatile space atomic_##type *p, operand x,  \
                                                      ORDER_AND_SCOPE)                             \
    {                                                                                              \
        return __atomic_fetch_##name(AT(type), x, order);                                          \
    }                                                                                              \
    DEFAULTS(type, fetch_##name, (volatile space atomic_##type *p, operand x), p, x)

#define COMPARE(type, bits, name)                                                                  \
    OVERLOAD bool falx_atomic_##name##_explicit(volatile atomic_##type *p, type *expected, type x, \
                                                memory_order order, memory_order on_failure,       \
                                                memory_scope scope)                                \
    {                                                                                              \
        return __atomic_compare_exchange_n(AT(bits), (bits *)expected, as_##bits(x), false, order, \
                                           on_failure);                                            \
    }                                                                                              \
    OVERLOAD bool falx_atomic_##name##_explicit(volatile atomic_##type *p, type *expected, type x, \
                                                memory_order order, memory_order on_failure)       \
    {                                                                                              \
        return falx_atomic_##name##_explicit(p, expected, x, order, on_failure,                    \
                                             memory_scope_device);                                 \
    }                                                                                              \
    OVERLOAD bool falx_atomic_##name(volatile atomic_##type *p, type *expected, type x)            \
    {                                                                                              \
        return falx_atomic_##name##_explicit(p, expected, x, memory_order_seq_cst,                 \
                                             memory_order_seq_cst);                                \
    }

#define OF_EVERY_TYPE(type, bits)                                                                  \
    OVERLOAD void falx_atomic_init(volatile atomic_##type *p, type x)                              \
    {                                                                                              \
        *(type *)p = x;                                                                            \
    }                                                                                              \
    OVERLOAD type falx_atomic_load_explicit(volatile atomic_##type *p, ORDER_AND_SCOPE)            \
    {                                                                                              \
        return as_##type(__atomic_load_n(AT(bits), order));                                        \
    }                                                                                              \
    OVERLOAD void falx_atomic_store_explicit(volatile atomic_##type *p, type x, ORDER_AND_SCOPE)   \
    {                                                                                              \
        __atomic_store_n(AT(bits), as_##bits(x), order);                                           \
    }                                                                                              \
    OVERLOAD type falx_atomic_exchange_explicit(volatile atomic_##type *p, type x,                 \
                                                ORDER_AND_SCOPE)                                   \
    {                                                                                              \
        return as_##type(__atomic_exchange_n(AT(bits), as_##bits(x), order));                      \
    }                                                                                              \
    DEFAULTS(type, load, (volatile atomic_##type *p), p)                                           \
    DEFAULTS(void, store, (volatile atomic_##type *p, type x), p, x)                               \
    DEFAULTS(type, exchange, (volatile atomic_##type *p, type x), p, x)                            \
    COMPARE(type, bits, compare_exchange_strong)                                                   \
    COMPARE(type, bits, compare_exchange_weak)                                                     \
    ARITHMETIC(generic, type)
#define ARITHMETIC(space, type)                                                                    \
    FETCH(space, type, type, add) FETCH(space, type, type, sub)                                    \
    FETCH(space, type, type, min) FETCH(space, type, type, max)

#define INTEGER(type)                                                                              \
    OF_EVERY_TYPE(type, type)                                                                      \
    FETCH(generic, type, type, and) FETCH(generic, type, type, or) FETCH(generic, type, type, xor)
#define REAL(type, bits) OF_EVERY_TYPE(type, bits) ARITHMETIC(global, type) ARITHMETIC(local, type)

INTEGER(int)
INTEGER(uint)
INTEGER(long)
INTEGER(ulong)
REAL(float, uint)
REAL(double, ulong)
/* For atomic_uintptr_t and ptrdiff_t. */
FETCH(generic, ulong, long, add)
FETCH(generic, ulong, long, sub)

OVERLOAD bool falx_atomic_flag_test_and_set_explicit(volatile atomic_flag *p, ORDER_AND_SCOPE)
{
    return falx_atomic_exchange_explicit(p, 1, order, scope);
}
DEFAULTS(bool, flag_test_and_set, (volatile atomic_flag *p), p)

OVERLOAD void falx_atomic_flag_clear_explicit(volatile atomic_flag *p, ORDER_AND_SCOPE)
{
    falx_atomic_store_explicit(p, 0, order, scope);
}
DEFAULTS(void, flag_clear, (volatile atomic_flag *p), p)

OVERLOAD void falx_atomic_work_item_fence(cl_mem_fence_flags flags, ORDER_AND_SCOPE)
{
    ordered_fence(order, scope_of(scope));
}
