/* A polynomial in x, with its terms from the highest power down. */
#define SERIES(type, x, ...)                                                                       \
    ({                                                                                             \
        const type terms[] = {__VA_ARGS__}, at = (x);                                              \
        type sum = terms[0];                                                                       \
        _Pragma("unroll") for (int i = 1; i < (int)(sizeof terms / sizeof sum); i++)               \
            sum = sum * at + terms[i];                                                             \
        sum;                                                                                       \
    })

/* Of (sin(r) / r - 1) / r^2 in r^2, within a quarter turn of 0. */
#define FLOAT_SIN_SERIES -2.40800002e-08f, 2.7536455e-06f, -0.000198410868f, 0.00833333284f,       \
    -0.166666672f
