/* Defines a function for vectors from the one for scalars. */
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
