/* Runs for `ns` by the timer of an NVIDIA GPU. cuda_names.cuh makes the same text CUDA C. */
kernel void spin(int ns)
{
    unsigned long began, now;
    __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(began));
    do
        __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - began < ns);
}
