/* `check` looks for each kernel's own vector instruction. */
#define Real float /* The headers use that name too. */
#include <falx/sycl.hpp>

/* As programs that also use the C interface have it. The headers' own must not meet it. */
void check(falx_status status);

void launch(sycl::queue &queue, Real *x, const Real *y, double *z, size_t n)
{
    /* needs mulps */
    queue.parallel_for(n, [=](auto i) { x[i] *= y[i]; });
    /* needs subps */
    queue.parallel_for(n, [=](int i) { x[i] -= y[i + 1]; });
    /* needs divps */
    queue.parallel_for({n, n}, [=](sycl::id<2> at) {
        const sycl::id<2> next = at + sycl::id<2>(1, 1);
        x[at[0] * n + at[1]] /= y[next[0] * n + next[1]];
    });
    /* needs mulpd */
    queue.parallel_for({n, n, n}, [=](sycl::item<3> item) { z[item.get_linear_id()] *= 3; });
}
