/* sum.cpp with CUB. Build it with nvcc -O3 -arch=native. */
#include "median.hpp"

#include <cub/device/device_reduce.cuh>

#include <cstdio>

__global__ void prepare(float *values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x % 8 == 0 ? 1 : 0;
}

int main()
{
    const int count = 1 << 26;
    float *values = nullptr, *sum = nullptr, result = 0;
    void *scratch = nullptr;
    size_t bytes = 0;
    cudaMalloc(&values, count * sizeof *values);
    cudaMalloc(&sum, sizeof *sum);
    prepare<<<count / 256, 256>>>(values);
    const auto add_up = [&] { cub::DeviceReduce::Sum(scratch, bytes, values, sum, count); };
    add_up(); /* only gives the size */
    cudaMalloc(&scratch, bytes);
    const double us = median_us(100, add_up, cudaDeviceSynchronize);
    cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
    std::printf("%.2f\n", us);
    return 8 * result == count ? 0 : 1;
}
