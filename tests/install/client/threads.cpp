// Prints how many threads OpenMP started.
#include <cstdio>
#include <omp.h>

int main()
{
    int count = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
    count = omp_get_num_threads();
    std::printf("%d\n", count);
}
