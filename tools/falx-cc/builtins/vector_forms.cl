/* Defines functions for every size of vector. */
#define OVERLOAD __attribute__((overloadable, always_inline))

#define BY_PARTS(DEFINE, type, name)                                                               \
    DEFINE(type##2, name, lo, hi)                                                                  \
    DEFINE(type##3, name, s01, s2)                                                                 \
    DEFINE(type##4, name, lo, hi)                                                                  \
    DEFINE(type##8, name, lo, hi)                                                                  \
    DEFINE(type##16, name, lo, hi)
#define OF_ONE(vector, name, first, rest)                                                          \
    OVERLOAD vector name(vector x)                                                                 \
    {                                                                                              \
        return (vector)(name(x.first), name(x.rest));                                              \
    }
#define OF_TWO(vector, name, first, rest)                                                          \
    OVERLOAD vector name(vector x, vector y)                                                       \
    {                                                                                              \
        return (vector)(name(x.first, y.first), name(x.rest, y.rest));                             \
    }

#define WIDTHS(DEFINE, ...)                                                                        \
    DEFINE(2, __VA_ARGS__) DEFINE(3, __VA_ARGS__) DEFINE(4, __VA_ARGS__)                           \
    DEFINE(8, __VA_ARGS__) DEFINE(16, __VA_ARGS__)
#define EVERY_SIZE(DEFINE, ...) DEFINE(, __VA_ARGS__) WIDTHS(DEFINE, __VA_ARGS__)

/* A program's calls of `name` go to `falx_name`. With the prefix, clang's own declarations of the
 * name stay in sight here. */
#define GIVES(result, name_and_parameters, value)                                                  \
    OVERLOAD result falx_##name_and_parameters                                                     \
    {                                                                                              \
        return value;                                                                              \
    }
